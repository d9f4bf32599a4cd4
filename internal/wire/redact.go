package wire

import (
	"errors"

	"github.com/dynpb/dynpb/internal/errs"
)

// Redacted stands for the value of a secret field.
const Redacted = "[REDACTED]"

// Redact returns the message b in regular form, with no byte of its secret fields. One
// that holds strings or bytes has Redacted for its only value, and any other is unset.
// With discardUnknown, it also leaves out each payload whose type is unknown.
func (t *Table) Redact(b []byte, depth Depth, discardUnknown bool) []byte {
	// In regular form, to remove a record brings no shadowed one back.
	var regular Canonical
	regular.Message(t, b, depth)
	var out Buffer
	t.redact(&out, regular.Out.Bytes(), depth, discardUnknown)
	return out.Bytes()
}

func (t *Table) redact(out *Buffer, b []byte, depth Depth, discardUnknown bool) {
	var (
		last   *Field
		secret bool
	)
	for r := range Records(b) {
		f := t.Field(r.Number())
		first := f != last
		if first {
			last, secret = f, f != nil && f.IsSecret()
		}
		switch known := f != nil && f.Accepts(b, r); {
		case secret && first && known && f.Class.IsText():
			out.Field(f, 0, []byte(Redacted))
		case secret:
		case known && f.Class == Message:
			mark := out.Begin(f)
			f.Message.redact(out, b[r.Body:r.Stop], depth.Below(), discardUnknown)
			out.End(f, mark)
		case known && t.WellKnown == Any && f.Class == Bytes:
			// A damaged payload of a known type may have secrets anywhere, and is left out.
			switch inner, payload, err := t.Unpack(b, depth); {
			case inner != nil:
				out.Field(f, 0, inner.Redact(payload, depth.Below(), discardUnknown))
			case errors.Is(err, errs.ErrUnresolved) && !discardUnknown:
				out.Add(b[r.Start:r.End])
			}
		default:
			out.Add(b[r.Start:r.End])
		}
	}
}
