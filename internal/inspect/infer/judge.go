package infer

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// verdict is the type for a field.
type verdict struct {
	kind   protoreflect.Kind
	packed bool
	doubt  string
	// inexact is set on bytes that would be a message, if that kept them as they are.
	inexact bool
}

func (f *field) hasOneWireType() bool { return bits.OnesCount8(f.wireTypes) == 1 }

func (f *field) isReserved() bool {
	return protowire.FirstReservedNumber <= f.number && f.number <= protowire.LastReservedNumber
}

// isConsistent reports whether a declaration can explain each field, and whether
// it would also give each back as it came.
func (h *shape) isConsistent() (consistent, exact bool) {
	exact = true
	for _, f := range h.fields {
		consistent, same := f.hasOneWireType(), true
		if f.first == protowire.StartGroupType && consistent {
			consistent, same = f.inner.isConsistent()
		} else if !consistent {
			_, consistent = f.judgePartlyPacked()
			same = false
		}
		if !consistent || f.isReserved() {
			return false, false
		}
		exact = exact && same
	}
	return !h.overflowed, exact
}

// judgePartlyPacked returns the type of a list that is packed in some records and not in others.
func (f *field) judgePartlyPacked() (v verdict, ok bool) {
	all, wireType := f.numbers, protowire.VarintType
	switch others := f.wireTypes ^ 1<<protowire.BytesType; {
	case f.allows(asText):
		return v, false
	case others == 1<<protowire.VarintType && f.allows(asVarints):
		all.merge(&f.varints)
	case others == 1<<protowire.Fixed32Type && f.allows(asFloats):
		all.merge(&f.floats)
		wireType = protowire.Fixed32Type
	case others == 1<<protowire.Fixed64Type && f.allows(asDoubles):
		all.merge(&f.doubles)
		wireType = protowire.Fixed64Type
	default:
		return v, false
	}
	v = packedAs(wireType, &all)
	v.doubt = "packed in only some records, unless the samples are of several types"
	return v, true
}

// judge returns the type for a field, and whether that explains all of its records.
// If none does, it goes by the first record.
func (f *field) judge() (v verdict, whole bool) {
	if v, ok := f.judgePartlyPacked(); ok {
		return v, true
	}
	switch f.first {
	case protowire.StartGroupType:
		v.kind = protoreflect.GroupKind
	case protowire.BytesType:
		v = f.judgeContents()
	default:
		v.kind, v.doubt = f.numbers.kind(f.first)
	}
	return v, f.hasOneWireType()
}

func packedAs(wireType protowire.Type, n *numbers) (v verdict) {
	v.kind, v.doubt = n.kind(wireType)
	v.packed = true
	return v
}

// convincing is how many values have to fit a reading, before chance cannot explain it.
const convincing = 8

func (f *field) judgeContents() verdict {
	text, message, exact := f.allows(asText), false, false
	if f.allows(asMessage) {
		message, exact = f.inner.isConsistent()
	}
	exact = exact && f.allows(asExactMessage)
	// Much text parses as a message, but not at one length after another.
	likely := message && (!text || f.allows(asPrintableMessage) || f.resized >= convincing)
	switch {
	case f.filled == 0:
		return verdict{kind: protoreflect.BytesKind, doubt: "always empty, so it may be a string or a message"}
	case likely && exact && text:
		return verdict{kind: protoreflect.MessageKind, doubt: "also reads as text"}
	case likely && exact:
		return verdict{kind: protoreflect.MessageKind}
	case text && message:
		return verdict{kind: protoreflect.StringKind, doubt: "also reads as a message"}
	case text:
		return verdict{kind: protoreflect.StringKind}
	}
	// Short lists of numbers parse as messages of numbers.
	nested := likely && slices.ContainsFunc(f.inner.fields, func(g *field) bool { return g.filled > 0 })
	if v, ok := f.judgePacked(); ok && !nested {
		v.doubt = strings.TrimPrefix(v.doubt+"; may be bytes", "; ")
		return v
	}
	return verdict{kind: protoreflect.BytesKind, inexact: likely}
}

// judgePacked takes no field that occurs twice in a message, whose values a list would join.
func (f *field) judgePacked() (v verdict, ok bool) {
	const long = 256
	few := f.filled < convincing && f.size < long
	_, plausible := schemaless.PackedType(f.example)
	if f.maxRun > 1 || few && !plausible && f.size <= int64(len(f.example)) {
		return v, false
	}
	floats := f.allows(asFloats) && f.floats.areFloats() && f.floats.floats > 0
	switch {
	case f.allows(asDoubles) && f.doubles.areFloats() && f.doubles.floats > 0 && (!floats || f.floats.evenFloats == 0):
		return packedAs(protowire.Fixed64Type, &f.doubles), true
	case floats:
		return packedAs(protowire.Fixed32Type, &f.floats), true
	}
	// Integers of a fixed width parse as varints too, most of which are then zero,
	// and their bytes come in fours.
	padded := f.allows(asFloats) && 2*f.varints.zeros >= f.varints.count
	return packedAs(protowire.VarintType, &f.varints), f.allows(asVarints) && !padded && (!few || f.varints.large == 0)
}

// comment says how often a field of h was seen, and gives an example and any doubt.
func (f *field) comment(h *shape, v verdict) string {
	parts := []string{fmt.Sprintf("in %s of %s", strs.Number(f.holders), strs.Number(h.messages))}
	if f.maxRun > 1 {
		parts[0] += ", up to " + strs.Count(f.maxRun, "time")
	}
	if example := f.exampleAs(v); example != "" && !f.secret {
		parts = append(parts, "e.g. "+example)
	}
	if v.doubt != "" {
		parts = append(parts, v.doubt)
	}
	return strings.Join(parts, "; ")
}

func (f *field) exampleAs(v verdict) string {
	as := wire.Scalar(v.kind)
	switch {
	case as.Class == wire.Message || f.example == nil && as.Class.IsText():
		return ""
	case f.example == nil:
		return "0"
	case as.Class == wire.String:
		return f.exampleText()
	case as.Class == wire.Bytes && len(f.example) > 16:
		return fmt.Sprintf("0x%x…", f.example[:16])
	case as.Class == wire.Bytes:
		return fmt.Sprintf("0x%x", f.example)
	}
	const shown = 4
	var texts []string
	at := 0
	for len(texts) < shown && protowire.ConsumeFieldValue(1, as.Wire, f.example[at:]) > 0 {
		var bits uint64
		bits, at = as.ReadNumber(f.example, at)
		texts = append(texts, numberText(as, bits))
	}
	if at < len(f.example) {
		texts = append(texts, "…")
	}
	if v.packed {
		return "[" + strings.Join(texts, ", ") + "]"
	}
	return texts[0]
}

func numberText(as *wire.Field, bits uint64) string {
	text, x := fmt.Sprint(as.ToReflect(bits, nil).Interface()), float64(int64(bits))
	if as.Class == wire.Float {
		x = as.Float(bits)
	}
	if schemaless.UnixUnit(x) != 0 {
		return fmt.Sprintf("%s (%s)", text, schemaless.AppendMoment(nil, x))
	}
	return text
}
