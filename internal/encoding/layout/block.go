package layout

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/json"
	"github.com/dynpb/dynpb/internal/encoding/text"
)

// block gathers the items to remove from a pair of brackets, and those to add to it. apply needs to know them all
// before it can tell which separators and lines must stay.
type block struct {
	// Start and End bound what is between the brackets.
	Start, End int
	Items      []encoding.Item
	// owner is the item whose value this is, or nil for the top of a text document.
	owner *encoding.Item
	// commas is set if items must be separated by commas, with none after the last. That is so in JSON, and in a
	// list in text format.
	commas bool
	// idle marks the items that will not change, and are kept only as neighbours of those that do. See openAround.
	idle []bool

	removed []bool
	// added holds what goes before the item with an index, or at the end.
	added map[int][]node
	// replaced holds what takes the place of a removed item.
	replaced []replacement
}

type replacement struct {
	index int
	node  node
}

// open returns the block that is the owner's value, or the top of a text document if owner is nil.
func (s *splicer) open(owner *encoding.Item) *block {
	return s.openAround(owner, func(encoding.Item) bool { return false })
}

// openAround is like open, but saves memory on items that will not change. Of several idle items in a row, it keeps
// only the first two and the last two, which an edit next to them may look at.
func (s *splicer) openAround(owner *encoding.Item, isIdle func(encoding.Item) bool) *block {
	b := &block{End: len(s.Source), owner: owner, commas: s.hasCommas(owner)}
	if owner != nil {
		b.Start, b.End = owner.Value+1, owner.End-1
	} else if bytes.HasPrefix(s.Source, []byte(encoding.ByteOrderMark)) {
		b.Start = len(encoding.ByteOrderMark)
	}
	idle := 0
	s.eachItem(owner, func(item encoding.Item) {
		idle++
		if !isIdle(item) {
			idle = 0
		}
		if last := len(b.Items) - 1; idle > 4 {
			b.Items[last-1], b.Items[last] = b.Items[last], item
		} else {
			b.Items, b.idle = append(b.Items, item), append(b.idle, idle > 0)
		}
	})
	return b
}

// eachItem calls visit for each item of the block that open would return.
func (s *splicer) eachItem(owner *encoding.Item, visit func(encoding.Item)) {
	if owner == nil {
		text.Fields(s.Source, visit)
	} else {
		s.parse(s.Source, owner.Value, visit)
	}
}

func (s *splicer) parse(src []byte, at int, visit func(encoding.Item)) {
	if s.JSON {
		json.Items(src, at, visit)
	} else {
		text.Items(src, at, visit)
	}
}

func (s *splicer) hasCommas(owner *encoding.Item) bool {
	return s.JSON || owner != nil && s.Source[owner.Value] == '['
}

func (b *block) remove(i int) {
	if b.removed == nil {
		b.removed = make([]bool, len(b.Items))
	}
	b.removed[i] = true
}

func (b *block) isRemoved(i int) bool { return b.removed != nil && b.removed[i] }

func (b *block) add(before int, nodes ...node) {
	if b.added == nil {
		b.added = map[int][]node{}
	}
	b.added[before] = append(b.added[before], nodes...)
}

// replace puts n in the place of the removed item with the index.
func (b *block) replace(i int, n node) { b.replaced = append(b.replaced, replacement{i, n}) }

// isEmptied reports whether the block had items, and is left with none.
func (b *block) isEmptied() bool {
	return len(b.added) == 0 && b.removed != nil && !slices.Contains(b.removed, false)
}

// apply turns what a block has gathered into edits.
func (s *splicer) apply(b *block) {
	if b.removed == nil && b.added == nil {
		return
	}
	if len(b.Items) == 0 {
		s.fill(b, b.added[0])
		return
	}
	for _, r := range b.replaced {
		b.removed[r.index] = false
		s.replaceItem(b, r.index, r.node)
	}
	last := len(b.Items) - 1
	for last >= 0 && b.isRemoved(last) {
		last--
	}
	// Each item that stays is followed by all that is added before the next one.
	for stays := -1; stays < len(b.Items); {
		next := stays + 1
		nodes := b.added[next]
		for next < len(b.Items) && b.isRemoved(next) {
			next++
			nodes = append(nodes, b.added[next]...)
		}
		if stays < 0 {
			s.prepend(b, nodes, last >= 0)
		} else {
			s.addAfter(b, stays, nodes, stays < last)
		}
		s.removeItems(b, stays+1, next, stays < 0 && len(nodes) > 0)
		stays = next
	}
}

// replaceItem puts n where the item with the index is. The separator stays, and the
// item's own trailing comment goes.
func (s *splicer) replaceItem(b *block, i int, n node) {
	item := &b.Items[i]
	s.replace(item.Start, item.End, s.styleAt(item.End).item(n, s.indentAt(item.Start), s.spreadsLike(b, i, n)))
	tail := s.tail(item)
	if end, endsLine := s.lineEnd(tail); endsLine && s.startsLine(item.Start) && s.isComment(tail) {
		s.replace(tail, end, "")
	}
}

// prepend adds nodes before the first item. followed is set if at least one item stays.
func (s *splicer) prepend(b *block, nodes []node, followed bool) {
	if len(nodes) == 0 {
		return
	}
	first, style := &b.Items[0], s.styleAt(b.Items[0].End)
	indent, separator := s.indentAt(first.Start), s.separator(b, 0)
	alone := s.isAlone(b, 0)
	var out strings.Builder
	for i, n := range nodes {
		more := followed || i < len(nodes)-1
		if alone {
			out.WriteString(indent)
		}
		out.WriteString(style.item(n, indent, s.spreadsLike(b, 0, n)))
		switch {
		case alone && (more || !b.commas) && !n.isPayload():
			out.WriteString(separator + style.newline)
		case alone:
			out.WriteString(style.newline)
		case more:
			out.WriteString(style.between(separator))
		}
	}
	at := first.Start
	// The comments above an item belong to it, but those at the top of a file may belong to the whole file.
	switch {
	case !alone:
	case b.isRemoved(0) || b.owner == nil && len(b.Items) == 1:
		at = s.lineStart(at)
	case b.owner == nil:
		at = s.commentsOfFirst(first, &b.Items[1]).from
	default:
		at = s.commentsAbove(first, math.MaxInt).from
	}
	s.replace(at, at, out.String())
}

// addAfter adds nodes after the item with the index, and adds or removes that item's separator as needed. followed
// is set if a later item stays.
func (s *splicer) addAfter(b *block, i int, nodes []node, followed bool) {
	item := &b.Items[i]
	alone := len(nodes) > 0 && s.isAlone(b, i) && (item.Separator == 0 || s.tail(item) > item.End)
	switch {
	case !b.commas:
	case alone && item.Separator == 0:
		s.edits = append(s.edits, edit{from: item.End, to: item.End, text: ",", adjoins: true})
	case !alone && !followed && item.Separator != 0:
		s.replace(item.Separator, item.Separator+1, "")
	}
	if len(nodes) == 0 {
		return
	}
	style, indent, separator := s.styleAt(item.End), s.indentAt(item.Start), s.separator(b, i)
	var out strings.Builder
	for j, n := range nodes {
		written := style.item(n, indent, s.spreadsLike(b, i, n))
		switch {
		case !alone:
			out.WriteString(style.between(separator) + written)
		case b.commas && (followed || j < len(nodes)-1), !b.commas && item.Separator != 0:
			out.WriteString(style.newline + indent + written + separator)
		default:
			out.WriteString(style.newline + indent + written)
		}
	}
	at := item.End
	if alone {
		at, _ = s.lineEnd(s.tail(item))
	}
	s.edits = append(s.edits, edit{from: at, to: at, text: out.String(), adjoins: !alone})
}

// separator returns what goes between the item with the index and one beside it.
func (s *splicer) separator(b *block, i int) string {
	if b.commas {
		return ","
	}
	at := b.Items[i].Separator
	if i > 0 && i == len(b.Items)-1 {
		at = cmp.Or(at, b.Items[i-1].Separator)
	}
	if at == 0 {
		return ""
	}
	return string(s.Source[at])
}

// fill adds nodes to a block that has no items.
func (s *splicer) fill(b *block, nodes []node) {
	style, inside := s.styleAt(b.End), s.Source[b.Start:b.End]
	switch end := b.Start + len(bytes.TrimRight(inside, blanks+"\n")); {
	case b.owner == nil:
		lines := style.lines(nodes, "", false) + style.newline
		if len(inside) == 0 || inside[len(inside)-1] == '\n' {
			lines = strings.TrimPrefix(lines, style.newline)
		}
		s.replace(b.End, b.End, lines)
	case bytes.ContainsRune(inside, '\n'):
		end, _ = s.lineEnd(end)
		s.replace(end, end, style.lines(nodes, s.indentAt(b.owner.Start)+style.indent, b.commas))
	default:
		n := node{opener: s.Source[b.owner.Value], children: nodes}
		written := style.value(n, s.indentAt(b.owner.Start), s.spreads(b.owner))
		s.replace(b.Start, b.End, written[1:len(written)-1])
	}
}

// removeItems removes Items[from:to], with their separators and trailing comments. replaced is set if something is
// added right before them, which then takes over their white space.
func (s *splicer) removeItems(b *block, from, to int, replaced bool) {
	for from < to {
		// Items that share a line are removed together, so that the line can be removed too.
		last := from
		for last+1 < to && s.skipBlanks(s.tail(&b.Items[last])) == b.Items[last+1].Start {
			last++
		}
		item := &b.Items[last]
		start, end := b.Items[from].Start, s.tail(item)
		lineEnd, endsLine := s.lineEnd(end)
		sharesLine := from > 0 && !bytes.ContainsRune(s.Source[b.Items[from-1].End:start], '\n')
		switch {
		case replaced && from == 0 && !s.isAlone(b, 0):
			if endsLine {
				end = lineEnd
			}
		case s.startsLine(start) && endsLine:
			start, end = s.wholeLines(start, lineEnd)
		case endsLine && !sharesLine:
			start, end = s.backOverBlanks(start), lineEnd
		case endsLine || sharesLine && last == len(b.Items)-1:
			start = s.backOverBlanks(start)
		case item.Separator == 0 || item.Separator < end:
			end = s.skipBlanks(end)
		}
		s.replace(start, end, "")
		if item.Separator >= end {
			s.replace(item.Separator, item.Separator+1, "")
		}
		from = last + 1
	}
}
