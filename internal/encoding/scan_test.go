package encoding

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestIntegersAreWrittenAsByStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	numbers := []uint64{0, math.MaxUint64}
	for power := uint64(1); power <= 1e18; power *= 10 {
		numbers = append(numbers, power-1, power, power+1)
	}
	for range 20000 {
		numbers = append(numbers, random.Uint64()>>random.IntN(64))
	}
	for _, n := range numbers {
		if got, want := string(AppendUnsigned([]byte("x"), n)), "x"+strconv.FormatUint(n, 10); got != want {
			t.Fatalf("%s is written as %s", want, got)
		}
	}
}

func TestDecimalsAreReadAsByStrconvAndBig(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	// The first lies just above halfway between two float32s, and its double exactly there.
	texts := []string{"7.038531e-26", "16777217", "1.00000017881393433", "18446744073709551615", "18446744073709551616", "0e999", "1e20", "100e-2"}
	for range 20000 {
		digits := strconv.FormatUint(random.Uint64()>>random.IntN(64), 10)
		point := random.IntN(len(digits)) + 1
		texts = append(texts, digits[:point]+"."+digits[point:]+"0e"+strconv.Itoa(random.IntN(50)-25))
	}
	for _, text := range texts {
		var d Decimal
		d.Scan([]byte(text))
		double, _ := strconv.ParseFloat(text, 64)
		single, _ := strconv.ParseFloat(text, 32)
		if d.Float(64) != double || float32(d.Float(32)) != float32(single) {
			t.Errorf("%s reads as %v and %v", text, d.Float(64), d.Float(32))
		}
		exact, _ := new(big.Rat).SetString(text)
		if n, ok := d.Uint(); ok != (exact.IsInt() && exact.Num().IsUint64()) || ok && n != exact.Num().Uint64() {
			t.Errorf("%s reads as the integer %d, %v", text, n, ok)
		}
	}
}

func TestEveryByteIsToldPlainOrNot(t *testing.T) {
	for size := 1; size <= 18; size++ {
		for at := range size {
			for c := range 256 {
				text := []byte(strings.Repeat("a", size))
				text[at] = byte(c)
				plain := c >= ' ' && c < 0x80 && c != '"' && c != '\\'
				if end := PlainUntil(text, 0, '"'); plain && end != size || !plain && end != at {
					t.Fatalf("%q is plain until %d", text, end)
				}
				if IsPlain(text) != (plain && c != 0x7f) {
					t.Fatalf("IsPlain(%q) is wrong", text)
				}
			}
		}
	}
}
