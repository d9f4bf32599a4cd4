package tree_test

import (
	"runtime"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/fixture"
)

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestABuilderStaysTheSizeOfItsMessage(t *testing.T) {
	// Each turn is two writes or more, and the limit is half of a leak of one word a turn.
	const turns, limit = 100_000, 400_000
	const document = `order_id: "o" items { sku: "a" } sizes: 1 stock { key: "k" value: 1 } seats { key: -1 value {} } buyer {}`
	fields := fixture.Type("Order").Descriptor().Fields()
	items, stock, seats := fields.ByName("items"), fields.ByName("stock"), fields.ByName("seats")
	for name, turn := range map[string]func(b *dynamic.Builder, i int){
		"strings": func(b *dynamic.Builder, i int) { b.SetField("order_id", strconv.Itoa(i)).SetField("order_id", "o") },
		"messages": func(b *dynamic.Builder, i int) {
			b.FieldBuilder("payer").SetField("friend.name", strconv.Itoa(i))
			b.ClearOneof("payment")
		},
		"keys that come and go": func(b *dynamic.Builder, i int) {
			entry := dynamic.At("stock", strconv.Itoa(i))
			b.SetField(entry, 1).ClearField(entry)
		},
		"a queue of numbers": func(b *dynamic.Builder, _ int) { b.AddRepeatedField("sizes", 1).ClearField("sizes[0]") },
		"a queue of messages": func(b *dynamic.Builder, _ int) {
			b.AddFieldBuilder("items").SetField("sku", "a")
			b.ClearField("items[0]")
		},
		"entries through protoreflect": func(b *dynamic.Builder, i int) {
			entries, key := b.ProtoReflect().Mutable(stock).Map(), protoreflect.ValueOfString(strconv.Itoa(i)).MapKey()
			entries.Set(key, protoreflect.ValueOfInt32(1))
			entries.Clear(key)
		},
		"entries of messages through protoreflect": func(b *dynamic.Builder, i int) {
			entries, key := b.ProtoReflect().Mutable(seats).Map(), protoreflect.ValueOfInt32(int32(i)).MapKey()
			entries.Mutable(key)
			entries.Clear(key)
		},
		"elements through protoreflect": func(b *dynamic.Builder, _ int) {
			list := b.ProtoReflect().Mutable(items).List()
			list.AppendMutable()
			list.Truncate(1)
		},
	} {
		for layout, option := range map[string]dynamic.Option{"plain": {}, "KeepLayout": dynamic.KeepLayout()} {
			t.Run(name+"/"+layout, func(t *testing.T) {
				b := must(fixture.Type("Order").Decode(dynamic.Text, []byte(document), option)).ToBuilder()
				before := liveHeap()
				for i := range turns {
					turn(b, i)
				}
				if growth := liveHeap() - before; growth > limit {
					t.Errorf("the builder has grown by %d bytes", growth)
				}
				fixture.WantContent(t, b, document)
			})
		}
	}
}

func TestAWriteAfterBuildDoesNotCopyTheMessage(t *testing.T) {
	const size, turns = 20_000, 20
	const limit = size // one byte for each element
	decoded := fixture.Order(strings.Repeat(`items { sku: "a" } sizes: 300 `, size))
	for origin, start := range map[string]func() *dynamic.Builder{
		"decoded": decoded.ToBuilder,
		"built": func() *dynamic.Builder {
			b := fixture.Type("Order").NewBuilder()
			for range size {
				b.AddRepeatedField("sizes", 300).AddFieldBuilder("items").SetField("sku", "a")
			}
			return b
		},
	} {
		for name, write := range map[string]func(*dynamic.Builder) *dynamic.Builder{
			"a scalar":            set("order_id", "o"),
			"in an element":       set("items[10000].sku", "b"),
			"a packed number":     set("sizes[10000]", 1),
			"a message, appended": add("items", map[string]any{"sku": "b"}),
			"a number, appended":  add("sizes", 1),
		} {
			b := write(start()) // the first write may make an index
			var allocated uint64
			for range turns {
				must(b.Build())
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				write(b)
				runtime.ReadMemStats(&after)
				allocated += after.TotalAlloc - before.TotalAlloc
			}
			if allocated/turns > limit || b.Err() != nil {
				t.Errorf("%s, %s: a write allocates %d bytes, %v", origin, name, allocated/turns, b.Err())
			}
		}
	}
}
