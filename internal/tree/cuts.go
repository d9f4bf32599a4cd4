package tree

import (
	"cmp"
	"slices"

	"github.com/dynpb/dynpb/internal/wire"
)

// This file finds the records of a message's source that its cells replace.

// cut is a stretch of a message's source that is left out of the encoding. If the stretch has the records of a
// cell's field, the cell is written in its place. An empty cut marks where to insert a field that the source
// lacks.
type cut struct {
	start, end int32
	// cell is a position in the node's cells, or -1 for records that are only dropped.
	cell int32
}

// standing is where the records of one cell's field stand in the source.
type standing struct {
	start, end int32
	// apart is set if the records of other fields lie between them.
	apart bool
}

// findCuts appends the cuts of n's source in order, and fills in a standing for each cell.
func (n *Node) findCuts(cuts []cut, standings []standing) []cut {
	if x := n.found.Load(); x != nil && x.layout.IsTidy() {
		if cuts, ok := n.cutRuns(x, cuts, standings); ok {
			return cuts
		}
		clear(standings)
	}
	var (
		r wire.Record
		// due is the first cell whose number is not below that of any record so far.
		due int
	)
	for r.End < len(n.src) {
		r.Read(n.src, r.End)
		for ; due < len(n.cells) && n.field(&n.cells[due]).Number < r.Number(); due++ {
			if standings[due].end == 0 && !n.cells[due].isIdle() {
				cuts = append(cuts, cut{int32(r.Start), int32(r.Start), int32(due)})
			}
		}
		f := n.table.Field(r.Number())
		i, drops := n.fate(f, &r)
		if f != nil && f.Repeated && !f.IsClosed() {
			r.SkipAlike(n.src)
		}
		if !drops {
			continue
		}
		next := cut{int32(r.Start), int32(r.End), int32(i)}
		if i >= 0 && !f.Repeated && f.Class != wire.Message {
			// Of a scalar's records, the last is the one that counts.
			cuts, standings[i] = append(cuts, next), standing{start: next.start, end: next.end}
			continue
		}
		if last := len(cuts) - 1; last >= 0 && cuts[last].leadsTo(next) {
			cuts[last].end = next.end
		} else {
			cuts = append(cuts, next)
		}
		if i >= 0 {
			standings[i].add(next)
		}
	}
	for ; due < len(n.cells); due++ {
		if standings[due].end == 0 && !n.cells[due].isIdle() {
			cuts = append(cuts, cut{int32(len(n.src)), int32(len(n.src)), int32(due)})
		}
	}
	return cuts
}

// cutRuns is findCuts for a source whose layout is known and tidy. It takes each run as one cut, and so does not read
// the records of a large message. It fails if a cut would lie inside another, or take the records of other fields.
func (n *Node) cutRuns(x *index, cuts []cut, standings []standing) (_ []cut, ok bool) {
	// higher is where the first record starts whose number is above the cell's.
	self, runs, higher := n.Value(), x.layout.Runs, int32(len(n.src))
	for i := range slices.Backward(n.cells) {
		c := &n.cells[i]
		for ; len(runs) > 0 && runs[len(runs)-1].Field.Index > c.at; runs = runs[:len(runs)-1] {
			higher = min(higher, int32(runs[len(runs)-1].Start))
		}
		if c.isIdle() {
			continue
		}
		f := n.field(c)
		run := self.sourceRunInOneof(f)
		// A list or a map that has only been edited writes the other records between its own.
		if run.Apart && (!f.Repeated || c.purges) {
			return cuts, false
		}
		old := cut{int32(run.Start), int32(run.End), -1}
		if run.Field == f {
			old.cell, standings[i] = int32(i), standing{start: old.start, end: old.end}
		} else {
			cuts = append(cuts, cut{higher, higher, int32(i)})
		}
		if run.Field != nil {
			cuts = append(cuts, old)
		}
	}
	slices.SortFunc(cuts, func(a, b cut) int { return int(cmp.Or(a.start-b.start, a.end-b.end, a.cell-b.cell)) })
	for i := 1; i < len(cuts); i++ {
		if cuts[i].start < cuts[i-1].end {
			return cuts, false
		}
	}
	return cuts, true
}

// leadsTo reports whether next has the records that follow those of c, for the same cell.
func (c cut) leadsTo(next cut) bool {
	return c.start < c.end && c.end == next.start && c.cell == next.cell
}

func (s *standing) add(c cut) {
	if s.end == 0 {
		s.start = c.start
	} else if s.end != c.start {
		s.apart = true
	}
	s.end = c.end
}

// fate reports whether a record of the source is dropped. If a cell replaces the record, own is the position of
// that cell, and otherwise it is -1. f is the field with the record's number, or nil.
func (n *Node) fate(f *wire.Field, r *wire.Record) (own int, drops bool) {
	if f == nil {
		return -1, n.more != nil && n.more.dropsUnknown
	}
	i := n.find(f)
	switch {
	case i < 0 && n.more == nil:
		return -1, false
	case !f.Accepts(n.src, r):
		return -1, n.purges(f)
	case i < 0 || n.cells[i].isIdle():
		return -1, false
	case n.cells[i].sparesShadowed && !n.counts(n.field(&n.cells[i]), r):
		return -1, false
	case n.cells[i].at != f.Index:
		return -1, true
	}
	return i, true
}

// counts reports whether a record lies in the source's run of f.
func (n *Node) counts(f *wire.Field, r *wire.Record) bool {
	self := n.Value()
	run := self.sourceRun(f)
	return run.Holds(r)
}

// purges reports whether the source's unknown records with the number of f are dropped. f may be nil.
func (n *Node) purges(f *wire.Field) bool {
	if m := n.more; m != nil && (m.dropsUnknown || slices.Contains(m.purged, f)) {
		return true
	}
	if f == nil {
		return false
	}
	c := n.cell(f)
	return c != nil && c.purges && c.at == f.Index
}
