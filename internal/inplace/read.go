package inplace

import (
	"bytes"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding/reflected"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Read returns a copy of the message. If only is not nil, the copy need have just those fields, the other members of
// their oneofs, and the unknown fields.
func (h *Host) Read(only []*wire.Field) (tree.Value, error) {
	if only == nil || h.Table.WellKnown != wire.Ordinary {
		return Copy(h.Message, h.Table, h.Depth)
	}
	part := h.Message.New()
	for i, f := range only {
		members := only[i : i+1]
		if f.Oneof != nil {
			members = f.Oneof.Fields
		}
		for _, f := range members {
			if desc := reflected.FieldIn(h.Message, f); h.Message.Has(desc) {
				part.Set(desc, h.Message.Get(desc))
			}
		}
	}
	part.SetUnknown(h.Message.GetUnknown())
	return Copy(part, h.Table, h.Depth)
}

// ReadAt is Read for one field or one entry of a map. For the zero Step, it copies the whole message.
func (h *Host) ReadAt(at tree.Step) (tree.Value, error) {
	switch {
	case at.Field == nil:
		return h.Read(nil)
	case at.Select != tree.Entry:
		return h.Read([]*wire.Field{at.Field})
	}
	part, desc, key := h.Message.New(), at.Field.Desc, reflected.MapKey(at.Field, at.Key)
	if value := h.Message.Get(desc).Map().Get(key); value.IsValid() {
		part.Mutable(desc).Map().Set(key, value)
	}
	part.SetUnknown(h.Message.GetUnknown())
	return Copy(part, h.Table, h.Depth)
}

// CheckElements fails if f is a list in which the message has a number that its closed enum lacks. In a copy that
// number is an unknown field, so the indexes of the copy would not be those of the caller's list.
func (h *Host) CheckElements(f *wire.Field) error {
	if !f.IsClosed() || !f.IsList() {
		return nil
	}
	list := h.Message.Get(reflected.FieldIn(h.Message, f)).List()
	for i := range list.Len() {
		if !f.Enum.Allows(uint64(list.Get(i).Enum())) {
			return errs.PrependPath(tree.MisreadError(f), f.Step())
		}
	}
	return nil
}

// Copy returns the message m, whose type is t, as checked bytes.
func Copy(m protoreflect.Message, t *wire.Table, depth wire.Depth) (tree.Value, error) {
	data, err := reflected.Marshal(t, m, depth)
	if err == nil {
		err = reflected.Check(t, data, depth)
	}
	if err != nil {
		return tree.Value{}, err
	}
	return tree.Root(t, data, depth), nil
}

// Find returns the value at the end of a direct path, and whether it is set. The value is not valid if the last step
// is to a missing key. ok is false if the caller must use a shadow instead: an element or an earlier key is missing,
// or the value may depend on something that protoreflect does not show, such as an unknown field with the same number.
func (h *Host) Find(steps []tree.Step) (value protoreflect.Value, set, ok bool) {
	m := h.Message
	for i := range steps {
		at, f := &steps[i], steps[i].Field
		if f.IsClosed() && f.Repeated || reflected.HasUnknown(m, f.Number) {
			return value, false, false
		}
		desc := reflected.FieldIn(m, f)
		value = m.Get(desc)
		switch index := at.Index(); {
		case at.Select == tree.Entry:
			if value = value.Map().Get(reflected.MapKey(f, at.Key)); !value.IsValid() {
				return value, false, i == len(steps)-1
			}
			set = true
		case at.Select == tree.Field:
			set = i < len(steps)-1 || m.Has(desc)
		case index < 0 || index >= value.List().Len():
			return value, false, false
		default:
			value, set = value.List().Get(index), true
		}
		if i < len(steps)-1 {
			m = value.Message()
		}
	}
	return value, set, len(steps) > 0
}

// FromStart makes each index in steps count from the start of its list, as far as Find can read the lists.
func (h *Host) FromStart(steps []tree.Step) {
	for i, at := range steps {
		if at.Select != tree.Element || at.Index() >= 0 {
			continue
		}
		steps[i] = tree.Step{Field: at.Field}
		if list, _, ok := h.Find(steps[:i+1]); ok && list.List().Len()+at.Index() >= 0 {
			at = tree.ElementStep(at.Field, list.List().Len()+at.Index())
		}
		steps[i] = at
	}
}

// Count returns the length of the list or the map at the end of a direct path, and for any other place 1 if it is set.
// It copies nothing. ok is false if Find cannot tell.
func (h *Host) Count(steps []tree.Step) (n int, isWhole, ok bool) {
	value, set, ok := h.Find(steps)
	if !ok {
		return 0, false, false
	}
	switch at := &steps[len(steps)-1]; {
	case at.Select == tree.Field && at.Field.IsMap():
		return value.Map().Len(), true, true
	case at.Select == tree.Field && at.Field.IsList():
		return value.List().Len(), true, true
	case set:
		return 1, false, !at.Field.IsClosed()
	}
	return 0, false, true
}

// Peek stores in v a copy of the single value at the end of a direct path. ok is false if the path ends at a whole
// list or map, or at a missing key, or if Find cannot read it.
func (h *Host) Peek(steps []tree.Step, v *tree.Value) (set, ok bool) {
	value, set, ok := h.Find(steps)
	if !ok || !value.IsValid() {
		return false, false
	}
	at, depth := &steps[len(steps)-1], tree.DepthAt(h.Depth, steps)
	f := at.Field.Element()
	switch {
	case at.Field.Repeated && at.Select == tree.Field:
		return false, false
	case f.Class == wire.Message:
		copied, err := Copy(value.Message(), f.Message, depth)
		copied.Field = f
		*v = copied
		return set, err == nil
	}
	*v = tree.Value{Field: f, Depth: depth}
	if v.Bits, v.Data = f.FromReflect(value); f.Class == wire.Bytes {
		v.Data = bytes.Clone(v.Data)
	}
	return set, f.Enum == nil || f.Enum.Allows(v.Bits)
}
