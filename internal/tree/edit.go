package tree

import (
	"bytes"

	"github.com/dynpb/dynpb/internal/wire"
)

// Verb says what an Edit does at its step.
type Verb uint8

const (
	// Replace is Node.Set. With no step, it replaces the message itself.
	Replace Verb = iota
	// Clear unsets a field, or removes an element or an entry.
	Clear
	// Append is Node.Append.
	Append
	// Insert puts a new element before the step's.
	Insert
	// Drop is Node.Drop, of the record that starts at the step's index.
	Drop

	// patch and create are Node.patch, where the message was set and where it was not.
	patch
	create
	// rewrite gives a list new records, which stand where the old ones did.
	rewrite
)

// Edit is one change to one message.
type Edit struct {
	At    Step
	Value Value
	Verb  Verb
	// borrowed is set if Value.Data lies in a buffer that will be used again.
	borrowed bool
}

// isLight reports whether the edit's value is cheaper to copy than to refer to.
func (e *Edit) isLight() bool { return e.Value.Node == nil && len(e.Value.Data) < indexedSize }

// fitsIn reports whether to write the message src anew costs less than to open it.
func (e *Edit) fitsIn(src []byte) bool { return len(src) < indexedSize && e.isLight() }

// overwrites reports whether the edit only replaces or removes what is at its step.
func (e *Edit) overwrites() bool {
	return e.Verb == Replace || e.Verb == Clear || e.Verb == patch || e.Verb == create
}

// own returns the edit in a form that can be kept.
func (e *Edit) own() Edit {
	kept := *e
	if kept.borrowed {
		kept.Value.Data, kept.borrowed = bytes.Clone(kept.Value.Data), false
	}
	return kept
}

// Apply makes the edit in the general way.
func (e *Edit) Apply(n *Node) {
	switch f := e.At.Field; {
	case f == nil:
		n.Reset(e.Value.Data)
	case e.Verb == Replace:
		n.Set(e.At, e.Value)
	case e.Verb == Append:
		n.Append(f, e.Value)
	case e.Verb == Insert:
		n.Insert(f, e.At.Index(), e.Value)
	case e.Verb == Drop:
		n.Drop(f, e.At.Index())
	case e.Verb == rewrite:
		n.replace(f, &e.Value)
	case e.Verb != Clear:
		if child := e.Value.Node; child != nil {
			child.edits.owner.Store(n.holderOf(f).edits.serial)
		}
		n.patch(&e.At, &e.Value, e.Verb == patch)
	case e.At.Select == Element:
		n.removeElement(f, e.At.Index())
	case e.At.Select == Entry:
		n.Delete(f, e.At.Key)
	default:
		n.Clear(f)
	}
}

// splice writes the message src as it is after an edit to a whole field. It reports
// false, having written nothing, if the edit would change more than one stretch of src.
func (e *Edit) splice(w *wire.Buffer, src []byte) bool {
	f := e.At.Field
	var r wire.Record
	if f == nil || e.At.Select != Field || !e.overwrites() || !locate(f, src, &r) {
		return false
	}
	e.spliceAt(w, src, &r)
	return true
}

// spliceAt is splice for the record that locate has found.
func (e *Edit) spliceAt(w *wire.Buffer, src []byte, r *wire.Record) {
	w.Add(src[:r.Start])
	switch f := e.At.Field; {
	case e.Verb == Clear:
	case f.Repeated:
		w.Add(e.Value.Data)
	case r.Start == r.End:
		writeRecord(w, f, &e.Value, nil, nil)
	default:
		writeRecord(w, f, &e.Value, src, r)
	}
	w.Add(src[r.End:])
}

// locate finds the record of a singular field, or the records of a list as one, or else
// an empty record where a new one belongs. It fails if a record with the field's number
// lies apart or is not plain, or if another member of its oneof has one.
func locate(f *wire.Field, src []byte, found *wire.Record) bool {
	found.Start, found.End = len(src), len(src)
	var r wire.Record
	for seen := false; r.End < len(src); {
		r.Read(src, r.End)
		switch number := r.Number(); {
		case number == f.Number && !f.IsPlain(src, &r):
			return false
		case number == f.Number && !seen:
			*found, seen = r, true
		case number == f.Number:
			if !f.Repeated || found.End != r.Start {
				return false
			}
			found.End = r.End
		case f.Oneof != nil && f.Parent.Field(number) != nil && f.Parent.Field(number).Oneof == f.Oneof:
			return false
		case number > f.Number && found.Start == len(src):
			found.Start, found.End = r.Start, r.Start
		}
	}
	return true
}
