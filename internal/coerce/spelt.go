package coerce

import (
	"bytes"
	"reflect"

	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/json"
	textformat "github.com/dynpb/dynpb/internal/encoding/text"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file is about values that spell their fields out. Unlike a message, a document, a Go
// map or a struct's pointer can tell a zero from no value, and a merge must see the difference.

// Document is a message in one of protobuf's formats, whose type is that of the place it goes to.
type Document struct {
	Data []byte
	// Text is set for text format and JSON for JSON. Otherwise it is binary.
	Text, JSON bool
	encoding.ReadOptions
	// Err is a fault in the options, which waits for the write.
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
		return t.StripUnknown(d.Data, depth), nil
	}
	return bytes.Clone(d.Data), nil
}

// IsMessage reports whether a value is a message already, and so spells nothing out.
func (c *Converter) IsMessage(value any) bool {
	value = c.indirect(value)
	if _, ok := value.(proto.Message); ok || value != nil && IsProto(reflect.TypeOf(value)) {
		return true
	}
	v, err := c.Unwrap(value)
	return err == nil && v.Field != nil && v.IsMessage()
}

// Spelt is Message with a record for each zero that the value spells out.
func (c *Converter) Spelt(t *wire.Table, depth wire.Depth, value any) ([]byte, error) {
	return (&Converter{Unwrap: c.Unwrap, keepZeros: true}).Message(t, depth, value)
}

// withoutZeros takes the result of converting a message. If its bytes happen to have a
// record for a zero, that is not to pass for one that was spelt out.
func (c *Converter) withoutZeros(t *wire.Table, depth wire.Depth, data []byte, err error) ([]byte, error) {
	if err != nil || !c.keepZeros {
		return data, err
	}
	return t.Regular(data, depth), nil
}
