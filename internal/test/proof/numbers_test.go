package proof

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/proof/model"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
)

// somePlace returns a scalar that is set in m, by name and by number, or a nil field. It passes
// by maps and payloads, whose steps differ without a schema.
func somePlace(maker *sample.Maker, m *model.Message) (named, numbered string, last protoreflect.FieldDescriptor) {
	for len(m.Fields) > 0 && !model.IsAny(m.Desc) {
		f := sample.Pick(maker, m.Fields)
		if f.Desc.IsMap() || len(f.Values) == 0 {
			break
		}
		i, brackets := maker.IntN(len(f.Values)), ""
		if f.Desc.IsList() {
			brackets = sample.Pick(maker, []string{fmt.Sprintf("[%d]", i), "[*]"})
		}
		named += "." + model.Name(f.Desc) + brackets
		numbered += fmt.Sprintf(".%d%s", f.Desc.Number(), brackets)
		if f.Desc.Message() == nil {
			return named, numbered, f.Desc
		}
		if brackets == "[*]" { // the other elements may lack the field
			break
		}
		m = f.Values[i].Message
	}
	return "", "", nil
}

func TestAnEditByNumberEqualsTheEditByName(t *testing.T) {
	forSpecimens(t, irregularSamples, func(s *specimen) error {
		named, numbered, last := somePlace(s.Maker, s.want)
		if last == nil {
			return nil
		}
		// Only a schema tells which records are shadowed, or that a zero need not be written.
		data := encode(decode(s.typ, s.data), dynamic.Canonical(), dynamic.DiscardUnknown())
		typed, raw := decode(s.typ, data), must(inspect.Raw(data))
		set := snapshot(typed.ToBuilder().SetField(named, goValue(s.Maker, last, s.Value(last, 0))))
		place := strings.TrimSuffix(named, "[*]")
		if place != named {
			place += "[0]"
		}
		value, kind := must(set.GetField(place)), last.Kind().String()
		var plain any = value
		switch last.Kind() {
		case protoreflect.EnumKind:
			kind, plain = "int32", must(dynamic.As[int32](value))
		case protoreflect.StringKind: // which in proto2 need not be UTF-8
			kind, plain = "bytes", must(dynamic.As[[]byte](value))
		}
		isNegative := strings.HasPrefix(value.String(), "-") || last.Enum() != nil && plain.(int32) < 0 // which needs its type
		paths := []string{numbered + ".as(" + kind + ")"}
		if slices.Contains([]string{"bytes", "int32", "int64", "uint32", "uint64", "bool"}, kind) && !last.IsPacked() && !isNegative {
			paths = append(paths, numbered)
		}
		for _, path := range paths {
			same := func(what string, byName, byNumber *dynamic.Builder) error {
				if got, want := encode(snapshot(byNumber)), encode(snapshot(byName)); !bytes.Equal(got, want) {
					return fmt.Errorf("in %x, to %s %s gives\n%x, but %s gives\n%x", data, what, path, got, named, want)
				}
				return nil
			}
			err := same("clear", typed.ToBuilder().ClearField(named), raw.ToBuilder().ClearField(path))
			if must(set.HasField(place)) {
				err = errors.Join(err, same("set", set.ToBuilder(), raw.ToBuilder().SetField(path, plain)))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
