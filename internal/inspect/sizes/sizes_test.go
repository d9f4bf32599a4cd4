package sizes_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/yard"
)

func flatten(s inspect.Size) (lines []string) {
	for _, part := range s.Parts {
		name := part.Path
		if name == "" {
			name = part.Name
		}
		lines = append(append(lines, fmt.Sprint(name, " ", part.Bytes, " ", part.Count)), flatten(part)...)
	}
	return lines
}

func TestSizes(t *testing.T) {
	counts := yard.Text(`counts {key: "long" value: 1} counts {key: "b" value: 1}`)
	var distinct strings.Builder
	for i := range 200 {
		fmt.Fprintf(&distinct, `counts {key: "%03d" value: 1}`, i)
	}
	for name, c := range map[string]struct {
		messages []*dynamic.Message
		want     []string
	}{
		"packed numbers count one by one": {[]*dynamic.Message{yard.Text(`levels: [1, 2, 3]`)}, []string{"levels[*] 14 3"}},
		"a shadowed value takes room":     {[]*dynamic.Message{yard.Binary(yard.Field(1, "old") + yard.Field(1, "new"))}, []string{"route 10 2"}},
		"keys that do not recur":          {[]*dynamic.Message{counts}, []string{"counts[*] 17 2"}},
		"keys that recur":                 {[]*dynamic.Message{counts, counts}, []string{`counts["long"] 20 2`, `counts["b"] 14 2`}},
		"too many keys":                   {[]*dynamic.Message{yard.Text(distinct.String()), yard.Text(distinct.String())}, []string{"counts[*] 3600 400"}},
		"an Any": {
			[]*dynamic.Message{yard.Binary(yard.Field(4, yard.Field(1, "x/yard.Crate")+yard.Field(2, yard.Field(1, "pears"))))},
			[]string{
				"extra 25 1", "extra.type_url 14 1", "extra.as(yard.Crate) 9 1", "extra.as(yard.Crate).label 7 1",
				"(tags and lengths) 2 0", "(tags and lengths) 2 0",
			},
		},
		"unknown fields of mixed kinds": {
			[]*dynamic.Message{yard.Binary(yard.Field(15, yard.Varint(1)) + yard.Field(15, "text!"))},
			[]string{"15 11 2", "(other values) 5 0", "(tags and lengths) 4 0", "1 2 1"},
		},
	} {
		if diff := cmp.Diff(c.want, flatten(inspect.Sizes(c.messages...))); diff != "" {
			t.Errorf("%s: -want +got:\n%s", name, diff)
		}
	}
}

func TestLargest(t *testing.T) {
	m := yard.Text(`route: "north" tags: ["a", "long tag"] crates { label: "pears" mass: 12 }`)
	want := []inspect.Size{{Path: "crates[0]", Label: `label: "pears"`, Bytes: 9, Count: 1}, {Path: "tags[1]", Bytes: 8, Count: 1}}
	for _, got := range [][]inspect.Size{inspect.Largest(m, 2, 0), inspect.Largest(m, 9, 5)} {
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	}
}
