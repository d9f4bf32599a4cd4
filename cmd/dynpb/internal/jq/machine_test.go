package jq

import (
	"slices"
	"testing"

	"github.com/itchyny/gojq"
)

// A program that runs again and again must give what plain gojq gives each time.
func TestRunAgreesWithGojq(t *testing.T) {
	inputs := []any{map[string]any{"a": 7, "b": 2}, map[string]any{"a": "x"}, nil, 3, map[string]any{"a": 1, "b": 0}}
	for _, text := range []string{
		".a += 1", ".a -= (1, 2) | .b *= .a", ".a /= .b", ".a %= 1 + 3", ".a += empty", ".b as $b | .a += $b",
		"def f: .a; f, f", "empty", "label $out | 1, break $out, 2", "limit(2; repeat(.))", "1, halt, 2", "try error(1) catch .", ".[]?",
		"(.a, 1.5) * (.b, 2.5)", "(.a / .b) - (.b / .a) * (.a % .b)", ".[] /= (2, 4)", ".[] *= .b", "def f: .a; f / .b", `"\(.a / .b)"`,
		".a / 2 | floor, ceil, round, trunc, rint, nearbyint, fabs, modf", "def floor: 1; floor", "fmod(.a, 9; .b, 4), fma(.a; .b; 1)",
		"reduce (.a, .b) as $x (1; . / $x)", "def f: . + .; .a | f | f", "path(.[.b / 2])",
	} {
		program, err := Compile(text, 100)
		if err != nil {
			t.Fatal(err)
		}
		for _, input := range slices.Concat(inputs, inputs) {
			var got, want []string
			for result, err := range program.Run(input) {
				if err != nil {
					result = "an error"
				}
				got = append(got, string(Format(result)))
			}
			for results := program.query.Run(input); ; {
				result, more := results.Next()
				_, failed := result.(error)
				if _, halted := result.(*gojq.HaltError); halted || !more {
					break
				} else if failed {
					want = append(want, `"an error"`)
					break
				}
				want = append(want, string(Format(result)))
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s on %v: got %v, want %v", text, input, got, want)
			}
		}
	}
}
