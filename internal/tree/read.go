package tree

import "github.com/dynpb/dynpb/internal/wire"

// Get returns a field of the message v, or its default, and whether it is set.
// A list or a map counts as set even when it is empty.
func (v *Value) Get(f *wire.Field) (Value, bool) {
	s := v.Node.slot(f)
	switch {
	case f.Repeated:
		return v.whole(f, s), true
	case s == nil:
		if run := v.sourceRun(f); run.Field != nil {
			return v.sourceValue(&run), true
		}
	case s.set:
		stored := v.adopt(f, v.Node.kept(s))
		return stored, !f.Omits(stored.Bits, stored.Data) || stored.Node != nil && !stored.isEmpty()
	}
	return v.Default(f), false
}

// Default returns what the singular field f of the message v would read as if it were unset.
func (v *Value) Default(f *wire.Field) Value { return v.child(f, f.DefaultBits, f.DefaultBytes) }

func (v *Value) whole(f *wire.Field, s *slot) Value {
	if s == nil || !s.replaced {
		return Value{Field: f, Data: v.Data, Node: v.Node, Depth: v.Depth, Shape: Whole, owned: v.owned}
	}
	return Value{Field: f, Node: s.holder, Depth: v.Depth, Shape: Whole, owned: v.owned && v.Node.owns(s.holder)}
}

// Fields yields the values of the message's set fields, by number. Each one's
// Field says which it is.
func (v *Value) Fields(yield func(Value) bool) {
	var scratch [8]wire.Run
	runs := v.sourceLayout(v.Table(), scratch[:]).Runs
	var slots []slot
	if v.Node.edited() {
		slots = v.Node.edits.slots
	}
	for len(runs) > 0 || len(slots) > 0 {
		if len(slots) == 0 || len(runs) > 0 && runs[0].Field.Number < slots[0].field.Number {
			var value Value
			if run := &runs[0]; run.Field.Repeated {
				value = v.whole(run.Field, nil)
			} else {
				value = v.sourceValue(run)
			}
			runs = runs[1:]
			if !yield(value) {
				return
			}
			continue
		}
		f := slots[0].field
		slots = slots[1:]
		if len(runs) > 0 && runs[0].Field == f {
			runs = runs[1:]
		}
		if value, set := v.Get(f); set && (!f.Repeated || value.Len() > 0) && !yield(value) {
			return
		}
	}
}

// Unwrapped returns the one field that a wrapper, a Struct, a ListValue or a Value
// stands for. It fails for any other message, and for a Value with no kind set.
func (v *Value) Unwrapped() (inner Value, ok bool) {
	switch t := v.Table(); {
	case t.WellKnown == wire.JSONValue:
		for inner := range v.Fields {
			return inner, true
		}
	case t.WellKnown.Wraps():
		inner, _ = v.Get(t.Fields[0])
		return inner, true
	}
	return Value{}, false
}

// WhichOneof returns the member that is set in the message v, or nil.
func (v *Value) WhichOneof(o *wire.Oneof) *wire.Field {
	if v.Edited() {
		for i := range v.Node.edits.slots {
			if s := &v.Node.edits.slots[i]; s.set && o.Has(s.field) {
				return s.field
			}
		}
	}
	var scratch [8]wire.Run
	runs := v.sourceLayout(v.Table(), scratch[:]).Runs
	for i := range runs {
		if f := runs[i].Field; o.Has(f) && v.Node.slot(f) == nil {
			return f
		}
	}
	return nil
}

// hasUnknown reports whether the message has had unknown fields, in its source or since.
func (v *Value) hasUnknown() bool {
	var scratch [8]wire.Run
	return v.Edited() && len(v.Node.edits.unknown) > 0 || v.sourceLayout(v.Table(), scratch[:]).Unknown
}

// Unknown returns a copy of the message's unknown fields.
func (v *Value) Unknown() []byte {
	var (
		scratch [8]wire.Run
		unknown []byte
	)
	if v.sourceLayout(v.Table(), scratch[:]).Unknown {
		unknown = v.Table().AppendUnknown(nil, v.source())
	}
	if !v.Node.edited() {
		return unknown
	}
	e := v.Node.edits
	return append(without(unknown, func(r *wire.Record) bool {
		s := v.Node.slot(v.Table().Field(r.Number()))
		return e.unknownReplaced || s != nil && s.purged
	}), e.unknown...)
}

// without returns a copy of records that lacks those to drop.
func without(records []byte, drop func(*wire.Record) bool) []byte {
	var kept []byte
	for r := range wire.Records(records) {
		if !drop(r) {
			kept = append(kept, records[r.Start:r.End]...)
		}
	}
	return kept
}

// Len returns the number of elements of a list, a map or a view.
func (v *Value) Len() int {
	f := v.Field
	switch s := v.Node.slot(f); {
	case v.Shape == View:
		return len(v.Data) / f.Width
	case s != nil && s.list != nil:
		return s.list.order.len()
	case s != nil && s.entries != nil:
		return s.entries.size
	case f.IsMap():
		return len(v.sourceEntries(f, nil))
	}
	if x := v.Node.index(); x != nil {
		return len(x.field(f, v.Node.src).offsets)
	}
	return f.Elements(v.source()).Count()
}

// Length is len( ) of a path: the elements of a list, a map or a view, or the bytes
// of a string or bytes. No other value has one.
func (v *Value) Length() (n int, ok bool) {
	switch {
	case v.Shape != Single:
		return v.Len(), true
	case v.Field == nil || v.Field.Class != wire.String && v.Field.Class != wire.Bytes:
		return 0, false
	}
	return int(v.Size()), true
}

// At returns element i of a list or a view, if it has one.
func (v *Value) At(i int) (Value, bool) {
	f := v.Field
	x := v.Node.index()
	var offset int32
	switch s := v.Node.slot(f); {
	case i < 0:
	case v.Shape == View:
		if i < v.Len() {
			return v.number(i), true
		}
	case s != nil && s.list != nil:
		if i >= s.list.order.len() {
			break
		}
		offset = s.list.order.get(i)
		if offset < 0 {
			return v.adopt(f, s.list.load(f, ^offset)), true
		}
	case x != nil:
		if offsets := x.field(f, v.Node.src).offsets; i < len(offsets) {
			offset = offsets[i]
		}
	default:
		c := f.Elements(v.source())
		for ; c.Next(); i-- {
			if i == 0 {
				return v.child(f, c.Bits, c.Data), true
			}
		}
	}
	if offset == 0 {
		return Value{}, false
	}
	element := v.sourceElement(f, int(offset))
	x.keep(&element, int(offset))
	return element, true
}

// Elements yields the elements of a list or a view, with their indexes.
func (v *Value) Elements(yield func(int, Value) bool) {
	f := v.Field
	if v.Shape == View || v.Node.slot(f) != nil {
		for i := range v.Len() {
			if element, _ := v.At(i); !yield(i, element) {
				return
			}
		}
		return
	}
	depth := v.Depth.In(f)
	c := f.Elements(v.Records(f))
	for i := 0; c.Next(); i++ {
		if !yield(i, Value{Field: f, Bits: c.Bits, Data: c.Data, Depth: depth}) {
			return
		}
	}
}

// Lookup returns the value of a map's entry. If there is none, it returns a
// default value and false.
func (v *Value) Lookup(key wire.Key) (Value, bool) {
	f := v.Field
	if s := v.Node.slot(f); s != nil && s.entries != nil {
		if value, ok := s.entries.load(f, key); ok {
			return v.adopt(f, value), true
		}
		if s.entries.removed[key] {
			return v.child(f, f.Value.DefaultBits, nil), false
		}
	}
	e, ok := v.sourceEntry(f, key)
	if !ok {
		return v.child(f, f.Value.DefaultBits, nil), false
	}
	value := v.child(f, e.Bits, e.Data)
	v.Node.index().keep(&value, e.Offset)
	return value, true
}

// Entries yields the entries of a map, in key order.
func (v *Value) Entries(yield func(wire.Key, Value) bool) {
	f := v.Field
	var (
		scratch [4]wire.Entry
		touched []wire.Key
		removed map[wire.Key]bool
	)
	entries := v.sourceEntries(f, scratch[:])
	if s := v.Node.slot(f); s != nil && s.entries != nil {
		touched, removed = s.entries.keys(f), s.entries.removed
	}
	for len(entries) > 0 || len(touched) > 0 {
		if len(touched) == 0 || len(entries) > 0 && f.CompareKeys(entries[0].Key, touched[0]) < 0 {
			e := &entries[0]
			entries = entries[1:]
			if !removed[e.Key] && !yield(e.Key, v.child(f, e.Bits, e.Data)) {
				return
			}
			continue
		}
		key := touched[0]
		touched = touched[1:]
		if len(entries) > 0 && entries[0].Key == key {
			entries = entries[1:]
		}
		if value, ok := v.Lookup(key); ok && !yield(key, value) {
			return
		}
	}
}

// Items yields each single value in a field's value, with the step to it: the
// elements of a list, the values of a map, or v itself.
func (v *Value) Items(yield func(Step, Value) bool) {
	switch f := v.Field; {
	case v.Shape == Single:
		yield(Step{Field: f}, *v)
	case f.IsMap():
		v.Entries(func(key wire.Key, value Value) bool { return yield(EntryStep(f, key), value) })
	default:
		v.Elements(func(i int, element Value) bool { return yield(ElementStep(f, i), element) })
	}
}
