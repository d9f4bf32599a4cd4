package tree

import (
	"math"
	"slices"

	"github.com/dynpb/dynpb/internal/wire"
)

// encode writes a message: its source, with each cell in place of its field's records.
func (n *Node) encode(w *wire.Buffer) {
	switch {
	case !n.edited():
		w.Add(n.src)
		return
	case len(n.src) == 0:
		for i := range n.cells {
			c := &n.cells[i]
			if f := n.field(c); c.node() != nil || f.Repeated {
				n.encodeCell(w, c, 0, 0)
			} else if c.set && !f.Omits(c.bits(), c.data()) {
				w.Field(f, c.bits(), c.data())
			}
		}
	default:
		n.splice(w)
	}
	if n.more != nil {
		w.Add(n.more.unknown)
	}
}

// encodeAlone is encode for a message or a holder.
func (n *Node) encodeAlone(w *wire.Buffer) {
	if n.holds == 0 {
		n.encode(w)
		return
	}
	self := n.Value()
	start, end := self.sourceStretch()
	if n.inherits {
		n.encodeHolder(w, start, end)
		return
	}
	// A list that was encoded anew may begin or end with records of other fields. They tell a dealer where
	// the elements belong, so they stay.
	w.Add(n.src[:start])
	n.encodeHolder(w, start, end)
	w.Add(n.src[end:])
}

func (n *Node) encodeHolder(w *wire.Buffer, start, end int) {
	if n.Field().IsMap() {
		n.encodeEntries(w, start, end)
	} else {
		n.encodeList(w, start, end)
	}
}

// encodeCell writes one field. Its records in the source, if it has any, run from start to end.
func (n *Node) encodeCell(w *wire.Buffer, c *cell, start, end int) {
	switch f := n.field(c); {
	case !c.set:
	case f.Repeated && c.node() == nil:
		w.Add(c.data())
	case f.Repeated && c.node().inherits:
		c.node().encodeHolder(w, start, end)
	case f.Repeated && c.node().holds != 0:
		c.node().encodeAlone(w)
	case f.Repeated:
		w.Add(c.node().src)
	case start < end:
		var r wire.Record
		r.Read(n.src, start)
		v := c.value(f)
		v.encodeLike(w, f, n.src, &r)
	default:
		c.encode(w, f)
	}
}

// splice writes a message that has both a source and cells. A changed field is written where it
// stood, and one that the source lacks goes before the first higher number.
func (n *Node) splice(w *wire.Buffer) {
	var (
		fewCuts      [16]cut
		fewStandings [8]standing
	)
	standings := slices.Grow(fewStandings[:0], len(n.cells))[:len(n.cells)]
	cuts := n.findCuts(fewCuts[:0], standings)
	var (
		dealers []dealer
		copied  int32
	)
	for _, cut := range cuts {
		var at standing
		if cut.cell >= 0 {
			at = standings[cut.cell]
		}
		if cut.start == cut.end && at.end > 0 {
			continue
		}
		w.Add(n.src[copied:cut.start])
		copied = cut.end
		switch {
		case cut.cell < 0:
		case at.apart && n.field(&n.cells[cut.cell]).Repeated:
			if dealers == nil {
				dealers = make([]dealer, len(n.cells))
			}
			n.deal(w, &dealers[cut.cell], cut, at)
		case cut.start == at.start || at.end == 0:
			n.encodeCell(w, &n.cells[cut.cell], int(at.start), int(at.end))
		}
	}
	w.Add(n.src[copied:])
}

// dealer distributes the new records of an interleaved list or map over its cuts. The new records have the same
// records of other fields between them as the old ones had, and those show which cut each belongs in.
type dealer struct {
	rest []byte
	// after is the end of the last cut that was dealt to, or 0 before the first.
	after int32
}

// deal writes the records that belong in one cut.
func (n *Node) deal(w *wire.Buffer, d *dealer, cut cut, at standing) {
	c := &n.cells[cut.cell]
	if d.after == 0 {
		d.rest, d.after = n.cellRecords(c, at), cut.start
	}
	between := int(cut.start - d.after)
	if cut.end == at.end {
		between = math.MaxInt
	}
	var r wire.Record
	for f := n.field(c); len(d.rest) > 0; d.rest = d.rest[r.End:] {
		if r.Read(d.rest, 0); f.Owns(d.rest, &r) {
			if !f.IsClosed() {
				r.SkipAlike(d.rest)
			}
			w.Add(d.rest[:r.End])
		} else if between -= r.End; between < 0 {
			break
		}
	}
	d.after = cut.end
}

// cellRecords returns what encodeCell would write for a list or a map.
func (n *Node) cellRecords(c *cell, at standing) []byte {
	if c.node() != nil && c.node().holds == 0 {
		return c.node().src
	}
	var all wire.Buffer
	n.encodeCell(&all, c, int(at.start), int(at.end))
	return all.Bytes()
}

// encode writes the value of a cell as one record of f.
func (c *cell) encode(w *wire.Buffer, f *wire.Field) {
	if c.node() != nil {
		c.node().encodeRecord(w, f)
	} else if data := c.data(); !f.Omits(c.bits(), data) {
		w.Field(f, c.bits(), data)
	}
}

// encodeRecord writes v as one record of f.
func (v *Value) encodeRecord(w *wire.Buffer, f *wire.Field) {
	if v.Node != nil {
		v.Node.encodeRecord(w, f)
	} else if !f.Omits(v.Bits, v.Data) {
		w.Field(f, v.Bits, v.Data)
	}
}

// encodeLike is encodeRecord in place of the record r of src, whose tag it keeps.
func (v *Value) encodeLike(w *wire.Buffer, f *wire.Field, src []byte, r *wire.Record) {
	switch {
	case v.Node != nil:
		if mark := w.BeginLike(src, r); v.Node.encodeInto(w, f, mark) {
			w.EndLike(mark, src, r)
		}
	case f.Omits(v.Bits, v.Data):
	case f.Class.IsPackable():
		w.Add(src[r.Start:r.Value])
		w.Number(f, v.Bits)
	default:
		w.FieldLike(v.Data, src, r)
	}
}

// encodeRecord writes a message or a payload as a record of f.
func (n *Node) encodeRecord(w *wire.Buffer, f *wire.Field) {
	if mark := w.Begin(f); n.encodeInto(w, f, mark) {
		w.End(f, mark)
	}
}

// encodeInto writes n into a record of f that has been begun, and reports whether that record stays.
func (n *Node) encodeInto(w *wire.Buffer, f *wire.Field, mark wire.Mark) bool {
	if n.encode(w); w.Since(mark) > 0 || !f.Omits(0, nil) {
		return true
	}
	w.Cancel(mark)
	return false
}
