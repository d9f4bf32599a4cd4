package tree_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/fixture"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// wideType has the fields f1 to f1000. Its oneofs lie across the multiples of 64, and the
// members of the last are far apart.
func wideType() *dynamic.Type {
	oneofs := [][]int{{62, 63, 64, 65, 66, 67}, {127, 128, 129, 130}, {511, 512, 513, 514}, {3, 70, 700, 1000}}
	declare := func(n int) string {
		return fmt.Sprintf("%s f%d = %d;\n", []string{"int32", "string", "Wide"}[n%3], n, n)
	}
	var source strings.Builder
	inOneof := map[int]bool{}
	for i, members := range oneofs {
		fmt.Fprintf(&source, "oneof o%d {\n", i)
		for _, n := range members {
			inOneof[n] = true
			source.WriteString(declare(n))
		}
		source.WriteString("}\n")
	}
	for n := 1; n <= 1000; n++ {
		if !inOneof[n] {
			source.WriteString([]string{"", "optional ", "", "repeated "}[n%4] + declare(n))
		}
	}
	return must(fixture.Compile(`syntax = "proto3"; message Wide {` + source.String() + `}`).Type("Wide"))
}

// wantSame has protobuf-go read the bytes of m and compare them with want.
func wantSame(t *testing.T, m *dynamic.Message, want proto.Message) {
	t.Helper()
	got := dynamicpb.NewMessage(m.Type().Descriptor())
	must(0, proto.Unmarshal(must(m.Encode(dynamic.Binary)), got))
	if !proto.Equal(got, want) || !proto.Equal(m.ToBuilder(), want) {
		t.Fatalf("the bytes hold\n%v\nand reads give\n%v\nwant\n%v", got, m, want)
	}
}

func TestAThousandFieldsAgreeWithDynamicpb(t *testing.T) {
	typ := wideType()
	fields, oneofs := typ.Descriptor().Fields(), typ.Descriptor().Oneofs()
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			b, want := typ.NewBuilder(), dynamicpb.NewMessage(typ.Descriptor())
			built := map[*dynamic.Message]proto.Message{}
			for range 1500 {
				oneof := oneofs.Get(random.IntN(4))
				fd := fields.Get(random.IntN(fields.Len()))
				if random.IntN(3) == 0 {
					fd = oneof.Fields().Get(random.IntN(oneof.Fields().Len()))
				}
				name := []any{fd, string(fd.Name()), int(fd.Number())}[random.IntN(3)]
				value := randomValue(random, fd)
				switch {
				case random.IntN(3) == 0:
					b.ClearField(name)
					want.Clear(fd)
				case fd.IsList():
					b.AddRepeatedField(name, value.Interface())
					want.Mutable(fd).List().Append(value)
				case fd.Message() != nil && random.IntN(2) == 0:
					b.FieldBuilder(name).SetField("f996", 1)
					want.Mutable(fd).Message().Set(fields.ByName("f996"), protoreflect.ValueOfInt32(1))
				default:
					b.SetField(name, value.Interface())
					want.Set(fd, value)
				}
				if got := must(b.HasField(name)); got != want.Has(fd) {
					t.Fatalf("HasField of %s is %v", fd.Name(), got)
				}
				if got := must(b.WhichOneof(string(oneof.Name()))); got != want.WhichOneof(oneof) {
					t.Fatalf("the oneof %s has %v, want %v", oneof.Name(), got, want.WhichOneof(oneof))
				}
				if random.IntN(100) == 0 {
					m := must(b.Build())
					built[m] = proto.Clone(want)
					b = []*dynamic.Builder{b, m.ToBuilder(), decodedAgain(m).ToBuilder()}[random.IntN(3)]
				}
			}
			built[must(b.Build())] = want
			for m, want := range built {
				wantSame(t, m, want)
			}
		})
	}
}

// randomValue returns a value for a field of wideType, which is often its zero.
func randomValue(random *rand.Rand, fd protoreflect.FieldDescriptor) protoreflect.Value {
	n := random.IntN(4)
	switch fd.Kind() {
	case protoreflect.Int32Kind:
		return protoreflect.ValueOfInt32(int32(n * 100))
	case protoreflect.StringKind:
		return protoreflect.ValueOfString(strings.Repeat("x", n))
	}
	m := dynamicpb.NewMessage(fd.Message())
	m.Set(fd.Message().Fields().ByName("f66"), protoreflect.ValueOfInt32(int32(n)))
	return protoreflect.ValueOfMessage(m)
}

func decodedAgain(m *dynamic.Message) *dynamic.Message {
	return must(m.Type().Decode(dynamic.Binary, must(m.Encode(dynamic.Binary))))
}

func TestAMapsLengthAgreesWithDynamicpb(t *testing.T) {
	typ := fixture.Type("Order")
	stock := typ.Descriptor().Fields().ByName("stock")
	for _, keys := range []int{2, 10, 100, 1000} {
		t.Run(fmt.Sprint(keys, " keys"), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(keys), 0))
			// The source lacks some keys and repeats others, of which the last entry counts.
			var source []byte
			for i := range keys {
				source = append(source, must(proto.Marshal(fixture.Reference(typ, fmt.Sprintf(`stock { key: "%d" value: %d }`, random.IntN(keys), i))))...)
			}
			b, want := must(typ.Decode(dynamic.Binary, source)).ToBuilder(), fixture.Reference(typ, ``)
			must(0, proto.Unmarshal(source, want))
			entries := want.Mutable(stock).Map()
			for turn := range 2000 {
				key := protoreflect.ValueOfString(fmt.Sprint(random.IntN(keys))).MapKey()
				value := protoreflect.ValueOfInt32(random.Int32N(3))
				switch random.IntN(6) {
				case 0, 1:
					b.SetField(dynamic.At("stock", key.String()), value.Interface())
					entries.Set(key, value)
				case 2, 3:
					b.ClearField(dynamic.At("stock", key.String()))
					entries.Clear(key)
				case 4:
					b.ProtoReflect().Mutable(stock).Map().Set(key, value)
					entries.Set(key, value)
				case 5:
					b.ProtoReflect().Mutable(stock).Map().Clear(key)
					entries.Clear(key)
				}
				// Not every turn reads the length, since a read may refresh a count that was stale.
				if random.IntN(3) == 0 {
					if n, reflected := must(b.Len("stock")), b.ProtoReflect().Get(stock).Map().Len(); n != entries.Len() || reflected != n {
						t.Fatalf("at turn %d the length is %d, and %d by protoreflect; want %d", turn, n, reflected, entries.Len())
					}
				}
				if random.IntN(200) == 0 {
					m := must(b.Build())
					wantSame(t, m, want)
					b = []*dynamic.Builder{b, m.ToBuilder(), decodedAgain(m).ToBuilder()}[random.IntN(3)]
				}
			}
			wantSame(t, must(b.Build()), want)
		})
	}
}
