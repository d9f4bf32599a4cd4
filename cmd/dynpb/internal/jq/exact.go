package jq

import (
	"encoding/json"
	"math"
	"math/big"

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
		switch x := leaf.(type) {
		case float64:
			delete(suspects, x)
		case int:
			hasLarge = hasLarge || int64(x) > maxExact || int64(x) < -maxExact
		case *big.Int:
			hasLarge = hasLarge || x.CmpAbs(big.NewInt(maxExact)) > 0
		case json.Number:
			n, isInteger := new(big.Int).SetString(string(x), 10)
			hasLarge = hasLarge || isInteger && n.CmpAbs(big.NewInt(maxExact)) > 0
		}
	})
	for x := range suspects {
		if hasLarge {
			return errInexact(x)
		}
	}
	return nil
}

func errInexact(x float64) error {
	return feed.ValueErrorf("jq has computed %.0f in floating point, which is not exact for 64-bit integers this large. "+
		"Use only whole numbers, as in (. - . %% 1000) / 1000", x)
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
