package jq

import (
	"math"
	"strconv"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
)

// CheckExact refuses a result that would pass for an exact integer, but was computed in floating point
// from an input with integers that are too large for that. A fraction shows that it is approximate, and
// passes. So does a small number, such as the difference of two times.
func CheckExact(input, result any) error {
	const small = 1 << 30
	var suspects map[float64]bool
	eachLeaf(result, func(leaf any) {
		if x, ok := leaf.(float64); ok && x == math.Trunc(x) && math.Abs(x) >= small && isFinite(x) {
			if suspects == nil {
				suspects = map[float64]bool{}
			}
			suspects[x] = true
		}
	})
	if suspects == nil {
		return nil
	}
	hasLarge := false
	eachLeaf(input, func(leaf any) {
		if x, ok := leaf.(float64); ok {
			delete(suspects, x)
		}
		hasLarge = hasLarge || isLarge(leaf)
	})
	for x := range suspects {
		if hasLarge {
			return errInexact(x)
		}
	}
	return nil
}

func errInexact(x float64) error {
	return feed.ValueErrorf("jq has computed %.0f in floating point, which is not exact for 64-bit integers this large. %s", x, wholeNumbersAdvice)
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func isNotFinite(leaf any) bool {
	x, _ := leaf.(float64)
	return !isFinite(x)
}

// A float32 has 23 bits for its fraction, and a float64 has 29 more.
const (
	fraction32 = 1<<23 - 1
	moreBits   = 29
)

// widen returns a float as jq sees it. That is the decimal that it prints as, so 0.1 is 0.1. But a whole number that
// an integer field may take keeps its digits, and NaN its bits.
func widen(f float32) float64 {
	x := float64(f)
	switch bits := uint64(math.Float32bits(f)); {
	case math.IsNaN(x):
		return math.Float64frombits(bits>>31<<63 | 0x7ff<<52 | bits&fraction32<<moreBits)
	case x != math.Trunc(x) || math.Abs(x) > math.MaxUint64:
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', -1, 32), 64)
	}
	return x
}

// narrowNaN is the inverse of widen for NaN. A conversion would make a signalling NaN quiet.
func narrowNaN(x float64) float32 {
	bits := math.Float64bits(x)
	if fraction := bits >> moreBits & fraction32; fraction != 0 {
		return math.Float32frombits(uint32(bits>>63<<31 | 0xff<<23 | fraction))
	}
	return float32(x)
}

func hasLeaf(value any, test func(any) bool) (found bool) {
	eachLeaf(value, func(leaf any) { found = found || test(leaf) })
	return found
}

// withLeaves returns a copy of a value in which each leaf has been through change.
func withLeaves(value any, change func(any) any) any {
	switch value := value.(type) {
	case []any:
		list := make([]any, len(value))
		for i, element := range value {
			list[i] = withLeaves(element, change)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(value))
		for key, member := range value {
			object[key] = withLeaves(member, change)
		}
		return object
	}
	return change(value)
}

func eachLeaf(value any, visit func(any)) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			eachLeaf(element, visit)
		}
	case map[string]any:
		for _, member := range value {
			eachLeaf(member, visit)
		}
	default:
		visit(value)
	}
}
