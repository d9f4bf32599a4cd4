package dynamic_test

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
)

const fiveItems = `items { sku: "a" gift: true } items { sku: "b" gift: true } items { sku: "c" } items { sku: "d" gift: true } items { sku: "e" }`

func eachMatch(matches iter.Seq2[dynamic.Match, error]) iter.Seq[dynamic.Match] {
	return func(yield func(dynamic.Match) bool) {
		for match, err := range matches {
			if !yield(must(match, err)) {
				return
			}
		}
	}
}

func TestALoopRemovesItsOwnMatches(t *testing.T) {
	m := order(fiveItems)
	for name, loop := range map[string]func(*dynamic.Builder){
		"by match": func(b *dynamic.Builder) {
			for match := range eachMatch(b.Select("items[gift]")) {
				b.ClearField(match).ClearField(match)
			}
		},
		"by path": func(b *dynamic.Builder) {
			for match := range eachMatch(b.Select("items[gift]")) {
				b.ClearField(match.Path()).ClearField(match.Path())
			}
		},
		"by the message's matches": func(b *dynamic.Builder) {
			for match := range eachMatch(m.Select("items[gift]")) {
				b.ClearField(match)
			}
		},
		"after the loop": func(b *dynamic.Builder) {
			var all []dynamic.Match
			for match := range eachMatch(b.Select("items[gift]")) {
				all = append(all, match)
			}
			for _, match := range all {
				b.ClearField(match)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := m.ToBuilder()
			loop(b)
			wantContent(t, b, `items { sku: "c" } items { sku: "e" }`)
		})
	}
}

func TestAMatchNeverNamesAnotherElement(t *testing.T) {
	m := order(fiveItems)
	for name, change := range map[string]func(*dynamic.Builder){
		"removed":  func(b *dynamic.Builder) { b.ClearField("items[2]") },
		"cleared":  func(b *dynamic.Builder) { b.Clear() },
		"replaced": func(b *dynamic.Builder) { b.SetField("items", must(m.GetField("items"))) },
	} {
		b := m.ToBuilder()
		for match := range eachMatch(b.Select("items[2].sku")) {
			change(b)
			if err := b.SetField(match, "x").Err(); !errors.Is(err, dynamic.ErrDetached) {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
	for match := range eachMatch(m.Select("items[2]")) {
		if err := m.ToBuilder().ClearField("items[0]").ClearField(match).Err(); !errors.Is(err, dynamic.ErrDetached) {
			t.Errorf("after a move that was not followed, got %v", err)
		}
		if _, err := typeNamed("shop.Item").Default().GetField(match); !errors.Is(err, dynamic.ErrPath) {
			t.Errorf("in another type, got %v", err)
		}
	}
}

// Every tag is unique, so a match's value says where it must be.
func TestAMatchIsDetachedFromCopiesInWhichElementsHaveMoved(t *testing.T) {
	m := order(fiveItems)
	b := m.ToBuilder()
	ofMessage := slices.Collect(eachMatch(m.Select("items[1]")))[0]
	for ofBuilder := range eachMatch(b.Select("items[1]")) {
		unmoved := must(b.SetField("order_id", "o").Build())
		moved := must(b.ClearField("items[0]").Build())
		for _, match := range []dynamic.Match{ofMessage, ofBuilder} {
			for i, r := range []dynamic.MessageOrBuilder{unmoved, unmoved.ToBuilder(), moved, moved.ToBuilder(), b.Clone(), moved.ToBuilder().Clone()} {
				sku, err := dynamic.Get[string](r, dynamic.At(match, "sku"))
				if i < 2 && sku != "b" || i >= 2 && !errors.Is(err, dynamic.ErrDetached) {
					t.Errorf("copy %d gives %q, %v", i, sku, err)
				}
			}
		}
		again := moved.ToBuilder()
		for match := range eachMatch(moved.Select("items[gift]")) {
			again.ClearField(match)
		}
		wantContent(t, again, `order_id: "o" items { sku: "c" } items { sku: "e" }`)

		b.SetFields(map[string]any{"items": []map[string]any{{"sku": "x"}, {"sku": "y"}}})
		if err := b.SetField(dynamic.At(ofBuilder, "count"), 1).Err(); !errors.Is(err, dynamic.ErrDetached) {
			t.Errorf("after SetFields: %v", err)
		}
	}
}

func TestAnOutcomeIsNoValue(t *testing.T) {
	for name, b := range map[string]*dynamic.Builder{
		"in a map":     order("").ToBuilder().SetFields(map[string]any{"total": dynamic.Remove}),
		"for a list":   order("").ToBuilder().AddRepeatedField("sizes", dynamic.Keep),
		"in a slice":   order("").ToBuilder().SetField("sizes", []any{dynamic.Keep}),
		"as a message": order("").ToBuilder().AddRepeatedField("items", dynamic.Keep),
		"in a Struct":  order("").ToBuilder().SetField("extra", map[string]any{"a": dynamic.Remove}),
	} {
		if !errors.Is(b.Err(), dynamic.ErrValue) {
			t.Errorf("%s gives %v, %v", name, b, b.Err())
		}
	}
}

func TestMatchesFollowTheirElements(t *testing.T) {
	for seed := range uint64(100) {
		random, serial := rand.New(rand.NewPCG(seed, 0)), 0
		tag := func() string { serial++; return strconv.Itoa(serial) }
		model, b := [][]string{}, typeNamed("Order").NewBuilder()
		insertItem := func(i int) {
			model = slices.Insert(model, i, []string{tag(), tag(), tag()})
			b.InsertRepeatedField("items", i, map[string]any{"tags": model[i]})
		}
		for i := range 6 {
			insertItem(i)
		}
		for match := range eachMatch(b.Select("items[*].tags[*]")) {
			i := random.IntN(len(model))
			item := dynamic.At("items", i)
			switch j := random.IntN(len(model[i]) + 1); random.IntN(6) {
			case 0:
				insertItem(random.IntN(len(model) + 1))
			case 1:
				if len(model) > 1 {
					model = slices.Delete(model, i, i+1)
					b.ClearField(item)
				}
			case 2, 3:
				model[i] = slices.Insert(model[i], j, tag())
				b.FieldBuilder(item).InsertRepeatedField("tags", j, model[i][j])
			default:
				to := min(j+2, len(model[i]))
				model[i] = slices.Delete(model[i], j, to)
				b.ClearField(fmt.Sprintf("items[%d].tags[%d:%d]", i, j, to))
			}
			value, want := must(dynamic.As[string](match.Value)), ""
			for i, tags := range model {
				if j := slices.Index(tags, value); j >= 0 {
					want = fmt.Sprintf("items[%d].tags[%d]", i, j)
				}
			}
			got, err := dynamic.Get[string](b, match)
			if want != "" && (match.Path() != want || got != value) || want == "" && (must(b.Count(match.Path())) > 0 || !errors.Is(err, dynamic.ErrDetached)) {
				t.Fatalf("seed %d: %s is at %q, but its match has %s and reads %q, %v. The builder has %v", seed, value, want, match.Path(), got, err, b.Err())
			}
		}
	}
}

func TestUpdate(t *testing.T) {
	upper := func(m dynamic.Match) (any, error) {
		switch s, _ := dynamic.As[string](m.Value); s {
		case "keep":
			return dynamic.Keep, nil
		case "remove":
			return dynamic.Remove, nil
		default:
			return strings.ToUpper(s) + "!", nil
		}
	}
	for _, c := range []struct{ path, before, after string }{
		{"items[*].tags[*]", `items { tags: ["a", "remove", "keep", "remove", "b"] }`, `items { tags: ["A!", "keep", "B!"] }`},
		{"items[*].sku", `items { sku: "remove" } items {}`, `items {} items { sku: "!" }`},
		{"items[*].maker.name", `items {} items { maker { name: "a" } }`, `items {} items { maker { name: "A!" } }`},
		{"buyer.name", ``, ``},
		{"buyer.name", `buyer {}`, `buyer { name: "!" }`},
		{"seats[7].name", ``, `seats { key: 7 value { name: "!" } }`},
		{"..email", `buyer { email: "a" friend { email: "remove" } } detail { [type.googleapis.com/shop.Person] { email: "b" } }`,
			`buyer { email: "A!" friend {} } detail { [type.googleapis.com/shop.Person] { email: "B!" } }`},
		{"blob.as(string)", `blob: "a"`, `blob: "A!"`},
	} {
		t.Run(c.path, func(t *testing.T) { wantContent(t, order(c.before).ToBuilder().Update(c.path, upper), c.after) })
	}
}

func TestUpdateSkipsWhatItHasReplaced(t *testing.T) {
	var seen []string
	b := order(`buyer { friend { friend { friend {} } } }`).ToBuilder().Update("..friend", func(m dynamic.Match) (any, error) {
		seen = append(seen, m.Path())
		if len(seen) == 1 {
			return dynamic.Keep, nil
		}
		return map[string]any{"name": "new"}, nil
	})
	wantContent(t, b, `buyer { friend { friend { name: "new" } } }`)
	if want := []string{"buyer.friend", "buyer.friend.friend"}; !slices.Equal(seen, want) {
		t.Errorf("got %q, want %q", seen, want)
	}
}

func TestUpdateFailsAtThePlace(t *testing.T) {
	m := order(fiveItems)
	for want, fail := range map[error]func(*dynamic.Builder) (any, error){
		io.EOF:           func(*dynamic.Builder) (any, error) { return nil, io.EOF },
		dynamic.ErrValue: func(*dynamic.Builder) (any, error) { return 1, nil },
	} {
		b := m.ToBuilder()
		b.Update("items[*].sku", func(match dynamic.Match) (any, error) {
			if match.Path() == "items[3].sku" {
				return fail(b)
			}
			return "x", nil
		})
		if e, _ := errors.AsType[*dynamic.Error](b.Err()); !errors.Is(b.Err(), want) || e.Op != "Update" || e.Path != "items[3].sku" {
			t.Errorf("got %v, want %v at items[3].sku", b.Err(), want)
		}
	}
	if err := m.ToBuilder().SetField("items[0].count", dynamic.Remove).Err(); !errors.Is(err, dynamic.ErrValue) {
		t.Errorf("SetField of an outcome gave %v", err)
	}
	b := m.ToBuilder()
	b.Update("items[*]", func(match dynamic.Match) (any, error) { return dynamic.Keep, b.ClearField(match).Err() })
	if !errors.Is(b.Err(), dynamic.ErrValue) {
		t.Errorf("a write during Update gave %v", b.Err())
	}
}

func TestAt(t *testing.T) {
	const key = `a"].b` // which is never read as syntax
	b := order(`items { sku: "a" } items { sku: "b" } items {} stock { key: "old" value: 1 }`).ToBuilder().
		SetField(dynamic.At("stock", key), 2).
		ClearField(dynamic.At("stock", "old")).
		ClearField(dynamic.At("stock", "never")).
		ClearField(dynamic.At("items", -1)).
		SetField(dynamic.At(dynamic.At("items", uint8(1)), "count"), 3).
		SetField(dynamic.At(dynamic.At("seats", -4), "name"), "Ann").
		SetField(dynamic.At("flags", true), "y").
		AddRepeatedField(dynamic.At("items[*]", "tags"), "t").
		SetField(dynamic.At("items[*].tags", 0), "u")
	wantContent(t, b, `items { sku: "a" tags: "u" } items { sku: "b" count: 3 tags: "u" } stock { key: 'a"].b' value: 2 }
		seats { key: -4 value { name: "Ann" } } flags { key: true value: "y" }`)
	for _, c := range []struct {
		field any
		want  int
		err   error
	}{
		{dynamic.At("stock", key), 2, nil},
		{dynamic.At("stock", "old"), -1, nil},
		{dynamic.At(dynamic.At("items", 9), "count"), -1, nil},
		{"items[0].rank", -1, nil},
		{`items[sku == "b"].count`, 3, nil},
		{dynamic.At("stock", 1), -1, dynamic.ErrPath},
		{dynamic.At("stock", "\xff"), -1, dynamic.ErrPath},
		{dynamic.At("seats", int64(1)<<40), -1, dynamic.ErrPath},
		{dynamic.At("items", 0.5), -1, dynamic.ErrPath},
		{dynamic.At("buyer", "nickname"), -1, dynamic.ErrName},
		{dynamic.At("buyer", "friend.name"), -1, dynamic.ErrName},
	} {
		if got, err := dynamic.GetOr(b, c.field, -1); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%v: got %d and %v, want %d and %v", c.field, got, err, c.want, c.err)
		}
	}
	if _, err := dynamic.Get[int](b, dynamic.At("stock", "old")); !errors.Is(err, dynamic.ErrNotFound) {
		t.Errorf("a missing key gave %v", err)
	}
}

func ExampleBuilder_Update() {
	b := order(`items { sku: "tea" count: 2 } items { sku: "jam" count: 1 }`).ToBuilder()
	b.Update("items[*].count", func(m dynamic.Match) (any, error) {
		count, err := dynamic.As[int](m.Value)
		return count * 10, err
	})
	fmt.Println(dynamic.Get[[]int](b, "items[*].count"))
	// Output: [20 10] <nil>
}

func ExampleAt() {
	b := typeNamed("Order").NewBuilder()
	for _, fruit := range []string{"fig", "pear", "fig"} {
		count, _ := dynamic.GetOr(b, dynamic.At("stock", fruit), 0)
		b.SetField(dynamic.At("stock", fruit), count+1)
	}
	fmt.Println(dynamic.Get[map[string]int](b, "stock"))
	// Output: map[fig:2 pear:1] <nil>
}
