package dynamic_test

import (
	"bytes"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
)

// A shortcut gives the same result as the general way, so only its cost shows that it is taken.

// pooled reports whether sync.Pool keeps what it is given, which it does not under the race detector.
func pooled() bool {
	info, _ := debug.ReadBuildInfo()
	return !slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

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
	} {
		if n := testing.AllocsPerRun(100, read); n > 0 {
			t.Errorf("%s: %v allocations", what, n)
		}
	}
}

func TestWideWorkAllocatesNothingForEachPlace(t *testing.T) {
	const size = 2000
	m := order(strings.Repeat(`items { sku: "a" tags: "t" maker { email: "e" } } sizes: 1 `, size))
	reporting := must(m.Type().Path("items[*].sku")).WithReport(new(dynamic.Report))
	same := func(dynamic.Match) (any, error) { return "b", nil }
	for what, work := range map[string]func(*dynamic.Builder){
		"a sweep":        func(b *dynamic.Builder) { must(b.Count("items[*].maker.email")) },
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

func TestBuildingOpensNothing(t *testing.T) {
	typ, keys := typeNamed("Order"), make([]string, 20)
	for i := range keys {
		keys[i] = strconv.Itoa(100 - i)
	}
	n := testing.AllocsPerRun(20, func() {
		b := typ.NewBuilder().SetField("total", 1.5).SetField("card", "c").SetField("order_id", "o")
		for _, key := range keys {
			b.SetField(dynamic.At("stock", key), 1)
		}
	})
	if n > 5 && pooled() || n > 20 {
		t.Errorf("%v allocations", n)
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

func TestAReportHearsOfStraysInAWrittenMap(t *testing.T) {
	m := must(typeNamed("Order").Decode(dynamic.Binary, unhex("1a08 0a0161 1001 1a0178")))
	for key, value := range map[string]int{"a": 2, "b": 2} {
		var report dynamic.Report
		b := m.ToBuilder().SetField(dynamic.At("stock", key), value).ClearField(must(m.Type().Path("..name")).WithReport(&report))
		if data := must(must(b.Build()).Encode(dynamic.Binary)); report.UnknownFields == "" || !bytes.Contains(data, unhex("1a0178")) {
			t.Errorf("after a write to %s, the report is %+v for %x", key, report, data)
		}
	}
}
