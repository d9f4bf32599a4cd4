package check

import (
	"bytes"
	"iter"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/show"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file finds the values that every parser drops or cuts without a word. They are legal, but an
// encoder with this schema never writes them, so they show that the data was written with another.

// wideNumbers yields each varint of the message b that is too wide for its field.
func wideNumbers(t *wire.Table, b []byte) iter.Seq2[*wire.Field, uint64] {
	return func(yield func(*wire.Field, uint64) bool) {
		for r := range wire.Records(b) {
			f := t.Field(r.Number())
			if f == nil || !f.IsNarrow() || !f.Accepts(b, r) {
				continue
			}
			for numbers := b[r.Body:r.Stop]; len(numbers) > 0; {
				varint, size := protowire.ConsumeVarint(numbers)
				if !f.Keeps(varint) && !yield(f, varint) {
					return
				}
				numbers = numbers[size:]
			}
		}
	}
}

func errTooWide(f *wire.Field, varint uint64, depth wire.Depth) error {
	if depth.Secret {
		return errOfField(errs.ErrValue, "a number is too wide for the %[2]s %[1]s", f, f.Kind)
	}
	written := int64(varint)
	if f.Kind == protoreflect.Sint32Kind {
		written = protowire.DecodeZigZag(varint)
	}
	bits, _ := f.ReadNumber(protowire.AppendVarint(nil, varint), 0)
	read := show.Brief(&tree.Value{Field: f, Bits: bits}, show.Options{})
	return errOfField(errs.ErrValue, "%[3]d is too wide for the %[2]s %[1]s, and reads as %[4]s", f, f.Kind, written, read)
}

// overridden reports each field of the message b that loses a value to a later record.
func (c *checker) overridden(steps []tree.Step, t *wire.Table, b []byte, layout *wire.Layout) {
	var reported []*wire.Field
	for r := range wire.Records(b) {
		f := t.FieldOf(b, r)
		if f == nil || f.Repeated || slices.Contains(reported, f) {
			continue
		}
		run := layout.Run(f)
		if run.Holds(r) {
			continue
		}
		bits, data := f.ReadValue(b, r.Value)
		switch {
		case f.Omits(bits, data):
			continue
		case f.Oneof != nil && (run.Field == nil || f.Class == wire.Message):
			c.report(below(steps, f), errOfField(errs.ErrValue, "%s is overridden by another member of its oneof", f))
		case run.Field != nil && bytes.Equal(b[r.Body:r.Stop], b[run.Body:run.Stop]):
			continue
		default:
			c.report(below(steps, f), errOfField(errs.ErrValue, "%s has several values but is no list, so only the last is read", f))
		}
		reported = append(reported, f)
	}
}

// below returns the steps to the field f of the message that steps lead to.
func below(steps []tree.Step, f *wire.Field) []tree.Step {
	return append(slices.Clip(steps), tree.Step{Field: f})
}
