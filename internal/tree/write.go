package tree

import (
	"slices"

	"github.com/dynpb/dynpb/internal/wire"
)

// The methods here change a Node that the caller owns: one from Anchor.Edit or
// Node.Edit. They cannot fail, so the caller checks everything first. A value
// that goes in is of the field's type, and has its content in Bits or Data.

// open returns the slot of f, which it makes if need be. The pointer is good
// until the next call.
func (n *Node) open(f *wire.Field) *slot {
	e := n.edits
	i, ok := e.find(f)
	if !ok {
		if e.appended.fields&fieldBit(f) != 0 {
			n.stopAppending()
		}
		var run wire.Run
		if len(n.src) > 0 && e.appended.fields == 0 {
			v := n.value()
			run = v.sourceRun(f)
		}
		if e.slots == nil {
			e.slots = make([]slot, 0, 2)
		}
		e.slots = slices.Insert(e.slots, i, slot{field: f, start: int32(run.Start), end: int32(run.End)})
	}
	return &e.slots[i]
}

// Set replaces what a step names: a whole field, an element or an entry.
// Replacing a whole field removes every old copy of it.
func (n *Node) Set(at Step, v Value) {
	switch f := at.Field; at.Select {
	case Element, stored:
		n.holder(f).setElement(&at, &v)
	case Entry:
		if !n.appendRecords(&at, &v, true) {
			n.holder(f).put(f, at.Key, &v)
		}
	case Unpack:
		n.pack(at)
		fallthrough
	default:
		if !n.appendRecords(&Step{Field: f}, &v, false) {
			n.replace(f, &v)
			n.purge(f)
		}
	}
}

// pack gives an Any without a type URL that of the step's payload.
func (n *Node) pack(at Step) {
	v := n.value()
	if url, _ := v.Any(); url == "" {
		n.Set(Step{Field: n.table.Fields[0]}, Value{Data: []byte(wire.URLPrefix + at.As.Name())})
	}
}

// replace sets a whole field, or with a nil v unsets it.
func (n *Node) replace(f *wire.Field, v *Value) {
	if f.Oneof != nil {
		n.dropShadowed(f.Oneof)
		self := n.value()
		if other := self.WhichOneof(f.Oneof); v != nil && other != nil && other != f {
			n.replace(other, nil)
			n.forget(other)
		}
	}
	s := n.open(f)
	if s.set && s.member == nil && v == nil {
		n.edits.values.Clear(f.Desc)
	}
	*s = slot{field: f, start: s.start, end: s.end, replaced: true, purged: s.purged}
	switch {
	case v == nil:
	case f.Repeated:
		s.holder = newNode(n.table, v.Data)
	default:
		n.keep(s, v)
	}
}

// forget removes the slot of a oneof's unset member if it hides no record, so that the
// members which a oneof has had do not pile up.
func (n *Node) forget(f *wire.Field) {
	e, v := n.edits, n.value()
	if i, _ := e.find(f); e.slots[i].end == 0 && (!e.slots[i].purged || !v.hasUnknown()) {
		e.slots = slices.Delete(e.slots, i, i+1)
	}
}

// dropShadowed drops the shadowed records of a oneof. They go together or not at all,
// since to remove one of them could bring another back.
func (n *Node) dropShadowed(o *wire.Oneof) {
	if len(n.src) == 0 || slices.Contains(n.edits.unshadowed, o) {
		return
	}
	n.edits.unshadowed = append(slices.Clip(n.edits.unshadowed), o)
	v := n.value()
	for start, shadowed := range v.Shadowed() {
		if shadowed.Field.Oneof == o {
			n.drop(start)
		}
	}
}

// Drop leaves out a record of f that Value.Shadowed has named.
func (n *Node) Drop(f *wire.Field, start int) {
	if f.Oneof != nil {
		n.dropShadowed(f.Oneof)
	}
	n.drop(start)
}

func (n *Node) drop(start int) {
	if n.edits.dropped == nil {
		n.edits.dropped = map[int]bool{}
	}
	n.edits.dropped[start] = true
}

// purge removes the unknown fields that have the number of f.
func (n *Node) purge(f *wire.Field) {
	n.slot(f).purged = true
	if e := n.edits; len(e.unknown) > 0 {
		e.unknown = without(e.unknown, func(r *wire.Record) bool { return r.Number() == f.Number })
	}
}

// Clear unsets a whole field and removes every old copy of it.
func (n *Node) Clear(f *wire.Field) {
	n.replace(f, nil)
	n.purge(f)
	if f.Oneof != nil {
		n.forget(f)
	}
}

// ClearOneof is Clear for each member.
func (n *Node) ClearOneof(o *wire.Oneof) {
	v := n.value()
	members := o.Fields
	if !v.hasUnknown() {
		n.dropShadowed(o)
		members = nil
		if f := v.WhichOneof(o); f != nil {
			members = []*wire.Field{f}
		}
	}
	for _, f := range members {
		n.Clear(f)
	}
}

// Reset makes the message the checked bytes src.
func (n *Node) Reset(src []byte) {
	n.src, n.complete, n.edits.changes = src, false, changes{}
	n.found.Store(nil)
	n.opened.Store(nil)
}

// holder returns the node whose source holds the list or map f, for writing.
func (n *Node) holder(f *wire.Field) *Node {
	s := n.slot(f)
	if s == nil || !s.replaced {
		return n
	}
	if !n.owns(s.holder) {
		s.holder = writable(&Value{Node: s.holder}, n.table, n.edits.serial)
	}
	return s.holder
}

// holderOf is holder for any field.
func (n *Node) holderOf(f *wire.Field) *Node {
	if f.Repeated {
		return n.holder(f)
	}
	return n
}

// Edit returns the message that a step names, for writing. It creates an unset
// message or a missing entry. A payload must have been opened, and so checked.
func (n *Node) Edit(at Step) *Node {
	f, t := at.Field, at.Table()
	n = n.holderOf(f)
	self := n.value()
	v, set := self.Step(at)
	if n.owns(v.Node) && v.Node.table == t {
		return v.Node
	}
	child := Value{Node: writable(&v, t, n.edits.serial)}
	child.Node.complete = child.Node.complete || set && at.As == nil && n.knownInitialized(f, &v)
	n.patch(&at, &child, set)
	return child.Node
}

// EditAlong is Edit for each step in turn.
func (n *Node) EditAlong(way []Step) *Node {
	for i := range way {
		n = n.Edit(way[i])
	}
	return n
}

// SetAlong is Set at the end of a way. If that lies in a small element, the element is
// written anew and not opened.
func (n *Node) SetAlong(way []Step, v *Value) {
	last := len(way) - 1
	if last == 0 || way[last-1].Select != Element {
		n.EditAlong(way[:last]).Set(way[last], *v)
		return
	}
	n = n.EditAlong(way[:last-1])
	at, self, e := &way[last-1], n.value(), Edit{At: way[last], Value: *v}
	if element, _ := self.Step(*at); (element.Node == nil || element.Node.edits == nil) && e.fitsIn(element.source()) {
		src := element.source()
		w := wire.Buffer{Inline: make([]byte, 0, len(src)+len(v.Data)+8), Flat: true}
		if e.spliceAny(&w, src) {
			n.Set(*at, Value{Data: w.Inline})
			return
		}
	}
	n.Edit(*at).Set(e.At, *v)
}

// patch is Set for a message that is the old one with changes, so that what lies around
// it in the source stays. set says whether there was an old one.
func (n *Node) patch(at *Step, v *Value, set bool) {
	switch f := at.Field; {
	case f.Repeated || at.As != nil:
		n.Set(*at, *v)
	case set:
		n.keep(n.open(f), v)
	default:
		n.replace(f, v)
	}
}

// AddUnknown appends checked records that no field accepts.
func (n *Node) AddUnknown(records []byte) {
	n.edits.unknown = append(n.edits.unknown, records...)
}

// ClearUnknown removes all unknown fields.
func (n *Node) ClearUnknown() {
	v := n.value()
	// Numbers that a closed enum lacks hide in packed records. Writing such a
	// list anew leaves them behind.
	for r := range wire.Records(n.src) {
		f := n.table.Field(r.Number())
		if f == nil || !f.HidesUnknown(n.src, r) {
			continue
		}
		if s := n.slot(f); s == nil || !s.replaced {
			var w wire.Buffer
			old, _ := v.Get(f)
			list := wire.NewListWriter(&w, f)
			for _, element := range old.Elements {
				list.Add(element.Bits, nil)
			}
			list.Close()
			n.replace(f, &Value{Data: w.Bytes()})
		}
	}
	n.edits.unknown, n.edits.unknownReplaced = nil, true
}
