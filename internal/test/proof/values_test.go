package proof

import (
	"fmt"
	"iter"
	"reflect"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/model"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
)

// reader is what a Message and a Builder have in common.
type reader interface {
	dynamic.MessageOrBuilder
	Type() *dynamic.Type
	GetField(field any) (dynamic.Value, error)
	HasField(field any) (bool, error)
	Len(field any) (int, error)
	Count(field any) (int, error)
	Select(field any) iter.Seq2[dynamic.Match, error]
	Fields() iter.Seq2[protoreflect.FieldDescriptor, dynamic.Value]
	WhichOneof(name string) (protoreflect.FieldDescriptor, error)
	UnknownFields() []byte
	MissingRequired() []string
}

// read copies into a model all that r shows through Fields and UnknownFields.
func read(r reader) *model.Message {
	m := model.New(r.Type().Descriptor())
	for fd, v := range r.Fields() {
		m.Fields = append(m.Fields, readField(fd, v))
	}
	m.Unknown = r.UnknownFields()
	return m
}

func readField(fd protoreflect.FieldDescriptor, v dynamic.Value) *model.Field {
	f := &model.Field{Desc: fd}
	if !fd.IsList() && !fd.IsMap() {
		f.Values = []model.Value{readValue(fd, v)}
		return f
	}
	for key, element := range v.All() {
		if fd.IsMap() {
			f.Keys = append(f.Keys, readValue(fd.MapKey(), key))
		}
		f.Values = append(f.Values, readValue(model.Element(fd), element))
	}
	if v.Len() != len(f.Values) {
		panic(fmt.Sprintf("%s has Len %d, but All gives %d", fd.Name(), v.Len(), len(f.Values)))
	}
	return f
}

func readValue(fd protoreflect.FieldDescriptor, v dynamic.Value) model.Value {
	switch fd.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		return model.Value{Message: read(must(dynamic.As[*dynamic.Message](v)))}
	case protoreflect.BoolKind:
		return scalarAs[bool](v)
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind, protoreflect.EnumKind:
		return scalarAs[int32](v)
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return scalarAs[int64](v)
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return scalarAs[uint32](v)
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return scalarAs[uint64](v)
	case protoreflect.FloatKind:
		return scalarAs[float32](v)
	case protoreflect.DoubleKind:
		return scalarAs[float64](v)
	case protoreflect.StringKind:
		return scalarAs[string](v)
	default:
		data := must(dynamic.As[[]byte](v))
		defer scribble(data)
		return model.Scalar(data)
	}
}

func scalarAs[T any](v dynamic.Value) model.Value { return model.Scalar(must(dynamic.As[T](v))) }

// scribble overwrites bytes that dynpb took in or gave out, and must not share.
func scribble(data []byte) {
	for i := range data {
		data[i] = 0xee
	}
}

// goValue returns v in one of the Go forms that the field fd accepts.
func goValue(choice *sample.Maker, fd protoreflect.FieldDescriptor, v model.Value) any {
	if v.Message != nil {
		return goMessage(choice, v.Message)
	}
	natural := v.Go(fd)
	if choice.OneIn(2) {
		return natural
	}
	switch n := natural.(type) {
	case int32:
		return int(n)
	case uint32:
		return int64(n)
	case float32:
		return float64(n)
	case protoreflect.EnumNumber:
		if named := fd.Enum().Values().ByNumber(n); named != nil {
			return string(named.Name())
		}
		return int(n)
	default:
		return natural
	}
}

func goMessage(choice *sample.Maker, m *model.Message) any {
	typ := typeOf(m.Desc)
	switch choice.IntN(4) {
	case 0:
		return decode(typ, m.Encode())
	case 1:
		return decode(typ, m.Encode()).Proto()
	case 2:
		b := typ.NewBuilder()
		for _, f := range m.Fields {
			b.SetField(f.Desc, goField(choice, f))
		}
		return b
	default:
		fields := map[string]any{}
		for _, f := range m.Fields {
			fields[model.Name(f.Desc)] = goField(choice, f)
		}
		return fields
	}
}

// goField returns the whole of f: a value, a slice or a map.
func goField(choice *sample.Maker, f *model.Field) any {
	values := make([]any, len(f.Values))
	for i, v := range f.Values {
		values[i] = goValue(choice, model.Element(f.Desc), v)
	}
	switch {
	case f.Desc.IsMap():
		keyType := reflect.TypeOf(model.Value{}.Go(f.Desc.MapKey()))
		entries := reflect.MakeMap(reflect.MapOf(keyType, reflect.TypeFor[any]()))
		for i, key := range f.Keys {
			entries.SetMapIndex(reflect.ValueOf(key.Go(f.Desc.MapKey())), reflect.ValueOf(values[i]))
		}
		return entries.Interface()
	case !f.Desc.IsList():
		return values[0]
	case f.Desc.Message() != nil || choice.OneIn(2):
		return values
	default:
		typed := reflect.Zero(reflect.SliceOf(reflect.TypeOf(model.Value{}.Go(f.Desc))))
		for _, v := range f.Values {
			typed = reflect.Append(typed, reflect.ValueOf(v.Go(f.Desc)))
		}
		return typed.Interface()
	}
}
