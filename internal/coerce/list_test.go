package coerce

import (
	"slices"
	"testing"
)

func TestSplitList(t *testing.T) {
	for text, want := range map[string][]string{
		`[]`:                             {},
		` [ a , b c ] `:                  {"a", "b c"},
		`[a,,b,]`:                        {"a", "", "b"},
		`[don't, can't, x]`:              {"don't", "can't", "x"},
		`['tis, 'twas]`:                  {"'tis", "'twas"},
		`[5" nail, 6" nail]`:             {`5" nail`, `6" nail`},
		`[a<b, c>d, #1, C#]`:             {"a<b", "c>d", "#1", "C#"},
		`["a, b", "c\"]", 'd, e']`:       {`"a, b"`, `"c\"]"`, `'d, e'`},
		`[x[1,2], y]`:                    {"x[1,2]", "y"},
		"[{a: '}' b: [1, 2] # ]\n}, {}]": {"{a: '}' b: [1, 2] # ]\n}", "{}"},
		`a, b`:                           nil,
		`[a, b`:                          nil,
		`[a] b`:                          nil,
		`[a}`:                            nil,
	} {
		if got, ok := splitList(text); ok != (want != nil) || ok && !slices.Equal(got, want) {
			t.Errorf("splitList(%q) = %q, %v; want %q", text, got, ok, want)
		}
	}
}
