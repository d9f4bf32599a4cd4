package inplace

import (
	"reflect"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding/reflected"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Reaches reports whether Write can follow a direct path. Write creates missing messages and map entries, but every
// element on the path must exist.
func (h *Host) Reaches(steps []tree.Step) bool {
	for i := range slices.Backward(steps) {
		if steps[i].Select == tree.Element {
			_, _, ok := h.Find(steps[:i+1])
			return ok
		}
	}
	return len(steps) > 0
}

// Write makes one edit to the message at the end of a way.
func (h *Host) Write(way []tree.Step, e *tree.Edit) {
	h.tell(way, e, nil)
	m, t := h.along(way, nil)
	apply(m, t, e)
}

// ways has the way by which one write has first reached each Go message.
type ways map[proto.Message][]tree.Step

// along opens each step of way in turn. If seen is not nil, it returns a nil message for a way through a Go message
// that has been reached by another, since the edits there have changed that message already.
func (h *Host) along(way []tree.Step, seen ways) (m protoreflect.Message, t *wire.Table) {
	m, t = h.Message, h.Table
	for i := 0; i < len(way) && m != nil; i++ {
		m, t = open(m, &way[i]), way[i].Table()
		if seen != nil && m != nil && seen.isSecond(way[:i+1], m.Interface()) {
			return nil, nil
		}
	}
	return m, t
}

func (seen ways) isSecond(way []tree.Step, m proto.Message) bool {
	if reflect.TypeOf(m).Kind() != reflect.Pointer {
		return false // it has no identity
	}
	first, known := seen[m]
	if !known {
		seen[m] = slices.Clone(way)
	}
	return known && !slices.Equal(first, way)
}

// open returns the message at a step for writing, or nil if the element is missing. It replaces a nil pointer in a
// generated list or map with a new message.
func open(m protoreflect.Message, at *tree.Step) protoreflect.Message {
	value := mutable(m, at.Field)
	switch i := at.Index(); {
	case at.Select == tree.Field:
		return value.Message()
	case at.Select == tree.Entry:
		entries, key := value.Map(), reflected.MapKey(at.Field, at.Key)
		if value = entries.Get(key); !value.IsValid() || !value.Message().IsValid() {
			entries.Set(key, entries.NewValue())
		}
		return entries.Get(key).Message()
	case i >= value.List().Len():
		return nil
	default:
		list := value.List()
		if element := list.Get(i).Message(); element.IsValid() {
			return element
		}
		list.Set(i, list.NewElement())
		return list.Get(i).Message()
	}
}

// mutable returns the message, list or map in the field f of m, for writing. It first adopts any unknown fields
// that belong to f.
func mutable(m protoreflect.Message, f *wire.Field) protoreflect.Value {
	reflected.Adopt(m, f)
	return m.Mutable(reflected.FieldIn(m, f))
}

// purge removes the unknown fields with a number.
func purge(m protoreflect.Message, number protowire.Number) {
	if reflected.HasUnknown(m, number) {
		_, others := reflected.Split(m.GetUnknown(), number)
		m.SetUnknown(others)
	}
}

// apply is tree.Node.Apply for the message m, whose type is t.
func apply(m protoreflect.Message, t *wire.Table, e *tree.Edit) {
	f, v := e.At.Field, &e.Value
	switch {
	case f == nil:
		applyToMessage(m, t, e)
	case e.Verb == tree.Unshadow:
		reflected.Unshadow(m, f.Number)
	case e.At.Select == tree.Entry:
		entries, key := mutable(m, f).Map(), reflected.MapKey(f, e.At.Key)
		if e.Verb == tree.Clear {
			entries.Clear(key)
		} else {
			entries.Set(key, reflected.ValueOf(f.Value, v.Bits, v.Bytes(), entries.NewValue))
		}
	case e.At.Select == tree.Element || e.Verb == tree.Append && v.Shape == tree.Single:
		applyToList(mutable(m, f).List(), e)
	case e.Verb == tree.Append:
		reflected.Adopt(m, f)
		reflected.MergeInto(m, t, v.Data, false)
	case e.Verb != tree.Clear && !f.Repeated:
		purge(m, f.Number)
		reflected.SetField(m, f, v.Bits, v.Bytes())
	default:
		purge(m, f.Number)
		m.Clear(reflected.FieldIn(m, f))
		reflected.MergeInto(m, t, v.Bytes(), false)
	}
}

func applyToMessage(m protoreflect.Message, t *wire.Table, e *tree.Edit) {
	switch e.Verb {
	case tree.Merge:
		reflected.MergeInto(m, t, t.Regular(e.Value.Data, Top), true)
	case tree.MergeBytes:
		reflected.MergeInto(m, t, e.Value.Data, false)
	case tree.ClearUnknown, tree.DropUnknown:
		clearUnknown(m, t)
	default:
		reflected.ClearAll(m)
		reflected.MergeInto(m, t, e.Value.Bytes(), false)
	}
}

// clearUnknown removes everything that is an unknown field according to t. Besides m's own unknown fields, that
// means the extensions that t lacks, and the numbers that a closed enum lacks, which generated code keeps in the
// field.
func clearUnknown(m protoreflect.Message, t *wire.Table) {
	for r := m.GetUnknown(); len(r) > 0; {
		number, _, size := protowire.ConsumeField(r)
		if size < 0 {
			break
		}
		if f := t.Field(number); f != nil && f.Extension {
			reflected.Adopt(m, f)
		}
		r = r[size:]
	}
	for desc := range m.Range {
		if f := t.Field(desc.Number()); f == nil {
			m.Clear(desc)
		} else if f.IsClosed() {
			if p, err := takeApart(m, t, f.Number); err == nil {
				p.putBack()
			}
		}
	}
	m.SetUnknown(nil)
}

func applyToList(list protoreflect.List, e *tree.Edit) {
	i, size := e.At.Index(), list.Len()
	if e.Verb == tree.Clear {
		remove(list, []int{i})
		return
	}
	value := reflected.ValueOf(e.At.Field, e.Value.Bits, e.Value.Bytes(), list.NewElement)
	switch {
	case e.Verb == tree.Replace && i < size:
		list.Set(i, value)
	case e.Verb == tree.Insert && i < size:
		list.Append(value)
		for ; size > i; size-- {
			list.Set(size, list.Get(size-1))
		}
		list.Set(i, value)
	case e.Verb != tree.Replace:
		list.Append(value)
	}
}

// remove removes the elements at the indexes from a list. The indexes are in descending order.
func remove(list protoreflect.List, indexes []int) {
	size, next := list.Len(), len(indexes)-1
	kept := min(indexes[next], size)
	for i := kept; i < size; i++ {
		if next >= 0 && indexes[next] == i {
			next--
			continue
		}
		list.Set(kept, list.Get(i))
		kept++
	}
	list.Truncate(kept)
}
