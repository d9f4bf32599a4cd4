package dynamic

import (
	"bytes"
	"errors"

	"github.com/dynpb/dynpb/internal/coerce"
	"github.com/dynpb/dynpb/internal/encoding/layout"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

var converter = coerce.Converter{Unwrap: unwrap}

// unwrap gives the converter the content of this package's types.
func unwrap(value any) (tree.Value, error) {
	switch x := value.(type) {
	case tree.Value:
		return x, nil
	case Value:
		if !x.IsValid() {
			return tree.Value{}, errNil("Value")
		}
		return *x.open(), nil
	case *Message:
		return x.current()
	case *Builder:
		if err := x.Err(); err != nil {
			return tree.Value{}, errs.New(ErrValue, "the builder given as the value has failed: %v", err)
		}
		return x.current()
	}
	return tree.Value{}, nil
}

// write runs one write, unless an earlier one has failed.
func (b *Builder) write(op string, run func() error) *Builder {
	if b.Err() == nil {
		err := b.attach()
		if err == nil {
			b.track(nil, layout.Change)
			err = run()
		}
		if err != nil {
			*b.err = b.failed(op, err)
		}
	}
	return b
}

func (b *Builder) writeField(op string, field any, use matchUse, run func(*path.Program) error) *Builder {
	return b.write(op, func() error {
		p, err := resolve(b.anchor.Table, holder{anchor: b.anchor}, field, use)
		if err != nil {
			v, _ := b.anchor.Value() // attach has checked it
			p, err = resolveAfterFetching(v, field, err)
		}
		switch {
		case err == nil:
			err = run(p)
			p.Release()
		case errors.Is(err, errGone):
			return nil
		}
		return err
	})
}

// SetField gives value to each place that field names: a field, an element, or
// a map's entry. For one place, it creates the messages and entries on the way.
// For many, only the last step may create anything, and it is no error if the
// steps before it match nothing; [Builder.Count] tells whether they do. Setting a
// member of a oneof clears the others.
//
// The value is copied, and must fit the field exactly:
//
//   - an integer field takes any Go integer within its range
//   - a float field takes a float, which is rounded, or an integer that it holds
//   - a string or bytes field takes a string or a []byte
//   - an enum takes a name, a number or a generated enum of the same type
//   - a message takes a [*Message], a [*Builder] as it is now, a proto.Message of
//     the same full name, or a map from its fields' names to values
//   - a Timestamp also takes a time.Time, a Duration a time.Duration, and an Any
//     takes any other message, which it packs
//   - a wrapper such as Int32Value also takes its value. A Struct takes a map, a
//     ListValue a slice, and a google.protobuf.Value those or a string, a number
//     or a bool, each as the JSON that it stands for
//   - a whole list takes a slice, and a whole map takes a map
//   - any field takes a [Value] that fits it
//
// A message or an enum from another load is [ErrValue] if a value would change its meaning,
// as when a field has been narrowed or its number reused.
//
// A message also takes a struct, whose fields are named as for [As], and a pointer
// stands for what it points to. nil is an error, except that it is null for a
// google.protobuf.Value.
//
// A string is never read as a number, and for a bytes field it is those very bytes,
// not base64. Inside a Go map, which has often been JSON, a string for bytes is an error.
// [Literal] reads text as people write it, and [Document] a message in a format.
func (b *Builder) SetField(field, value any) *Builder {
	return b.writeField("SetField", field, forWriting, func(p *path.Program) error {
		if _, ok := value.(Outcome); ok {
			return errs.New(ErrValue, "Keep and Remove are for the function of Update. ClearField unsets a field")
		}
		b.trackField(field, layout.Set)
		return p.Set(b.anchor, &converter, value)
	})
}

// ClearField unsets each place that field names, and removes every old copy of
// it from the bytes. It removes an element or an entry, and builders for the
// other elements stay attached. To clear what is not set does nothing, but an
// index out of range is an error.
//
// ..name cannot see into unknown fields. To redact a message that may be newer
// than the schema, encode the result with [DiscardUnknown].
func (b *Builder) ClearField(field any) *Builder {
	return b.writeField("ClearField", field, forClearing, func(p *path.Program) error {
		b.trackField(field, layout.Clear)
		return p.Clear(b.anchor)
	})
}

// AddRepeatedField appends values to each list that field names. A slice adds
// all its elements.
//
// On a map, a value is a Go map, or one entry: a message of the entry type, or
// a map[string]any of exactly "key" and "value". The last value for a key wins.
func (b *Builder) AddRepeatedField(field any, values ...any) *Builder {
	return b.writeField("AddRepeatedField", field, forWriting, func(p *path.Program) error {
		b.trackField(field, layout.Change)
		return p.Add(b.anchor, &converter, values)
	})
}

// SetRepeatedField replaces one element: that at index, which counts from 0, in each
// list that field names.
func (b *Builder) SetRepeatedField(field any, index int, value any) *Builder {
	return b.writeField("SetRepeatedField", field, forWriting, func(p *path.Program) error {
		b.trackElement(field, index, layout.Set)
		return p.SetAt(b.anchor, index, &converter, value)
	})
}

// InsertRepeatedField puts value before the element at index in each list that
// field names. The length of the list is a valid index, and appends.
func (b *Builder) InsertRepeatedField(field any, index int, value any) *Builder {
	return b.writeField("InsertRepeatedField", field, forWriting, func(p *path.Program) error {
		b.trackElement(field, index, layout.Insert)
		return p.Insert(b.anchor, index, &converter, value)
	})
}

// FieldBuilder returns a child builder for the one message that field names: a
// field, an element, a map's value or a payload. It sets the message if it is
// unset. If it fails, b and the result both have the error.
func (b *Builder) FieldBuilder(field any) *Builder { return b.child("FieldBuilder", field, false) }

// AddFieldBuilder appends an empty message to the one list that field names,
// and returns a child builder for it.
func (b *Builder) AddFieldBuilder(field any) *Builder { return b.child("AddFieldBuilder", field, true) }

func (b *Builder) child(op string, field any, add bool) *Builder {
	child := new(struct { // one allocation
		Builder
		own tree.Anchor
	})
	b.writeField(op, field, forWriting, func(p *path.Program) (err error) {
		b.trackField(field, layout.Change)
		child.anchor, err = p.Child(b.anchor, &child.own, add)
		return err
	})
	if b != nil {
		child.err, child.tracker = b.err, b.tracker
	}
	return &child.Builder
}

// ClearOneof unsets whichever member of the oneof is set.
func (b *Builder) ClearOneof(name string) *Builder {
	return b.write("ClearOneof", func() error {
		o, err := b.anchor.Table.Oneof(name)
		if err != nil {
			return err
		}
		b.anchor.Edit().ClearOneof(o)
		return nil
	})
}

// Clear unsets every field, and removes the unknown fields.
func (b *Builder) Clear() *Builder {
	return b.writeField("Clear", ".", forClearing, func(p *path.Program) error {
		b.track(nil, layout.Clear)
		return p.Clear(b.anchor)
	})
}

// MergeBytes merges in a message in binary format, as if data followed the
// builder's own encoding. Unlike in [Builder.MergeFrom], an explicit zero in data
// overwrites. data is copied.
func (b *Builder) MergeBytes(data []byte) *Builder {
	return b.write("MergeBytes", func() error {
		_, err := b.anchor.Table.Check(data, b.anchor.Depth)
		if err == nil {
			b.anchor.Edit().MergeBytes(bytes.Clone(data))
		}
		return err
	})
}

// SetUnknownFields replaces the unknown fields with a copy of data, which is in
// binary format. Nil removes them. A field that the type knows is an error.
func (b *Builder) SetUnknownFields(data []byte) *Builder {
	return b.write("SetUnknownFields", func() error { return b.addUnknown(data, true) })
}

// MergeUnknownFields is [Builder.SetUnknownFields] that keeps the unknown fields
// which the message has.
func (b *Builder) MergeUnknownFields(data []byte) *Builder {
	return b.write("MergeUnknownFields", func() error { return b.addUnknown(data, false) })
}

func (b *Builder) addUnknown(data []byte, replace bool) error {
	t := b.anchor.Table
	if _, err := t.Check(data, b.anchor.Depth); err != nil {
		return err
	}
	for r := range wire.Records(data) {
		if f := t.FieldOf(data, r); f != nil {
			err := errs.New(ErrValue, "field %d is not unknown, since it is %s. Use MergeBytes", f.Number, f.Name)
			err.Offset = r.Start
			return err
		}
	}
	n := b.anchor.Edit()
	if replace {
		n.ClearUnknown()
	}
	n.AddUnknown(data)
	return nil
}
