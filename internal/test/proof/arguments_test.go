package proof

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/model"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
)

type (
	namedInt    int16
	namedString string
	namedBytes  []byte
	namedByte   byte
	namedMap    map[namedString]any
	loop        []loop
)

// oddities returns Go values that a caller might pass by mistake, or on purpose.
func oddities() []any {
	var pointer any
	pointer = &pointer
	list, object, ring := []any{nil}, map[string]any{}, loop{nil}
	list[0], object["all"], object["one_all"], ring[0] = list, object, object, ring
	typ := allType("proto3")
	return []any{
		nil, true, "", "RED", "\xff", "1", "one_int32", []byte(nil), []byte{0xff}, namedInt(3), namedString("a"), namedBytes("a"), []namedByte{1},
		0, -1, 1, int8(-128), uint8(255), uintptr(1), int64(1) << 31, int64(1) << 32, int64(1)<<53 + 1, int64(math.MinInt64), uint64(math.MaxUint64),
		1.0, 0.5, float32(0.1), math.NaN(), math.Inf(-1), 1e39, 1e19, complex(1, 0), json.Number("1"), big.NewInt(1), new(int), (*int)(nil),
		time.Time{}, time.Unix(1<<40, 0), time.Unix(-1, 1), time.Duration(math.MinInt64), struct{}{}, struct{ hidden int }{1}, errors.New("a"),
		[2]int{1, 2}, [2]byte{1, 2}, []int(nil), []any{nil}, [][]int{{1}}, map[string]any(nil), map[any]any{nil: 1}, map[any]any{1: 1, int8(1): 2},
		map[float64]int{math.NaN(): 1}, namedMap{"id": 1}, map[string]any{"": 1}, map[string]any{".": 1}, map[string]any{"..id": 1},
		map[string]any{"one_int32": 1, "oneInt32": 2}, map[string]any{"pick_bool": true, "pick_string": ""}, map[string]any{"key": nil},
		func() {}, make(chan int), pointer, list, object, ring, reflect.ValueOf(1),
		protoreflect.EnumNumber(-1), protoreflect.FieldNumber(0), protoreflect.Value{}, protoreflect.ValueOfInt32(1), structpb.NullValue(0),
		typ.Descriptor(), typ.Descriptor().Fields().ByName("map_int32_all").MapKey(), typ.Descriptor().Fields().ByName("one_color").Enum().Values().Get(1),
		(*anypb.Any)(nil), &anypb.Any{TypeUrl: "\xff"}, &timestamppb.Timestamp{Nanos: -1}, &structpb.Value{}, &dynamicpb.Message{}, (*dynamicpb.Message)(nil),
		&structpb.ListValue{Values: []*structpb.Value{nil}}, dynamicpb.NewMessageType(typ.Descriptor()).Zero(), []proto.Message{nil},
		dynamic.Value{}, &dynamic.Value{}, dynamic.Match{}, &dynamic.Message{}, (*dynamic.Message)(nil), &dynamic.Builder{}, (*dynamic.Builder)(nil),
		&dynamic.Path{}, (*dynamic.Path)(nil), &dynamic.Filter{}, (*dynamic.Filter)(nil), &dynamic.Type{}, (*dynamic.Type)(nil),
		typ, typ.Default(), typ.NewBuilder().SetField("absent", 1), must(typ.Path("many_all[*]")), must(typ.Default().GetField("map_int32_all")),
	}
}

// randomValue returns an oddity, a value that suits some field, or a nest of them.
func randomValue(s *specimen, odd []any, depth int) any {
	fd := sample.Pick(s.Maker, s.Fields(s.want.Desc))
	switch n := s.IntN(8); {
	case n == 0:
		return goValue(s.Maker, model.Element(fd), s.Value(model.Element(fd), 0))
	case n == 1:
		return must(decode(s.typ, s.data).GetField(fd))
	case n == 2 && depth > 0:
		return []any{randomValue(s, odd, depth-1), randomValue(s, odd, depth-1)}[:s.IntN(3)]
	case n == 3 && depth > 0:
		return map[string]any{sample.Pick(s.Maker, []string{model.Name(fd), "id", "key", "value"}): randomValue(s, odd, depth-1)}
	case n == 4 && depth > 0:
		return map[int64]any{s.Int64() >> s.IntN(64): randomValue(s, odd, depth-1)}
	default:
		return sample.Pick(s.Maker, odd)
	}
}

func anyGoValue(maker *sample.Maker, syntax string) error {
	s, odd := newSpecimen(maker, syntax), oddities()
	var field any = sample.Pick(maker, s.Fields(s.want.Desc))
	m, value := decode(s.typ, s.data), randomValue(s, odd, 2)
	switch maker.IntN(6) {
	case 0:
		field = randomValue(s, odd, 1)
	case 1:
		field = newQuery(s).path
	case 2:
		m = fuzzType(wellKnown).Default()
		field = sample.Pick(maker, model.Declared(m.Type().Descriptor()))
	}
	_, pathErr := s.typ.Path("many_all[one_int32 == ? || one_string == ?].map_int32_color[?]", value, value, value)
	_, filterErr := s.typ.Filter("one_double < ?", value)
	if err := errors.Join(readsTidily(m, field), writesTidily(m, field, value), tidy(pathErr), tidy(filterErr)); err != nil {
		return fmt.Errorf("a %T with a %T: %w", field, value, err)
	}
	return nil
}

func TestRandomGoValues(t *testing.T) { forSeeds(t, 300, anyGoValue) }

// TestNoArgumentPanics calls every method of every type with each oddity that
// fits a parameter, and with zero for the other parameters.
func TestNoArgumentPanics(t *testing.T) {
	t.Parallel()
	typ, odd := allType("proto3"), oddities()
	odd = append(odd, dynamic.Format(-1), dynamic.Format(99), dynamic.JSON, dynamic.MaxDepth(-1), dynamic.MaxSize(-1), dynamic.Hex("?"), math.MinInt)
	m := decode(typ, unhex("0801 fa01 01 07"))
	receivers := []func() any{
		func() any { return resolver() },
		func() any { return typ },
		func() any { return m },
		func() any { return m.ToBuilder() },
		func() any { return m.ToBuilder().FieldBuilder("absent") },
		func() any { return must(m.GetField("many_int32")) },
		func() any { return must(typ.Filter("one_int32 == 1")) },
	}
	for _, zero := range []any{
		new(dynamic.Resolver), new(dynamic.Type), new(dynamic.Message), new(dynamic.Builder), new(dynamic.Path), new(dynamic.Filter),
		new(dynamic.Error),
	} {
		receivers = append(receivers,
			func() any { return reflect.New(reflect.TypeOf(zero).Elem()).Interface() },
			func() any { return reflect.Zero(reflect.TypeOf(zero)).Interface() })
	}
	for _, receiver := range append(receivers, func() any { return dynamic.Value{} }, func() any { return dynamic.Match{} }) {
		for method := range reflect.TypeOf(receiver()).Methods() {
			for _, args := range argumentLists(method.Type, 1, odd) {
				callAndDrain(t, fmt.Sprintf("%T.%s", receiver(), method.Name), reflect.ValueOf(receiver()).Method(method.Index), args)
			}
		}
	}
	for name, function := range map[string]any{
		"NewResolver": dynamic.NewResolver, "Get": dynamic.Get[int], "As": dynamic.As[[]any], "As of a channel": dynamic.As[chan int],
	} {
		for _, args := range argumentLists(reflect.TypeOf(function), 0, odd) {
			callAndDrain(t, name, reflect.ValueOf(function), args)
		}
	}
}

// argumentLists returns lists for the parameters of f, from the given one on.
func argumentLists(f reflect.Type, from int, odd []any) [][]reflect.Value {
	var zeros []reflect.Value
	for i := from; i < f.NumIn(); i++ {
		if f.IsVariadic() && i == f.NumIn()-1 {
			zeros = append(zeros, reflect.Zero(f.In(i).Elem()))
		} else {
			zeros = append(zeros, reflect.Zero(f.In(i)))
		}
	}
	lists := [][]reflect.Value{zeros}
	for i, zero := range zeros {
		for _, v := range odd {
			if v != nil && reflect.TypeOf(v).AssignableTo(zero.Type()) {
				list := append([]reflect.Value{}, zeros...)
				list[i] = reflect.ValueOf(v)
				lists = append(lists, list)
			}
		}
	}
	return lists
}

func callAndDrain(t *testing.T, name string, f reflect.Value, args []reflect.Value) {
	err := try(func() error {
		for _, result := range f.Call(args) {
			if result.Kind() == reflect.Func && result.Type().CanSeq2() {
				for range result.Seq2() {
					continue // running it is the test
				}
			}
		}
		return nil
	})
	if err != nil {
		var types []reflect.Type
		for _, arg := range args {
			types = append(types, arg.Type())
		}
		t.Errorf("%s%v: %v", name, types, err)
	}
}

// TestEveryValueInEveryField also checks that no number changes on its way in.
func TestEveryValueInEveryField(t *testing.T) {
	t.Parallel()
	odd := oddities()
	for _, typ := range []*dynamic.Type{allType("proto2"), fuzzType(wellKnown)} {
		for _, fd := range model.Declared(typ.Descriptor()) {
			for i, v := range odd {
				if err := try(func() error { return goesInExactly(typ, fd, v) }); err != nil {
					t.Errorf("%s, oddity %d, a %T: %v", fd.Name(), i, v, err)
				}
			}
		}
	}
}

func goesInExactly(typ *dynamic.Type, fd protoreflect.FieldDescriptor, v any) error {
	b := typ.NewBuilder().SetField(fd, v)
	if b.Err() != nil {
		return givesOnlyItsError(b)
	}
	got := must(model.Decode(typ.Descriptor(), encode(snapshot(b))))
	if given := reflect.ValueOf(v); fd.Message() == nil && (given.CanInt() || given.CanUint()) {
		float := fd.Kind() == protoreflect.FloatKind || fd.Kind() == protoreflect.DoubleKind
		if stored := got.Read(fd).Go(fd); !float && fmt.Sprintf("%d", stored) != fmt.Sprintf("%d", v) {
			return fmt.Errorf("%d goes in as %v", v, stored)
		}
	}
	return holds(b, got.String())
}
