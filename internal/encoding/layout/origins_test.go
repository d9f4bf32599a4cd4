package layout_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/fixture"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A slice of lines is the model. The counts are few, so that many elements are equal.
func TestCommentsFollowTheirElements(t *testing.T) {
	type line struct {
		count   int
		comment string
	}
	text := func(lines []line) string {
		var out strings.Builder
		for _, l := range lines {
			fmt.Fprintf(&out, "items { count: %d }%s\n", l.count, l.comment)
		}
		return out.String()
	}
	for seed := range uint64(200) {
		random, lines := rand.New(rand.NewPCG(seed, 0)), make([]line, 12)
		for i := range lines {
			lines[i] = line{1 + random.IntN(2), fmt.Sprint(" # ", i)}
		}
		b := must(fixture.Type("Order").Decode(dynamic.Text, []byte(text(lines)), dynamic.KeepLayout())).ToBuilder()
		wants := map[*dynamic.Message]string{}
		for range 11 {
			i, count := random.IntN(len(lines)), 1+random.IntN(2)
			at, item := fmt.Sprintf("items[%d]", i), map[string]any{"count": count}
			switch random.IntN(7) {
			case 0:
				b.ClearField(at)
				lines = slices.Delete(lines, i, i+1)
			case 1:
				b.InsertRepeatedField("items", i, item)
				lines = slices.Insert(lines, i, line{count: count})
			case 2:
				b.AddFieldBuilder("items").SetField("count", count)
				lines = append(lines, line{count: count})
			case 3:
				b.SetRepeatedField("items", i, item)
				lines[i].count = count
			case 4:
				b.FieldBuilder(at).MergeFrom(item)
				lines[i].count = count
			case 5:
				b = b.Clone().SetField(at+".count", count)
				lines[i].count = count
			default:
				b.Update(at, func(dynamic.Match) (any, error) { return dynamic.Remove, nil })
				lines = slices.Delete(lines, i, i+1)
			}
			wants[must(b.Build())] = text(lines)
		}
		for m, want := range wants {
			if got, err := m.Encode(dynamic.Text); string(got) != want {
				t.Fatalf("seed %d: %v\n got %q\nwant %q", seed, err, got, want)
			}
		}
	}
}

func TestAGuessAtWhoseCommentItIsIsRefused(t *testing.T) {
	const three = "sizes: 1 # ann\nsizes: 2 # bo\nsizes: 3 # cy\n"
	for name, c := range map[string]struct {
		document string
		edit     func(*dynamic.Builder) *dynamic.Builder
	}{
		"each may have been raised": {three, func(b *dynamic.Builder) *dynamic.Builder { return b.SetField("sizes", []int{2, 3, 4}) }},
		"one may have been changed": {"items { sku: 'a' # in\n}", func(b *dynamic.Builder) *dynamic.Builder { return b.SetField("items", []map[string]any{{"sku": "b"}}) }},
		"one of two equals is left": {"sizes: 1 # a\nsizes: 1 # b\n", func(b *dynamic.Builder) *dynamic.Builder { return b.SetField("sizes", []int{1}) }},
		"changed and then replaced": {three, func(b *dynamic.Builder) *dynamic.Builder {
			return b.SetField("sizes[0]", 2).SetField("sizes", []int{2})
		}},
		"replaced and then changed": {three, func(b *dynamic.Builder) *dynamic.Builder {
			return b.SetField("sizes", []int{2}).SetField("sizes[0]", 3)
		}},
		"its message is replaced": {three, func(b *dynamic.Builder) *dynamic.Builder {
			return b.SetField(".", map[string]any{"sizes": []int{2, 3, 4}})
		}},
		"a mask replaces it": {three, func(b *dynamic.Builder) *dynamic.Builder {
			return b.ApplyMask(map[string]any{"sizes": []int{2, 3, 4}}, []string{"sizes"})
		}},
		"there is no line to go to": {"sizes: [1, 2,\n3 # c\n]", func(b *dynamic.Builder) *dynamic.Builder { return b.SetField("sizes", []int{3, 2, 1}) }},
	} {
		m := must(fixture.Type("Order").Decode(dynamic.Text, []byte(c.document), dynamic.KeepLayout()))
		if got, err := must(c.edit(m.ToBuilder()).Build()).Encode(dynamic.Text); !errors.Is(err, dynamic.ErrValue) || !strings.Contains(err.Error(), "comments") {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestAKeptDocumentRemembersNoWrites(t *testing.T) {
	const document, turns = "order_id: 'a' # id\nsizes: 1 # one\nstock { key: 'k' value: 1 } # k\n", 20_000
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	// Each turn is nine writes. A builder without a document shows what the writes themselves leave behind.
	growth := func(options ...dynamic.Option) (int64, *dynamic.Builder) {
		b := must(fixture.Type("Order").Decode(dynamic.Text, []byte(document), options...)).ToBuilder()
		before := heap()
		for i := range turns {
			entry := fmt.Sprintf(`stock["%d"]`, i)
			b.SetField("order_id", "b").SetField(entry, 1).ClearField(entry)
			b.InsertRepeatedField("sizes", 0, i).AddRepeatedField("sizes", i).SetField("sizes[2]", 0).ClearField("sizes[0]").ClearField("sizes[1]").SetField("sizes[0]", 2)
		}
		return heap() - before, b
	}
	plain, _ := growth()
	kept, b := growth(dynamic.KeepLayout())
	if kept-plain > 10*turns {
		t.Errorf("the builder grows by %d bytes, and one without a document by %d", kept, plain)
	}
	if got := must(must(b.Build()).Encode(dynamic.Text)); string(got) != "order_id: 'b' # id\nsizes: 2 # one\nstock { key: 'k' value: 1 } # k\n" {
		t.Errorf("got %q", got)
	}
}

func TestACopiedAnyKeepsItsPayloadBesideUnreadText(t *testing.T) {
	for _, members := range []string{
		`type_url: "x/shop.Gone" value: "a" later: 1`,
		`value: "a" later: 1`,
		`[x/shop.Person] { name: "a" } later: 1`,
		`[x/shop.Gone] { name: "a" } later: 1`,
	} {
		document := "detail { " + members + " }"
		m := must(fixture.Type("Order").Decode(dynamic.Text, []byte(document), dynamic.KeepLayout()))
		got, err := must(m.ToBuilder().AddRepeatedField("notes", must(m.GetField("detail"))).Build()).Encode(dynamic.Text)
		if want := document + " notes { " + members + " }"; strings.Join(strings.Fields(string(got)), " ") != want {
			t.Errorf("got %q, %v, want %s", got, err, want)
		}
	}
}
