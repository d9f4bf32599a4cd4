package encoding

import (
	"bytes"
	"encoding/json"
	"iter"
	"math"
	"slices"
	"strconv"
	"sync/atomic"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Text that KeepLayout keeps without reading it becomes an unknown record, so that it moves with
// its message as the unknown fields of binary do. The record holds a label, which tells it from
// real data, and then the text as it was written. There are three kinds:
//
//	what is kept                      number            label and text
//	a name that the schema lacks      keptNumber        memberLabel, name and value
//	a name that an enum lacks         that of its field memberLabel, name and value
//	an integer that no double holds   number_value's    digitsLabel, digits
//
// No output may pass such a record off as data: see CheckNoneKept, CheckPayload and WithoutKept.
const (
	// keptNumber is one that no schema may declare.
	keptNumber  = protowire.LastReservedNumber
	keptLabel   = "unread by dynpb"
	memberLabel = keptLabel + ": "
	digitsLabel = keptLabel + ", digits: "
)

// anyKept is set once the process has kept some text. That can be copied into any message,
// and this spares all other programs the search for it.
var anyKept atomic.Bool

// Keep adds the member that runs from the offset to Pos as an unknown record, under
// KeepLayout. m is the field that it names, or nil.
func (r *Reader) Keep(f *Frame, m *Member, at int) {
	if !r.KeepLayout || r.stopped {
		return
	}
	number := keptNumber
	if m != nil {
		number = m.Number
	}
	r.push(f, -1, math.MaxInt32, at)
	r.appendKept(number, memberLabel, at)
	r.kept = append(r.kept, at)
}

// KeepDigits adds the integer from the offset to Pos, beside the double that m has for it.
func (r *Reader) KeepDigits(m *Member, at int) { r.appendKept(m.Number, digitsLabel, at) }

func (r *Reader) appendKept(number protowire.Number, label string, at int) {
	anyKept.Store(true)
	size := len(label) + r.Pos - at
	r.Reserve(size)
	r.Out = protowire.AppendVarint(protowire.AppendTag(r.Out, number, protowire.BytesType), uint64(size))
	r.Out = append(append(r.Out, label...), r.Src[at:r.Pos]...)
}

// keptIn returns the text that a record of the message b has kept under a label, or nil.
func keptIn(t *wire.Table, b []byte, r *wire.Record, label string) []byte {
	text, ok := bytes.CutPrefix(b[r.Body:r.Stop], []byte(label))
	if !ok || len(text) == 0 || r.Type() != protowire.BytesType || !anyKept.Load() || t.FieldOf(b, r) != nil {
		return nil
	}
	return text
}

// Kept yields the members that KeepLayout has kept in the message b, as they were written.
func Kept(t *wire.Table, b []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for r := range wire.Records(b) {
			if member := keptIn(t, b, r, memberLabel); member != nil && !yield(member) {
				return
			}
		}
	}
}

// UnknownName returns the name that people see for an unknown record with these contents.
func UnknownName(number protowire.Number, contents []byte) string {
	if anyKept.Load() && bytes.HasPrefix(contents, []byte(keptLabel)) {
		return "(unread)"
	}
	return strconv.Itoa(int(number))
}

// KeptDigits returns the integer that the google.protobuf.Value b was read from, if it still has
// the double that is nearest to that. rest is b without the digits.
func KeptDigits(t *wire.Table, b []byte) (digits, rest []byte) {
	if t.WellKnown != wire.JSONValue || !anyKept.Load() {
		return nil, b
	}
	for r := range wire.Records(b) {
		if text := keptIn(t, b, r, digitsLabel); text != nil {
			digits, rest = text, slices.Concat(b[:r.Start], b[r.End:])
		}
	}
	if digits == nil {
		return nil, b
	}
	bits, _, set := t.Fields[1].Read(b)
	x, err := strconv.ParseFloat(string(digits), 64)
	if !set || err != nil || math.Float64bits(x) != bits || !json.Valid(digits) {
		return nil, rest
	}
	return digits, rest
}

// OnlyDigits reports whether the unknown records of the message b are all kept digits, which hide no field.
func OnlyDigits(t *wire.Table, b []byte) bool { return onlyLabelled(t, b, digitsLabel) }

func onlyKept(t *wire.Table, b []byte) bool { return onlyLabelled(t, b, memberLabel) }

func onlyLabelled(t *wire.Table, b []byte, label string) bool {
	unknown := t.AppendUnknown(nil, b)
	for r := range wire.Records(unknown) {
		if keptIn(t, unknown, r, label) == nil {
			return false
		}
	}
	return true
}

// CheckOnlyKept fails if the message b has unknown fields other than kept members.
func CheckOnlyKept(t *wire.Table, b []byte) error {
	if onlyKept(t, b) {
		return nil
	}
	return unknownError(t, b)
}

// CheckNoneKept fails if there is kept text anywhere in the message v, whose binary
// encoding would pass that off as data.
func CheckNoneKept(v *tree.Value) error {
	if !anyKept.Load() {
		return nil
	}
	return findKept(*v, keptLabel)
}

// CheckNoDigits is CheckNoneKept for an output that leaves out unknown fields, and so would round kept digits.
func CheckNoDigits(v *tree.Value) error {
	if !anyKept.Load() {
		return nil
	}
	return findKept(*v, digitsLabel)
}

// CheckPayload fails if data, a value of f, is the payload of an Any and has kept text. It is for
// an output that has the payload as bytes, where there may be no type to open them with.
func CheckPayload(f *wire.Field, data []byte) error {
	if !anyKept.Load() || !f.IsPayload() || len(UntypedWithoutKept(data, wire.Top)) == len(data) {
		return nil
	}
	return errKeptInPayload()
}

func errKeptInPayload() error {
	return errs.New(errs.ErrUnknownField, "the payload of an Any has unread text, which its bytes cannot hold. Read the payload as a message, or discard its unknown fields first")
}

// findKept takes a copy, so that only this path moves the value to the heap.
func findKept(v tree.Value, label string) error {
	if v.Shape == tree.Whole && v.Field.Message != nil {
		for step, item := range v.Items {
			if err := findKept(item, label); err != nil {
				return errs.PrependPath(err, step.Place()...)
			}
		}
	}
	if !v.IsMessage() || !bytes.Contains(v.Bytes(), []byte(label)) {
		return nil
	}
	hasUnopened := false
	for p := range v.Messages {
		hasUnopened = hasUnopened || p.Unopened() != nil
		if err := KeptError(p.Table(), p.Data); err != nil && bytes.Contains(p.Unknown(), []byte(label)) {
			return errs.PrependPath(err, tree.PlaceOf(p.Steps)...)
		}
	}
	// An Any may have been given another URL since its payload was read.
	if b := v.Bytes(); hasUnopened && bytes.Count(WithoutKept(v.Table(), b, v.Depth), []byte(label)) < bytes.Count(b, []byte(label)) {
		return errKeptInPayload()
	}
	return nil
}

// KeptError returns the error for the first text that the message b has kept, or nil.
func KeptError(t *wire.Table, b []byte) error {
	for r := range wire.Records(b) {
		if isDigits(t, b, r) {
			return errs.New(errs.ErrValue, "a google.protobuf.Value has an integer that its double would change, which only JSON can hold. Put it in quotes to keep it")
		}
		if member := keptIn(t, b, r, memberLabel); member != nil {
			// Only the name is quoted, since what the schema does not know may be secret.
			name := member[:max(1, bytes.IndexAny(member, ":{< \t\r\n"))]
			return errs.New(errs.ErrUnknownField, "%s has an unread %s, which only the layout of its own document can hold",
				t.Name(), strs.Brief(string(bytes.Trim(name, `"`)))).Lifted("DiscardUnknown").About(t.Name() + "." + string(name))
		}
	}
	return nil
}
