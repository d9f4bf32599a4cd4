// Package documents holds the proofs and the fuzz tests of JSON and text format, and
// the checks that other tests share with them.
//
// It reads its schemas from a descriptor set, and links neither the compiler nor gRPC:
// each run of a fuzz test takes time in step with all the code in the program.
package documents

import (
	"errors"
	"fmt"

	"github.com/dynpb/dynpb/dynamic"
)

// KnownJSON is a proof.edition.Known with every field set.
const KnownJSON = `{"any": {"@type": "type.googleapis.com/google.protobuf.Any", "value": {"@type": "x/proof.edition.Leaf", "id": 1}},
"time": "2024-02-29T23:59:59.5+01:00", "span": "-1.000000001s", "object": {"a": [1, null, {"b": true}]}, "value": "v",
"wrapped": "9007199254740993", "times": ["0001-01-01T00:00:00Z"], "all": {"oneGrade": "FINE", "oneBytes": "CAE="}}`

// PrintsAndReadsBack checks that whatever m can be printed as, it can be read
// from, with nothing lost but its unknown fields.
func PrintsAndReadsBack(m *dynamic.Message) error {
	_ = m.String()
	want := WithoutUnknown(m)
	options := []dynamic.Option{dynamic.AllowPartial(), dynamic.DiscardUnknown()}
	for _, format := range []dynamic.Format{dynamic.JSON, dynamic.Text} {
		printed, err := m.Encode(format, options...)
		if _, refused := errors.AsType[*dynamic.Error](err); refused {
			continue
		}
		if err != nil {
			return fmt.Errorf("%w is a %[1]T", err)
		}
		back, err := m.Type().Decode(format, printed, dynamic.AllowPartial())
		if errors.Is(err, dynamic.ErrUnresolved) { // DiscardUnknown lets an empty Any of any type out, and in
			back, err = m.Type().Decode(format, printed, options...)
		}
		if err != nil {
			return fmt.Errorf("%s\ndoes not read back: %w", printed, err)
		}
		// Unknown fields can survive in text, inside an Any that it has to write as bytes.
		if !WithoutUnknown(back).Equal(want) {
			return fmt.Errorf("%s\nreads back as\n%s\nwant\n%s", printed, back, want)
		}
	}
	return nil
}

// WithoutUnknown returns m without unknown fields at any depth.
func WithoutUnknown(m *dynamic.Message) *dynamic.Message {
	data := must(m.Encode(dynamic.Binary, dynamic.AllowPartial(), dynamic.DiscardUnknown()))
	return must(m.Type().Decode(dynamic.Binary, data, dynamic.AllowPartial()))
}

// must is for calls that cannot fail if dynpb is right.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
