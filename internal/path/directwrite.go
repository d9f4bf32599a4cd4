package path

import (
	"github.com/dynpb/dynpb/internal/coerce"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file has the fast path for writes to the one place that a direct path names. Each function reports whether
// it has made the write. If it has not, nothing has changed, and the caller falls back to the executor.

// reach follows steps from n as far as earlier writes have opened the messages, and returns the node there and the
// remaining steps. rest is nil if an element on the way is missing, or if the place is too deep. The write creates
// anything else that is missing. depth is the Depth of a tree.Value at the place.
func reach(n *tree.Node, steps []tree.Step) (_ *tree.Node, rest []tree.Step, depth wire.Depth) {
	if len(steps) == 0 {
		return nil, nil, depth
	}
	for len(steps) > 1 {
		child := n.Opened(&steps[0])
		if child == nil {
			break
		}
		n, steps = child, steps[1:]
	}
	depth, elements := tree.DepthAt(n.Depth(), steps), 0
	for i := range steps {
		at := &steps[i]
		if at.Select == tree.Element {
			if elements = i + 1; at.Index() < 0 {
				return nil, nil, depth
			}
		}
	}
	mayLackElement := elements > 1 || elements == 1 && !n.HasCell(&steps[0])
	if depth.Level > depth.Limit || mayLackElement && !isSet(n, steps[:elements]) {
		return nil, nil, depth
	}
	return n, steps, depth
}

func isSet(n *tree.Node, steps []tree.Step) bool {
	v := n.Value()
	found := Peek(&v, steps)
	return present(&v, found == Set)
}

// Convert converts values and stores the result in e, and reports whether they fit. depth is the Depth of a
// tree.Value at the place. Append takes any number of values, Clear takes none, and the other verbs take one.
func Convert(c *coerce.Converter, e *tree.Edit, depth wire.Depth, values []any) bool {
	to, appends := placeOf(&e.At), e.Verb == tree.Append
	if e.Verb == tree.Clear || appends && !to.whole {
		return !appends
	}
	if len(values) == 1 && to.whole == appends {
		if bits, text, ok := coerce.Plain(to.field, values[0]); ok {
			e.Value.Bits, e.Value.Data = bits, strs.UnsafeBytes(text)
			return true
		}
	}
	var err error
	if appends {
		e.Value, err = c.Elements(to.field, depth, values)
	} else {
		e.Value, err = convert(c, to, depth, values[0])
	}
	return err == nil
}

// WriteDirect is Program.Set, Clear, Add or Insert. For Insert, it may change the steps.
func WriteDirect(n *tree.Node, steps []tree.Step, c *coerce.Converter, verb tree.Verb, values []any) bool {
	if verb == tree.Insert && len(steps) > 0 {
		return insertDirect(n, steps, c, values)
	}
	n, steps, depth := reach(n, steps)
	last := len(steps) - 1
	// Clearing must not create the messages on the way to the place.
	if last < 0 || verb == tree.Clear && last > 0 && !isSet(n, steps) {
		return false
	}
	e := tree.Edit{At: steps[last], Verb: verb}
	if !Convert(c, &e, depth, values) {
		return false
	}
	n.Write(steps[:last], &e)
	return true
}

// insertDirect is apart since the element that its last step names need not exist: it may be the one after the last.
func insertDirect(n *tree.Node, steps []tree.Step, c *coerce.Converter, values []any) bool {
	end := &steps[len(steps)-1]
	e := tree.Edit{At: *end, Verb: tree.Insert}
	*end = tree.Step{Field: end.Field}
	n, steps, depth := reach(n, steps)
	if len(steps) == 0 {
		return false
	}
	var list tree.Value
	n.ReadInto(&list)
	depth = depth.In(end.Field)
	isInRange := Peek(&list, steps) == Set && uint(e.At.Index()) <= uint(list.Len())
	if !isInRange || depth.Level > depth.Limit || !Convert(c, &e, depth, values) {
		return false
	}
	n.Write(steps[:len(steps)-1], &e)
	return true
}

// ChildDirect is the fast path of Program.Child. If it returns nil, it has changed nothing.
func ChildDirect(n *tree.Node, steps []tree.Step, add bool) *tree.Node {
	n, steps, depth := reach(n, steps)
	if len(steps) == 0 || !HoldsChild(&steps[len(steps)-1], add) || depth.Level == depth.Limit {
		return nil
	}
	return openChild(n, steps, add)
}

// openChild is Program.Child for steps that are known to fit.
func openChild(n *tree.Node, steps []tree.Step, add bool) *tree.Node {
	last := len(steps) - 1
	if last < 0 {
		return n
	}
	n.Tell(steps[:last], &tree.Edit{At: steps[last], Verb: tree.Patch})
	if add {
		return n.EditAlong(steps[:last]).AddMessage(steps[last].Field)
	}
	return n.EditAlong(steps)
}
