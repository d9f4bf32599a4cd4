// This is the part of the library benchmark that names generated types. It builds only
// with the code that the program in the folder above generates.
package main

import (
	"context"
	"log"
	"maps"
	"os"

	"github.com/dynpb/dynpb/internal/bench/generated/densenet"
	"github.com/dynpb/dynpb/internal/bench/generated/pprof"
	"github.com/dynpb/dynpb/internal/bench/generated/snips"
	"github.com/dynpb/dynpb/internal/bench/generated/traces"
	"github.com/dynpb/dynpb/internal/bench/generated/transit"
	"github.com/dynpb/dynpb/internal/bench/library"
)

var text = library.NewText

var generated = map[string]library.Generated{
	"densenet": {
		New:    func() library.Message { return new(densenet.ModelProto) },
		SetOne: func(m library.Message) { middle(m.(*densenet.ModelProto).Graph.Node).OpType = &text },
		SetAll: func(m library.Message) {
			for _, node := range m.(*densenet.ModelProto).Graph.Node {
				node.OpType = &text
			}
		},
		SetEach: func(m library.Message) {
			for n, node := range m.(*densenet.ModelProto).Graph.Node {
				node.OpType = new(library.NthText(n))
			}
		},
	},
	"snips": {
		New:    func() library.Message { return new(snips.GraphDef) },
		SetOne: func(m library.Message) { middle(m.(*snips.GraphDef).Node).Op = text },
		SetAll: func(m library.Message) {
			for _, node := range m.(*snips.GraphDef).Node {
				node.Op = text
			}
		},
		SetEach: func(m library.Message) {
			for n, node := range m.(*snips.GraphDef).Node {
				node.Op = library.NthText(n)
			}
		},
	},
	"traces": {
		New: func() library.Message { return new(traces.ExportTraceServiceRequest) },
		SetOne: func(m library.Message) {
			resource := middle(m.(*traces.ExportTraceServiceRequest).ResourceSpans)
			middle(middle(resource.ScopeSpans).Spans).Name = text
		},
		SetAll: func(m library.Message) {
			for _, resource := range m.(*traces.ExportTraceServiceRequest).ResourceSpans {
				for _, scope := range resource.ScopeSpans {
					for _, span := range scope.Spans {
						span.Name = text
					}
				}
			}
		},
		SetEach: func(m library.Message) {
			n := 0
			for _, resource := range m.(*traces.ExportTraceServiceRequest).ResourceSpans {
				for _, scope := range resource.ScopeSpans {
					for _, span := range scope.Spans {
						span.Name = library.NthText(n)
						n++
					}
				}
			}
		},
	},
	"pprof": {
		New:    func() library.Message { return new(pprof.Profile) },
		SetOne: func(m library.Message) { middle(m.(*pprof.Profile).Sample).Value[0] = library.NewNumber },
		SetAll: func(m library.Message) {
			for _, sample := range m.(*pprof.Profile).Sample {
				sample.Value[0] = library.NewNumber
			}
		},
		SetEach: func(m library.Message) {
			for n, sample := range m.(*pprof.Profile).Sample {
				sample.Value[0] = int64(n)
			}
		},
	},
	"transit": {
		New:    func() library.Message { return new(transit.FeedMessage) },
		SetOne: func(m library.Message) { middle(m.(*transit.FeedMessage).Entity).Id = &text },
		SetAll: func(m library.Message) {
			for _, entity := range m.(*transit.FeedMessage).Entity {
				entity.Id = &text
			}
		},
		SetEach: func(m library.Message) {
			for n, entity := range m.(*transit.FeedMessage).Entity {
				entity.Id = new(library.NthText(n))
			}
		},
	},
}

func middle[T any](list []T) T { return list[len(list)/2] }

func main() {
	log.SetFlags(0)
	maps.Copy(generated, small)
	if err := library.ParseFlags().Run(context.Background(), os.Stdout, generated); err != nil {
		log.Fatal(err)
	}
}
