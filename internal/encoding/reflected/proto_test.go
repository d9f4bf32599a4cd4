package reflected_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/gofeaturespb"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/fixture"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fieldOf(m protoreflect.Message, name protoreflect.Name) protoreflect.FieldDescriptor {
	return m.Descriptor().Fields().ByName(name)
}

func TestBuilderInProtobufGo(t *testing.T) {
	typ := fixture.Type("Order")
	b, want := fixture.Order(fixture.Sample).ToBuilder(), fixture.Reference(typ, fixture.Sample)
	if diff := cmp.Diff(proto.Message(want), proto.Message(b), protocmp.Transform()); diff != "" || !proto.Equal(b, want) {
		t.Errorf("the builder differs from dynamicpb:\n%s", diff)
	}
	if cmp.Equal(b, b.Clone().SetField("items[1].count", 1), protocmp.Transform()) {
		t.Error("protocmp misses a change")
	}
	text := must(protojson.MarshalOptions{Resolver: fixture.Types()}.Marshal(b))
	if wantText := must(protojson.MarshalOptions{Resolver: fixture.Types()}.Marshal(want)); !bytes.Equal(text, wantText) {
		t.Errorf("protojson gives %s, want %s", text, wantText)
	}
	for name, read := range map[string]func(proto.Message) error{
		"protojson": func(to proto.Message) error {
			return protojson.UnmarshalOptions{Resolver: fixture.Types()}.Unmarshal(text, to)
		},
		"prototext": func(to proto.Message) error {
			return prototext.UnmarshalOptions{Resolver: fixture.Types()}.Unmarshal([]byte(fixture.Sample), to)
		},
		"anypb": must(anypb.New(b)).UnmarshalTo,
	} {
		got := typ.NewBuilder().SetField("card", "left over")
		if err := read(got); err != nil || !must(got.Build()).Equal(fixture.Order(fixture.Sample)) {
			t.Errorf("%s reads %v, %v", name, got, err)
		}
	}
}

func TestProtoMerge(t *testing.T) {
	typ := fixture.Type("Order")
	const more = `items { sku: "c" } stock { key: "pear" value: 9 } buyer { name: "Dee" } card: "1"`
	want := fixture.Reference(typ, fixture.Sample)
	proto.Merge(want, fixture.Reference(typ, more))
	explicitZero := must(typ.Decode(dynamic.Binary, append(fixture.Unhex("0a00"), must(fixture.Order(more).Encode(dynamic.Binary))...)))
	for _, from := range []proto.Message{fixture.Reference(typ, more), explicitZero.ToBuilder()} {
		b := fixture.Order(fixture.Sample).ToBuilder()
		proto.Merge(b, from)
		if !proto.Equal(b, want) {
			t.Errorf("merging a %T gives %v", from, b)
		}
	}
}

func TestWritesThroughWhatGetReturns(t *testing.T) {
	start := fixture.Order(`items { sku: "a" maker { email: "m@x" } } seats { key: 5 value { name: "Bo" email: "bo@x" } }`)
	b := start.ToBuilder()
	if err := protorange.Range(b.ProtoReflect(), func(p protopath.Values) error {
		if fd := p.Index(-1).Step.FieldDescriptor(); fd != nil && fd.Name() == "email" {
			p.Index(-2).Value.Message().Clear(fd)
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	fixture.WantContent(t, b, `items { sku: "a" maker {} } seats { key: 5 value { name: "Bo" } }`)
	if n := must(start.Count("..email")); n != 2 {
		t.Errorf("the message that the builder came from has %d emails left", n)
	}
}

func TestNestedMessagesAreBuilders(t *testing.T) {
	b := fixture.Order(`items { sku: "a" } items { sku: "b" }`).ToBuilder()
	m := b.ProtoReflect()
	item := m.Get(fieldOf(m, "items")).List().Get(1).Message().Interface().(*dynamic.Builder)
	other := m.Get(fieldOf(m, "items")).List().Get(1).Message()
	item.SetField("count", 2).FieldBuilder("maker").SetField("name", "Mo")
	b.SetField("items[1].gift", true)
	fixture.WantContent(t, b, `items { sku: "a" } items { sku: "b" count: 2 gift: true maker { name: "Mo" } }`)
	fixture.WantContent(t, item, `sku: "b" count: 2 gift: true maker { name: "Mo" }`)
	if !proto.Equal(other.Interface(), item) {
		t.Errorf("a second value for the place reads %v", other.Interface())
	}

	unset := m.Get(fieldOf(m, "buyer")).Message().Interface().(*dynamic.Builder)
	if err := unset.SetField("name", "x").Err(); !errors.Is(err, dynamic.ErrDetached) || b.Err() != nil || must(b.HasField("buyer")) {
		t.Errorf("a write to an unset message gives %v, and its parent %v", err, b.Err())
	}
}

func TestTheChildOfAValueFromProtoreflectOutlivesItsPlaceToo(t *testing.T) {
	b := fixture.Order(`buyer { name: "Cy" }`).ToBuilder()
	m := b.ProtoReflect()
	buyer := m.Mutable(fieldOf(m, "buyer")).Message().Interface().(*dynamic.Builder)
	friend := buyer.SetField("email", "cy@x").FieldBuilder("friend")
	b.ClearField("buyer")
	friend.SetField("name", "Di")
	fixture.WantContent(t, buyer, `name: "Cy" email: "cy@x" friend { name: "Di" }`)
	fixture.WantContent(t, b, "")
}

func TestAValueThatWasAttachedOutlivesAWriteToManyPlaces(t *testing.T) {
	b := fixture.Type("Order").NewBuilder()
	m := b.ProtoReflect()
	items := m.NewField(fieldOf(m, "items"))
	var held []protoreflect.Message
	for range 100 {
		item := items.List().NewElement().Message()
		if err := proto.Unmarshal(fixture.Unhex("0a0161"), item.Interface()); err != nil {
			t.Fatal(err)
		}
		items.List().Append(protoreflect.ValueOfMessage(item))
		held = append(held, item, item.Mutable(fieldOf(item, "maker")).Message())
	}
	m.Set(fieldOf(m, "items"), items)
	b.SetField("items[*].count", 2).SetField("items[*].maker.name", "Mo")
	for pair := range slices.Chunk(held, 2) {
		item, maker := pair[0], pair[1]
		item.Set(fieldOf(item, "gift"), protoreflect.ValueOfBool(true))
		maker.Set(fieldOf(maker, "email"), protoreflect.ValueOfString("m@x"))
	}
	fixture.WantContent(t, b, strings.Repeat(`items { sku: "a" count: 2 gift: true maker { name: "Mo" email: "m@x" } }`, 100))
}

func TestAMessageThatWasOnlyReadReplacesAnother(t *testing.T) {
	b := fixture.Order(`seats { key: 1 value { name: "Bo" } } seats { key: 2 value { name: "Cy" } }`).ToBuilder()
	seats := b.ProtoReflect().Mutable(fieldOf(b.ProtoReflect(), "seats")).Map()
	one, two := protoreflect.ValueOfInt32(1).MapKey(), protoreflect.ValueOfInt32(2).MapKey()
	read := seats.Get(two)
	seats.Clear(two)
	seats.Set(one, read)
	fixture.WantContent(t, b, `seats { key: 1 value { name: "Cy" } }`)
}

func TestAReadThroughProtoreflectChangesNoBytes(t *testing.T) {
	// The buyer is split in two records. The blob is so large that Build keeps the builder's cells.
	data := fixture.Unhex("32030a0161 0a0162 3203120163 5a808001" + strings.Repeat("00", 1<<14))
	m := must(fixture.Type("Order").Decode(dynamic.Binary, data))
	for round := range 2 {
		b := m.ToBuilder()
		b.ProtoReflect().Get(fieldOf(b.ProtoReflect(), "buyer"))
		m = must(b.SetField("order_id", "b").Build())
		if got := must(m.Encode(dynamic.Binary)); !bytes.Equal(got, data) {
			t.Fatalf("round %d: got %.20x, want %.20x", round, got, data)
		}
	}
}

func TestSwappingAndReusingKeepValues(t *testing.T) {
	b := fixture.Order(`items { sku: "a" } items { sku: "b" } buyer { name: "Cy" }`).ToBuilder()
	m := b.ProtoReflect()
	items := m.Mutable(fieldOf(m, "items")).List()
	first, second := items.Get(0), items.Get(1)
	items.Set(0, second)
	items.Set(1, first)
	fixture.WantContent(t, b, `items { sku: "b" } items { sku: "a" } buyer { name: "Cy" }`)

	buyer := m.Get(fieldOf(m, "buyer")).Message().Interface().(*dynamic.Builder)
	if err := proto.Unmarshal(must(fixture.Order(`buyer { name: "Di" }`).Encode(dynamic.Binary)), b); err != nil {
		t.Fatal(err)
	}
	fixture.WantContent(t, buyer, `name: "Cy"`)
}

// Input from outside reaches protoreflect's writes, so what is wrong with it cannot panic.
func TestInvalidInputIsAnError(t *testing.T) {
	deep := strings.Repeat(`{"friend":`, 150) + "{}" + strings.Repeat("}", 150)
	deepList := strings.Repeat(`{"id":1,"inner":[`, 150) + `{"id":1}` + strings.Repeat("]}", 150)
	if err := protojson.Unmarshal([]byte(deep), fixture.Type("Person").NewBuilder()); err != nil {
		t.Errorf("what dynamicpb takes gives %v", err)
	}
	for _, c := range []struct {
		typ, json string
		want      error
	}{
		{"Person", deep, dynamic.ErrLimit},
		{"Box", deepList, dynamic.ErrLimit},
		{"Box", `{"id":1,"size":7}`, dynamic.ErrValue},
		{"Box", `{"id":1,"inner":[{"id":1,"size":7}]}`, dynamic.ErrValue},
		{"Box", `{"inner":[{"id":1}]}`, dynamic.ErrRequired},
	} {
		b := must(fixture.Type(c.typ).Decode(dynamic.Binary, nil, dynamic.AllowPartial(), dynamic.MaxDepth(120))).ToBuilder()
		if err := protojson.Unmarshal([]byte(c.json), b); !errors.Is(err, c.want) {
			t.Errorf("%.40s gives %v, want %v", c.json, err, c.want)
		}
		if _, err := proto.Marshal(b); !errors.Is(err, c.want) {
			t.Errorf("%.40s then marshals with %v, want %v", c.json, err, c.want)
		}
		if err := (proto.UnmarshalOptions{AllowPartial: true}).Unmarshal(nil, b); err != nil || b.Err() != nil {
			t.Errorf("the builder cannot be used again: %v", err)
		}
	}
}

func TestUnmarshalOptions(t *testing.T) {
	person := fixture.Type("Person")
	for _, c := range []struct {
		options  proto.UnmarshalOptions
		in, want string
		err      error
	}{
		{proto.UnmarshalOptions{}, "1201 62 7801", "1201 62 7801", nil},
		{proto.UnmarshalOptions{Merge: true}, "1201 62", "0a01 61 1201 62", nil},
		{proto.UnmarshalOptions{DiscardUnknown: true}, "1201 62 7801", "1201 62", nil},
		{proto.UnmarshalOptions{RecursionLimit: 2}, "1a00", "1a00", nil},
		{proto.UnmarshalOptions{RecursionLimit: 2}, "1a02 1a00", "", dynamic.ErrLimit},
		{proto.UnmarshalOptions{}, "1205 62", "", dynamic.ErrMalformed},
	} {
		b := person.NewBuilder().SetField("name", "a")
		err := c.options.Unmarshal(fixture.Unhex(c.in), b)
		if got := must(proto.Marshal(b)); !errors.Is(err, c.err) || !bytes.Equal(got, fixture.Unhex(c.want)) {
			t.Errorf("%s under %+v gives %x, %v", c.in, c.options, got, err)
		}
	}
}

func TestBuildersThatHoldNoMessageDoNotMarshal(t *testing.T) {
	parent := fixture.Type("Order").NewBuilder()
	detached := parent.FieldBuilder("buyer")
	parent.ClearField("buyer")
	for name, b := range map[string]*dynamic.Builder{
		"nil": nil, "zero": {}, "detached": detached,
		"failed":       fixture.Type("Order").NewBuilder().SetField("total", "x"),
		"failed child": fixture.Type("Order").NewBuilder().FieldBuilder("absent"),
	} {
		_, binary := proto.Marshal(b)
		_, text := protojson.Marshal(b)
		if binary == nil || text == nil {
			t.Errorf("a %s builder marshals with %v and %v", name, binary, text)
		}
	}
	if err := proto.Unmarshal(nil, new(dynamic.Builder)); err == nil || !strings.Contains(err.Error(), "Type.NewBuilder") {
		t.Errorf("unmarshalling into a zero Builder gives %v", err)
	}
}

func TestExtensionsThroughPackageProto(t *testing.T) {
	b := fixture.FromText("Box", `id: 1 [legacy.scratches]: [4, 5]`).ToBuilder()
	sticker, scratches := must(fixture.Types().FindExtensionByName("legacy.sticker")), must(fixture.Types().FindExtensionByName("legacy.scratches"))
	proto.SetExtension(b, sticker, "up")
	if list := proto.GetExtension(b, scratches).(protoreflect.List); list.Len() != 2 || list.Get(1).Int() != 5 {
		t.Errorf("got a list of %d", list.Len())
	}
	fixture.WantContent(t, b, `id: 1 [legacy.sticker]: "up" [legacy.scratches]: [4, 5]`)

	// A generated extension comes out as its own Go type, whether or not the schema has it.
	value := &gofeaturespb.GoFeatures{LegacyUnmarshalJsonEnum: new(true)}
	want := &descriptorpb.FeatureSet{}
	proto.SetExtension(want, gofeaturespb.E_Go, value)
	for _, r := range []*dynamic.Resolver{dynamic.NewResolver(), dynamic.NewResolver(gofeaturespb.File_google_protobuf_go_features_proto)} {
		features := must(r.Type("google.protobuf.FeatureSet")).NewBuilder()
		proto.SetExtension(features, gofeaturespb.E_Go, value)
		got := proto.GetExtension(features, gofeaturespb.E_Go).(*gofeaturespb.GoFeatures)
		if !proto.Equal(got, value) || !bytes.Equal(must(proto.Marshal(features)), must(proto.Marshal(want))) {
			t.Errorf("got %v in %v", got, features)
		}
		proto.ClearExtension(features, gofeaturespb.E_Go)
		if proto.HasExtension(features, gofeaturespb.E_Go) {
			t.Errorf("%v is left", features)
		}
	}
}

func TestGoroutinesShareABuilderThatNobodyWrites(t *testing.T) {
	b := fixture.Order(fixture.Sample).ToBuilder().SetField("items[0].maker.name", "Mo").SetField(`stock["fig"]`, 3).AddRepeatedField("sizes", 1, 2, 3)
	want := must(b.Clone().Build()).Proto()
	b.SetField("buyer.name", "Cy")
	shared := b.ProtoReflect()
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if !proto.Equal(shared.Interface(), want) || !proto.Equal(proto.Clone(b), want) || must(b.GetField("buyer")).String() == "" {
				t.Errorf("read %v", b)
			}
		})
	}
	group.Wait()
}
