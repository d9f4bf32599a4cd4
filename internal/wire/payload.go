package wire

import (
	"errors"
	"fmt"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// ReadAny returns the two fields of b, which is an Any.
func (t *Table) ReadAny(b []byte) (url string, payload []byte) {
	_, text, _ := t.Fields[0].Read(b)
	_, payload, _ = t.Fields[1].Read(b)
	return strs.UnsafeString(text), payload
}

// OpenAny resolves and checks the payload of an Any that lies at the depth.
func (t *Table) OpenAny(url string, payload []byte, depth Depth) (*Table, error) {
	inner, err := t.Schema.ByURL(url)
	if err != nil {
		return nil, err
	}
	if err := inner.CheckPayload(payload, depth); err != nil {
		return nil, err
	}
	return inner, nil
}

// Unpack opens the payload of the message b, which lies at the depth. inner is nil if b is not an Any, if the Any
// is empty, or if the payload cannot be opened. In the last case, err says why.
func (t *Table) Unpack(b []byte, depth Depth) (inner *Table, payload []byte, err error) {
	if t.WellKnown != Any {
		return nil, nil, nil
	}
	url, payload := t.ReadAny(b)
	if url == "" && len(payload) == 0 {
		return nil, nil, nil
	}
	inner, err = t.OpenAny(url, payload, depth)
	return inner, payload, err
}

// CheckPayload checks a message that is stored in a bytes field of a message at the depth. An error's path starts
// at the step that opens the payload. The offset of the fault goes in the error's text, since it counts from the
// start of the payload and not from that of the input.
func (t *Table) CheckPayload(payload []byte, depth Depth) error {
	_, err := t.Check(payload, depth.Below())
	if e, ok := errors.AsType[*errs.Error](err); ok {
		if e.Is(errs.ErrMalformed) {
			e.Text = fmt.Sprintf("byte %d of the payload: %s", e.Offset, e.Text)
		}
		e.Offset, e.Cut = -1, false
	}
	return errs.PrependPath(err, t.Self.Step())
}

// IsPayload reports whether f is the field of an Any that has the bytes of its payload.
func (f *Field) IsPayload() bool {
	return f.Class == Bytes && f.Parent != nil && f.Parent.WellKnown == Any
}
