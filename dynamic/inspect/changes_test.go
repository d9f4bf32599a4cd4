package inspect_test

import (
	"encoding/json"
	"errors"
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
)

func changeLines(a, b *dynamic.Message, options ...inspect.Option) (lines []string) {
	for change, err := range inspect.DiffSeq(a, b, options...) {
		lines = append(lines, must(change, err).String())
	}
	return lines
}

func TestWaysToCompare(t *testing.T) {
	type options = []inspect.Option
	raw := func(p ...protopack.Token) *dynamic.Message { return must(inspect.Raw(pack(p).Marshal())) }
	float := func(x float32) pack { return pack{tag(1, protowire.Fixed32Type), protopack.Float32(x)} }
	item := func(name string, size int64) pack { return nested(2, str(1, name), integer(2, size)) }
	for name, c := range map[string]struct {
		a, b    *dynamic.Message
		options options
		want    []string
	}{
		"no first record":  {nil, text(`route: "a"`), nil, []string{`+ .: { route: "a" }`}},
		"no second record": {text(`route: "a"`), nil, nil, []string{`- .: { route: "a" }`}},
		"another type":     {text(`route: "a"`), raw(integer(1, 0)), nil, []string{`~ .: { route: "a" } → { 1: 0 }`}},
		"a multiset counts": {
			text(`tags: ["a", "b", "b"]`), text(`tags: ["b", "a", "a"]`), options{inspect.Unordered("tags")}, []string{`- tags[2]: "b"`, `+ tags[2]: "a"`},
		},
		"a multiset without what is ignored": {
			text(crates("a=1", "b=2")), text(crates("b=3", "a=4")), options{inspect.Unordered("crates"), inspect.Ignore("..mass")}, nil,
		},
		"a multiset with a key": {
			text(crates("a=1", "b=2")), text(crates("b=3", "a=1")), options{inspect.Unordered("crates"), inspect.Key("crates", "label")},
			[]string{`~ crates[label == "b"].mass: 2 → 3`},
		},
		"floats pair by size, where the first near one would leave two over": {
			text(`levels: [2, 1]`), text(`levels: [1.5, 2.5]`), options{inspect.Unordered("levels"), inspect.Tolerance(0.5)}, nil,
		},
		"multisets at any depth": {
			text(`tags: ["a", "b"] next {tags: ["c", "d"]}`), text(`tags: ["b", "a"] next {tags: ["d", "c"]}`), options{inspect.Unordered("..tags")}, nil,
		},
		"bytes as a message": {
			text(`photo: "\x10\x01"`), text(`photo: "\x10\x02"`), options{inspect.ReadAs("photo.as(Crate)")}, []string{`~ photo.as(yard.Crate).mass: 1 → 2`},
		},
		"bytes as many numbers": {
			text(`photo: "0123456789"`), text(`photo: "0abcdefghi"`), options{inspect.ReadAs("photo.as(uint8)")},
			[]string{`~ photo.as(uint8): 9 of 10 numbers differ, first at [1]`},
		},
		"bytes as half floats": {
			text(`photo: "\x00\x3c\x00\x40"`), text(`photo: "\x01\x3c\x00\x42"`), options{inspect.ReadAs("photo.as(float16)"), inspect.Tolerance(0.01)},
			[]string{`~ photo.as(float16)[1]: 2 → 3`},
		},
		"an unknown field is ignored by its number": {
			binary("\xf8\x01\x01"), binary("\xf8\x01\x02"), options{inspect.Ignore("31.as(int32)")}, nil,
		},
		"no schema: the order of numbers is nothing": {raw(str(1, "a"), integer(2, 5)), raw(integer(2, 5), str(1, "a")), nil, nil},
		"no schema: another wire type":               {raw(integer(1, 0)), raw(str(1, "")), nil, []string{`~ 1: 0 → ""`}},
		"no schema: an empty message":                {raw(str(1, "")), raw(nested(1, integer(3, 5))), nil, []string{`+ 1.3: 5`}},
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
	a := binary(string(nested(11, nested(6, protopack.Raw(make([]byte, size)))).Marshal()))
	b := must(a.ToBuilder().SetField("next.route", "north").Build())
	var got []string
	if bytes := allocated(func() { got = changeLines(a, b) }); bytes > size/8 || !slices.Equal(got, []string{`~ next.route: "" → "north"`}) {
		t.Errorf("got %q, in %d bytes", got, bytes)
	}
}

// BenchmarkDiffInDepth compares trees of one size, which differ at the bottom and in
// two more children at each level. The time should not grow with the depth.
func BenchmarkDiffInDepth(b *testing.B) {
	typ := compiled(b, `syntax = "proto3"; message Node { string name = 1; repeated Node kids = 2; }`, "Node")
	for _, depth := range []int{9, 90} {
		var trees [2]*dynamic.Message
		for side := range trees {
			var data []byte
			for i := range 20_000 {
				data = append(data, nested(2, str(1, fmt.Sprint("leaf", i, i/19_999*side))).Marshal()...)
			}
			for range depth {
				sibling := nested(2, str(1, fmt.Sprint("side", side)))
				data = pack{sibling, nested(2, protopack.Raw(data)), sibling}.Marshal()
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
	m := text(`route: "a" crates {mass: 1} password: "p"`)
	want := "<name:route>: <string:\"><string:a><string:\">\n<name:crates[0]> { <name:mass>: <number:1> }\n<name:password>: <masked:[REDACTED]>\n"
	if got := shown(t, m, highlight); got != want {
		t.Errorf("got %s", got)
	}
	if got := changeLines(text(`route: "a"`), text(``), highlight)[0]; got != `<changed:~ route>: <removed:"a"> → <added:"">` {
		t.Errorf("got %s", got)
	}
	if got := shown(t, text(crates("pears=12")), inspect.Width(20)); strings.Count(got, "\n") != 4 {
		t.Errorf("at a width of 20, got %s", got)
	}
}

func TestCheck(t *testing.T) {
	typ := compiled(t, `syntax = "proto2"; import "google/protobuf/any.proto";
		message M { required int32 id = 1; repeated google.protobuf.Any all = 2; }`, "M")
	data := pack{nested(2, str(1, "x/Absent")), nested(2, str(1, "x/M"), str(2, "\x08")), nested(2, str(1, "x/M"), nested(2, integer(9, 1)))}.Marshal()
	want := []struct {
		kind error
		path string
	}{{dynamic.ErrRequired, "id"}, {dynamic.ErrUnresolved, "all[0]"}, {dynamic.ErrMalformed, "all[1].as(M).id"}, {dynamic.ErrUnknownField, "all[2].as(M)"}}
	got := slices.Collect(inspect.Check(must(typ.Decode(dynamic.Binary, data, dynamic.AllowPartial()))))
	if len(got) != len(want) {
		t.Fatalf("got %v", got)
	}
	for i, e := range got {
		if !errors.Is(e, want[i].kind) || e.Path != want[i].path {
			t.Errorf("got %v, want %v", e, want[i])
		}
	}
	if got := slices.Collect(inspect.Check(nil)); len(got) != 1 || !errors.Is(got[0], dynamic.ErrValue) {
		t.Errorf("for nil, got %v", got)
	}
}

func TestLargest(t *testing.T) {
	m := text(`route: "north" tags: ["a", "long tag"] ` + crates("pears=12"))
	want := []inspect.Size{{Path: "crates[0]", Label: `label: "pears"`, Bytes: 9, Count: 1}, {Path: "tags[1]", Bytes: 8, Count: 1}}
	for _, got := range [][]inspect.Size{inspect.Largest(m, 2, 0), inspect.Largest(m, 9, 5)} {
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	}
}

func TestCheckTypeAndGuessDocuments(t *testing.T) {
	crate, data := must(yard().Type("Crate")), must(text(`levels: [1.5] tags: "north"`).Encode(dynamic.Binary))
	if better, err := inspect.CheckType(crate, data); !errors.Is(err, dynamic.ErrUnknownField) || !slices.Equal(better, []*dynamic.Type{loadType()}) {
		t.Errorf("a Load as a Crate gives %v, %v", better, err)
	}
	if _, err := inspect.CheckType(loadType(), data); err != nil {
		t.Error(err)
	}
	guess := func(document string) ([]inspect.Fit, error) {
		return inspect.GuessDocuments(crate.Resolver(), dynamic.JSON, [][]byte{[]byte(document)})
	}
	if fits := must(guess(`{"label": "pears", "mass": 1}`)); fits[0].Type != crate || !fits[0].Winner {
		t.Errorf("got %v", fits)
	}
	if fits, err := guess(`{"label": "pears", "msas": 1}`); !errors.Is(err, dynamic.ErrUnknownField) || fits[0].Type != crate {
		t.Errorf("with a slip, got %v, %v", fits, err)
	}
}

func TestGuessFindsATypeWithMoreFieldsThanItSamples(t *testing.T) {
	var source strings.Builder
	var data []byte
	for number := range protowire.Number(5000) {
		fmt.Fprintf(&source, "string f%d = %[1]d;", number+1)
		data = protowire.AppendString(protowire.AppendTag(data, number+1, protowire.BytesType), "some text")
	}
	types := fixture.Compile(`syntax = "proto3"; message Wide {` + source.String() + `}`)
	if fits := inspect.Guess(types, data); len(fits) == 0 || fits[0].Type.String() != "Wide" || fits[0].Share != 1 {
		t.Errorf("got %v", fits)
	}
}
