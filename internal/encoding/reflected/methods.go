package reflected

import (
	"bytes"
	"slices"

	"google.golang.org/protobuf/runtime/protoiface"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file lets package proto work on a message's bytes, not field by field.

// proto.Marshal asks for the size first if it can, and to learn the size of an
// edited message is to encode it. So only other messages offer it.
var editedMethods, uneditedMethods protoiface.Methods

func init() {
	editedMethods = protoiface.Methods{
		Flags:   protoiface.SupportMarshalDeterministic | protoiface.SupportUnmarshalDiscardUnknown,
		Marshal: marshal, Unmarshal: unmarshal, Merge: merge, CheckInitialized: checkInitialized,
	}
	uneditedMethods = editedMethods
	uneditedMethods.Size = size
}

func (m *message) ProtoMethods() *protoiface.Methods {
	if s := m.now(); s.value.Edited() {
		return &editedMethods
	}
	return &uneditedMethods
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
	s := in.Message.(*message).now()
	if in.Flags&protoiface.MarshalDeterministic == 0 {
		return protoiface.SizeOutput{Size: int(s.value.Size())}
	}
	w := wire.NewBuffer()
	defer w.Release()
	encode(w, &s.value, in.Flags)
	return protoiface.SizeOutput{Size: int(w.Len())}
}

func marshal(in protoiface.MarshalInput) (protoiface.MarshalOutput, error) {
	m, out := in.Message.(*message), protoiface.MarshalOutput{Buf: in.Buf}
	if err := m.err(); err != nil {
		return out, err
	}
	s := m.now()
	if err := encoding.CheckNoneKept(&s.value); err != nil {
		return out, s.draft.Facade.Error("Marshal", m.table.Conceal(err))
	}
	if !s.value.Edited() && in.Flags&protoiface.MarshalDeterministic == 0 {
		out.Buf = append(out.Buf, s.value.Bytes()...)
		return out, nil
	}
	w := wire.NewBuffer()
	defer w.Release()
	encode(w, &s.value, in.Flags)
	if err := wire.CheckSize(w.Len()); err != nil {
		return out, s.draft.Facade.Error("Marshal", err)
	}
	buf := bytes.NewBuffer(slices.Grow(in.Buf, int(w.Len())))
	_, err := w.WriteTo(buf)
	out.Buf = buf.Bytes()
	return out, err
}

func unmarshal(in protoiface.UnmarshalInput) (out protoiface.UnmarshalOutput, err error) {
	m := in.Message.(*message)
	if err := m.err(); err != nil {
		return out, err
	}
	s := m.now()
	depth := s.value.Depth
	if in.Depth > 0 {
		depth.Limit = int16(min(int(depth.Limit), int(depth.Level)+min(in.Depth, wire.MaxDepth)-1))
	}
	complete, err := m.table.Check(in.Buf, depth)
	if err != nil {
		return out, s.draft.Facade.Error("Unmarshal", m.table.Conceal(err))
	}
	data := in.Buf
	if in.Flags&protoiface.UnmarshalDiscardUnknown != 0 {
		data = m.table.StripUnknown(data, depth)
	}
	if complete && s.isEmpty() {
		out.Flags = protoiface.UnmarshalInitialized
	}
	m.edit().MergeBytes(bytes.Clone(data))
	m.refresh()
	return out, nil
}

func (s *state) isEmpty() bool { return !s.value.Edited() && len(s.value.Bytes()) == 0 }

// merge is also proto.Clone, which so keeps every byte, and any error.
func merge(in protoiface.MergeInput) protoiface.MergeOutput {
	m := in.Destination.(*message)
	if m.readOnly {
		return protoiface.MergeOutput{}
	}
	s := m.now()
	data, err := checkedBytes(m.table, in.Source, s.value.Depth)
	if err != nil {
		m.fail("Merge", err)
		return protoiface.MergeOutput{Flags: protoiface.MergeComplete}
	}
	if !s.isEmpty() {
		// No explicit zero or shadowed record may overwrite.
		var regular wire.Canonical
		regular.Message(m.table, data, s.value.Depth)
		data = regular.Out.Bytes()
	}
	m.edit().MergeBytes(slices.Clip(data))
	m.refresh()
	return protoiface.MergeOutput{Flags: protoiface.MergeComplete}
}

// checkInitialized ends every call of protojson and prototext, so it also reports
// a write of theirs that has failed.
func checkInitialized(in protoiface.CheckInitializedInput) (out protoiface.CheckInitializedOutput, err error) {
	m := in.Message.(*message)
	if err := m.err(); err != nil {
		return out, err
	}
	s := m.now()
	return out, s.draft.Facade.Error("CheckInitialized", s.value.RequiredError())
}
