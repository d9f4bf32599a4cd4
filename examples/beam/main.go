// Beam filters and redacts sharded TFRecord files in an Apache Beam pipeline, with the same
// paths as the dynpb command.
//
//	go run . -proto ../protos -type SourceFile -input '../data/*.tfrecord' -output /tmp/clean \
//	  -where 'len(lines) > 0' -clear ..host_name
//
// Each shard is written under its own name, and damaged records go to damaged.jsonl. So do
// those with unknown fields that a .. would have to look into.
//
// -runner is Beam's own flag: prism, flink, spark or universal. For Dataflow and Cloud
// Storage, import Beam's package beamx too. Prism, the default, runs in this process and
// listens on every interface while it does.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/fileio"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/local"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/textio"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/flink"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/spark"
	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/schema"
)

func main() {
	var redact redactFn
	protos := flag.String("proto", "", "a .proto file, a folder of them or a descriptor set")
	input := flag.String("input", "", "a pattern that matches the TFRecord files")
	output := flag.String("output", "", "the folder to write to")
	flag.StringVar(&redact.Type, "type", "", "the type of the records")
	flag.StringVar(&redact.Where, "where", "", "a condition that the records to keep meet")
	flag.Func("clear", "a path to clear in each record; may be repeated", func(path string) error {
		redact.Clear = append(redact.Clear, path)
		return nil
	})
	flag.Parse()
	beam.Init() // in a worker, it does not return
	if err := run(context.Background(), *protos, *input, *output, &redact); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, protos, input, output string, redact *redactFn) error {
	if protos == "" || input == "" || output == "" || redact.Type == "" {
		return errors.New("-proto, -type, -input and -output are needed")
	}
	set, err := (&schema.Loader{Paths: []string{protos}, DiscardComments: true}).Load(ctx)
	if err != nil {
		return err
	}
	redact.Schema, err = proto.Marshal(set.Descriptors())
	if err != nil {
		return err
	}
	// A misspelt path fails here, and not on a thousand workers.
	if err := redact.Setup(ctx); err != nil {
		return err
	}

	p, s := beam.NewPipelineWithRoot()
	files := fileio.ReadMatches(s, fileio.MatchFiles(s, input, fileio.MatchEmptyDisallow()))
	shards, records, badFrames := beam.ParDo3(s, &readFn{}, files)
	kept, badMessages := beam.ParDo2(s, redact, records)
	beam.ParDo0(s, &writeFn{Folder: output}, beam.CoGroupByKey(s, shards, kept))
	textio.Write(s, output+"/damaged.jsonl", beam.Flatten(s, badFrames, badMessages))

	result, err := beam.Run(ctx, cmp.Or(*runners.Runner, "prism"), p)
	if err != nil {
		return err
	}
	for _, counter := range result.Metrics().AllMetrics().Counters() {
		fmt.Printf("%s: %d\n", counter.Name(), counter.Result())
	}
	return nil
}
