package tree

import (
	"github.com/dynpb/dynpb/internal/wire"
)

// Every is the index of a Step that stands for each element in turn.
const Every = -1

// maxRewriteSize is the largest message that Rewrite copies. Beyond it, opening
// the elements is likely to take less memory than a second copy of their
// neighbours.
const maxRewriteSize = 32 << 20

// Rewrite is the shortcut for setting one value inside every element of a list.
// It returns the encoding that the message would have after Edit and Set at each
// place that the steps name, passing over those whose way does not exist. It
// writes the bytes anew in one pass, where those would open each element.
//
// It writes no place if the message is edited or large, is mostly other fields than the
// list, is irregular along the way, or has no such place.
func (v *Value) Rewrite(steps []Step, value *Value) (data []byte, written int) {
	src := v.source()
	if v.Edited() || len(src) > maxRewriteSize || len(value.Data) >= indexedSize {
		return nil, 0
	}
	if len(src) >= indexedSize {
		if run := v.sourceRun(steps[0].Field); run.End-run.Start < len(src)/8 {
			return nil, 0
		}
	}
	r := rewriter{Buffer: wire.NewBuffer(), value: *value}
	defer r.Release()
	if !r.message(src, steps) || r.written == 0 || r.Len() > maxRewriteSize*2 {
		return nil, 0
	}
	return r.Copy(), r.written
}

// SetInside is Edit of a small, unopened element and then Set of one of its
// singular fields, by Rewrite. It reports false, having done nothing, otherwise.
func (n *Node) SetInside(element, at Step, value *Value) bool {
	if element.Select != Element || element.As != nil || at.Select != Field || at.Field.Repeated {
		return false
	}
	self := n.value()
	v, _ := self.Step(element)
	if v.Node != nil && v.Node.edits != nil || len(v.source()) >= indexedSize {
		return false
	}
	data, written := v.Rewrite([]Step{at}, value)
	if written > 0 {
		n.Set(element, Value{Data: data})
	}
	return written > 0
}

type rewriter struct {
	*wire.Buffer
	value   Value
	written int
}

func (w *rewriter) message(src []byte, steps []Step) bool {
	at := &steps[0]
	f := at.Field
	var r wire.Record
	if at.Select == Field {
		if !locate(f, src, &r) {
			return false
		}
		w.Add(src[:r.Start])
		ok := w.record(src, &r, steps, 0)
		w.Add(src[r.End:])
		return ok
	}
	copied, c := 0, f.Elements(src)
	for i := 0; c.Next(); i++ {
		if at.Index() != Every && at.Index() != i {
			continue
		}
		for r.End <= c.Offset {
			r.Read(src, r.End)
		}
		if r.Start < copied || w.Len() > maxRewriteSize*2 {
			return false
		}
		w.Add(src[copied:r.Start])
		if copied = r.End; !w.record(src, &r, steps, c.Offset) {
			return false
		}
		if at.Index() == i {
			break
		}
	}
	w.Add(src[copied:])
	return true
}

// record writes the record that holds the first step's place, which is at the
// offset if it is packed. An empty record stands for an unset field.
func (w *rewriter) record(src []byte, r *wire.Record, steps []Step, offset int) bool {
	f := steps[0].Field
	if len(steps) == 1 {
		w.written++
	}
	switch last, unset := len(steps) == 1, r.Start == r.End; {
	case unset && last:
		writeRecord(w.Buffer, f, w.value, nil, nil)
	case unset:
	case !last:
		mark := w.Begin(f)
		if !w.message(src[r.Body:r.Stop], steps[1:]) {
			return false
		}
		w.EndLike(mark, src, r)
	case f.IsPacked(r):
		_, end := f.ReadNumber(src, offset)
		mark := w.Begin(f)
		w.Add(src[r.Body:offset])
		w.Number(f, w.value.Bits)
		w.Add(src[end:r.Stop])
		w.EndLike(mark, src, r)
	default:
		writeRecord(w.Buffer, f, w.value, src, r)
	}
	return true
}

// locate finds the record of a singular field, or else an empty record where a
// new one belongs. It fails if setting the field would change other records too.
func locate(f *wire.Field, src []byte, found *wire.Record) bool {
	found.Start, found.End = len(src), len(src)
	var r wire.Record
	for seen := false; r.End < len(src); {
		r.Read(src, r.End)
		switch number := r.Number(); {
		case number == f.Number:
			if seen || !f.Sets(src, &r) {
				return false
			}
			*found, seen = r, true
		case f.Oneof != nil && f.Parent.Field(number) != nil && f.Parent.Field(number).Oneof == f.Oneof:
			return false
		case number > f.Number && found.Start == len(src):
			found.Start, found.End = r.Start, r.Start
		}
	}
	return true
}
