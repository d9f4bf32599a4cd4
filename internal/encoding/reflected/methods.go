package reflected

import (
	"bytes"
	"cmp"
	"slices"

	"google.golang.org/protobuf/runtime/protoiface"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file lets package proto work on a message's bytes, not field by field.

// proto.Marshal asks for the size first if it can, and to learn the size of an
// edited message is to encode it. So only other messages offer it.
// A merge into a message that shares values goes field by field, so that it reaches those.
var editedMethods, uneditedMethods, sharingMethods protoiface.Methods

func init() {
	editedMethods = protoiface.Methods{
		Flags:   protoiface.SupportMarshalDeterministic | protoiface.SupportUnmarshalDiscardUnknown,
		Marshal: marshal, Unmarshal: unmarshal, Merge: merge, CheckInitialized: checkInitialized,
	}
	uneditedMethods = editedMethods
	uneditedMethods.Size = size
	sharingMethods = editedMethods
	sharingMethods.Unmarshal, sharingMethods.Merge = nil, nil
}

func (m *message) ProtoMethods() *protoiface.Methods {
	switch v := m.node().Value(); {
	case m.node().IsVolatile():
		return &sharingMethods
	case v.Edited():
		return &editedMethods
	}
	return &uneditedMethods
}

// current is Current for a view. If there is an error, the message is empty.
func (m *message) current() (tree.Value, error) {
	n := m.node()
	v, err := Current(n)
	if err != nil {
		err = ownerOf(n).Error(n, "ProtoReflect", err)
	}
	if err = cmp.Or(errOf(n), err); err != nil {
		v.Node = nil
	}
	return v, err
}

// encode writes the message v. Deterministic output is the same for equal messages.
func encode(w *wire.Buffer, v *tree.Value, flags protoiface.MarshalInputFlags) {
	if flags&protoiface.MarshalDeterministic == 0 {
		v.Encode(w)
		return
	}
	c := wire.Canonical{Out: *w}
	c.Message(v.Table(), v.Bytes(), v.Depth)
	*w = c.Out
}

func size(in protoiface.SizeInput) protoiface.SizeOutput {
	v, _ := in.Message.(*message).current() // marshal reports the error
	if in.Flags&protoiface.MarshalDeterministic == 0 {
		return protoiface.SizeOutput{Size: int(v.Size())}
	}
	w := wire.NewBuffer()
	defer w.Release()
	encode(w, &v, in.Flags)
	return protoiface.SizeOutput{Size: int(w.Len())}
}

func marshal(in protoiface.MarshalInput) (protoiface.MarshalOutput, error) {
	m, out := in.Message.(*message), protoiface.MarshalOutput{Buf: in.Buf}
	v, err := m.current()
	if err != nil {
		return out, err
	}
	if err := encoding.CheckNoneKept(&v); err != nil {
		return out, m.failed("Marshal", err)
	}
	if !v.Edited() && in.Flags&protoiface.MarshalDeterministic == 0 {
		out.Buf = append(out.Buf, v.Bytes()...)
		return out, nil
	}
	w := wire.NewBuffer()
	defer w.Release()
	encode(w, &v, in.Flags)
	if err := wire.CheckSize(w.Len()); err != nil {
		return out, m.failed("Marshal", err)
	}
	out.Buf = w.AppendTo(in.Buf)
	return out, nil
}

func (m *message) failed(op string, err error) error {
	return ownerOf(m.node()).Error(m.node(), op, err)
}

func unmarshal(in protoiface.UnmarshalInput) (out protoiface.UnmarshalOutput, err error) {
	m := in.Message.(*message)
	n := m.node()
	if err := errOf(n); err != nil {
		return out, err
	}
	mustBeMutable(n)
	depth := limitOf(n)
	if in.Depth > 0 {
		depth.Limit = int16(min(int(depth.Limit), int(depth.Level)+min(in.Depth, wire.MaxDepth)-1))
	}
	complete, err := m.table().Check(in.Buf, depth)
	if err != nil {
		return out, m.failed("Unmarshal", err)
	}
	data := in.Buf
	if in.Flags&protoiface.UnmarshalDiscardUnknown != 0 {
		if data, err = tree.StripUnknown(m.table(), data, depth); err != nil {
			return out, m.failed("Unmarshal", err)
		}
	}
	if complete && n.IsEmpty() {
		out.Flags = protoiface.UnmarshalInitialized
	}
	meetResolver(n, in.Resolver)
	n.WriteBytes(tree.MergeBytes, bytes.Clone(data))
	return out, nil
}

// merge is also proto.Clone, which so keeps every byte, and any error.
func merge(in protoiface.MergeInput) protoiface.MergeOutput {
	n := in.Destination.(*message).node()
	if !n.IsMutable() {
		return protoiface.MergeOutput{}
	}
	data, err := checkedBytes(n.Table(), in.Source, limitOf(n))
	if err != nil {
		fail(n, "Merge", err)
		return protoiface.MergeOutput{Flags: protoiface.MergeComplete}
	}
	if !n.IsEmpty() {
		// No explicit zero or shadowed record may overwrite.
		var regular wire.Canonical
		regular.Message(n.Table(), data, limitOf(n))
		data = regular.Out.Bytes()
	}
	if source, isView := in.Source.(*message); isView {
		meet(n, extensionsOf(source.node()))
	}
	n.WriteBytes(tree.MergeBytes, slices.Clip(data))
	return protoiface.MergeOutput{Flags: protoiface.MergeComplete}
}

// checkInitialized ends every call of protojson and prototext, so it also reports
// a write of theirs that has failed.
func checkInitialized(in protoiface.CheckInitializedInput) (out protoiface.CheckInitializedOutput, err error) {
	m := in.Message.(*message)
	v, err := m.current()
	if err != nil {
		return out, err
	}
	return out, m.failed("CheckInitialized", v.RequiredError())
}
