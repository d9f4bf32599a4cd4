package schemaless

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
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

// Readings returns the likeliest reading of a field whose Kind is Number, and
// the other plausible ones, each with its type.
func (f *Field) Readings() (likeliest string, others []string) {
	bits := f.Bits()
	signed, width := int64(bits), 8*len(f.Data)
	if f.Type == protowire.Fixed32Type {
		signed = int64(int32(bits))
	}
	unsigned := strconv.FormatUint(bits, 10)
	fixed := "fixed" + strconv.Itoa(width)
	x, isFloat := f.Float()
	when := moment(float64(signed))
	switch {
	case isFloat && bits != 0:
		likeliest = strconv.FormatFloat(x, 'g', -1, width)
		if when = moment(x); when != "" {
			likeliest = strconv.FormatFloat(x, 'f', -1, width)
		} else {
			others = append(others, fixed+" "+unsigned)
		}
		if !strings.ContainsAny(likeliest, ".eI") {
			likeliest += ".0"
		}
	case signed < 0 && signed >= -1<<48:
		likeliest, others = strconv.FormatInt(signed, 10), []string{"unsigned " + unsigned}
	case f.Type != protowire.VarintType:
		likeliest, others = unsigned, []string{fixed}
	case bits == 0 || when != "":
		likeliest = unsigned
	default:
		likeliest, others = unsigned, []string{"sint " + strconv.FormatInt(protowire.DecodeZigZag(bits), 10)}
	}
	if when != "" {
		others = append(others, when)
	}
	return likeliest, others
}

// moment reads x as Unix time in seconds, milliseconds, microseconds or
// nanoseconds, if that falls between 2004 and 2038.
func moment(x float64) string {
	for range 4 {
		if 1<<30 < x && x < 1<<31 {
			return time.Unix(int64(x), 0).UTC().Format(time.RFC3339)
		}
		x /= 1000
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
			if rest = rest[size:]; as.wire == protowire.VarintType {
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
