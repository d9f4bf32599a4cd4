package schemaless

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Bits returns the bits of a field whose Kind is Number.
func (f *Field) Bits() uint64 {
	bits, _ := firstNumber(f.Type, f.Data)
	return bits
}

// firstNumber reads the number that b starts with.
func firstNumber(wireType protowire.Type, b []byte) (bits uint64, size int) {
	switch wireType {
	case protowire.Fixed32Type:
		return uint64(binary.LittleEndian.Uint32(b)), 4
	case protowire.Fixed64Type:
		return binary.LittleEndian.Uint64(b), 8
	}
	return protowire.ConsumeVarint(b)
}

// Float reads a fixed-width field as a float. It is likely to be one if its
// size is of the kind that people measure, which an integer's bits seldom give.
func (f *Field) Float() (x float64, likely bool) { return floatOf(f.Type, f.Bits()) }

func floatOf(wireType protowire.Type, bits uint64) (x float64, likely bool) {
	switch wireType {
	case protowire.Fixed32Type:
		x = float64(math.Float32frombits(uint32(bits)))
	case protowire.Fixed64Type:
		x = math.Float64frombits(bits)
	default:
		return 0, false
	}
	size := math.Abs(x)
	return x, size == 0 || math.IsInf(x, 0) || 1e-12 <= size && size <= 1e15
}

// NumberKind returns the likeliest type of a field whose Kind is Number.
func (f *Field) NumberKind() protoreflect.Kind {
	kinds := [...]protoreflect.Kind{protoreflect.Uint64Kind, protoreflect.Int64Kind, 0}
	switch f.Type {
	case protowire.Fixed32Type:
		kinds = [...]protoreflect.Kind{protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind, protoreflect.FloatKind}
	case protowire.Fixed64Type:
		kinds = [...]protoreflect.Kind{protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind, protoreflect.DoubleKind}
	}
	_, isFloat := f.Float()
	switch {
	case isFloat && f.Bits() != 0:
		return kinds[2]
	case f.IsNegative():
		return kinds[1]
	}
	return kinds[0]
}

// IsNegative reports whether a number is likelier to be a little below zero than huge.
func (f *Field) IsNegative() bool { return isNegative(f.Signed()) }

func isNegative(n int64) bool { return -1<<48 <= n && n < 0 }

// Signed is Bits, extended by its sign.
func (f *Field) Signed() int64 { return signedOf(f.Type, f.Bits()) }

func signedOf(wireType protowire.Type, bits uint64) int64 {
	if wireType == protowire.Fixed32Type {
		return int64(int32(bits))
	}
	return int64(bits)
}

// AppendReadings writes a field whose Kind is Number to likeliest as its NumberKind, and to others in the other
// plausible ways, each with its type.
func (f *Field) AppendReadings(likeliest, others []byte) (_, _ []byte) {
	bits, fixed := f.Bits(), "fixed64"
	if f.Type == protowire.Fixed32Type {
		fixed = "fixed32"
	}
	if x, likely := floatOf(f.Type, bits); likely && bits != 0 {
		likeliest = appendFloat(likeliest, x, 8*len(f.Data))
		if UnixUnit(x) != 0 {
			return likeliest, AppendMoment(others, x)
		}
		return likeliest, strconv.AppendUint(append(append(others, fixed...), ' '), bits, 10)
	}
	signed := signedOf(f.Type, bits)
	if isNegative(signed) {
		return strconv.AppendInt(likeliest, signed, 10), strconv.AppendUint(append(others, "unsigned "...), bits, 10)
	}
	switch isFixed, isTime := f.Type != protowire.VarintType, UnixUnit(float64(signed)) != 0; {
	case isFixed && isTime:
		others = AppendMoment(append(append(others, fixed...), ", "...), float64(signed))
	case isFixed:
		others = append(others, fixed...)
	case isTime:
		others = AppendMoment(others, float64(signed))
	case bits != 0:
		others = strconv.AppendInt(append(others, "sint "...), protowire.DecodeZigZag(bits), 10)
	}
	return strconv.AppendUint(likeliest, bits, 10), others
}

// appendFloat writes x so that it cannot be taken for an integer. A time has no exponent.
func appendFloat(out []byte, x float64, width int) []byte {
	start, format := len(out), byte('g')
	if UnixUnit(x) != 0 {
		format = 'f'
	}
	out = strconv.AppendFloat(out, x, format, -1, width)
	if !slices.ContainsFunc(out[start:], func(c byte) bool { return c == '.' || c == 'e' || c == 'I' }) {
		out = append(out, ".0"...)
	}
	return out
}

// UnixUnit returns how many units of x make a second, if x falls between 2004 and 2038 as Unix time
// in seconds, milliseconds, microseconds or nanoseconds. Otherwise it returns 0.
func UnixUnit(x float64) float64 {
	for unit := 1.0; unit <= 1e9 && x > unit*(1<<30); unit *= 1000 {
		if x < unit*(1<<31) {
			return unit
		}
	}
	return 0
}

// AppendMoment writes a number that has a UnixUnit as a time.
func AppendMoment(out []byte, x float64) []byte {
	return time.Unix(int64(x/UnixUnit(x)), 0).UTC().AppendFormat(out, time.RFC3339)
}

// PackedType returns the wire type of the floats, doubles or varints that b is plausibly a packed list of.
// Random bytes are seldom all short varints, or all floats of a common size. It asks more of what may be an id.
func PackedType(b []byte) (_ protowire.Type, ok bool) {
	switch strict := mayBeID(b); {
	case len(b)%4 == 0 && areFloats(protowire.Fixed32Type, b, strict):
		return protowire.Fixed32Type, true
	case len(b)%8 == 0 && areFloats(protowire.Fixed64Type, b, strict):
		return protowire.Fixed64Type, true
	default:
		return protowire.VarintType, areVarints(b, strict)
	}
}

// judged is how many numbers of a packed list decide.
const judged = 64

func areFloats(wireType protowire.Type, b []byte, strict bool) bool {
	for i := 0; i < judged && len(b) > 0; i++ {
		bits, size := firstNumber(wireType, b)
		x, likely := floatOf(wireType, bits)
		isModest := x == 0 || 1e-4 <= math.Abs(x) && math.Abs(x) <= 1e4
		if !likely || strict && !isModest {
			return false
		}
		b = b[size:]
	}
	return true
}

func areVarints(b []byte, strict bool) bool {
	for i := 0; i < judged && len(b) > 0; i++ {
		if b[0] < 0x80 {
			b = b[1:]
			continue
		}
		bits, size := protowire.ConsumeVarint(b)
		isSmall := size <= 3 || int64(bits) < 0
		if strict || size != protowire.SizeVarint(bits) || !isSmall {
			return false
		}
		b = b[size:]
	}
	return true
}

// AppendPacked writes the start of b as a list of its PackedType.
func AppendPacked(out []byte, wireType protowire.Type, b []byte) []byte {
	const shown = 6
	out = append(out, packedNames[wireType]...)
	for i := 0; i < shown && len(b) > 0; i++ {
		bits, size := firstNumber(wireType, b)
		if wireType == protowire.VarintType {
			out = strconv.AppendInt(out, int64(bits), 10)
		} else {
			x, _ := floatOf(wireType, bits)
			out = strconv.AppendFloat(out, x, 'g', 4, 8*size)
		}
		if b = b[size:]; len(b) > 0 {
			out = append(out, ", "...)
		}
	}
	if len(b) > 0 {
		out = append(out, "…"...)
	}
	return out
}

var packedNames = [...]string{protowire.VarintType: "varints ", protowire.Fixed32Type: "floats ", protowire.Fixed64Type: "doubles "}
