package wire

import (
	"errors"

	"github.com/dynpb/dynpb/internal/errs"
)

// Redacted stands for the value of a secret field.
const Redacted = "[REDACTED]"

// Redact returns the message b in regular form, with no byte of its secret fields. A secret field of strings or
// bytes gets Redacted as its only value, and any other secret field is unset.
//
// What the schema cannot read may be secret too. So unknown fields and payloads of unknown type are an error,
// unless discardUnknown is set, which leaves them out.
func (t *Table) Redact(b []byte, depth Depth, discardUnknown bool) ([]byte, error) {
	// The regular form has no shadowed records, so removing a record cannot bring an older value back.
	regular := Canonical{DiscardUnknown: discardUnknown}
	regular.Message(t, b, depth)
	var out Buffer
	err := t.redact(&out, regular.Out.Bytes(), depth, discardUnknown)
	return out.Bytes(), err
}

func (t *Table) redact(out *Buffer, b []byte, depth Depth, discardUnknown bool) error {
	var last *Field
	for r := range Records(b) {
		f := t.Field(r.Number())
		known := f != nil && f.Accepts(b, r)
		var err error
		switch {
		case known && f.secret && f != last && f.Class.IsText():
			out.Field(f, 0, []byte(Redacted))
		case f != nil && f.secret:
		case !known:
			return errs.New(errs.ErrUnknownField, "%s has the unknown field %d, which may be secret", t.Name(), r.Number()).Lifted("DiscardUnknown")
		case f.Class == Message:
			mark := out.Begin(f)
			err = f.Message.redact(out, b[r.Body:r.Stop], depth.Below(), discardUnknown)
			out.End(f, mark)
		case f.IsPayload():
			if err := t.redactPayload(out, b, depth, discardUnknown); err != nil {
				return err
			}
		default:
			out.Add(b[r.Start:r.End])
		}
		switch {
		case err == nil:
		case f.Repeated:
			return errs.PrependPath(err, f.Step(), errs.Every())
		case t.Desc.IsMapEntry():
			return err
		default:
			return errs.PrependPath(err, f.Step())
		}
		last = f
	}
	return nil
}

// redactPayload appends the redacted payload of the Any b. A damaged payload may have secrets anywhere, so it is
// left out.
func (t *Table) redactPayload(out *Buffer, b []byte, depth Depth, discardUnknown bool) error {
	inner, payload, err := t.Unpack(b, depth)
	if inner != nil {
		data, err := inner.Redact(payload, depth.Below(), discardUnknown)
		out.Field(t.Fields[1], 0, data)
		return errs.PrependPath(err, inner.Self.Step())
	}
	switch e, _ := errors.AsType[*errs.Error](err); {
	case !errors.Is(err, errs.ErrUnresolved):
	case !e.LacksType:
		return e
	case !discardUnknown:
		return e.Lifted("DiscardUnknown")
	}
	return nil
}
