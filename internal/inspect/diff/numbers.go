package diff

import (
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// numberCursor steps through a column of numbers.
type numberCursor struct {
	wire.Cursor
	// list is set in place of the Cursor for an edited list or a view.
	list     *tree.Value
	at, size int
}

func (c *column) numbers(f *wire.Field) numberCursor {
	if c.edited != nil {
		return numberCursor{list: c.edited, size: c.edited.Len()}
	}
	return numberCursor{Cursor: f.Elements(c.data)}
}

func (c *numberCursor) next() bool {
	if c.list == nil {
		return c.Next()
	}
	v, ok := c.list.At(c.at)
	c.Bits, c.at = v.Bits, min(c.at+1, c.size)
	return ok
}

func (c *numberCursor) remaining() int { return c.Count() + c.size - c.at }

// numbers reports a few changes to a list of numbers one by one, and more as
// one change of the whole list, since that is a tensor and no record of facts.
func (l *lists) numbers(a, b *column, depth wire.Depth) {
	const few, alignable = 8, 1 << 18
	var (
		f     = l.field
		x, y  = a.numbers(f), b.numbers(f)
		tally Tally
		first [][2]element
	)
	for i := 0; ; i++ {
		inA, inB := x.next(), y.next()
		if !inA || !inB {
			tally.Old, tally.New = i, i
			if inA {
				tally.Old += 1 + x.remaining()
			} else if inB {
				tally.New += 1 + y.remaining()
			}
			break
		}
		if x.Bits == y.Bits || l.near(f, x.Bits, y.Bits) {
			continue
		}
		if l.probing {
			l.stopped = true
			return
		}
		tally.Differing++
		if tally.Differing <= few {
			first = append(first, [2]element{{a, int32(x.Offset), int32(i)}, {b, int32(y.Offset), int32(i)}})
		}
	}
	tally.First = min(tally.Old, tally.New)
	if len(first) > 0 {
		tally.First = int(first[0][0].index)
	}
	switch {
	case tally.Old == tally.New && tally.Differing <= few:
		for _, pair := range first {
			l.pair(pair[0], pair[1], nil)
		}
	case l.probing:
		l.stopped = true
	case max(tally.Old, tally.New) <= alignable && l.atMost(few, func() { l.inOrder(a.elements(), b.elements()) }):
	default:
		l.enter(tree.Step{Field: f})
		l.report(Change{Kind: Changed, Old: a.whole(f, depth), New: b.whole(f, depth), Tally: tally})
		l.pop()
	}
}

// atMost reports the changes that compare finds, unless there are more than n.
func (d *differ) atMost(n int, compare func()) bool {
	var held []*Change
	yield := d.yield
	d.yield = func(c *Change) bool { held = append(held, c); return len(held) <= n }
	compare()
	d.yield, d.stopped = yield, false
	for i := 0; i < len(held) && len(held) <= n && !d.stopped; i++ {
		d.stopped = !yield(held[i])
	}
	return len(held) <= n
}
