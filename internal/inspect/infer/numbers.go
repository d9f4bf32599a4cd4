package infer

import (
	"encoding/binary"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/inspect/schemaless"
)

// numbers sums up numbers of one wire type.
type numbers struct {
	count, zeros int64
	// negative counts those a little below zero, and large the other varints of over three bytes.
	negative, large int64
	// floats counts those, apart from zeros, that are likely as floats. evenFloats
	// counts what is not zero at even indexes, which for doubles is their low half.
	floats, evenFloats int64
	// nan is set if any is a NaN as a float, whose bits JSON would not keep.
	nan bool
	// highest holds the highest different varints, in falling order.
	highest [12]uint64
}

// add counts a number, and reports whether it is no longer than it need be.
func (n *numbers) add(r *schemaless.Field) bool {
	bits := r.Bits()
	n.count++
	switch x, likely := r.Float(); {
	case bits == 0:
		n.zeros++
	case likely:
		n.floats++
	case r.IsNegative() && (r.Type != protowire.Fixed32Type || r.Signed() >= -1<<22):
		n.negative, n.nan = n.negative+1, n.nan || math.IsNaN(x)
	case r.Type != protowire.VarintType:
		n.nan = n.nan || math.IsNaN(x)
	default:
		n.rank(bits)
		if len(r.Data) > 3 {
			n.large++
		}
	}
	return r.Type != protowire.VarintType || len(r.Data) == protowire.SizeVarint(bits)
}

func (n *numbers) rank(bits uint64) {
	if bits <= n.highest[len(n.highest)-1] {
		return
	}
	if i := slices.IndexFunc(n.highest[:], func(other uint64) bool { return other <= bits }); n.highest[i] != bits {
		copy(n.highest[i+1:], n.highest[i:])
		n.highest[i] = bits
	}
}

// addPacked reports whether b holds nothing but numbers, none longer than it need be.
// It counts only the first of them, and none once it has seen plenty.
func (n *numbers) addPacked(wireType protowire.Type, b []byte) bool {
	const counted, plenty = 1 << 10, 1 << 16
	if !n.fitsPacked(wireType, b) {
		return false
	}
	for i := 0; len(b) > 0 && i < counted && n.count < plenty; i++ {
		r := schemaless.Field{Type: wireType, Data: b[:protowire.ConsumeFieldValue(1, wireType, b)]}
		n.add(&r)
		if i%2 == 0 && wireType == protowire.Fixed32Type && r.Bits() != 0 {
			n.evenFloats++
		}
		b = b[len(r.Data):]
	}
	return true
}

func (n *numbers) fitsPacked(wireType protowire.Type, b []byte) bool {
	switch wireType {
	case protowire.Fixed32Type:
		for ; len(b) >= 4; b = b[4:] {
			n.nan = n.nan || binary.LittleEndian.Uint32(b)<<1 > 0xff<<24
		}
		return len(b) == 0
	case protowire.Fixed64Type:
		for ; len(b) >= 8; b = b[8:] {
			n.nan = n.nan || binary.LittleEndian.Uint64(b)<<1 > 0x7ff<<53
		}
		return len(b) == 0
	}
	continued := 0
	for _, c := range b {
		switch {
		case continued > 0 && c == 0 || continued == binary.MaxVarintLen64-1 && c > 1:
			return false
		case c >= 0x80:
			continued++
		default:
			continued = 0
		}
	}
	return continued == 0
}

func (n *numbers) merge(other *numbers) {
	n.count, n.zeros, n.negative, n.large = n.count+other.count, n.zeros+other.zeros, n.negative+other.negative, n.large+other.large
	n.floats, n.evenFloats, n.nan = n.floats+other.floats, n.evenFloats+other.evenFloats, n.nan || other.nan
	for _, bits := range other.highest {
		n.rank(bits)
	}
}

// areFloats reports whether nearly all that are not zero are likely as floats.
func (n *numbers) areFloats() bool { return !n.nan && 10*n.floats >= 9*(n.count-n.zeros) }

// areZigzag reports whether the lowest bit seems to be a sign. The values of most fields
// reach further to one side of zero, so the highest are then all even or all odd,
// and otherwise as mixed as ever. Multiples of some unit do not pass for that.
func (n *numbers) areZigzag() bool {
	lowest := n.highest[len(n.highest)-1]
	var divisor uint64
	for _, bits := range n.highest {
		for rest := bits - lowest; rest != 0; {
			divisor, rest = rest, divisor%rest
		}
	}
	return n.negative == 0 && lowest != 0 && divisor == 2
}

// kind returns the likeliest type of the numbers, and any doubt. Each has room for all
// values of its wire type, so later data loses nothing either.
func (n *numbers) kind(wireType protowire.Type) (kind protoreflect.Kind, doubt string) {
	float, signed, unsigned := protoreflect.FloatKind, protoreflect.Sfixed32Kind, protoreflect.Fixed32Kind
	if wireType == protowire.Fixed64Type {
		float, signed, unsigned = protoreflect.DoubleKind, protoreflect.Sfixed64Kind, protoreflect.Fixed64Kind
	}
	const fewValues = 32
	switch fixed := wireType != protowire.VarintType; {
	case fixed && n.zeros == n.count:
		return float, "always zero, so it may be " + unsigned.String()
	case fixed && n.areFloats():
		return float, ""
	case fixed && n.negative > 0:
		return signed, ""
	case fixed && n.nan && n.floats > 0:
		return unsigned, "may be " + float.String() + ", but JSON would not keep the bits of its NaN"
	case fixed:
		return unsigned, ""
	case n.areZigzag():
		return protoreflect.Sint64Kind, "zigzag, since its largest values all have one sign in it; may be int64"
	case n.negative > 0:
		return protoreflect.Int64Kind, ""
	case n.highest[0] > math.MaxInt64:
		return protoreflect.Uint64Kind, ""
	case n.highest[0] <= 1:
		return protoreflect.Int64Kind, "may be a bool or an enum"
	case n.highest[0] < fewValues:
		return protoreflect.Int64Kind, "may be an enum or sint64"
	}
	return protoreflect.Int64Kind, ""
}
