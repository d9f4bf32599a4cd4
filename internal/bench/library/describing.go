package library

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
)

// This file has the operations that work from data alone, or from a type alone. No library does the same, so each
// peer is the simplest program that gives a like result, and only a part of the two results is compared.

// byNumber reads a message with no schema. Bytes that parse as records are taken for a message.
func byNumber(data []byte) (fields map[protowire.Number][]any, ok bool) {
	fields = map[protowire.Number][]any{}
	for len(data) > 0 {
		number, wireType, size := protowire.ConsumeField(data)
		if size < 0 {
			return nil, false
		}
		var value any
		switch body := data[protowire.SizeTag(number):size]; wireType {
		case protowire.VarintType:
			value, _ = protowire.ConsumeVarint(body)
		case protowire.BytesType:
			content, _ := protowire.ConsumeBytes(body)
			if value, ok = byNumber(content); !ok {
				value = string(content)
			}
		default:
			value = body
		}
		fields[number], data = append(fields[number], value), data[size:]
	}
	return fields, true
}

// digestNames takes the names in a JSON object, or in the one at its member.
func digestNames(a *answer, document []byte, member string) error {
	if !a.thorough {
		return nil
	}
	var object map[string]json.RawMessage
	err := json.Unmarshal(document, &object)
	if member != "" && err == nil {
		return digestNames(a, object[member], "")
	}
	for name := range object {
		a.text(name)
	}
	return err
}

// encodeByNumber compares the numbers of the outer message.
func encodeByNumber(p *pair) (contest, error) {
	return contest{func(a *answer) error {
		var out bytes.Buffer
		m, err := inspect.Raw(p.data, dynamic.Lend())
		if err == nil {
			err = m.EncodeByNumber(&out)
		}
		if err != nil {
			return err
		}
		return digestNames(a, out.Bytes(), "")
	}, []side{func(a *answer) error {
		fields, _ := byNumber(p.data)
		out, err := json.Marshal(fields)
		if err != nil {
			return err
		}
		return digestNames(a, out, "")
	}}, sameValues}, nil
}

// declare writes a message that has the fields of all the samples, each with the type of its first value.
func declare(out *strings.Builder, name, indent string, samples []any) {
	all := map[protowire.Number][]any{}
	for _, sample := range samples {
		fields, _ := sample.(map[protowire.Number][]any)
		for number, values := range fields {
			all[number] = append(all[number], values...)
		}
	}
	fmt.Fprintf(out, "%smessage %s {\n", indent, name)
	for _, number := range slices.Sorted(maps.Keys(all)) {
		typ := "bytes"
		switch all[number][0].(type) {
		case uint64:
			typ = "int64"
		case map[protowire.Number][]any:
			typ = "Field" + strconv.Itoa(int(number))
			declare(out, typ, indent+"  ", all[number])
		}
		fmt.Fprintf(out, "%s  repeated %s field%d = %[3]d;\n", indent, typ, number)
	}
	fmt.Fprintf(out, "%s}\n", indent)
}

// inferSchema compares the numbers that the first message declares.
func inferSchema(p *pair) (contest, error) {
	field := regexp.MustCompile(`(?m)^  \S.* field\d+ = (\d+)`)
	digest := func(a *answer, file string) {
		if a.thorough {
			first, _, _ := strings.Cut(file, "\n}")
			for _, match := range field.FindAllStringSubmatch(first, -1) {
				a.text(match[1])
			}
		}
	}
	return readsBeside(func(a *answer) error {
		m, err := inspect.Raw(p.data, dynamic.Lend())
		if err != nil {
			return err
		}
		file, err := inspect.Infer(slices.Values([]*dynamic.Message{m}))
		digest(a, file)
		return err
	}, func(a *answer) {
		var file strings.Builder
		fields, _ := byNumber(p.data)
		declare(&file, "Message", "", []any{fields})
		digest(a, file.String())
	})
}

// fill gives each field of m a value, down to so many levels.
func fill(m protoreflect.Message, levels int) {
	valueFor := func(field protoreflect.FieldDescriptor, zero protoreflect.Value) protoreflect.Value {
		switch field.Kind() {
		case protoreflect.MessageKind:
			fill(zero.Message(), levels-1)
		case protoreflect.StringKind, protoreflect.Int32Kind, protoreflect.Int64Kind, protoreflect.Uint64Kind:
			return valueOf(field, 1, NewText)
		}
		return zero
	}
	for i, fields := 0, m.Descriptor().Fields(); i < fields.Len() && levels > 0; i++ {
		switch field := fields.Get(i); {
		case field.IsMap():
			entries := m.Mutable(field).Map()
			entries.Set(field.MapKey().Default().MapKey(), valueFor(field.MapValue(), entries.NewValue()))
		case field.IsList():
			list := m.Mutable(field).List()
			list.Append(valueFor(field, list.NewElement()))
		default:
			m.Set(field, valueFor(field, m.NewField(field)))
		}
	}
}

// makeExample compares whether the sample's number and its list have values.
func makeExample(p *pair) (contest, error) {
	const levels = 3
	list, _ := p.elements()
	return readsBeside(func(a *answer) error {
		m, err := inspect.Example(p.typ)
		if err == nil && a.thorough {
			hasNumber, _ := m.HasField(p.number[0])
			hasList, _ := m.HasField(list)
			a.truth(hasNumber && hasList)
		}
		return err
	}, func(a *answer) {
		m := p.theirs.New()
		if fill(m, levels); a.thorough {
			a.truth(m.Has(p.number[0]) && p.listOf(m).Len() > 0)
		}
	})
}

// makeRandomExample compares the types of the results, since any field may be unset.
func makeRandomExample(p *pair) (contest, error) {
	const levels = 3
	var index uint64
	return readsBeside(func(a *answer) error {
		index++
		m, err := inspect.RandomExample(p.typ, 1, index)
		a.text(m.Type().String())
		return err
	}, func(a *answer) {
		m := p.theirs.New()
		fill(m, levels)
		a.text(string(m.Descriptor().FullName()))
	})
}

// define returns a JSON Schema for a message, and adds those that it refers to.
func define(desc protoreflect.MessageDescriptor, defs map[string]any) map[string]any {
	properties := map[string]any{}
	for i := range desc.Fields().Len() {
		field := desc.Fields().Get(i)
		property := map[string]any{"type": field.Kind().String()}
		if inner := field.Message(); inner != nil {
			name := string(inner.FullName())
			if property = map[string]any{"$ref": "#/$defs/" + name}; defs[name] == nil {
				defs[name] = true // for a type that holds itself
				defs[name] = define(inner, defs)
			}
		}
		if field.IsList() {
			property = map[string]any{"type": "array", "items": property}
		}
		properties[field.JSONName()] = property
	}
	return map[string]any{"type": "object", "properties": properties}
}

// describeAsJSONSchema compares the names of the outer message's properties.
func describeAsJSONSchema(p *pair) (contest, error) {
	digest := func(a *answer, document []byte, err error) error {
		if err != nil {
			return err
		}
		return digestNames(a, document, "properties")
	}
	return contest{func(a *answer) error {
		document, err := inspect.JSONSchema(p.typ)
		return digest(a, document, err)
	}, []side{func(a *answer) error {
		defs := map[string]any{}
		root := define(p.typ.Descriptor(), defs)
		root["$defs"] = defs
		document, err := json.MarshalIndent(root, "", "  ")
		return digest(a, document, err)
	}}, sameValues}, nil
}
