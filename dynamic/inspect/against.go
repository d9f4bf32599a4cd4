package inspect

import (
	"iter"
	"strconv"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/against"
)

// Fate is what another schema does to a value.
type Fate int

// The fates, from the mildest to the worst.
const (
	// Renamed is a value that stays the same, though its field or its enum gives it another name.
	// That matters only to JSON and text.
	Renamed Fate = iota + 1
	// Altered is a value that is read as another value, or as that of another field.
	Altered
	// Lost is a value that is not read at all. At best it stays as an unknown field.
	Lost
	// Unreadable is a value, or a missing required field, for which the whole message fails to decode.
	Unreadable
)

// String returns "renamed", "altered", "lost" or "unreadable".
func (f Fate) String() string {
	if f < Renamed || f > Unreadable {
		return "Fate(" + strconv.Itoa(int(f)) + ")"
	}
	return [...]string{"renamed", "altered", "lost", "unreadable"}[f-Renamed]
}

// Effect is what another schema does to some of the values of one field, in one message.
type Effect struct {
	Fate Fate
	// Path leads to the field. Field is the same with [*] for each index and key, so effects can be added up by it.
	Path, Field string
	// Cause is the change in the schema, as in "int64 becomes int32".
	// Example is the first value, as in "5000000000 → 705032704". It is "" for a secret.
	Cause, Example string
	// Count is the number of values.
	Count int
}

// Against yields what would become of the values in m if its binary encoding were read as the type
// next, which as a rule is a later version. A change of the schema that touches no value in m has no
// effect. It looks inside each Any. Its only error is for an argument that is nil.
//
// Binary goes by field numbers. To move a message by names, use [dynamic.Type.Convert].
func Against(m *dynamic.Message, next *dynamic.Type) iter.Seq2[Effect, error] {
	return func(yield func(Effect, error) bool) {
		if open(m) == nil || tableOf(next) == nil {
			yield(Effect{}, failed("Against", errs.New(dynamic.ErrValue, "the Message or the Type is nil or a zero value")))
			return
		}
		against.Compare(open(m), tableOf(next), func(e against.Effect) bool {
			return yield(Effect{Fate(e.Fate), e.Place.String(), e.Place.Starred().String(), e.Cause, e.Example, e.Count}, nil)
		})
	}
}
