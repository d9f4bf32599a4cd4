package limits

import (
	"bytes"
	"io"
	"slices"
	"strconv"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/dynamic"
)

// linear runs work on a small size and then on n. An item may cost a few times as
// much in each stage of the second run, which allows for caches and for sorting. If
// the work were quadratic it would cost some fifty times as much, on any machine.
func linear(t *testing.T, n int, work func(n int, stage func(func()))) {
	const growth, dearer, noise = 50, 6, 250 * time.Millisecond
	var limits []time.Duration
	work(n/growth, func(f func()) {
		took, _ := measure(f)
		limits = append(limits, took*growth*dearer+noise)
	})
	work(n, func(f func()) {
		within(t, limits[0], f)
		limits = limits[1:]
	})
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func count(m *dynamic.Message, path string) (n int) {
	for match, err := range m.Select(path) {
		must(match, err)
		n++
	}
	return n
}

func TestLargeMessages(t *testing.T) {
	capped(t, map[string]func(*testing.T){
		"ten million empty messages": func(t *testing.T) {
			typ := must(resolver().Type("google.protobuf.ListValue"))
			linear(t, 10*million, func(n int, stage func(func())) {
				data := bytes.Repeat([]byte{0x0a, 0}, n)
				stage(func() { equal(t, must(must(typ.Decode(dynamic.Binary, data)).Len("values")), n) })
				stage(func() { equal(t, count(must(typ.Decode(dynamic.Binary, data)), "values[*]"), n) })
			})
		},
		"the name of a tensor": func(t *testing.T) {
			const floats = 10 * million
			tensor := func(name string) []byte {
				head := protowire.AppendString([]byte{0x72}, name)
				return protowire.AppendBytes(protowire.AppendTag(head, 41, protowire.BytesType), zeros(4*floats))
			}
			typ, data, want := must(resolver().Type("proof.proto3.All")), tensor("old"), tensor("a new name")
			rename := func(options ...dynamic.Option) *dynamic.Message {
				return must(must(typ.Decode(dynamic.Binary, data, options...)).ToBuilder().SetField("one_string", "a new name").Build())
			}
			for _, edit := range []func(){
				func() { equal(t, bytes.Equal(must(rename(dynamic.Lend()).Encode(dynamic.Binary)), want), true) },
				func() { equal(t, must(rename().WriteTo(io.Discard)), int64(len(want))) },
			} {
				if n := within(t, time.Second, edit); n >= 2*len(data) {
					t.Errorf("allocated %d bytes for a message of %d", n, len(data))
				}
			}
		},
	})
}

func TestLoopsAreLinear(t *testing.T) {
	const rounds = 100_000
	loop := func(n int, body func(i int)) func() {
		return func() {
			for i := range n {
				body(i)
			}
		}
	}
	reloaded := func(b *dynamic.Builder) *dynamic.Message {
		return must(b.Type().Decode(dynamic.Binary, must(must(b.Build()).Encode(dynamic.Binary))))
	}
	cases := map[string]func(*testing.T){}
	for name, c := range map[string]struct {
		add          func(b *dynamic.Builder, i int)
		open, closed string // a path to number i is open, i, closed
	}{
		"packed numbers": {func(b *dynamic.Builder, i int) { b.AddRepeatedField("one_all.many_int32", i) }, "one_all.many_int32[", "]"},
		"messages":       {func(b *dynamic.Builder, i int) { b.AddFieldBuilder("many_leaf").SetField("id", i) }, "many_leaf[", "].id"},
		"a map":          {func(b *dynamic.Builder, i int) { b.SetField("map_int32_color["+strconv.Itoa(i)+"]", i) }, "map_int32_color[", "]"},
		"a payload": {
			func(b *dynamic.Builder, i int) { b.AddRepeatedField("one_any.as(proof.edition.Leaf).marks", i) },
			"one_any.as(proof.edition.Leaf).marks[", "]",
		},
	} {
		cases[name] = func(t *testing.T) {
			at := func(i int) string { return c.open + strconv.Itoa(i) + c.closed }
			linear(t, rounds, func(n int, stage func(func())) {
				b := named("All").NewBuilder()
				stage(loop(n, func(i int) {
					c.add(b, i)
					equal(t, must(dynamic.Get[int](b, at(i))), i)
				}))
				m := reloaded(b)
				stage(loop(n, func(i int) { equal(t, must(dynamic.Get[int](m, at(i))), i) }))
				b = m.ToBuilder()
				stage(loop(n, func(i int) { b.SetField(at(i), must(dynamic.Get[int](b, at(i)))+1) }))
				stage(func() { equal(t, must(dynamic.Get[int](reloaded(b), at(n-1))), n) })
			})
		}
	}
	cases["merging"] = func(t *testing.T) {
		linear(t, rounds, func(n int, stage func(func())) {
			b, one := named("All").NewBuilder(), []byte("\x92\x01\x03\xf8\x01\x01\xe8\x01\x01")
			stage(loop(n, func(int) { b.MergeBytes(one) }))
			equal(t, must(reloaded(b).Len("one_all.many_int32")), n)
		})
	}
	capped(t, cases)
}

// TestIrregularBytesAreLinear repeats one irregularity many times over.
func TestIrregularBytesAreLinear(t *testing.T) {
	const units = 200_000
	cases := map[string]func(*testing.T){}
	for name, unit := range map[string]func(i int) []byte{
		"split messages":      func(int) []byte { return []byte("\x92\x01\x03\xf8\x01\x01") },
		"deep split messages": func(i int) []byte { return wrapped(max(1, 99-i%1000), oneAll) },
		"a flipping oneof":    func(int) []byte { return []byte("\x82\x0d\x02\x08\x01\xc8\x0c\x01") },
		"interleaved lists":   func(int) []byte { return []byte("\xf8\x01\x01\xfa\x02\x00\xfa\x01\x01\x02\x08\x01") },
		"one key":             func(int) []byte { return []byte("\x92\x05\x02\x08\x01") },
		"falling keys": func(i int) []byte {
			return protowire.AppendBytes([]byte("\x92\x05"), protowire.AppendVarint([]byte{0x08}, uint64(units-i)))
		},
		"undeclared numbers": func(int) []byte { return []byte("\xaa\x02\x02\x05\x07") },
		"unknown fields": func(i int) []byte {
			return append(protowire.AppendTag(nil, protowire.Number(million-i), protowire.VarintType), 1)
		},
	} {
		cases[name] = func(t *testing.T) {
			linear(t, units, func(n int, stage func(func())) {
				typ, data := named("All"), []byte(nil)
				for i := range n {
					data = append(data, unit(i)...)
				}
				stage(func() {
					m := must(typ.Decode(dynamic.Binary, data))
					regular := must(typ.Decode(dynamic.Binary, must(m.Encode(dynamic.Binary, dynamic.Canonical()))))
					equal(t, m.Equal(regular), true)
					equal(t, m.Hash(), regular.Hash())
					equal(t, count(m, "..one_int32"), count(regular, "..one_int32"))
					must(m.Encode(dynamic.JSON, dynamic.DiscardUnknown()))
					b := m.ToBuilder().MergeFrom(m).SetField("pick_bool", true).AddRepeatedField("many_grade", 5).
						SetField("map_int32_color[1]", 1).ClearField(must(typ.Path("..many_int32", dynamic.KeepUnknown()))).SetUnknownFields(nil)
					equal(t, slices.Equal(must(must(b.Build()).Encode(dynamic.Binary)), data), false)
				})
			})
		}
	}
	capped(t, cases)
}
