package schemaless

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Bits returns the bits of a field whose Kind is Number.
func (f *Field) Bits() uint64 {
	switch f.Type {
	case protowire.Fixed32Type:
		return uint64(binary.LittleEndian.Uint32(f.Data))
	case protowire.Fixed64Type:
		return binary.LittleEndian.Uint64(f.Data)
	}
	bits, _ := protowire.ConsumeVarint(f.Data)
	return bits
}

// Float reads a fixed-width field as a float. It is likely to be one if its
// size is of the kind that people measure, which an integer's bits seldom give.
func (f *Field) Float() (x float64, likely bool) {
	switch f.Type {
	case protowire.Fixed32Type:
		x = float64(math.Float32frombits(uint32(f.Bits())))
	case protowire.Fixed64Type:
		x = math.Float64frombits(f.Bits())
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
func (f *Field) IsNegative() bool { return -1<<48 <= f.Signed() && f.Signed() < 0 }

// Signed is Bits, extended by its sign.
func (f *Field) Signed() int64 {
	if f.Type == protowire.Fixed32Type {
		return int64(int32(f.Bits()))
	}
	return int64(f.Bits())
}

// Readings writes a field whose Kind is Number as its NumberKind, and in the
// other plausible ways, each with its type.
func (f *Field) Readings() (likeliest string, others []string) {
	bits, width := f.Bits(), 8*len(f.Data)
	unsigned := strconv.FormatUint(bits, 10)
	fixed := "fixed" + strconv.Itoa(width)
	likeliest, when := unsigned, Moment(float64(f.Signed()))
	switch f.NumberKind() {
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		x, _ := f.Float()
		likeliest, when = strconv.FormatFloat(x, 'g', -1, width), Moment(x)
		if when != "" {
			likeliest = strconv.FormatFloat(x, 'f', -1, width)
		} else {
			others = append(others, fixed+" "+unsigned)
		}
		if !strings.ContainsAny(likeliest, ".eI") {
			likeliest += ".0"
		}
	case protoreflect.Int64Kind, protoreflect.Sfixed32Kind, protoreflect.Sfixed64Kind:
		likeliest, others = strconv.FormatInt(f.Signed(), 10), []string{"unsigned " + unsigned}
	case protoreflect.Fixed32Kind, protoreflect.Fixed64Kind:
		others = []string{fixed}
	default:
		if bits != 0 && when == "" {
			others = []string{"sint " + strconv.FormatInt(protowire.DecodeZigZag(bits), 10)}
		}
	}
	if when != "" {
		others = append(others, when)
	}
	return likeliest, others
}

// UnixUnit returns how many units of x make a second, if x falls between 2004 and 2038 as Unix time
// in seconds, milliseconds, microseconds or nanoseconds. Otherwise it returns 0.
func UnixUnit(x float64) float64 {
	for unit := 1.0; unit <= 1e9; unit *= 1000 {
		if 1<<30 < x/unit && x/unit < 1<<31 {
			return unit
		}
	}
	return 0
}

// Moment writes x as a time if it has a UnixUnit, and otherwise returns "".
func Moment(x float64) string {
	if unit := UnixUnit(x); unit != 0 {
		return time.Unix(int64(x/unit), 0).UTC().Format(time.RFC3339)
	}
	return ""
}

// Packed reads the start of bytes as a packed list of doubles, floats or
// varints. It returns "" if none is plausible.
func Packed(b []byte) string {
	const judged, shown = 64, 6
	// Random bytes are seldom all short varints, or all floats of a common size.
	longest := 3
	if mayBeID(b) {
		longest = 1
	}
	for _, as := range []struct {
		name  string
		wire  protowire.Type
		width int
	}{{"floats", protowire.Fixed32Type, 4}, {"doubles", protowire.Fixed64Type, 8}, {"varints", protowire.VarintType, 1}} {
		var texts []string
		rest, likely := b, len(b)%as.width == 0
		for likely && len(rest) > 0 && len(texts) < judged {
			size := protowire.ConsumeFieldValue(1, as.wire, rest)
			if size < 0 {
				likely = false
				break
			}
			f := Field{Type: as.wire, Data: rest[:size]}
			x, isFloat := f.Float()
			likely = isFloat && (!mayBeID(b) || x == 0 || 1e-4 <= math.Abs(x) && math.Abs(x) <= 1e4)
			rest = rest[size:]
			if as.wire == protowire.VarintType {
				likely = size == protowire.SizeVarint(f.Bits()) && (size <= longest || int64(f.Bits()) < 0 && !mayBeID(b))
				texts = append(texts, strconv.FormatInt(int64(f.Bits()), 10))
			} else {
				texts = append(texts, strconv.FormatFloat(x, 'g', 4, 8*size))
			}
		}
		if len(texts) > shown {
			texts = append(texts[:shown], "…")
		}
		if likely {
			return as.name + " " + strings.Join(texts, ", ")
		}
	}
	return ""
}
