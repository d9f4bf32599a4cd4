package schema_test

import (
	"fmt"
	"testing"

	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/schema"
)

func BenchmarkLoadTensorFlow(b *testing.B) {
	folder := []string{testenv.Corpus(b, "tensorflow", "proto")}
	watched := &schema.Loader{Paths: folder}
	descriptors := load(b, &schema.Loader{Paths: folder, DiscardComments: true}).Descriptors()
	for _, way := range []struct {
		name   string
		loader func() *schema.Loader
	}{
		{"sources", func() *schema.Loader { return &schema.Loader{Paths: folder} }},
		{"no comments", func() *schema.Loader { return &schema.Loader{Paths: folder, DiscardComments: true} }},
		{"descriptors", func() *schema.Loader { return &schema.Loader{Descriptors: descriptors} }},
		{"unchanged", func() *schema.Loader { return watched }},
	} {
		b.Run(way.name, func(b *testing.B) {
			load(b, way.loader())
			for b.Loop() {
				load(b, way.loader())
			}
		})
	}
}

func BenchmarkLoadTwoMessages(b *testing.B) {
	for i := 0; b.Loop(); i++ {
		load(b, twoMessages(i))
	}
}

// twoMessages returns a loader of a small schema whose names differ for each n.
func twoMessages(n int) *schema.Loader {
	text := fmt.Sprintf(`syntax = "proto3"; package shop%d; message Item { string sku = 1; } message Order { repeated Item items = 1; }`, n)
	return &schema.Loader{Sources: map[string]string{"shop.proto": text}, DiscardComments: true}
}
