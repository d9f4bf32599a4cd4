package inspect_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/yard"
)

func crates(labels ...string) (text string) {
	for _, label := range labels {
		label, mass, _ := strings.Cut(label, "=")
		text += fmt.Sprintf("crates {label: %q mass: 0%s} ", label, mass)
	}
	return text
}

func TestDiff(t *testing.T) {
	const crate = "extra {[type.googleapis.com/yard.Crate] "
	long := strings.Repeat("0123456789", 20)
	byLabel := []inspect.Option{inspect.Key("crates", "label")}
	for name, c := range map[string]struct {
		a, b    string
		options []inspect.Option
		want    []string
	}{
		"a scalar without presence changes to its zero": {a: `route: "a"`, want: []string{`~ route: "a" → ""`}},
		"an empty message is something":                 {b: `next {}`, want: []string{`+ next: {}`}},
		"NaN equals NaN":                                {a: `levels: [nan]`, b: `levels: [nan] route: "a"`, want: []string{`~ route: "" → "a"`}},
		"zeros have signs":                              {a: `levels: [0]`, b: `levels: [-0.0]`, want: []string{`~ levels[0]: 0 → -0`}},
		"entries": {
			a: `counts {key: "a" value: 1} counts {key: "b" value: 2}`, b: `counts {key: "c" value: 0} counts {key: "b" value: 3}`,
			want: []string{`- counts["a"]: 1`, `~ counts["b"]: 2 → 3`, `+ counts["c"]: 0`},
		},
		"a changed element is found behind an inserted one": {
			a: crates("a=1", "b=2", "c=3"), b: crates("a=1", "x=7", "b=5", "c=3"),
			want: []string{`+ crates[1]: { label: "x", mass: 7 }`, `~ crates[1].mass: 2 → 5 (now crates[2])`},
		},
		"an element moves past its many twins": {
			a: crates("u", "d", "d", "d", "d"), b: crates("d", "d", "d", "d", "u"),
			want: []string{`- crates[0]: { label: "u" }`, `+ crates[4]: { label: "u" }`},
		},
		"strings":         {a: `tags: ["a", "b", "c"]`, b: `tags: ["b", "x", "d"]`, want: []string{`- tags[0]: "a"`, `~ tags[2]: "c" → "x" (now tags[1])`, `+ tags[2]: "d"`}},
		"a number goes":   {a: `levels: [1,2,3,4,5,6,7,8,9,10,11]`, b: `levels: [2,3,4,5,6,7,8,9,10,11]`, want: []string{`- levels[0]: 1`}},
		"a tensor":        {a: `levels: [0,1,1,1,1,1,1,1,1,1]`, b: `levels: [0,2,2,2,2,2,2,2,2,2]`, want: []string{`~ levels: 9 of 10 numbers differ, first at [1]`}},
		"a longer tensor": {a: `levels: [0]`, b: `levels: [0,2,2,2,2,2,2,2,2,2]`, want: []string{`~ levels: 1 → 10 numbers, first differing at [1]`}},
		"long bytes": {
			a: `photo: "\0` + `x` + long + `"`, b: `photo: "\0` + `x` + long[:99] + `"`,
			want: []string{`~ photo: 202 B → 101 B, first differing at byte 101`},
		},
		"long text": {
			a: `route: "` + long + `a"`, b: `route: "` + long + `b"`,
			want: []string{`~ route: 201 B → 201 B, first differing at byte 200: …"890123456789a" → …"890123456789b"`},
		},
		"times":         {a: `sent {seconds: 1}`, b: `sent {seconds: 61 nanos: 5000000}`, want: []string{`~ sent: 1970-01-01T00:00:01Z → 1970-01-01T00:01:01.005Z`}},
		"inside an Any": {a: crate + `{mass: 1}}`, b: crate + `{mass: 2}}`, want: []string{`~ extra.as(yard.Crate).mass: 1 → 2`}},
		"another type": {
			a: crate + `{mass: 1}}`, b: `extra {[type.googleapis.com/yard.Load] {}}`,
			want: []string{`~ extra: as(yard.Crate) { mass: 1 } → as(yard.Load) {}`},
		},
		"secrets": {
			a: `password: "a" sealed {mass: 1}`, b: `password: "b" sealed {mass: 2} next {password: "c"}`,
			want: []string{`~ password: [REDACTED]`, `+ next: { password: [REDACTED] }`, `~ sealed.mass: [REDACTED]`},
		},
		"a reordering is one change": {a: crates("a", "b", "c", "d"), b: crates("d", "c", "b", "a"), options: byLabel, want: []string{`~ crates: reordered (3 of 4 moved)`}},
		"another key is another element": {
			a: crates("a=1"), b: crates("b=1"), options: byLabel,
			want: []string{`- crates[0]: { label: "a", mass: 1 }`, `+ crates[0]: { label: "b", mass: 1 }`},
		},
		"twins are matched in order": {a: crates("a=1", "a=2"), b: crates("a=1", "a=3"), options: byLabel, want: []string{`~ crates[1].mass: 2 → 3`}},
		"a key at any depth": {
			a: "next {" + crates("a", `q"`) + "}", b: "next {" + crates(`q"=1`) + "}", options: []inspect.Option{inspect.Key("..crates", "label")},
			want: []string{`- next.crates[0]: { label: "a" }`, `~ next.crates[label == "q\""].mass: 0 → 1`},
		},
		"a set": {a: `tags: ["a", "b"]`, b: `tags: ["b", "a"]`, options: []inspect.Option{inspect.Key("tags", ".")}, want: []string{`~ tags: reordered (1 of 2 moved)`}},
		"what is ignored does not hinder alignment": {
			a: crates("a=1", "b=1", "c=1", "d=1"), b: crates("x=1", "a=2", "c=2", "d=2", "y=1"), options: []inspect.Option{inspect.Ignore("..mass")},
			want: []string{`+ crates[0]: { label: "x", mass: 1 }`, `- crates[1]: { label: "b", mass: 1 }`, `+ crates[4]: { label: "y", mass: 1 }`},
		},
		"ignored elements keep their indexes": {
			a: crates("x", "a=1"), b: crates("a=2", "x=5"), options: []inspect.Option{inspect.Ignore(`crates[label == "x"]`)},
			want: []string{`~ crates[1].mass: 1 → 2 (now crates[0])`},
		},
		"ignored places may be absent": {
			a: `counts {key: "a" value: 1} ` + crate + `{mass: 1}}`, b: `next {} ` + crate + `{}}`,
			options: []inspect.Option{inspect.Ignore(`counts["a"]`), inspect.Ignore("next"), inspect.Ignore("extra.as(Crate).mass"), inspect.Ignore("crates[7]")},
		},
		"ignoring opens bytes": {
			a: `photo: "\n\001a\020\001"`, b: `photo: "\n\001b\020\002"`, options: []inspect.Option{inspect.Ignore("photo.as(Crate).mass")},
			want: []string{`~ photo.as(yard.Crate).label: "a" → "b"`},
		},
		"tolerance": {
			a: `levels: [1, 2, inf, 0]`, b: `levels: [1.25, 2.5, inf, nan]`, options: []inspect.Option{inspect.Tolerance(0.25), {}},
			want: []string{`~ levels[1]: 2 → 2.5`, `~ levels[3]: 0 → nan`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			a, b := yard.Text(c.a), yard.Text(c.b)
			var got []string
			for _, change := range must(inspect.Diff(a, b, c.options...)) {
				got = append(got, change.String())
				checkPath(t, a, change.OldPath, change.Old)
				checkPath(t, b, change.NewPath, change.New)
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestKindsHaveTheirNames(t *testing.T) {
	got := fmt.Sprint(inspect.Changed, inspect.Added, inspect.Removed, inspect.Reordered, inspect.UnknownFields, inspect.Kind(0))
	if want := "changed added removed reordered unknown Kind(0)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDiffReadsAnotherLoadAsItsOwn(t *testing.T) {
	changes := must(inspect.Diff(yard.Text(`route: "a"`), load(`route: "b"`)))
	if len(changes) != 1 || changes[0].OldPath != "route" {
		t.Errorf("got %v", changes)
	}
}

func TestMistakesAreErrors(t *testing.T) {
	m := yard.Text(`route: "a"`)
	diff := func(a, b *dynamic.Message, options ...inspect.Option) error {
		_, err := inspect.Diff(a, b, options...)
		return err
	}
	_, rawErr := inspect.Raw([]byte{0x0a, 5})
	for name, c := range map[string]struct{ err, want error }{
		"nil":                  {diff(m, nil), dynamic.ErrValue},
		"zero":                 {diff(new(dynamic.Message), m), dynamic.ErrValue},
		"other type":           {diff(m, must(yard.Registry().Type("Crate")).Default()), dynamic.ErrValue},
		"misspelt path":        {diff(m, m, inspect.Ignore("rout")), dynamic.ErrName},
		"a view of bytes":      {diff(m, m, inspect.Ignore("photo.as(float32)[0]")), dynamic.ErrPath},
		"misspelt key":         {diff(m, m, inspect.Key("crates", "lable")), dynamic.ErrName},
		"two keys for a list":  {diff(m, yard.Text(crates("a")), inspect.Key("crates", "label"), inspect.Key("..crates", ".")), dynamic.ErrAmbiguous},
		"key of a map":         {diff(m, m, inspect.Key("counts", ".")), dynamic.ErrPath},
		"key of no list":       {diff(m, m, inspect.Key("next", "route")), dynamic.ErrPath},
		"field of a string":    {diff(m, m, inspect.Key("tags", "x")), dynamic.ErrPath},
		"NaN tolerance":        {diff(m, m, inspect.Tolerance(math.NaN())), dynamic.ErrValue},
		"nothing to show":      {inspect.Show(new(strings.Builder), nil), dynamic.ErrValue},
		"nowhere to show":      {inspect.Show(nil, m), dynamic.ErrValue},
		"nil behind a Writer":  {inspect.Show((*strings.Builder)(nil), m), dynamic.ErrValue},
		"damaged without type": {rawErr, dynamic.ErrMalformed},
	} {
		if _, ok := errors.AsType[*dynamic.Error](c.err); !ok || !errors.Is(c.err, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.err, c.want)
		}
	}
	for range inspect.Walk(nil) {
		t.Error("a nil message has a place")
	}
	var place *inspect.Place
	place.Skip()
	if place.Path() != "" || place.Depth() != 0 || place.Err() != nil || place.Value().Kind() != 0 {
		t.Error("a nil Place has content")
	}
	if inspect.Sizes[*dynamic.Message](nil).Bytes != 0 || inspect.Guess(nil, nil) != nil || inspect.Guess(new(dynamic.Resolver), nil) != nil {
		t.Error("nil has a size or a type")
	}
}

func TestChangesAsJSONAndInFull(t *testing.T) {
	long := strings.Repeat("a", 200)
	changes := must(inspect.Diff(yard.Text(``), yard.Text(`crates { label: "`+long+`" }`), inspect.Full()))
	if got := changes[0].String(); !strings.Contains(got, long) {
		t.Errorf("in full, the change is %s", got)
	}
	if got := string(must(json.Marshal(changes[0]))); changes[0].Old.IsValid() || !strings.Contains(got, `"newPath":"crates[0]","new":{"label":"aaa`) {
		t.Errorf("as JSON, the change is %s", got)
	}
	if err := inspect.Show(io.Discard, yard.Text(``), inspect.Ignore("crates")); !errors.Is(err, dynamic.ErrValue) {
		t.Errorf("Show takes Ignore, with %v", err)
	}
}
