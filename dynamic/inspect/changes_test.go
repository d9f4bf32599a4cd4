package inspect_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/testing/protopack"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/fixture"
	"github.com/dynpb/dynpb/internal/test/yard"
)

func changeLines(a, b *dynamic.Message, options ...inspect.Option) (lines []string) {
	for change, err := range inspect.DiffStreams(slices.All([]*dynamic.Message{a}), slices.All([]*dynamic.Message{b}), options...) {
		lines = append(lines, must(change, err).String())
	}
	return lines
}

func TestWaysToCompare(t *testing.T) {
	type options = []inspect.Option
	raw := func(p ...protopack.Token) *dynamic.Message { return must(inspect.Raw(protopack.Message(p).Marshal())) }
	float := func(x float32) protopack.Message {
		return protopack.Message{yard.Tag(1, protowire.Fixed32Type), protopack.Float32(x)}
	}
	item := func(name string, size int64) protopack.Message {
		return yard.Nested(2, yard.Str(1, name), yard.Integer(2, size))
	}
	for name, c := range map[string]struct {
		a, b    *dynamic.Message
		options options
		want    []string
	}{
		"no first record":  {nil, yard.Text(`route: "a"`), nil, []string{`+ .: { route: "a" }`}},
		"no second record": {yard.Text(`route: "a"`), nil, nil, []string{`- .: { route: "a" }`}},
		"another type":     {yard.Text(`route: "a"`), raw(yard.Integer(1, 0)), nil, []string{`~ .: { route: "a" } → { 1: 0 }`}},
		"a multiset counts": {
			yard.Text(`tags: ["a", "b", "b"]`), yard.Text(`tags: ["b", "a", "a"]`), options{inspect.Unordered("tags")}, []string{`- tags[2]: "b"`, `+ tags[2]: "a"`},
		},
		"a multiset without what is ignored": {
			yard.Text(crates("a=1", "b=2")), yard.Text(crates("b=3", "a=4")), options{inspect.Unordered("crates"), inspect.Ignore("..mass")}, nil,
		},
		"a multiset with a key": {
			yard.Text(crates("a=1", "b=2")), yard.Text(crates("b=3", "a=1")), options{inspect.Unordered("crates"), inspect.Key("crates", "label")},
			[]string{`~ crates[label == "b"].mass: 2 → 3`},
		},
		"floats pair by size, where the first near one would leave two over": {
			yard.Text(`levels: [2, 1]`), yard.Text(`levels: [1.5, 2.5]`), options{inspect.Unordered("levels"), inspect.Tolerance(0.5)}, nil,
		},
		"multisets at any depth": {
			yard.Text(`tags: ["a", "b"] next {tags: ["c", "d"]}`), yard.Text(`tags: ["b", "a"] next {tags: ["d", "c"]}`), options{inspect.Unordered("..tags")}, nil,
		},
		"bytes as a message": {
			yard.Text(`photo: "\x10\x01"`), yard.Text(`photo: "\x10\x02"`), options{inspect.ReadAs("photo.as(Crate)")}, []string{`~ photo.as(yard.Crate).mass: 1 → 2`},
		},
		"bytes as many numbers": {
			yard.Text(`photo: "0123456789"`), yard.Text(`photo: "0abcdefghi"`), options{inspect.ReadAs("photo.as(uint8)")},
			[]string{`~ photo.as(uint8): 9 of 10 numbers differ, first at [1]`},
		},
		"bytes as half floats": {
			yard.Text(`photo: "\x00\x3c\x00\x40"`), yard.Text(`photo: "\x01\x3c\x00\x42"`), options{inspect.ReadAs("photo.as(float16)"), inspect.Tolerance(0.01)},
			[]string{`~ photo.as(float16)[1]: 2 → 3`},
		},
		"an unknown field is ignored by its number": {
			yard.Binary("\xf8\x01\x01"), yard.Binary("\xf8\x01\x02"), options{inspect.Ignore("31.as(int32)")}, nil,
		},
		"no schema: the order of numbers is nothing": {raw(yard.Str(1, "a"), yard.Integer(2, 5)), raw(yard.Integer(2, 5), yard.Str(1, "a")), nil, nil},
		"no schema: another wire type":               {raw(yard.Integer(1, 0)), raw(yard.Str(1, "")), nil, []string{`~ 1: 0 → ""`}},
		"no schema: an empty message":                {raw(yard.Str(1, "")), raw(yard.Nested(1, yard.Integer(3, 5))), nil, []string{`+ 1.3: 5`}},
		"no schema: a tolerance":                     {raw(float(0), float(1)), raw(float(0.01), float(2)), options{inspect.Tolerance(0.1)}, []string{`~ 1[1]: 1 → 2`}},
		"no schema: a key": {
			raw(item("a", 1), item("b", 2)), raw(item("b", 3), item("a", 1)), options{inspect.Key("2", "1"), inspect.Unordered("2")},
			[]string{`~ 2[1].2: 2 → 3 (now 2[0])`},
		},
	} {
		if diff := cmp.Diff(c.want, changeLines(c.a, c.b, c.options...)); diff != "" {
			t.Errorf("%s: -want +got:\n%s", name, diff)
		}
	}
}

// TestAnEditDiffersAsItsBytesDo holds the way through an edited message against that through its encoding.
func TestAnEditDiffersAsItsBytesDo(t *testing.T) {
	compared := 0
	forSamples(t, func(t *testing.T, a, b *dynamic.Message) {
		edited := must(apply(a, must(inspect.Diff(a, b))))
		encoded := must(a.Type().Decode(dynamic.Binary, must(edited.Encode(dynamic.Binary)), dynamic.AllowPartial()))
		if changes := changeLines(edited, encoded); changes != nil {
			t.Errorf("a message differs from its encoding by %q", changes)
		}
		changes := must(inspect.Diff(a, edited))
		if got := must(apply(a, changes)); !got.Equal(b) {
			t.Errorf("applying %v gives %v\nwant %v", changes, got, b)
		}
		compared += len(changes)
	})
	if compared == 0 {
		t.Error("no sample has a change")
	}
}

func TestDiffWithNoSchemaGivesPathsToItsValues(t *testing.T) {
	forSamples(t, func(t *testing.T, a, b *dynamic.Message) {
		x, y := must(inspect.Raw(must(a.Encode(dynamic.Binary)))), must(inspect.Raw(must(b.Encode(dynamic.Binary))))
		for _, c := range must(inspect.Diff(x, y)) {
			checkClean(t, c.String())
			if !json.Valid(c.JSON()) {
				t.Errorf("%s is not JSON", c.JSON())
			}
			checkPath(t, x, c.OldPath, c.Old)
			checkPath(t, y, c.NewPath, c.New)
		}
	})
}

func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestChangesOfAnEditCopyNothingElse(t *testing.T) {
	const size = 8 << 20
	a := yard.Binary(string(yard.Nested(11, yard.Nested(6, protopack.Raw(make([]byte, size)))).Marshal()))
	b := must(a.ToBuilder().SetField("next.route", "north").Build())
	var got []string
	if bytes := allocated(func() { got = changeLines(a, b) }); bytes > size/8 || !slices.Equal(got, []string{`~ next.route: "" → "north"`}) {
		t.Errorf("got %q, in %d bytes", got, bytes)
	}
}

// BenchmarkDiffInDepth compares trees of one size, which differ at the bottom and in
// two more children at each level. The time should not grow with the depth.
func BenchmarkDiffInDepth(b *testing.B) {
	typ := must(fixture.Compile(`syntax = "proto3"; message Node { string name = 1; repeated Node kids = 2; }`).Type("Node"))
	for _, depth := range []int{9, 90} {
		var trees [2]*dynamic.Message
		for side := range trees {
			var data []byte
			for i := range 20_000 {
				data = append(data, yard.Nested(2, yard.Str(1, fmt.Sprint("leaf", i, i/19_999*side))).Marshal()...)
			}
			for range depth {
				sibling := yard.Nested(2, yard.Str(1, fmt.Sprint("side", side)))
				data = protopack.Message{sibling, yard.Nested(2, protopack.Raw(data)), sibling}.Marshal()
			}
			trees[side] = must(typ.Decode(dynamic.Binary, data))
		}
		b.Run(fmt.Sprint(depth), func(b *testing.B) {
			for b.Loop() {
				must(inspect.Diff(trees[0], trees[1]))
			}
		})
	}
}

func TestHighlight(t *testing.T) {
	highlight := inspect.Highlight(func(class, text string) string { return "<" + class + ":" + text + ">" })
	m := yard.Text(`route: "a" crates {mass: 1} password: "p"`)
	want := "<name:route>: <string:\"><string:a><string:\">\n<name:crates[0]> { <name:mass>: <number:1> }\n<name:password>: <masked:[REDACTED]>\n"
	if got := yard.Shown(t, m, highlight); got != want {
		t.Errorf("got %s", got)
	}
	if got := changeLines(yard.Text(`route: "a"`), yard.Text(``), highlight)[0]; got != `<changed:~ route>: <removed:"a"> → <added:"">` {
		t.Errorf("got %s", got)
	}
	if got := yard.Shown(t, yard.Text(crates("pears=12")), inspect.Width(20)); strings.Count(got, "\n") != 4 {
		t.Errorf("at a width of 20, got %s", got)
	}
}
