package stats

import (
	"slices"

	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// add counts a value at the node n, and all that is inside it. If postpone is not nil, it is offered
// each message in a list or a map, and returns true if it will see to that message.
func (p *profile) add(n *Node, v *tree.Value, postpone func(*Node, *tree.Value) bool) {
	v.Walk(func(at *tree.Place) bool {
		level, here := len(at.Steps), n
		if level > 0 {
			here = p.enter(p.stack[level-1], at)
		}
		switch {
		case here == nil:
			at.Skip()
		case at.Shape == tree.Whole:
			here.beginList(at)
		case postpone != nil && at.IsMessage() && at.IsItem() && postpone(here, &at.Value):
			at.Skip()
		default:
			p.stack = append(p.stack[:level], here)
			p.value(here, at)
		}
		return true
	})
}

// enter counts the last step to a place as one from the message parent, and returns the place's node.
func (p *profile) enter(parent *Node, at *tree.Place) *Node {
	step := &at.Steps[len(at.Steps)-1]
	f := step.Field
	if step.Select == tree.Unpack {
		f = at.Field
	}
	n := p.child(parent, f)
	switch {
	case n == nil:
	case step.Select == tree.Element:
		n.length++
	case step.Select == tree.Entry:
		n.length, n.Count = n.length+1, n.Count+1
		entry := p.entry(n, step.Key)
		if entry == nil {
			return nil
		}
		if entry.Set++; entry.Kind == Pooled {
			n.countKey(step.Key, 1)
		}
		return entry
	default:
		n.Set++
	}
	return n
}

// beginList starts on a list or a map. It counts the elements at once, unless they are messages.
func (n *Node) beginList(at *tree.Place) {
	n.endList()
	switch f := at.Field; {
	case f.IsSecret() || at.Depth.Secret:
		n.Secret, n.Count = true, n.Count+int64(at.Len())
		at.Skip()
	case f.Class != wire.Message:
		elements := at.Run.Elements(at.Data)
		for elements.Next() {
			n.Values.add(f, elements.Bits, elements.Data, 1)
			n.length++
		}
		n.Count += n.length
		at.Skip()
	}
}

func (n *Node) endList() {
	if n.length > 0 {
		n.Lengths.addCount(n.length, 1)
		n.length = 0
	}
}

func (n *Node) countKey(key wire.Key, times int64) {
	if times > 0 {
		n.Values.add(n.Field.Key, key.Bits, strs.UnsafeBytes(key.Text), times)
	}
}

// value counts the single value at a place.
func (p *profile) value(n *Node, at *tree.Place) {
	n.Count++
	f := at.Field
	// The payload of an Any that cannot be opened may have secrets, and nothing can tell where they lie.
	if at.Depth.Secret || f.IsPayload() {
		n.Secret = true
		at.Skip()
		return
	}
	if f.Class == wire.Message && at.Layout().Unknown {
		p.unknown(n, at)
	}
	if f.Class != wire.Message || f.Message.IsTime() {
		n.Values.add(f, at.Bits, at.Data, 1)
		at.Skip()
	}
}

func (p *profile) unknown(n *Node, at *tree.Place) {
	var misread []*wire.Field
	for r := range wire.Records(at.Unknown()) {
		n.countUnknown(r.Number(), 1)
		f := at.Table().Field(r.Number())
		if f == nil || !n.IsOrdinary() || at.Layout().Run(f).Field != nil || slices.Contains(misread, f) {
			continue
		}
		if child := p.child(n, f); child != nil {
			child.misread, misread = child.misread+1, append(misread, f)
			child.Secret = child.Secret || f.IsSecret()
		}
	}
}
