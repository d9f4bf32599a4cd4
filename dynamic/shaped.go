package dynamic

import (
	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/json"
	"github.com/dynpb/dynpb/internal/option"
	"github.com/dynpb/dynpb/internal/wire"
)

// DecodeValue reads a message from a Go value that is shaped as its JSON, such as the
// map[string]any that encoding/json, a YAML library or a script engine gives. It follows the
// JSON mapping, as Python's ParseDict does: 3.0 and "3" are integers, a Timestamp is a
// string, and nil leaves a field unset.
//
// The value is made of maps, slices, strings, bools, numbers of any Go type or json.Number, nil,
// and pointers to these. A map's keys are strings, integers or bools. A []byte is the content of
// a bytes field, and in a Struct it becomes base64, as in structpb. A time.Duration is a
// Duration. A json.Marshaler, such as a time.Time or a [*Message], stands for its JSON.
//
// The options are those of [Type.Decode] for JSON, except [KeepLayout]. The message shares
// no memory with the value.
func (t *Type) DecodeValue(value any, options ...Option) (*Message, error) {
	const op = "DecodeValue"
	if t.table() == nil {
		return nil, failed(op, errNil("Type"))
	}
	s := option.Sum(options)
	if err := s.Only(option.OfDecode&^(option.KeepLayout|option.Lend|option.Salvage|option.SkipReserved), "decoding a Go value"); err != nil {
		return nil, failed(op, err)
	}
	if err := checkLimits(&s, JSON, 0); err != nil {
		return nil, failed(op, err)
	}
	if !s.Has(option.MaxSize) {
		s.Size = encoding.MaxSize
	}
	read := func(t *wire.Table, _ []byte, depth wire.Depth, options encoding.ReadOptions) encoding.Result {
		return json.ReadValue(t, value, s.Size, depth, options)
	}
	return decodeDocument(op, t.table(), read, nil, &s)
}

// EncodeValue is the inverse of [Type.DecodeValue]. It returns what encoding/json would make of
// the message's JSON: a map[string]any, unless the type is a well-known one with a form of its
// own. Numbers are float64, and 64-bit integers are strings. Under [Int64Numbers], those
// integers and all other numbers are json.Number, so that no digit is lost.
//
// The options are those of [Message.Encode] for JSON, except [Pretty]. The caller may keep and change the result.
// Its strings share the message's memory, so use strings.Clone to keep a small part of a large message.
func (m *Message) EncodeValue(options ...Option) (any, error) {
	const op = "EncodeValue"
	v := m.value()
	if v == nil {
		return nil, failed(op, errNil("Message"))
	}
	s := option.Sum(options)
	if err := s.Only(option.OfJSON&^option.Pretty|option.AllowPartial|option.Redact, "a Go value"); err != nil {
		return nil, failed(op, err)
	}
	if !s.Has(option.Int64Numbers) {
		if err := encoding.CheckNoDigits(v); err != nil {
			return nil, failed(op, concealed(v, err))
		}
	}
	v, err := toEncode(v, JSON, &s)
	if err != nil {
		return nil, failed(op, err)
	}
	value, err := json.ToValue(v, s.Printing())
	return value, failed(op, concealed(v, err))
}
