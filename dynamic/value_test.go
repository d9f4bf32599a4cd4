package dynamic_test

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dynpb/dynpb/dynamic"
)

func TestGetFromAValue(t *testing.T) {
	m := order(sample)
	for _, c := range []struct{ from, path, want string }{
		{"buyer", "friend.email", "di@x"},
		{"items[0]", "tags[-1]", "y"},
		{"seats[5]", "name", "Bo"},
		{"detail", "as(Person).name", "Ed"},
		{"blob.as(Person)", "name", "hi"},
		{"payer", "name", ""},
	} {
		if got, err := dynamic.Get[string](must(m.GetField(c.from)), c.path); got != c.want || err != nil {
			t.Errorf("%s of %s is %q, %v; want %q", c.path, c.from, got, err, c.want)
		}
	}
	notMessages := map[string]dynamic.Value{"the zero Value": {}}
	for _, path := range []string{"order_id", "blob", "sizes", "items", "seats"} {
		notMessages[path] = must(m.GetField(path))
	}
	for name, v := range notMessages {
		if got, err := dynamic.Get[string](v, "name"); !errors.Is(err, dynamic.ErrValue) {
			t.Errorf("Get from %s gives %q, %v", name, got, err)
		}
		if got, err := dynamic.GetOr(v, "name", "fallback"); !errors.Is(err, dynamic.ErrValue) {
			t.Errorf("GetOr from %s gives %q, %v", name, got, err)
		}
	}
}

func TestBuildersAreEqualByContent(t *testing.T) {
	from := func(text string) builder { return order(text).ToBuilder() }
	failed := from(``).SetField("total", "x")
	for name, c := range map[string]struct {
		a, b builder
		want bool
	}{
		"decoded and written":      {from(`sizes: 1 buyer { name: "a" }`), from(``).SetField("buyer.name", "a").AddRepeatedField("sizes", 1), true},
		"a write that is undone":   {from(``), from(``).SetField(`stock["a"]`, 1).ClearField(`stock["a"]`), true},
		"a child and a root":       {from(`buyer { name: "a" }`).FieldBuilder("buyer"), fromText("Person", `name: "a"`).ToBuilder(), true},
		"missing required fields":  {typeNamed("Box").NewBuilder(), typeNamed("Box").NewBuilder(), true},
		"one value differs":        {from(sample), from(sample).SetField("items[2].count", 1), false},
		"unset and empty":          {from(``), from(`buyer {}`), false},
		"two types":                {from(``), typeNamed("Person").NewBuilder(), false},
		"a failed one and itself":  {failed, failed, true},
		"a failed one and a clone": {failed, failed.Clone(), false},
		"a failed one and empty":   {failed, from(``), false},
		"nil and empty":            {nil, from(``), false},
	} {
		if ab, ba, byCmp := c.a.Equal(c.b), c.b.Equal(c.a), cmp.Equal(c.a, c.b); ab != c.want || ba != c.want || byCmp != c.want {
			t.Errorf("%s: Equal is %v and %v, and cmp.Equal %v; want %v", name, ab, ba, byCmp, c.want)
		}
	}
}
