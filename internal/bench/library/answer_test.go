package library

import (
	"testing"

	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/durationpb"
)

func reads(values ...string) side {
	return func(a *answer) error {
		for _, v := range values {
			a.text(v)
		}
		return nil
	}
}

func writes(output string) side {
	return func(a *answer) error {
		a.output = []byte(output)
		return nil
	}
}

func TestCheckTellsAnswersApart(t *testing.T) {
	in := &input{types: dynamicpb.NewTypes(new(protoregistry.Files))}
	sameDuration := in.sameMessage(new(durationpb.Duration).ProtoReflect().Descriptor(), []byte("\x08\x09"))
	for _, c := range []struct {
		what         string
		ours, theirs side
		judge        judge
		agree        bool
	}{
		{"values in another order", reads("a", "b"), reads("b", "a"), sameValues, true},
		{"other values of the same length", reads("a", "b"), reads("a", "c"), sameValues, false},
		{"a value too few", reads("a"), reads("a", ""), sameValues, false},
		{"no values", reads(), reads(), sameValues, false},
		{"JSON in another order", writes(`{"a":1,"b":2}`), writes(`{"b": 2, "a": 1}`), sameJSON, true},
		{"other JSON", writes(`{"a":1}`), writes(`{"a":"1"}`), sameJSON, false},
		{"no JSON", writes(""), writes(""), sameJSON, false},
		{"fields in another order", writes("\x08\x01\x10\x02"), writes("\x10\x02\x08\x01"), sameDuration, true},
		{"another message", writes("\x08\x01"), writes("\x08\x02"), sameDuration, false},
		{"an edit that did nothing", writes("\x08\x09"), writes("\x08\x09"), sameDuration, false},
		{"damage", writes("\x08"), writes("\x08"), sameDuration, false},
	} {
		if err := (contest{c.ours, []side{c.theirs}, c.judge}).check(); (err == nil) != c.agree {
			t.Errorf("%s: got %v, want agreement to be %t", c.what, err, c.agree)
		}
	}
}
