package dynamic_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
)

func TestReadsAllocateNothing(t *testing.T) {
	m, typ := order(sample), typeNamed("Order")
	name, key := strings.Clone("order_id"), strings.Clone("pear")
	desc, path := typ.Descriptor().Fields().ByName("order_id"), must(typ.Path("items[1].count"))
	for what, read := range map[string]func(){
		"by name":       func() { must(dynamic.Get[string](m, name)) },
		"with GetOr":    func() { must(dynamic.GetOr(m, dynamic.At("stock", key), 0)) },
		"by descriptor": func() { must(dynamic.Get[string](m, desc)) },
		"by path":       func() { must(dynamic.Get[int64](m, path)) },
		"as a Value":    func() { must(m.GetField("buyer.friend.email")) },
		"by key":        func() { must(dynamic.Get[int32](m, dynamic.At("stock", key))) },
		"a missing key": func() { must(dynamic.GetOr(m, dynamic.At("stock", name), 0)) },
		"HasField":      func() { must(m.HasField(dynamic.At("stock", name))) },
		"Select": func() {
			for match, err := range m.Select("items[*].sku") {
				must(dynamic.As[string](must(match, err).Value))
			}
		},
		"All": func() {
			for _, item := range must(m.GetField("items")).All() {
				must(dynamic.Get[string](item, "sku"))
			}
		},
	} {
		if n := testing.AllocsPerRun(100, read); n > 0 {
			t.Errorf("%s: %v allocations", what, n)
		}
	}
}

func TestWorkOnManyPlacesAllocatesNothingForEach(t *testing.T) {
	const size = 2000
	m := order(strings.Repeat(`items { sku: "a" tags: "t" maker { email: "e" } } sizes: 1 `, size))
	reporting := must(m.Type().Path("items[*].sku")).WithReport(new(dynamic.Report))
	same := func(dynamic.Match) (any, error) { return "b", nil }
	for what, work := range map[string]func(*dynamic.Builder){
		"a count":        func(b *dynamic.Builder) { must(b.Count("items[*].maker.email")) },
		"a wildcard":     func(b *dynamic.Builder) { b.SetField("items[*].maker.email", "f") },
		"with a report":  func(b *dynamic.Builder) { b.SetField(reporting, "b") },
		"packed numbers": func(b *dynamic.Builder) { b.SetField("sizes[*]", 300) },
		"a filter":       func(b *dynamic.Builder) { b.ClearField(`items[sku == "a"].tags[0]`) },
		"anywhere":       func(b *dynamic.Builder) { b.ClearField("..email") },
		"an update":      func(b *dynamic.Builder) { b.Update("items[*].sku", same) },
		"an edited message": func(b *dynamic.Builder) {
			b.SetField("order_id", "o").SetField("items[*].sku", "b").ClearField("..tags")
		},
		"an edited list": func(b *dynamic.Builder) {
			b.SetField("items[7].sku", "o").AddRepeatedField("sizes", 2).ClearField("..sku").SetField("sizes[*]", 0)
		},
	} {
		if n := testing.AllocsPerRun(2, func() { b := m.ToBuilder(); work(b); must(0, b.Err()) }); n > size/10 {
			t.Errorf("%s: %v allocations for %d elements", what, n, size)
		}
	}
}

// The values are constants, since Go itself allocates to pass most variables as an any.
func TestWritesToOnePlaceAllocateNothing(t *testing.T) {
	b, typ := order(sample).ToBuilder(), typeNamed("Order")
	name, key := strings.Clone("order_id"), strings.Clone("pear")
	desc, path := typ.Descriptor().Fields().ByName("total"), must(typ.Path("items[1].count"))
	for what, write := range map[string]func(){
		"by name":          func() { b.SetField(name, "o").ClearField(name) },
		"by descriptor":    func() { b.SetField(desc, 2.5).ClearField(desc) },
		"by number":        func() { b.SetField(1, "o") },
		"nested":           func() { b.SetField("buyer.friend.name", "n").ClearField("buyer.friend.name") },
		"in an element":    func() { b.SetField(path, 1000).SetField(dynamic.At("items[0].tags", len(key)-4), "s") },
		"by key":           func() { b.SetField(dynamic.At("stock", key), 1000) },
		"in a child":       func() { b.FieldBuilder("buyer").FieldBuilder("friend").SetField("name", "n") },
		"one of a list":    func() { b.SetRepeatedField("items[0].tags", 0, "t") },
		"another of oneof": func() { b.SetField("card", "c").ClearOneof("payment") },
	} {
		if n := testing.AllocsPerRun(100, write); n > 0 || b.Err() != nil {
			t.Errorf("%s: %v allocations, and %v", what, n, b.Err())
		}
	}
}

func TestAMessageLetsGoOfWhatWasCleared(t *testing.T) {
	const size, messages = 1 << 20, 10
	large := strings.Repeat("x", size)
	for field, clearing := range map[string]string{"blob": "blob", "buyer.name": "..name", "items[0].sku": "items[0]", "flags[true]": "flags[true]"} {
		data := must(must(order(`order_id: "o" items {}`).ToBuilder().SetField(field, large).Build()).Encode(dynamic.Binary))
		var (
			before, after runtime.MemStats
			kept          []*dynamic.Message
		)
		runtime.GC()
		runtime.ReadMemStats(&before)
		for range messages {
			kept = append(kept, must(must(typeNamed("Order").Decode(dynamic.Binary, data)).ToBuilder().ClearField(clearing).Build()))
		}
		runtime.GC()
		runtime.ReadMemStats(&after)
		if held := int64(after.HeapAlloc) - int64(before.HeapAlloc); held > messages*size/2 || kept[0].Size() > 10 {
			t.Errorf("%s: %d messages of %d bytes hold %d", field, len(kept), kept[0].Size(), held)
		}
	}
}
