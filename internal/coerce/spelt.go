package coerce

import (
	"bytes"
	"reflect"

	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/json"
	textformat "github.com/dynpb/dynpb/internal/encoding/text"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file handles values that spell out their fields: documents, Go maps, and structs with pointers. Unlike a
// message, these can tell an explicit zero from no value, and a merge must see that difference.

// Document is a message encoded in one of protobuf's formats. Its type is that of the field that it is written to.
type Document struct {
	Data []byte
	// Text is set for text format and JSON for JSON. Otherwise it is binary.
	Text, JSON bool
	encoding.ReadOptions
	// Err is an error in the options. It is reported when the document is written.
	Err error
}

func (c *Converter) document(t *wire.Table, depth wire.Depth, d Document) (data []byte, err error) {
	d.KeepZeros = c.keepZeros
	switch {
	case d.Err != nil:
		return nil, d.Err
	case d.JSON:
		data, _, err = json.Read(t, d.Data, depth, d.ReadOptions)
		return data, err
	case d.Text:
		data, _, err = textformat.Read(t, d.Data, depth, d.ReadOptions)
		return data, err
	}
	if _, err := t.Check(d.Data, depth); err != nil {
		return nil, err
	}
	if d.DiscardUnknown {
		return tree.StripUnknown(t, d.Data, depth)
	}
	return bytes.Clone(d.Data), nil
}

// IsMessage reports whether a value is already a message, and so has no explicit zeros.
func (c *Converter) IsMessage(value any) bool {
	value = c.indirect(value)
	if _, ok := value.(proto.Message); ok || value != nil && IsProto(reflect.TypeOf(value)) {
		return true
	}
	v, err := c.Unwrap(value)
	return err == nil && v.Field != nil && v.IsMessage()
}

// Spelt is Message, but it also writes a record for each zero that the value gives explicitly.
func (c *Converter) Spelt(t *wire.Table, depth wire.Depth, value any) ([]byte, error) {
	return (&Converter{Unwrap: c.Unwrap, keepZeros: true}).Message(t, depth, value)
}

// withoutZeros takes the result of converting a message, and with keepZeros removes the records of zeros from it. A
// message's bytes may happen to have such a record, which a merge must not take for an explicit zero.
func (c *Converter) withoutZeros(t *wire.Table, depth wire.Depth, data []byte, err error) ([]byte, error) {
	if err != nil || !c.keepZeros {
		return data, err
	}
	return t.Regular(data, depth), nil
}
