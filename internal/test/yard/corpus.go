package yard

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"os"
	"sync"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/schema"
)

var roots sync.Map

// Root loads every file below an import root, as a user would who knows no better.
func Root(dir string) *dynamic.Resolver {
	if types, ok := roots.Load(dir); ok {
		return types.(*dynamic.Resolver)
	}
	set := must((&schema.Loader{Paths: []string{dir}, Lenient: true}).Load(context.Background()))
	types, _ := roots.LoadOrStore(dir, dynamic.NewResolver(set.Files()...))
	return types.(*dynamic.Resolver)
}

// MessagesOf returns the first messages of a binary file.
func MessagesOf(file testenv.File, most int) (messages [][]byte) {
	data := must(os.ReadFile(file.Path))
	if file.Compression == "gzip" {
		data = must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(data)))))
	}
	if file.Framing != "tfrecord" {
		return [][]byte{data}
	}
	for records := record.NewReader(bytes.NewReader(data), record.TFRecord); len(messages) < most; {
		rec, err := records.Next()
		if err != nil {
			break
		}
		messages = append(messages, rec.Data)
	}
	return messages
}

// CorpusTypes returns every message type that the corpus's schemas declare or import.
func CorpusTypes(t *testing.T) (all []*dynamic.Type) {
	schemas := [][]string{{testenv.Corpus(t, "kubernetes", "api"), testenv.Corpus(t, "kubernetes", "apimachinery")}}
	for _, family := range []string{"envoy", "gtfs-realtime", "onnx", "otlp", "pprof", "tensorflow", "triton"} {
		schemas = append(schemas, []string{testenv.Corpus(t, family, "proto")})
	}
	for _, paths := range schemas {
		set := must((&schema.Loader{Paths: paths, Lenient: true}).Load(t.Context()))
		for typ := range dynamic.NewResolver(set.Files()...).Types() {
			all = append(all, typ)
		}
	}
	if len(all) < 869 {
		t.Fatalf("the corpus has only %d types", len(all))
	}
	return all
}
