package confluent_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/registry/confluent"
)

func TestSelector(t *testing.T) {
	// struct.proto has Struct, Value and ListValue, in that order.
	want := new(structpb.Value).ProtoReflect().Descriptor()
	value := func(indexesAndData string) *record.Record {
		rec, err := record.NewReader(strings.NewReader("\x00\x00\x00\x00\x07"+indexesAndData), record.Confluent).Next()
		if err != nil {
			t.Fatal(err)
		}
		return &rec
	}
	const first, second, tenth = "\x00", "\x02\x02", "\x02\x12"
	for _, c := range []struct{ seen, next, other string }{
		{second, second, ""},
		{second, first, "google.protobuf.Struct"},
		{second, tenth, "the type at [9]"},
		{tenth, tenth, ""},       // the producer's file has more messages
		{second, "\x20\x01", ""}, // there are no indexes
	} {
		if got := confluent.NewSelector(want, value(c.seen)).Other(value(c.next)); got != c.other {
			t.Errorf("%q after %q: got %q, want %q", c.next, c.seen, got, c.other)
		}
	}
}
