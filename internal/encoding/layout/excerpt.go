package layout

import (
	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file cuts a list down to the elements that an edit needs, so that the others cost no memory.

// excerpt is a list before and after an edit. It may leave out an unchanged element, unless that element is the
// first, or lies next to one that is changed, removed or inserted.
type excerpt struct {
	before, after []value
	// origins has, for each element of after, its index in before, or the constant inserted.
	origins []int
	// oldIndexes and newIndexes say where each of before and after is in its whole list.
	// They are nil if nothing may be left out.
	oldIndexes, newIndexes []int
	// place records the writes to the elements.
	place *place

	// passed counts the document's elements that skipsNext has been asked about, and taken counts those of them
	// that are in before.
	passed, taken int
	// lists has the block of each pair of square brackets that skips has opened, by its offset.
	lists map[int]*block
}

// element is a value with its index in a whole list.
type element struct {
	value
	index int
}

// follow builds the excerpt of a list from the writes that were recorded for it. It returns nil for a map, for a
// list that was replaced whole, and for a list with a change that the recorded writes do not explain.
func (s *splicer) follow(f field) *excerpt {
	if !f.Repeated || f.IsMap() || f.place.stateOf() != intact {
		return nil
	}
	x, items := &excerpt{place: f.place}, f.place.items()
	before, after := cursorOf(f.was, f.before.data), cursorOf(f.is, f.after.data)
	var (
		// The last unchanged element is held back until it is known whether a change follows it.
		heldOld, heldNew element
		isHeld           bool
		followsChange    = true
	)
	noteChange := func() {
		if isHeld {
			x.addPair(heldOld, heldNew)
		}
		isHeld, followsChange = false, true
	}
	for before.next(); ; {
		hasNew := after.next()
		item := items.item(int64(after.index))
		for !before.done && int64(before.index) < item.origin {
			noteChange()
			x.addOld(before.element)
			before.next()
		}
		switch {
		case !hasNew && before.done:
			return x
		case !hasNew:
			return nil
		case item.origin == inserted || before.done:
			noteChange()
			x.addNew(after.element, inserted)
			continue
		case item.place == nil && !unshortened.sameValue(f.Field, before.value, after.value, f.depth.Below()):
			return nil
		case item.place != nil || s.searched || !before.equal(after.value):
			noteChange()
			x.addPair(before.element, after.element)
		case followsChange:
			x.addPair(before.element, after.element)
			followsChange = false
		default:
			heldOld, heldNew, isHeld = before.element, after.element, true
		}
		before.next()
	}
}

func (x *excerpt) addOld(e element) {
	x.before, x.oldIndexes = append(x.before, e.value), append(x.oldIndexes, e.index)
}

func (x *excerpt) addNew(e element, origin int) {
	x.after, x.newIndexes = append(x.after, e.value), append(x.newIndexes, e.index)
	x.origins = append(x.origins, origin)
}

func (x *excerpt) addPair(before, after element) {
	x.addNew(after, len(x.before))
	x.addOld(before)
}

// newIndex returns where after[i] is in the whole list.
func (x *excerpt) newIndex(i int) int {
	if x.newIndexes == nil {
		return i
	}
	return x.newIndexes[i]
}

// skipsNext reports whether the excerpt leaves out the document's next element. It must be called once for each
// element, in order. A nil excerpt leaves out nothing.
func (x *excerpt) skipsNext(encoding.Item) bool {
	if x == nil {
		return false
	}
	isTaken := x.taken < len(x.oldIndexes) && x.oldIndexes[x.taken] == x.passed
	if isTaken {
		x.taken++
	}
	x.passed++
	return !isTaken
}

// skips is skipsNext for a member of a message, which is either one element, or several in square brackets. Text
// format can mix the two forms, so skips opens the brackets itself, to keep the elements in order.
func (s *splicer) skips(x *excerpt, member encoding.Item) bool {
	switch {
	case x == nil:
		return false
	case s.Source[member.Value] != '[':
		return !s.JSON && x.skipsNext(member)
	case x.lists == nil:
		x.lists = map[int]*block{}
	}
	x.lists[member.Value] = s.openAround(new(member), x.skipsNext)
	return false
}

// openList returns the block in the brackets of a list or a map. x is its excerpt, or nil.
func (s *splicer) openList(x *excerpt, member *encoding.Item) *block {
	if x == nil {
		return s.open(member)
	}
	return x.lists[member.Value]
}

// cursor steps through a list that may be unset. Once it is done, index is the list's length.
type cursor struct {
	element
	elements wire.Cursor
	done     bool
}

func cursorOf(run wire.Run, b []byte) cursor {
	c := cursor{element: element{index: -1}}
	if run.Field != nil {
		c.elements = run.Elements(b)
	}
	return c
}

func (c *cursor) next() bool {
	c.done = !c.elements.Next()
	c.element = element{value{c.elements.Bits, c.elements.Data}, c.index + 1}
	return !c.done
}
