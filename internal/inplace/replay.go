package inplace

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding/reflected"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// edit is a tree.Edit, and the steps to the message that it changes.
type edit struct {
	way []tree.Step
	tree.Edit
}

// isInBytes reports whether a step must be taken in the encoded bytes, because protoreflect cannot take it. Such a
// step goes into a payload, to a field that no schema declares, or to an element of a list of a closed enum, whose
// index depends on which numbers the enum declares.
func isInBytes(at tree.Step) bool {
	f := at.Field
	return f != nil && (at.As != nil || f.Undeclared || f.IsClosed() && at.Select == tree.Element)
}

// outside returns the leading steps that protoreflect can take, and the first step that it cannot, or nil.
func (e *edit) outside() ([]tree.Step, *tree.Step) {
	if i := slices.IndexFunc(e.way, isInBytes); i >= 0 {
		return e.way[:i], &e.way[i]
	}
	if isInBytes(e.At) {
		return e.way, &e.At
	}
	return e.way, nil
}

// replay applies the edits that the shadow has recorded. They are in an order in which no edit moves the place of a
// later one.
func (h *Host) replay(edits []edit) error {
	var seen ways
	if len(edits) > 1 {
		seen = ways{}
	}
	for len(edits) > 0 {
		run := edits[:1]
		for len(run) < len(edits) && run[len(run)-1].goesWith(&edits[len(run)]) {
			run = edits[:len(run)+1]
		}
		edits = edits[len(run):]
		for i := range run {
			h.tell(run[i].way, &run[i].Edit, h)
		}
		way, next := run[0].outside()
		switch m, t := h.along(way, seen); {
		case m == nil:
		case next != nil:
			if err := replayInBytes(m, t, len(way), next, run); err != nil {
				return err
			}
		case len(run) > 1:
			indexes := make([]int, len(run))
			for i := range run {
				indexes[i] = run[i].At.Index()
			}
			remove(mutable(m, run[0].At.Field).List(), indexes)
		default:
			apply(m, t, &run[0].Edit)
		}
	}
	return nil
}

// goesWith reports whether two edits belong in one batch: both lie in the bytes of the same field, or both remove
// elements of the same list. Making such edits one by one would take quadratic time.
func (e *edit) goesWith(other *edit) bool {
	way, next := e.outside()
	otherWay, otherNext := other.outside()
	switch {
	case (next == nil) != (otherNext == nil):
		return false
	case next != nil:
		return next.Field.Number == otherNext.Field.Number && slices.Equal(way, otherWay)
	}
	removes := func(e *edit) bool { return e.Moves() && e.Verb == tree.Clear }
	return removes(e) && removes(other) && e.At.Field == other.At.Field && e.At.Index() > other.At.Index() && slices.Equal(way, otherWay)
}

// replayInBytes applies edits that lie in the bytes of one field of m. The first skip steps of each edit's way lead
// to m.
func replayInBytes(m protoreflect.Message, t *wire.Table, skip int, at *tree.Step, edits []edit) error {
	p, err := takeApart(m, t, at.Field.Number)
	var r tree.Rewrite
	for i := 0; i < len(edits) && err == nil; i++ {
		way := edits[i].way[skip:]
		r.Begin(p.node, false)
		for depth := range way {
			r.Enter(depth, &way[depth], true)
		}
		if err = r.Write(len(way), &edits[i].Edit, true); err == nil {
			err = r.Commit()
		}
		r.Reset()
	}
	if err == nil {
		p.putBack()
	}
	return err
}

// part is a draft with a copy of everything that a message has under one field number, unknown fields included. For
// an Any, it has the whole message.
type part struct {
	of     protoreflect.Message
	number protowire.Number
	// field is nil unless the message has a field with the number set.
	field protoreflect.FieldDescriptor
	node  *tree.Node
}

func takeApart(m protoreflect.Message, t *wire.Table, number protowire.Number) (part, error) {
	p, alone := part{of: m, number: number}, m
	if t.WellKnown != wire.Any {
		alone = m.New()
		for desc, value := range m.Range {
			if desc.Number() == number {
				p.field = desc
				alone.Set(desc, value)
			}
		}
		own, _ := reflected.Split(m.GetUnknown(), number)
		alone.SetUnknown(own)
	}
	v, err := Copy(alone, t, Top)
	if err == nil {
		p.node = tree.NewDraft(&v)
	}
	return p, err
}

// putBack replaces that part of the message with the current content of the draft.
func (p *part) putBack() {
	v := p.node.Value()
	if v.Table().WellKnown == wire.Any {
		reflected.ClearAll(p.of)
	} else if purge(p.of, p.number); p.field != nil {
		p.of.Clear(p.field)
	}
	reflected.MergeInto(p.of, v.Table(), v.Bytes(), false)
}
