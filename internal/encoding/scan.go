package encoding

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/strs"
)

// IsDigit reports whether c is a decimal digit.
func IsDigit(c byte) bool { return c-'0' < 10 }

// Digits adds the digits from the offset on to n, and returns the offset after them.
// The sum is right if it has at most ExactDigits.
func Digits(src []byte, at int, n uint64) (sum uint64, end int) {
	for ; uint(at) < uint(len(src)) && src[at]-'0' < 10; at++ {
		n = n*10 + uint64(src[at]-'0')
	}
	return n, at
}

// ExactDigits is how many digits always fit in 64 bits.
const ExactDigits = 19

// Decimal is a number without its sign: digits, a fraction and an exponent.
type Decimal struct {
	Text []byte
	// Whole and Fraction count the digits before and after the point.
	Whole, Fraction int
	// Point and Exponent tell whether Text has those parts.
	Point, Exponent bool

	mantissa uint64
	power    int
}

// Scan reads as much of a number as starts src. Each format judges its parts.
func (d *Decimal) Scan(src []byte) {
	mantissa, at := Digits(src, 0, 0)
	*d = Decimal{Whole: at}
	if at < len(src) && src[at] == '.' {
		mantissa, at = Digits(src, at+1, mantissa)
		d.Point, d.Fraction = true, at-d.Whole-1
	}
	if at+1 < len(src) && src[at]|0x20 == 'e' {
		from := at + 1
		if src[from] == '+' || src[from] == '-' {
			from++
		}
		const beyond = 1 << 27 // any exponent that matters
		for i := from; i < len(src) && IsDigit(src[i]); i++ {
			d.Exponent, d.power, at = true, min(10*d.power+int(src[i]-'0'), beyond), i+1
		}
		if src[from-1] == '-' {
			d.power = -d.power
		}
	}
	d.Text, d.mantissa = src[:at], mantissa
	d.power -= d.Fraction
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}

// Float returns the nearest float of 32 or 64 bits, or infinity.
func (d *Decimal) Float(width int) float64 {
	// Where a double holds both operands exactly, one operation rounds correctly.
	if d.Whole+d.Fraction <= ExactDigits && d.mantissa < 1<<53 && d.power > -len(powersOfTen) && d.power < len(powersOfTen) {
		x := float64(int64(d.mantissa))
		if d.power < 0 {
			x /= powersOfTen[-d.power]
		} else {
			x *= powersOfTen[d.power]
		}
		// A second rounding can go wrong only from halfway between two float32s.
		const dropped = 52 - 23
		if width == 64 || math.Float64bits(x)&(1<<dropped-1) != 1<<(dropped-1) {
			return x
		}
	}
	x, _ := strconv.ParseFloat(strs.UnsafeString(d.Text), width) // out of range gives infinity
	return x
}

// Uint returns the number if it is exactly an integer of 64 bits.
func (d *Decimal) Uint() (n uint64, ok bool) {
	// place is the power of ten of the digit at hand.
	place := d.Whole + d.Fraction + d.power
	for _, c := range d.Text {
		if c == '.' {
			continue
		}
		if !IsDigit(c) {
			break
		}
		place--
		switch digit := uint64(c - '0'); {
		case place < 0 && digit == 0:
		case place < 0 || n > (math.MaxUint64-digit)/10:
			return 0, false
		default:
			n = n*10 + digit
		}
	}
	for ; place > 0 && n != 0; place-- {
		if n > math.MaxUint64/10 {
			return 0, false
		}
		n *= 10
	}
	return n, true
}

// Integer gives a magnitude its sign, and reports whether the member can hold it.
func (m *Member) Integer(magnitude uint64, negative bool) (bits uint64, ok bool) {
	switch {
	case negative:
		return -magnitude, m.Fits(-magnitude, magnitude != 0)
	case magnitude <= math.MaxInt32:
		return magnitude, true
	}
	return magnitude, m.Fits(magnitude, false)
}

// FloatBits returns x as a number of the member, which is a float or a double.
func (m *Member) FloatBits(x float64) uint64 {
	if m.Wire == protowire.Fixed32Type {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// PlainUntil returns the offset of the first byte from at on that a string may not
// hold as it is: the quote, a backslash, a control character, or one beyond ASCII.
func PlainUntil(src []byte, at int, quote byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for quotes := uint64(quote) * ones; at+8 <= len(src); at += 8 {
		// A borrow can mark a plain byte, but only above one that is rightly marked.
		x := binary.LittleEndian.Uint64(src[at:])
		if marks := (x | (x - ' '*ones) | ((x ^ quotes) - ones) | ((x ^ '\\'*ones) - ones)) & highs; marks != 0 {
			return at + bits.TrailingZeros64(marks)>>3
		}
	}
	for at < len(src) && src[at] != quote && src[at] != '\\' && src[at]-' ' < 0x80-' ' {
		at++
	}
	return at
}

// SkipSpaces returns the offset of the first byte from at on that is not a space.
func SkipSpaces(src []byte, at int) int {
	for ; at+8 <= len(src); at += 8 {
		if x := binary.LittleEndian.Uint64(src[at:]) ^ 0x2020202020202020; x != 0 {
			return at + bits.TrailingZeros64(x)>>3
		}
	}
	for at < len(src) && src[at] == ' ' {
		at++
	}
	return at
}

// InWord marks the bytes that cannot follow a number or a literal.
var InWord = func() (set [256]bool) {
	for c := range set {
		set[c] = IsDigit(byte(c)) || byte(c|0x20)-'a' < 26 || c == '_' || c == '.' || c == '+' || c == '-'
	}
	return set
}()

// IsPlain reports whether text is printable ASCII with no double quote or backslash.
func IsPlain(text []byte) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	marks := func(x uint64) uint64 {
		return (x | (x + ones) | (x - ' '*ones) | ((x ^ '"'*ones) - ones) | ((x ^ '\\'*ones) - ones)) & highs
	}
	// The last word overlaps those before it, which spares a loop over single bytes.
	switch n := len(text); {
	case n >= 8:
		for rest := text; len(rest) > 8; rest = rest[8:] {
			if marks(binary.LittleEndian.Uint64(rest)) != 0 {
				return false
			}
		}
		return marks(binary.LittleEndian.Uint64(text[n-8:])) == 0
	case n >= 4:
		return marks(uint64(binary.LittleEndian.Uint32(text))|uint64(binary.LittleEndian.Uint32(text[n-4:]))<<32) == 0
	case n > 0:
		return marks(uint64(text[0])|uint64(text[n/2])<<8|uint64(text[n-1])<<16|'a'*ones>>24<<24) == 0
	}
	return true
}
