package registry_test

import (
	"os"
	"testing"

	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/schema"
)

// BenchmarkOneType loads a folder for the sake of one type: TensorFlow's, and
// Google's API tree if $DYNPB_GOOGLEAPIS names it.
func BenchmarkOneType(b *testing.B) {
	run := func(b *testing.B, folder, name string, lazy bool) {
		b.ReportAllocs()
		for b.Loop() {
			reg, err := registry.New(b.Context(), &schema.Loader{Paths: []string{folder}, Lenient: true, Lazy: lazy, DiscardComments: true})
			if err == nil {
				_, err = reg.Type(name)
			}
			if err != nil {
				b.Fatal(err)
			}
		}
	}
	for way, lazy := range map[string]bool{"lazy": true, "eager": false} {
		b.Run("tensorflow/"+way, func(b *testing.B) { run(b, testenv.Corpus(b, "tensorflow", "proto"), "GraphDef", lazy) })
		b.Run("googleapis/"+way, func(b *testing.B) {
			folder := os.Getenv("DYNPB_GOOGLEAPIS")
			if folder == "" {
				b.Skip("needs $DYNPB_GOOGLEAPIS")
			}
			run(b, folder, "google.pubsub.v1.PubsubMessage", lazy)
		})
	}
}
