package encoding

import (
	"bytes"
	"iter"
	"math"
	"sync/atomic"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// A member that KeepLayout keeps without reading it becomes an unknown field, so that
// edits treat it as they do those of binary. No schema may declare its number. It holds
// the label, which tells it from real data, and then the member as it was written.
const (
	keptNumber = protowire.LastReservedNumber
	keptLabel  = "unread by dynpb: "
)

// anyKept is set once the process has kept a member. One can be copied into any message,
// and this spares all other programs the search for it.
var anyKept atomic.Bool

// Keep adds the member that runs from the offset to Pos as an unknown field, under
// KeepLayout.
func (r *Reader) Keep(f *Frame, at int) {
	if !r.KeepLayout || r.stopped {
		return
	}
	anyKept.Store(true)
	r.push(f, -1, math.MaxInt32, at)
	size := len(keptLabel) + r.Pos - at
	r.Reserve(size)
	r.Out = protowire.AppendVarint(protowire.AppendTag(r.Out, keptNumber, protowire.BytesType), uint64(size))
	r.Out = append(append(r.Out, keptLabel...), r.Src[at:r.Pos]...)
	r.kept = append(r.kept, at)
}

// keptIn returns the member that a record of b holds, if it holds one.
func keptIn(b []byte, r *wire.Record) (member []byte, ok bool) {
	member, ok = bytes.CutPrefix(b[r.Body:r.Stop], []byte(keptLabel))
	return member, ok && len(member) > 0 && r.Number() == keptNumber && r.Type() == protowire.BytesType
}

// Kept yields the members that KeepLayout has kept in the message b, as they were written.
func Kept(b []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for r := range wire.Records(b) {
			if member, ok := keptIn(b, r); ok && !yield(member) {
				return
			}
		}
	}
}

func onlyKept(t *wire.Table, b []byte) bool {
	unknown := t.AppendUnknown(nil, b)
	for r := range wire.Records(unknown) {
		if _, ok := keptIn(unknown, r); !ok {
			return false
		}
	}
	return true
}

// CheckOnlyKept fails if the message b has unknown fields that KeepLayout did not make.
func CheckOnlyKept(t *wire.Table, b []byte) error {
	if onlyKept(t, b) {
		return nil
	}
	return unknownError(t, b)
}

// CheckNoneKept fails if there is a kept member anywhere in the message v, whose binary
// encoding would pass that off as data.
func CheckNoneKept(v *tree.Value) error {
	if !anyKept.Load() {
		return nil
	}
	return findKept(*v)
}

// findKept takes a copy, so that only this path moves the value to the heap.
func findKept(v tree.Value) error {
	if !bytes.Contains(v.Bytes(), []byte(keptLabel)) {
		return nil
	}
	for found := range v.Audit {
		if err := KeptError(found.Table, found.Unknown); err != nil {
			return errs.PrependPath(err, tree.PathOf(found.Steps))
		}
	}
	return nil
}

// KeptError returns the error for the first kept member of the message b, or nil.
func KeptError(t *wire.Table, b []byte) error {
	for member := range Kept(b) {
		// Only the name is quoted, since what the schema does not know may be secret.
		name := member[:max(1, bytes.IndexAny(member, ":{< \t\r\n"))]
		return errs.New(errs.ErrUnknownField, "%s has an unread %s, which only the layout of its own document can hold",
			t.Name(), strs.Brief(string(bytes.Trim(name, `"`)))).Lifted("DiscardUnknown")
	}
	return nil
}
