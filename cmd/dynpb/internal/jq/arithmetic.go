package jq

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"
)

// This file computes with large integers, those over 2⁵³, where gojq would first round them to a
// float64. rewrite.go makes an expression call these functions.

// maxExact is the largest integer up to which a float64 holds them all.
const maxExact = 1 << 53

// maxFraction is the size below which a float64 has a value between each whole number and the next half.
const maxFraction = 1 << 51

const wholeNumbersAdvice = "Use only whole numbers, as in (. - . % 1000) / 1000"

// plainNumber returns a json.Number as the *big.Int or the float64 that gojq takes it for, and all else as it is.
func plainNumber(value any) any {
	text, ok := value.(json.Number)
	if !ok {
		return value
	}
	if !strings.ContainsAny(string(text), ".eE") {
		n, _ := new(big.Int).SetString(string(text), 10) // it has only digits
		return n
	}
	x, _ := gojq.ToFloat64(text)
	return x
}

// isLarge reports whether a value is an integer that a float64 may not hold.
func isLarge(value any) bool {
	switch n := value.(type) {
	case int:
		return int64(n) > maxExact || int64(n) < -maxExact
	case *big.Int:
		return n.CmpAbs(big.NewInt(maxExact)) > 0
	case json.Number:
		return len(n) > safeDigits && isLarge(plainNumber(n))
	}
	return false
}

// safeDigits is as many digits as an integer can have and never be large.
const safeDigits = 15

func isFloating(value any) bool {
	_, ok := plainNumber(value).(float64)
	return ok
}

// losesDigits reports whether gojq's result for "left operator right" may rest on digits that a float64 lacks.
func losesDigits(operator string, left, right any) bool {
	if operator != "%" && !isLarge(left) && !isLarge(right) {
		return false
	}
	if operator != "/" && !isFloating(left) && !isFloating(right) {
		return false
	}
	x, leftIsNumber := gojq.ToFloat64(left)
	y, rightIsNumber := gojq.ToFloat64(right)
	switch {
	case !leftIsNumber || !rightIsNumber || !isFinite(x) || !isFinite(y):
		return false
	case operator == "/":
		return y != 0
	case operator == "%":
		return math.Abs(y) >= 1 && max(math.Abs(x), math.Abs(y)) >= maxExact
	}
	return true
}

// rational returns a finite number as a fraction. isWhole is false for a float64 that has a fraction, or is too large
// to show one. That may have been rounded, and is taken for the decimal that it prints as.
func rational(number any) (_ *big.Rat, isWhole bool) {
	switch n := plainNumber(number).(type) {
	case int:
		return new(big.Rat).SetInt64(int64(n)), true
	case *big.Int:
		return new(big.Rat).SetInt(n), true
	}
	x, _ := gojq.ToFloat64(number)
	if x == math.Trunc(x) && math.Abs(x) < maxExact {
		return new(big.Rat).SetInt64(int64(x)), true
	}
	decimal, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'g', -1, 64))
	return decimal, false
}

// compute stands in for gojq where that loses digits. It returns a number, or else a string that says why there is none.
//
// The quotient of two whole numbers is an integer if it can be, and otherwise a json.Number, which tells rounded that
// it has not been through other arithmetic.
func compute(operator string, left, right any) any {
	if operator == "/" {
		if quotient, ok := quickQuotient(left, right); ok {
			return quotient
		}
	}
	x, leftIsWhole := rational(left)
	y, rightIsWhole := rational(right)
	areWhole := leftIsWhole && rightIsWhole
	switch operator {
	case "+":
		x.Add(x, y)
	case "-":
		x.Sub(x, y)
	case "*":
		x.Mul(x, y)
	case "/":
		x.Quo(x, y)
	case "%":
		if !areWhole {
			return refusal(operator, left, right)
		}
		x.SetInt(new(big.Int).Rem(x.Num(), y.Num()))
	}
	if areWhole && x.IsInt() {
		return integerOf(x.Num())
	}
	near, isExact := x.Float64()
	if math.Abs(near) >= maxFraction {
		return refusal(operator, left, right)
	}
	// To land on a whole number or a half would change what floor, ceil or round gives.
	if !isExact && 2*near == math.Trunc(2*near) {
		side := x.Cmp(new(big.Rat).SetFloat64(near))
		near = math.Nextafter(near, math.Inf(side))
	}
	if areWhole {
		return json.Number(Format(near))
	}
	return near
}

// quickQuotient is the fast path of compute, for an int over a whole number. It serves if the float64 quotient, whose error
// is below one part in 2⁵⁰, is further than that from each whole number and half.
func quickQuotient(left, right any) (json.Number, bool) {
	n, isInt := left.(int)
	divisor, _ := gojq.ToFloat64(right)
	near := float64(n) / divisor
	isClear := math.Abs(2*near-math.Round(2*near)) > math.Abs(2*near)/(1<<50)
	if !isInt || !isClear || divisor != math.Trunc(divisor) || math.Abs(divisor) >= maxExact {
		return "", false
	}
	return json.Number(Format(near)), true
}

func refusal(operator string, left, right any) string {
	return fmt.Sprintf("%s %s %s needs floating point, which is not exact for numbers this large. %s", Format(left), operator, Format(right), wholeNumbersAdvice)
}

// integerOf returns an int if that holds n.
func integerOf(n *big.Int) any {
	if n.IsInt64() && int64(int(n.Int64())) == n.Int64() {
		return int(n.Int64())
	}
	return n
}

// roundings are jq's functions that give a whole number.
var roundings = map[string]func(float64) float64{
	"floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc, "round": math.Round, "rint": math.RoundToEven, "nearbyint": math.RoundToEven,
}

// rounded applies one of the roundings. Unlike in gojq, only the result for a float64 is a float64.
func rounded(name string, value any) any {
	x, isNumber := gojq.ToFloat64(value)
	if !isNumber {
		return fmt.Errorf("%s cannot be applied to: %s (%s)", name, gojq.TypeOf(value), gojq.Preview(value))
	}
	if !isFloating(value) {
		return value
	}
	x = roundings[name](x)
	if _, isDecimal := value.(json.Number); isDecimal && math.Abs(x) < maxFraction {
		return integerOf(big.NewInt(int64(x)))
	}
	return x
}
