// Package reflected is where a message meets protoreflect. A view makes a draft a
// protoreflect.Message without a copy: see view.go. Encoder and Decode copy from and
// to protobuf-go's own messages.
//
// Decode does not call proto.Unmarshal, which panics on some legal map entries and lets
// a closed enum hold any number. Marshal says when proto.Marshal is safe.
package reflected

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Encoder writes a message with its fields by number and its map keys sorted.
// The result is not checked: the message may be of another load, and its
// unknown fields may be anything.
type Encoder struct {
	Out wire.Buffer

	// set holds the fields of each message being written, innermost last.
	set     []setField
	foreign map[protoreflect.FieldDescriptor]*wire.Field
}

type setField struct {
	field *wire.Field
	value protoreflect.Value
}

// Message appends m. If m is of the type t, that spares some work; t may be nil.
func (e *Encoder) Message(t *wire.Table, m protoreflect.Message, depth wire.Depth) error {
	if err := cmp.Or(depth.Err(), wire.CheckSize(e.Out.Len())); err != nil {
		return err
	}
	if t != nil && t.Desc != m.Descriptor() {
		t = nil
	}
	from := len(e.set)
	m.Range(func(desc protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		e.set = append(e.set, setField{e.field(t, desc), v})
		return true
	})
	to := len(e.set)
	slices.SortFunc(e.set[from:], func(a, b setField) int { return cmp.Compare(a.field.Number, b.field.Number) })
	for i := from; i < to; i++ {
		var err error
		switch f, v := e.set[i].field, e.set[i].value; {
		case f.Repeated:
			err = e.Whole(f, v, depth)
		default:
			err = errs.PrependPath(e.value(f, v, depth), f.Step())
		}
		if err != nil {
			return err
		}
	}
	e.set = e.set[:from]
	e.Out.Inline = append(e.Out.Inline, m.GetUnknown()...)
	return nil
}

// Whole appends the records of the list or map f, of a message at the depth.
func (e *Encoder) Whole(f *wire.Field, v protoreflect.Value, depth wire.Depth) error {
	if f.IsMap() {
		return e.entries(f, v.Map(), depth)
	}
	return e.list(f, v.List(), depth)
}

func (e *Encoder) field(t *wire.Table, desc protoreflect.FieldDescriptor) *wire.Field {
	if t != nil {
		if f := t.Field(desc.Number()); f != nil && f.Desc == desc {
			return f
		}
	}
	f := e.foreign[desc]
	if f == nil {
		f = wire.Describe(desc)
		if desc.IsMap() {
			f.Key, f.Value = wire.Describe(desc.MapKey()), wire.Describe(desc.MapValue())
		}
		if e.foreign == nil {
			e.foreign = map[protoreflect.FieldDescriptor]*wire.Field{}
		}
		e.foreign[desc] = f
	}
	return f
}

// checkEnum refuses a number that a closed enum lacks.
func checkEnum(f *wire.Field, v protoreflect.Value) error {
	if f.Enum == nil || f.Enum.Allows(uint64(v.Enum())) {
		return nil
	}
	return f.Enum.Undeclared(uint64(v.Enum()))
}

func (e *Encoder) value(f *wire.Field, v protoreflect.Value, depth wire.Depth) error {
	if f.Message != nil && IsView(v.Message()) { // its bytes may have more than protoreflect shows
		data, err := checkedBytes(f.Message, v.Message(), depth.Below())
		e.Out.Field(f, 0, data)
		return err
	}
	if f.Class == wire.Message {
		mark := e.Out.Begin(f)
		err := e.Message(f.Message, v.Message(), depth.Below())
		e.Out.End(f, mark)
		return err
	}
	bits, data := f.FromReflect(v)
	e.Out.Field(f, bits, data)
	return checkEnum(f, v)
}

func (e *Encoder) list(f *wire.Field, list protoreflect.List, depth wire.Depth) error {
	out := wire.NewListWriter(&e.Out, f)
	for i := range list.Len() {
		v := list.Get(i)
		err := checkEnum(f, v)
		if f.Class == wire.Message {
			err = e.value(f, v, depth)
		} else {
			out.Add(f.FromReflect(v))
		}
		if err != nil {
			return errs.PrependPath(err, f.Step(), errs.Index(i))
		}
	}
	out.Close()
	return nil
}

func (e *Encoder) entries(f *wire.Field, m protoreflect.Map, depth wire.Depth) error {
	type entry struct {
		key   wire.Key
		value protoreflect.Value
	}
	entries := make([]entry, 0, m.Len())
	for key, value := range m.Range {
		bits, text := f.Key.FromReflect(key.Value())
		entries = append(entries, entry{wire.Key{Bits: bits, Text: strs.UnsafeString(text)}, value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return f.CompareKeys(a.key, b.key) })
	for _, entry := range entries {
		mark := e.Out.BeginEntry(f, entry.key)
		err := e.value(f.Value, entry.value, depth.Below())
		e.Out.End(f, mark)
		if err != nil {
			return errs.PrependPath(err, f.Step(), f.KeyStep(entry.key))
		}
	}
	return nil
}
