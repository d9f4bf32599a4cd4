package dynamic

import (
	"bytes"
	"errors"

	"github.com/dynpb/dynpb/internal/coerce"
	"github.com/dynpb/dynpb/internal/encoding/reflected"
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
		return x.open(), nil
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

// fail makes err the builder's error.
func (b *Builder) fail(err error) {
	switch {
	case b.host != nil:
		b.host.Family().Err = err
	case b.node == nil || !b.node.IsMutable():
		b.err = err
	default:
		b.node.Draft().Err = err
	}
}

// write runs one write, unless an earlier one has failed. Under Edit the node is empty, so a write that reads the
// message must first have the host Fill it.
func (b *Builder) write(op string, run func(*tree.Node) error) *Builder {
	if b.Err() != nil {
		return b
	}
	err := b.prepare()
	if err == nil && b.host != nil {
		err = b.host.Run(run)
	} else if err == nil {
		b.node.Tell(nil, &tree.Edit{Verb: tree.Patch})
		err = run(b.node)
	}
	if err != nil {
		b.fail(b.failed(op, err))
	}
	return b
}

// prepare readies the builder's node for a write.
func (b *Builder) prepare() error {
	switch n, err := b.node, b.usable(); {
	case err != nil || b.host != nil:
		return err
	case !n.IsMutable():
		return errs.New(ErrDetached, "the %s is unset, and so read-only. Ask its parent for it with Mutable or FieldBuilder", n.Table().Name())
	case n.IsVolatile():
		return n.Resolve(reflected.ReadShared)
	}
	return nil
}

// writeField is write for a field of any kind. The executor finds its places.
func (b *Builder) writeField(op string, field any, use matchUse, run func(*tree.Node, *path.Program) error) *Builder {
	if b != nil && b.host != nil {
		return b.writeExcerpt(op, field, use, run)
	}
	return b.write(op, func(n *tree.Node) error {
		p, err := resolve(n.Table(), holder{node: n}, field, use)
		if mayNeedFetching(n.Table(), field, err) {
			p, err = resolveAfterFetching(n.Value(), field)
		}
		switch {
		case err == nil:
			return run(n, p)
		case errors.Is(err, errGone):
			return nil
		}
		return err
	})
}

// plainField returns the field to write and its message, if the write only has to store a cell: the field is named
// by a name, a number or a descriptor, or by a direct path whose way is open. Otherwise the field is nil.
func (b *Builder) plainField(field any) (n *tree.Node, f *wire.Field) {
	if b == nil || b.node == nil {
		return nil, nil
	}
	n = b.node
	if name, ok := field.(string); ok {
		f = n.Table().Step(name)
	}
	if f == nil {
		n, f = openedField(n, field)
	}
	if f == nil || !n.BeginWrite() {
		return nil, nil
	}
	return n, f
}

// openedField is the part of plainField for all but a name.
func openedField(n *tree.Node, field any) (*tree.Node, *wire.Field) {
	switch t := n.Table(); field := field.(type) {
	case string:
		return n.OpenedField(path.Cached(t, field).Direct(t))
	case *Path:
		return n.OpenedField(field.program().Direct(t))
	case Subscript, Match:
		return nil, nil
	default:
		return n, numberedField(t, field)
	}
}

// writeDirect makes a write to the one place that a direct path names, if that needs no executor. Unless index
// is nil, the place is that element of the field.
func (b *Builder) writeDirect(field any, index *int, verb tree.Verb, values ...any) bool {
	var scratch directScratch
	n, use := b.ready(), forWriting
	if verb == tree.Clear {
		use = forClearing
	}
	steps := scratch.forWrite(b, n, field, use)
	if index != nil {
		steps = scratch.element(steps, *index)
	}
	if n == nil {
		return len(steps) > 0 && writeInPlace(b.host, steps, verb, values)
	}
	return path.WriteDirect(n, steps, &converter, verb, values)
}

// SetField gives value to each place that field names: a field, an element, or
// a map's entry. For one place, it creates the messages and entries on the way.
// For many, only the last step may create anything, and it is no error if the
// steps before it match nothing; [Builder.Count] tells whether they do. Setting a
// member of a oneof clears the others, but a write to many places fails rather than
// discard a message in that way.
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
	if n, f := b.plainField(field); f != nil && !f.Repeated {
		if bits, text, ok := coerce.Plain(f, value); ok {
			n.SetScalar(f, bits, text)
			return b
		}
	}
	return b.setField(field, value)
}

func (b *Builder) setField(field, value any) *Builder {
	if b.writeDirect(field, nil, tree.Replace, value) {
		return b
	}
	return b.writeField("SetField", field, forWriting, func(n *tree.Node, p *path.Program) error {
		if _, ok := value.(Outcome); ok {
			return errs.New(ErrValue, "Keep and Remove are for the function of Update. ClearField unsets a field")
		}
		return p.Set(n, &converter, value)
	})
}

// ClearField unsets each place that field names, and removes every old copy of
// it from the bytes. It removes an element or an entry, and builders for the
// other elements stay attached. To clear what is not set does nothing, but an
// index out of range is an error.
//
// A write through ".." is whole, or it fails. It cannot see into unknown fields, so beside those it
// is [ErrUnknownField], unless [Builder.DiscardUnknownFields] came first or the path has [KeepUnknown].
func (b *Builder) ClearField(field any) *Builder {
	if n, f := b.plainField(field); f != nil {
		n.ClearField(f)
		return b
	}
	return b.clearField(field)
}

func (b *Builder) clearField(field any) *Builder {
	if b.writeDirect(field, nil, tree.Clear) || b.clearInPlace(field) {
		return b
	}
	return b.writeField("ClearField", field, forClearing, func(n *tree.Node, p *path.Program) error { return p.Clear(n) })
}

// AddRepeatedField appends values to each list that field names. A slice adds
// all its elements.
//
// On a map, a value is a Go map, or one entry: a message of the entry type, or
// a map[string]any of exactly "key" and "value". The last value for a key wins.
func (b *Builder) AddRepeatedField(field any, values ...any) *Builder {
	if n, f := b.plainField(field); f != nil && f.Repeated && len(values) == 1 {
		if bits, text, ok := coerce.Plain(f, values[0]); ok {
			n.AddScalar(f, bits, text)
			return b
		}
	}
	return b.addRepeatedField(field, values)
}

func (b *Builder) addRepeatedField(field any, values []any) *Builder {
	if b.writeDirect(field, nil, tree.Append, values...) {
		return b
	}
	return b.writeField("AddRepeatedField", field, forWriting, func(n *tree.Node, p *path.Program) error {
		return p.Add(n, &converter, values)
	})
}

// SetRepeatedField replaces one element: that at index, in each list that field names. The
// index counts from 0, or if it is negative from the end, as in [At].
func (b *Builder) SetRepeatedField(field any, index int, value any) *Builder {
	if n, f := b.plainField(field); f != nil && f.Repeated {
		if bits, text, ok := coerce.Plain(f, value); ok && n.SetElement(f, index, bits, text) {
			return b
		}
	}
	if b.writeDirect(field, &index, tree.Replace, value) {
		return b
	}
	return b.writeField("SetRepeatedField", field, forWriting, func(n *tree.Node, p *path.Program) error {
		return p.SetAt(n, index, &converter, value)
	})
}

// InsertRepeatedField puts value before the element at index in each list that field names. The
// index is as for [Builder.SetRepeatedField]. The length of the list is a valid one too, and appends.
func (b *Builder) InsertRepeatedField(field any, index int, value any) *Builder {
	return b.insert("InsertRepeatedField", field, index, value)
}

func (b *Builder) insert(op string, field any, index int, value any) *Builder {
	if b.writeDirect(field, &index, tree.Insert, value) {
		return b
	}
	return b.writeField(op, field, forWriting, func(n *tree.Node, p *path.Program) error {
		return p.Insert(n, index, &converter, value)
	})
}

// FieldBuilder returns a child builder for the one message that field names: a
// field, an element, a map's value or a payload. It sets the message if it is
// unset. If it fails, b and the result both have the error.
func (b *Builder) FieldBuilder(field any) *Builder {
	child := b.child(field, false) // this inlines, so the child can stay on the caller's stack
	return &child
}

// AddFieldBuilder appends an empty message to the one list that field names,
// and returns a child builder for it.
func (b *Builder) AddFieldBuilder(field any) *Builder {
	child := b.child(field, true)
	return &child
}

func (b *Builder) child(field any, add bool) Builder {
	n, f := b.plainField(field)
	var child *tree.Node
	switch fits := f != nil && f.Class == wire.Message && n.Depth().Level < n.Depth().Limit; {
	case fits && add && f.IsList():
		child = n.AddMessage(f)
	case fits && !add && !f.Repeated:
		child = n.OpenField(f)
	default:
		return b.findChild(field, add)
	}
	child.Pin()
	return Builder{node: child, outlives: b.outlives}
}

func (b *Builder) findChild(field any, add bool) Builder {
	op := "FieldBuilder"
	if add {
		op = "AddFieldBuilder"
	}
	if b != nil && b.host != nil {
		return b.childInPlace(op, field, add)
	}
	var scratch directScratch
	ready := b.ready()
	child := path.ChildDirect(ready, scratch.forWrite(b, ready, field, forWriting), add)
	if child == nil {
		b.writeField(op, field, forWriting, func(n *tree.Node, p *path.Program) (err error) {
			child, err = p.Child(n, add)
			return err
		})
	}
	if child == nil {
		return Builder{err: b.Err()}
	}
	child.Pin()
	return Builder{node: child, outlives: b.outlives}
}

// ClearOneof unsets whichever member of the oneof is set.
func (b *Builder) ClearOneof(name string) *Builder {
	return b.write("ClearOneof", func(n *tree.Node) error {
		o, err := n.Table().Oneof(name)
		if err == nil && b.host != nil {
			err = b.host.Fill(o.Fields)
		}
		if err == nil {
			n.ClearOneof(o)
		}
		return err
	})
}

// Clear unsets every field, and removes the unknown fields.
func (b *Builder) Clear() *Builder {
	return b.write("Clear", func(n *tree.Node) error {
		n.Write(nil, &tree.Edit{Verb: tree.Clear})
		return nil
	})
}

// MergeBytes merges in a message in binary format, as if data followed the
// builder's own encoding. So an explicit zero in data overwrites, and a time is merged
// field by field. data is copied.
func (b *Builder) MergeBytes(data []byte) *Builder {
	return b.write("MergeBytes", func(n *tree.Node) error {
		_, err := n.Table().Check(data, n.Depth())
		if err == nil {
			n.WriteBytes(tree.MergeBytes, bytes.Clone(data))
		}
		return err
	})
}
