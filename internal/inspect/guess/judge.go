package guess

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/wire"
)

// The weights of evidence, each about the log to base 2 of how much likelier it
// is under the right type than under another. A field counts once, however often
// it occurs.
const (
	declared = 2   // the type has the number, with that wire type
	telling  = 2   // the values are of a kind that few other fields would have
	fitting  = 1   // the values are as one would expect
	unusual  = -4  // legal, but seldom written
	unknown  = -6  // a newer schema may have added the field
	partial  = -7  // a required field is missing
	strained = -8  // legal, but no encoder writes it
	clashing = -12 // a declared number with another wire type
	invalid  = -16 // decoding would fail
	// unused scales the cost of the fields that a type has and the data does not.
	unused = 0.5
	// outermost favours a type that no other holds, since files are made of those.
	outermost = 2
)

// judge holds one type against a shape.
type judge struct {
	Fit
	worst float64
}

// object weighs evidence against the type, and remembers the heaviest.
func (j *judge) object(weight float64, format string, args ...any) {
	j.Score += weight
	if weight < j.worst {
		j.worst, j.Objection = weight, fmt.Sprintf(format, args...)
	}
	j.Clashes, j.Invalid = j.Clashes || weight <= strained, j.Invalid || weight == invalid
}

// message returns the share of the shape's bytes that the type explains.
func (j *judge) message(t *wire.Table, s *shape) float64 {
	var (
		explained float64
		used      int
		oneofs    map[*wire.Oneof]int
	)
	for _, at := range s.slots {
		j.Fields++
		f := t.Field(at.number)
		switch {
		case f == nil && t.Desc.ExtensionRanges().Has(at.number):
			j.object(unknown/3, "%s has no extension %d", t.Desc.Name(), at.number)
		case f == nil:
			j.object(unknown, "%s has no field %d", t.Desc.Name(), at.number)
		case at.wire != f.Wire && (at.wire != protowire.BytesType || !f.Repeated || !f.Class.IsPackable()):
			j.object(clashing, "%s has the wrong wire type", named{f})
		default:
			used, j.Known, j.Score = used+1, j.Known+1, j.Score+declared
			explained += float64(at.bytes) * j.field(f, at, s)
			if f.Oneof == nil {
				continue
			}
			if oneofs == nil {
				oneofs = map[*wire.Oneof]int{}
			}
			oneofs[f.Oneof] += at.holders
			if oneofs[f.Oneof] > s.messages {
				j.object(strained, "%s is set along with another member of its oneof", named{f})
			}
		}
	}
	if s.bytes == 0 {
		return 1
	}
	j.required(t, s)
	j.Score -= unused * choices(max(t.Desc.Fields().Len(), used), used)
	return explained / float64(s.bytes)
}

// choices returns the bits that it takes to say which k of n fields are set.
func choices(n, k int) float64 {
	bits := math.Log2(float64(n + 1))
	for i := range k {
		bits += math.Log2(float64(n-i) / float64(i+1))
	}
	return bits
}

func (j *judge) required(t *wire.Table, s *shape) {
	numbers := t.Desc.RequiredNumbers()
	for i := range numbers.Len() {
		if slices.ContainsFunc(s.slots, func(at *slot) bool { return at.number == numbers.Get(i) && at.holders == s.messages }) {
			j.Score += fitting
		} else {
			j.object(partial, "the required %s is missing", named{t.Field(numbers.Get(i))})
		}
	}
}

// field returns the share of the slot's bytes that the field explains.
func (j *judge) field(f *wire.Field, at *slot, s *shape) float64 {
	switch packed := at.wire != f.Wire; {
	case at.repeats && !f.Repeated:
		j.object(strained, "%s occurs several times, but is no list", named{f})
	case at.repeats && packed:
		j.object(unusual, "%s is packed in several runs", named{f})
	case at.repeats:
		j.Score += fitting
	case f.Repeated && !packed:
		j.Score -= fitting / 2.0
	}
	if f.Repeated && f.Class.IsPackable() && f.Packed != (at.wire != f.Wire) {
		j.Score -= telling
	}
	looks := s.look(at)
	if looks.zero && !f.Presence && !f.Repeated && !f.Parent.Desc.IsMapEntry() {
		j.object(unusual, "%s is written though it is zero", named{f})
	}
	switch {
	case f.Class == wire.Message:
		inner := s.below(at)
		if inner.broken == 0 {
			return j.message(f.Message, inner)
		}
		j.object(invalid, "%s is not a message", named{f})
		if 2*inner.broken < inner.messages {
			return j.message(f.Message, inner)
		}
		return 0
	case f.Class != wire.Bytes && looks.nested:
		j.object(unusual, "%s looks like a message", named{f})
		return 0
	case !f.Class.IsPackable():
		return j.text(f, looks)
	case at.wire != f.Wire:
		return j.packed(f, at, looks)
	}
	j.numbers(f, at.values)
	return 1
}

func (j *judge) text(f *wire.Field, looks *looks) float64 {
	switch {
	case looks.empty:
	case f.UTF8 && looks.notUTF8:
		j.object(invalid, "%s is not UTF-8", named{f})
		return 0
	case f.Class == wire.String && f.Parent.WellKnown == wire.Any && !looks.slashed:
		j.object(strained, "%s is not a URL", named{f})
	case f.Class == wire.String && looks.text:
		j.Score += telling
	case f.Class == wire.String:
		j.object(unusual, "%s is not text", named{f})
	case !looks.text && !looks.messages:
		j.Score += telling
	}
	return 1
}

func (j *judge) packed(f *wire.Field, at *slot, looks *looks) float64 {
	var numbers []schemaless.Field
	for _, v := range at.values[:min(len(at.values), maxValues/8)] {
		whole := f.Wire == protowire.VarintType || len(v.Data)%protowire.ConsumeFieldValue(1, f.Wire, make([]byte, 8)) == 0
		for b, n := v.Data, 0; len(b) > 0 && n < maxValues/4 && whole; n++ {
			size := protowire.ConsumeFieldValue(1, f.Wire, b)
			whole = size > 0
			if whole {
				numbers, b = append(numbers, schemaless.Field{Type: f.Wire, Data: b[:size]}), b[size:]
			}
		}
		if !whole && !at.cut {
			j.object(invalid, "%s is not a list of numbers", named{f})
			return 0
		}
	}
	if looks.wordy {
		j.object(unusual, "%s looks like text, not numbers", named{f})
	} else if looks.messages {
		j.Score -= fitting
	}
	j.numbers(f, numbers)
	return 1
}

func (j *judge) numbers(f *wire.Field, values []schemaless.Field) {
	all := func(ok func(*schemaless.Field) bool) bool {
		return !slices.ContainsFunc(values, func(v schemaless.Field) bool { return !ok(&v) })
	}
	floats := f.Wire != protowire.VarintType && all(func(v *schemaless.Field) bool {
		x, likely := v.Float()
		return likely || math.IsNaN(x) || math.Abs(x) == math.MaxFloat32 || math.Abs(x) == math.MaxFloat64
	})
	expect := func(ok bool, weight float64, otherwise string) {
		if ok {
			j.Score += fitting
		} else {
			j.object(weight, "%s %s", named{f}, otherwise)
		}
	}
	switch {
	case f.Class == wire.Float:
		expect(floats, unusual, "has unlikely values for a float")
	case f.Wire != protowire.VarintType:
		expect(!floats || all(func(v *schemaless.Field) bool { return v.Bits() == 0 }), unusual/2, "looks like a float")
	case f.Class == wire.Bool:
		expect(all(func(v *schemaless.Field) bool { return v.Bits() <= 1 }), strained, "is neither true nor false")
	case f.Enum != nil:
		expect(all(func(v *schemaless.Field) bool { return f.Enum.Name(v.Bits()) != "" }), unusual, "has a value that its enum lacks")
	case f.Kind == protoreflect.Sint32Kind && !all(func(v *schemaless.Field) bool { return v.Bits() <= math.MaxUint32 }),
		f.Kind != protoreflect.Sint32Kind && f.Is32() && !all(func(v *schemaless.Field) bool { return f.Fits(v.Bits(), int64(v.Bits()) < 0) }):
		j.object(strained, "%s is out of range", named{f})
	}
}

// named puts off writing a field's name until an objection needs it.
type named struct{ *wire.Field }

func (n named) String() string {
	return string(n.Parent.Desc.Name()) + "." + n.Name + " (" + strconv.Itoa(int(n.Number)) + ")"
}
