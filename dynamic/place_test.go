package dynamic_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
)

// describeSteps writes each step as name#number, with its key and the type that it opens.
func describeSteps(steps []dynamic.Step) string {
	var words []string
	for _, step := range steps {
		word := fmt.Sprint("#", step.Number)
		if step.Field != nil {
			word = string(step.Field.Name()) + word
		}
		if step.Key.IsValid() {
			word += fmt.Sprintf("[%v]", step.Key.Interface())
		}
		if step.As != nil {
			word += ":" + step.As.String()
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestStepsKeyAndParents(t *testing.T) {
	m := order(sample)
	for _, c := range []struct {
		path, steps string
		key         any
		parents     []string // from the nearest, and without the whole message
	}{
		{`order_id`, `order_id#1`, nil, nil},
		{`sizes`, `sizes#5`, nil, nil},
		{`sizes[-1]`, `sizes#5[2]`, int64(2), []string{`sizes`}},
		{`stock[@ == 2]`, `stock#3[pear]`, "pear", []string{`stock`}},
		{`flags[*]`, `flags#18[true]`, true, []string{`flags`}},
		{`seats[@key < 0].name`, `seats#4[-1] name#1`, nil, []string{`seats[-1]`, `seats`}},
		{`..tags[1]`, `items#2[0] tags#5[1]`, int64(1), []string{`items[0].tags`, `items[0]`, `items`}},
		{`blob.as(Person).name`, `blob#11:shop.Person name#1`, nil, []string{`blob.as(shop.Person)`}},
		{`notes[*].as(Person).name`, `notes#10[1] value#2:shop.Person name#1`, nil, []string{`notes[1].as(shop.Person)`, `notes[1]`, `notes`}},
	} {
		for _, matches := range [][]dynamic.Match{slices.Collect(eachMatch(m.Select(c.path))), slices.Collect(eachMatch(m.ToBuilder().Select(c.path)))} {
			if len(matches) != 1 {
				t.Fatalf("%s has %d matches", c.path, len(matches))
			}
			match := matches[0]
			if got := describeSteps(match.Steps()); got != c.steps {
				t.Errorf("%s has the steps %s, want %s", c.path, got, c.steps)
			}
			if got := match.Key().Interface(); got != c.key {
				t.Errorf("%s has the key %#v, want %#v", c.path, got, c.key)
			}
			for _, want := range append(c.parents, ".") {
				var ok bool
				match, ok = match.Parent()
				if !ok || match.Path() != want || !match.Value.Equal(must(m.GetField(want))) {
					t.Errorf("%s has the parent %q = %v, want %s", c.path, match.Path(), match.Value, want)
				}
			}
			if _, ok := match.Parent(); ok || len(match.Steps()) != 0 {
				t.Errorf("%s: the whole message has a parent or steps", c.path)
			}
		}
	}
}

func TestKeyAndParentFollowTheirElement(t *testing.T) {
	b := order(`items { tags: "x" } items { sku: "kept" } items { tags: "x" } items { tags: ["y", "x"] }`).ToBuilder()
	var indexes []int
	for match := range eachMatch(b.Select(`items[*].tags[@ == "x"]`)) {
		tags, _ := match.Parent()
		item, _ := tags.Parent()
		indexes = append(indexes, must(dynamic.As[int](item.Key())))
		b.ClearField(item)
		if gone, _ := match.Parent(); gone.Value.IsValid() {
			t.Errorf("a list that has been removed reads as %v", gone.Value)
		}
	}
	if !slices.Equal(indexes, []int{0, 1, 1}) {
		t.Errorf("the items were at %v", indexes)
	}
	wantContent(t, b, `items { sku: "kept" }`)
}

func TestANegativeIndexCountsFromTheEnd(t *testing.T) {
	const before = `sizes: [1, 2, 3] items { tags: "a" } items { tags: ["b", "c"] }`
	setAt, insertAt := (*dynamic.Builder).SetRepeatedField, (*dynamic.Builder).InsertRepeatedField
	for _, c := range []struct {
		write func(builder, any, int, any) builder
		path  string
		index int
		value any
		want  string // the whole list afterwards, or "" if the index is out of range
	}{
		{setAt, "sizes", -1, 9, `[1 2 9]`},
		{setAt, "sizes", -3, 9, `[9 2 3]`},
		{setAt, "sizes", -4, 9, ``},
		{setAt, "items[*].tags", -1, "x", `[[x] [b x]]`},
		{setAt, "items[*].tags", -2, "x", ``},
		{insertAt, "sizes", -1, 9, `[1 2 9 3]`},
		{insertAt, "sizes", -3, 9, `[9 1 2 3]`},
		{insertAt, "sizes", -4, 9, ``},
		{insertAt, "items[*].tags", -1, "x", `[[x a] [b x c]]`},
		{insertAt, "mask.paths", -1, "x", ``},
	} {
		got, err := dynamic.Get[[]any](c.write(order(before).ToBuilder(), c.path, c.index, c.value), c.path)
		if c.want == "" {
			if !errors.Is(err, dynamic.ErrNotFound) {
				t.Errorf("%s at %d gives %v, %v", c.path, c.index, got, err)
			}
		} else if fmt.Sprint(got) != c.want || err != nil {
			t.Errorf("%s at %d gives %v, %v; want %s", c.path, c.index, got, err, c.want)
		}
	}
}

func TestInsertBefore(t *testing.T) {
	sizes := func(b *dynamic.Builder) []int { return must(dynamic.Get[[]int](b, "sizes")) }
	start := must(order(sample).ToBuilder().SetField("sizes", []int{1, 5, 2}).Build())
	for name, b := range map[string]*dynamic.Builder{"a builder": start.ToBuilder(), "Edit": dynamic.Edit(start.Proto())} {
		for match := range b.Select("sizes[@ < 3]") {
			b.InsertBefore(match, 0)
		}
		if got := sizes(b); !slices.Equal(got, []int{0, 1, 5, 0, 2}) {
			t.Errorf("%s has %v", name, got)
		}
	}
	for _, path := range []string{".", "sizes", "order_id"} {
		for match := range start.Select(path) {
			if err := start.ToBuilder().InsertBefore(match, 0).Err(); !errors.Is(err, dynamic.ErrPath) {
				t.Errorf("before %s: %v", path, err)
			}
		}
	}
	for match := range start.Select("sizes[0]") {
		if err := start.Type().NewBuilder().InsertBefore(match, 0).Err(); !errors.Is(err, dynamic.ErrNotFound) {
			t.Errorf("before an element of another message: %v", err)
		}
	}
	b := start.ToBuilder()
	for match := range b.Select("sizes[1]") {
		if err := b.ClearField(match).InsertBefore(match, 0).Err(); !errors.Is(err, dynamic.ErrDetached) {
			t.Errorf("before an element that has gone: %v", err)
		}
	}
}
