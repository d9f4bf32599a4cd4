package tree

import (
	"slices"

	"github.com/dynpb/dynpb/internal/wire"
)

// The methods in this file change a mutable node. They cannot fail, so the caller must check everything first, and
// each value must be of its field's type. Where a method takes a step into a list or a map, n may be either the
// message or the holder.

// Verb says what an Edit does at its step.
type Verb uint8

const (
	// Replace gives a place a value, and removes every old copy of a whole field. With no step, it
	// replaces the message itself.
	Replace Verb = iota
	// Clear unsets a field, or removes an element or an entry.
	Clear
	// Append adds one element to a list, or all of a Whole value to a list or a map.
	Append
	// Insert puts a new element before the step's.
	Insert
	// Unshadow drops the records of the step's field, and of its oneof, that later ones override.
	Unshadow
	// Patch is Replace for a value that is the old one with changes, so that the unknown
	// records with the field's number stay.
	Patch

	// Merge merges in the set fields of checked bytes. Like the verbs after it, it has no step.
	Merge
	// MergeBytes changes the message as if checked bytes followed its encoding.
	MergeBytes
	// ClearUnknown removes the message's unknown fields.
	ClearUnknown
	// DropUnknown also removes those in the entries of its maps.
	DropUnknown
	// Rebase gives the message bytes that differ from its own only in fields that no schema declares.
	Rebase
)

// Edit is one change to one message.
type Edit struct {
	At    Step
	Value Value
	Verb  Verb
	// ChangesNothing is set for an edit that is only told and not made, such as to clear what is unset.
	ChangesNothing bool
}

// Apply makes an edit.
func (n *Node) Apply(e *Edit) {
	n.touch()
	n.apply(e)
}

// apply is Apply for a node that has just been touched.
func (n *Node) apply(e *Edit) {
	switch f := e.At.Field; {
	case e.Verb == Merge:
		n.mergeSet(e.Value.Data)
	case e.Verb == MergeBytes:
		n.merge(e.Value.Data, false)
	case e.Verb == ClearUnknown:
		n.clearUnknown()
	case e.Verb == DropUnknown:
		n.dropUnknown()
	case e.Verb == Rebase:
		n.rebase(e.Value.Data)
	case f == nil:
		n.Reset(e.Value.Data)
	case e.Verb == Replace || e.Verb == Patch:
		n.set(&e.At, &e.Value, e.Verb == Replace)
	case e.Verb == Append:
		n.appendValue(f, &e.Value)
	case e.Verb == Insert:
		n.openHolder(f).insert(e.At.Index(), &e.Value)
	case e.Verb == Unshadow:
		n.unshadow(f)
	case e.At.Select == Element:
		n.openHolder(f).remove(e.At.Index())
	case e.At.Select == Entry:
		n.deleteEntry(f, e.At.Key)
	default:
		n.clear(f)
	}
}

// set replaces what a step names: a whole field, an element or an entry.
func (n *Node) set(at *Step, v *Value, purges bool) {
	switch f := at.Field; at.Select {
	case Element:
		n.openHolder(f).setElement(at.Index(), v)
	case Entry:
		n.openHolder(f).setEntry(at.Key, v)
	case Unpack:
		self := n.Value()
		if url, _ := self.Any(); url == "" {
			n.put(n.table.Fields[0], &Value{Data: []byte(wire.URLPrefix + at.As.Name())}, true)
		}
		fallthrough
	default:
		spares := !purges && at.As == nil && f.Oneof != nil && n.hasShadowedRivals(f)
		n.put(f, v, purges || at.As != nil).sparesShadowed = spares
	}
}

// hasShadowedRivals reports whether f is the member of its oneof that the source sets, and the
// source may have earlier members which no write has dropped.
func (n *Node) hasShadowedRivals(f *wire.Field) bool {
	if c := n.cell(f); c != nil {
		return c.at == f.Index && c.sparesShadowed
	}
	var scratch [8]wire.Run
	self := n.Value()
	layout := self.sourceLayout(n.table, scratch[:])
	return layout.Shadowed && layout.Run(f).Field != nil
}

// put stores v in the cell of f, or with a nil v unsets f and the rest of its oneof. The
// source's records of f are dropped, and with purges also the unknown ones with its number.
func (n *Node) put(f *wire.Field, v *Value, purges bool) *cell {
	c := n.cell(f)
	if c == nil || c.at != f.Index {
		c = n.claim(f, c)
	}
	n.store(c, f, v)
	c.purges, c.sparesShadowed = c.purges || purges, false
	if purges && n.more != nil {
		n.purgeAdded(f)
	}
	if n.table.WellKnown == wire.Any && f.Index == 0 {
		n.sealPayload(c.text())
	}
	return c
}

// claim gives f a cell, in place of the one that another member of its oneof may have.
func (n *Node) claim(f *wire.Field, rival *cell) *cell {
	if rival != nil {
		old := n.field(rival)
		if rival.purges {
			n.purge(old)
		}
		n.store(rival, old, nil)
		n.removeCell(old)
	}
	return n.addCell(f)
}

// purge drops the source's unknown records with the number of a field that has no cell to say so.
func (n *Node) purge(f *wire.Field) {
	self := n.Value()
	if self.sourceMisread(f) && !slices.Contains(n.needMore().purged, f) {
		n.more.purged = append(n.more.purged, f)
	}
}

// purgeAdded drops those of the unknown fields that writes have added which have the number of f.
func (n *Node) purgeAdded(f *wire.Field) {
	if len(n.more.unknown) > 0 {
		n.more.unknown = without(n.more.unknown, func(r *wire.Record) bool { return r.Number() == f.Number })
	}
}

// sealPayload turns the open payload of an Any back into bytes, if its URL now names another type.
func (n *Node) sealPayload(url string) {
	f := n.table.Fields[1]
	if c := n.cell(f); c != nil && c.node() != nil && c.node().table.Name() != wire.URLName(url) {
		payload := c.value(f)
		n.store(c, f, &Value{Data: payload.Bytes()})
	}
}

// clear unsets a whole field and removes every old copy of it.
func (n *Node) clear(f *wire.Field) {
	if f.Oneof != nil {
		self := n.Value()
		if other := self.WhichOneof(f.Oneof); other != nil && other != f {
			n.clearCopies(f)
			return
		}
	}
	n.put(f, nil, true)
}

// clearCopies is clear for a member of a oneof in which another is set.
func (n *Node) clearCopies(f *wire.Field) {
	self := n.Value()
	if self.sourceMentions(f) {
		n.unshadow(f)
		n.purge(f)
	}
	if n.more != nil {
		n.purgeAdded(f)
	}
}

// ClearOneof unsets each member.
func (n *Node) ClearOneof(o *wire.Oneof) {
	self := n.Value()
	members := o.Fields
	if set := self.WhichOneof(o); len(self.Unknown()) == 0 && set != nil {
		members = []*wire.Field{set}
	}
	for _, f := range members {
		n.Write(nil, &Edit{At: Step{Field: f}, Verb: Clear})
	}
}

// unshadow drops the records of f that later records override. It stores the field's present value in a cell,
// since a cell replaces all the records of its field.
func (n *Node) unshadow(f *wire.Field) {
	self := n.Value()
	if f.IsMap() {
		holder := n.openHolder(f)
		holder.needMore().dropsShadowed = true
		return
	}
	if c := n.cell(f); c != nil {
		if c.isIdle() {
			n.open(&Step{Field: n.field(c)}).touch()
		}
		c.sparesShadowed = false
		return
	}
	if f.Oneof != nil {
		f = self.WhichOneof(f.Oneof)
	}
	if v, set := self.Get(f); set {
		n.put(f, &v, false)
	} else {
		n.put(f, nil, false)
	}
}

// Reset makes the message the checked bytes src.
func (n *Node) Reset(src []byte) {
	n.touch()
	for i := range n.cells {
		n.store(&n.cells[i], nil, nil)
	}
	clear(n.cells)
	n.src, n.cells, n.mask, n.more, n.complete, n.large = src, n.cells[:0], 0, nil, false, false
	n.volatile = false
	if n.found.Load() != nil {
		n.found.Store(nil)
	}
}

// Edit returns the message that a step names, for writing. It creates an unset
// message or a missing entry. A payload must have been opened, and so checked.
func (n *Node) Edit(at *Step) *Node {
	n.touch()
	return n.open(at)
}

// EditAlong is Edit for each step in turn.
func (n *Node) EditAlong(way []Step) *Node {
	n.touch()
	for i := range way {
		n = n.open(&way[i])
		n.touchAlone()
	}
	return n
}

// Opened returns the mutable message at a step, if a write has been there already. Otherwise it returns nil.
func (n *Node) Opened(at *Step) *Node {
	c := n.cellAt(at)
	if c == nil || !c.node().isMutable() || c.node().table != at.Table() {
		return nil
	}
	return c.node()
}

// HasCell reports whether the element at a step has been written, and so exists.
func (n *Node) HasCell(at *Step) bool { return n.cellAt(at) != nil }

// cellAt returns the cell that has the value at a step, or nil.
func (n *Node) cellAt(at *Step) *cell {
	if n.holds == 0 {
		c := n.cell(at.Field)
		switch {
		case c == nil || c.at != at.Field.Index:
			return nil
		case !at.Field.Repeated:
			return c
		}
		if n = c.node().holder(); n == nil {
			return nil
		}
	}
	if at.Select == Entry {
		return n.entryCell(at.Key)
	}
	return n.elementCell(at.Index())
}

func (n *Node) open(at *Step) *Node {
	if at.Field.Repeated {
		n = n.openHolder(at.Field)
	}
	if child := n.Opened(at); child != nil {
		return child
	}
	child := n.child(n.slabs(), at)
	n.set(at, &Value{Node: child}, false)
	return child
}

// child returns a mutable copy of the message at a step, which is not yet in its place. Its memory
// comes from the slabs of d, unless that is nil.
func (n *Node) child(d *Draft, at *Step) *Node {
	self := n.Value()
	v, set := self.Step(*at)
	child := d.newNode(0)
	child.thaw(d, &v, at.Table())
	child.depth = at.Depth(n.depth)
	isFromSource := set && at.As == nil && n.cellAt(at) == nil
	child.complete = child.complete || isFromSource && n.complete
	return child
}

// openHolder returns the holder of the list or map f, for writing.
func (n *Node) openHolder(f *wire.Field) *Node {
	if n.holds != 0 {
		return n
	}
	c := n.cell(f)
	if c != nil && c.node().isMutable() {
		c.node().touchAlone()
		return c.node()
	}
	holder := n.newHolder(n.slabs(), f, c)
	if c == nil {
		c = n.addCell(f)
	}
	c.holdNode(holder)
	holder.parent = n
	return holder
}

// newHolder is child for a list or a map, whose cell c may be nil.
func (n *Node) newHolder(d *Draft, f *wire.Field, c *cell) *Node {
	holder := d.newNode(0)
	if c != nil {
		holder.thaw(d, new(c.value(f)), n.table)
	} else {
		holder.table, holder.mutable = n.table, true
		holder.src, holder.complete, holder.inherits = n.src, n.complete, len(n.src) > 0
		holder.shareIndex(n)
	}
	holder.holds, holder.depth = f.Index+1, n.depth
	return holder
}

// addUnknown appends checked records that no field accepts.
func (n *Node) addUnknown(records []byte) {
	if len(records) > 0 {
		n.touch()
		m := n.needMore()
		m.unknown = append(m.unknown, records...)
	}
}

func (n *Node) clearUnknown() {
	self := n.Value()
	if len(self.Unknown()) == 0 {
		return
	}
	// Numbers that a closed enum lacks hide in packed records. Writing such a
	// list anew leaves them behind.
	for _, f := range n.table.ClosedLists {
		if self.Misread(f) {
			list, _ := self.Get(f)
			n.put(f, new(list.Copied()), false)
		}
	}
	m := n.needMore()
	m.unknown, m.dropsUnknown = nil, true
}
