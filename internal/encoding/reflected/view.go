package reflected

import (
	"fmt"
	"sync/atomic"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// view is a message, a list or a map in a draft. protoreflect's users treat one as
// a pointer: they write through what Get gave them, and read what was since replaced.
// But to get one must open nothing and store nothing, since goroutines share reads.
//
// So a view names a place, and remembers what it saw there. If the draft has been
// written since, it looks again. If its own value has gone from the place, it goes
// on with what it saw, and its first write makes that a draft of its own.
type view struct {
	// up is nil for the top of a draft, which keeps only the draft in seen.
	up   *view
	step tree.Step
	// serial is what the history had for the place when the view was made.
	serial uint64
	seen   state
	// readOnly marks the empty value of an unset field.
	readOnly bool
	// loose marks a value from NewField, NewElement or NewValue that has not been stored.
	loose bool
}

// state is a view's value at one version of its draft.
type state struct {
	value   tree.Value
	draft   *Draft
	version uint64
	history *history
}

// history tells a message, list or map from an earlier one in the same place. It
// has a node for each that a view has stored, and for the places above those.
type history struct {
	serial uint64
	below  map[wire.Key]*history
	// others is the serial of the places that below lacks.
	others uint64
}

var serials atomic.Uint64

func placeOf(at tree.Step) wire.Key {
	if at.Select == tree.Field {
		return wire.Key{Bits: uint64(at.Field.Number)}
	}
	return at.Key
}

// at returns the serial and the history of a place. h and the result may be nil.
func (h *history) at(step tree.Step) (uint64, *history) {
	if h == nil {
		return 0, nil
	}
	if below := h.below[placeOf(step)]; below != nil {
		return below.serial, below
	}
	return h.others, nil
}

func (h *history) put(step tree.Step, below *history) {
	if h.below == nil {
		h.below = map[wire.Key]*history{}
	}
	h.below[placeOf(step)] = below
}

// forget drops the history of an element or entry that is gone. h may be nil.
func (h *history) forget(step tree.Step) {
	if h != nil {
		delete(h.below, placeOf(step))
	}
}

// history returns the view's history, for writing. It follows edit.
func (v *view) history() *history {
	if v.up == nil {
		link := v.seen.draft.Link
		if link.history == nil {
			link.history = new(history)
		}
		return link.history
	}
	above := v.up.history()
	serial, h := above.at(v.step)
	if h == nil {
		h = &history{serial: serial}
		above.put(v.step, h)
	}
	return h
}

func (v *view) isWhole() bool { return v.step.Select == tree.Field && v.step.Field.Repeated }

// now returns the view's value. It writes to nothing.
func (v *view) now() state {
	s, _ := v.find()
	return s
}

// find is now, and reports whether the value is still in its place.
func (v *view) find() (s state, found bool) {
	d := v.seen.draft
	switch {
	case v.readOnly:
		return v.seen, false
	case v.up == nil:
		value, err := d.Anchor.Value()
		// A builder whose write has failed gives no content.
		if err != nil || *d.Err != nil {
			value = tree.Root(d.Anchor.Table, nil, d.Anchor.Depth)
		}
		return state{value, d, d.Anchor.Version(), d.Link.history}, err == nil
	case v.seen.version == d.Anchor.Version():
		return v.seen, true
	}
	return v.look()
}

// look is find without regard to what the view has seen.
func (v *view) look() (s state, found bool) {
	above := v.up.now()
	var value tree.Value
	switch v.step.Select {
	case tree.Element:
		value, found = above.value.At(v.step.Index())
	case tree.Entry:
		value, found = above.value.Lookup(v.step.Key)
	default:
		value, found = above.value.Get(v.step.Field)
	}
	serial, h := above.history.at(v.step)
	if !found || serial != v.serial {
		return v.seen, false
	}
	if v.isWhole() && value.Len() == 0 {
		value = emptied(&value)
	}
	return state{value, above.draft, above.version, h}, true
}

// emptied returns an empty list or map that does not read through its message's node.
func emptied(whole *tree.Value) tree.Value {
	return tree.Value{Field: whole.Field, Depth: whole.Depth, Shape: tree.Whole}
}

// below returns a view of the value at a step from v, whose state is s.
func (v *view) below(s *state, at tree.Step, value *tree.Value) view {
	serial, h := s.history.at(at)
	return view{up: v, step: at, serial: serial, seen: state{*value, s.draft, s.version, h}}
}

// edit returns the message for writing, or the one that holds the list or map.
// The write is followed by refresh.
func (v *view) edit() *tree.Node {
	if v.readOnly {
		panic(fmt.Sprintf("%s: modification of a read-only value", v.seen.value.TypeName()))
	}
	if _, found := v.find(); !found {
		v.detach()
	}
	switch {
	case v.up == nil:
		return v.seen.draft.Anchor.Edit()
	case v.isWhole():
		return v.up.edit()
	}
	return v.up.edit().Edit(v.step)
}

// detach gives a value that has gone from its place a draft of its own.
func (v *view) detach() {
	s := v.now()
	s.value.Freeze()
	switch {
	case v.up == nil:
		// A child builder has lost its message. What is written now is lost too.
		v.fail("ProtoReflect", v.err())
		v.seen.draft = newDraft(s.draft.Facade, &s.value)
		v.seen.draft.Err = s.draft.Err
	case v.isWhole():
		holder := newMessageType(s.draft.Facade, v.step.Field.Parent, s.value.Depth).loose()
		holder.edit().Set(v.step, s.value.Copied())
		v.moveTo(&holder.view, v.step, s.history)
	default:
		v.up, v.seen.draft = nil, newDraft(s.draft.Facade, &s.value)
		v.seen.draft.Link.history = s.history
	}
}

// moveTo makes v the view of a value that has just been stored at a step from up.
// The views below v come along, by their history h.
func (v *view) moveTo(up *view, at tree.Step, h *history) {
	if h == nil {
		h = new(history)
	}
	h.serial = serials.Add(1)
	up.history().put(at, h)
	v.up, v.step, v.serial, v.loose = up, at, h.serial, false
	v.refresh()
}

// stored ends a write that has put something at a step from v. If that was the
// loose value from, the view of it follows it there.
func (v *view) stored(at tree.Step, from *view) {
	v.refresh()
	switch {
	case from != nil && from.loose && v.now().draft != from.now().draft:
		old := from.now()
		old.draft.Anchor.Edit() // so that the views below it look again
		from.moveTo(v, at, old.history)
	case at.Field.Element().Class == wire.Message || at.Select == tree.Field && at.Field.Repeated:
		v.history().put(at, &history{serial: serials.Add(1)})
		v.refresh()
	}
}

// refresh lets v and the views above it see a write that was made through v.
func (v *view) refresh() {
	if v.up != nil {
		v.up.refresh()
		v.seen, _ = v.look()
	}
}

// isAt reports whether v is the view of what lies at a step from up.
func (v *view) isAt(up *view, at tree.Step) bool {
	if v == nil || v.up == nil || v.step != at {
		return false
	}
	if _, found := v.find(); !found {
		return false
	}
	switch {
	case v.up == up:
		return true
	case up.up == nil:
		return v.up.up == nil && v.up.seen.draft.Anchor == up.seen.draft.Anchor
	}
	_, found := up.find()
	return found && v.up.isAt(up.up, up.step)
}

// err returns the error of the view's builder.
func (v *view) err() error {
	d := v.now().draft
	if d.Err != nil && *d.Err != nil {
		return *d.Err
	}
	if v.up == nil && !v.readOnly {
		_, err := d.Anchor.Value()
		return d.Facade.Error("ProtoReflect", err)
	}
	return nil
}

// fail records a write that protoreflect's contract allows, but whose result would
// not be a valid message. It cannot panic, since such values come from outside.
func (v *view) fail(op string, err error) {
	if d := v.now().draft; d.Anchor != nil && *d.Err == nil {
		for at := v; at.up != nil; at = at.up {
			if !at.isWhole() {
				err = errs.PrependPath(err, at.step.String())
			}
		}
		*d.Err = d.Facade.Error(op, d.Anchor.Table.Conceal(err))
	}
}
