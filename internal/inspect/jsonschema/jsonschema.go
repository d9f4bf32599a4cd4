// Package jsonschema describes the JSON of a message type in JSON Schema 2020-12.
package jsonschema

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/wire"
)

// Of returns the schema of what the JSON writer makes of the type under the options.
func Of(t *wire.Table, options encoding.WriteOptions) ([]byte, error) {
	if err := t.Schema.CheckHex(options.Hex); err != nil {
		return nil, err
	}
	w := writer{WriteOptions: options, refs: map[protoreflect.FullName]string{t.Desc.FullName(): "#"}}
	root := append(object{{"$schema", `"https://json-schema.org/draft/2020-12/schema"`}}, w.message(t)...)
	var defs object
	for i := 0; i < len(w.pending); i++ {
		defs.add(w.pending[i].name, w.pending[i].describe().String())
	}
	if len(defs) > 0 {
		slices.SortFunc(defs, func(a, b member) int { return strings.Compare(a.name, b.name) })
		root.add("$defs", defs.String())
	}
	var out bytes.Buffer
	err := json.Indent(&out, []byte(root.String()), "", "  ")
	return out.Bytes(), err
}

type writer struct {
	encoding.WriteOptions
	// refs has the reference to each type that has been met, and pending their definitions.
	refs    map[protoreflect.FullName]string
	pending []definition
}

type definition struct {
	name     string
	describe func() object
}

// ref returns a reference to a type, and has it described once.
func (w *writer) ref(name protoreflect.FullName, describe func() object) object {
	if w.refs[name] == "" {
		w.refs[name] = "#/$defs/" + string(name)
		w.pending = append(w.pending, definition{string(name), describe})
	}
	return object{{"$ref", quote(w.refs[name])}}
}

func (w *writer) message(t *wire.Table) object {
	if t.WellKnown != wire.Ordinary {
		return w.wellKnown(t, false)
	}
	names := encoding.NamesOf(t)
	var properties, required, oneofs []string
	for i := range names.Members {
		m := &names.Members[i]
		name := m.JSONName(w.ProtoNames)
		if name == "" { // JSON cannot hold the field
			continue
		}
		properties = append(properties, name+":"+w.field(m).String())
		if m.Required {
			required = append(required, name)
		}
	}
	for _, oneof := range t.Oneofs {
		if len(oneof.Fields) > 1 {
			oneofs = append(oneofs, w.oneof(names, oneof).String())
		}
	}
	s := titled(t.Desc, commentOn(t.Desc))
	s.add("type", `"object"`)
	s.add("properties", braces(properties))
	s.add("additionalProperties", "false")
	if len(required) > 0 {
		s.add("required", array(required))
	}
	if len(oneofs) > 0 {
		s.add("allOf", array(oneofs))
	}
	return s
}

// oneof allows exactly one of these: each member being set, and none being set.
func (w *writer) oneof(names *encoding.Names, oneof *wire.Oneof) object {
	var cases []string
	for _, f := range oneof.Fields {
		m := names.Of(f)
		name := m.JSONName(w.ProtoNames)
		if name == "" {
			continue
		}
		isSet := object{{"required", "[" + name + "]"}}
		if w.allowsNull(m) {
			isSet.add("properties", `{`+name+`: {"not": {"type": "null"}}}`)
		}
		cases = append(cases, isSet.String())
	}
	none := `{"not": {"anyOf": ` + array(cases) + `}}`
	return object{{"oneOf", array(append(cases, none))}}
}

func (w *writer) allowsNull(m *encoding.Member) bool {
	return w.EmitNulls && m.UnsetIsNull() && !m.Required
}

func (w *writer) field(m *encoding.Member) (s object) {
	if comment := commentOn(m.Desc); comment != "" {
		s.add("description", quote(comment))
	}
	if options, _ := m.Desc.Options().(*descriptorpb.FieldOptions); options.GetDeprecated() {
		s.add("deprecated", "true")
	}
	switch value := w.value(m.Element()); {
	case m.IsMap():
		s.add("type", `"object"`)
		if keys := keysOf(m.Key); keys != "" {
			s.add("propertyNames", keys)
		}
		s.add("additionalProperties", value.String())
	case m.Repeated:
		s.add("type", `"array"`)
		s.add("items", value.String())
	case w.allowsNull(m):
		s.add("anyOf", array([]string{value.String(), `{"type": "null"}`}))
	default:
		s = append(s, value...)
	}
	return s
}

func (w *writer) value(f *wire.Field) object {
	switch {
	case f.Enum != nil && f.Enum.Null:
		return object{{"type", `["null", "integer"]`}}
	case f.Enum != nil:
		return w.ref(f.Enum.Desc.FullName(), func() object { return w.enum(f.Enum) })
	case f.Message == nil:
		return scalar(f, f.IsHex(w.Hex))
	case f.Message.WellKnown != wire.Ordinary:
		return w.wellKnown(f.Message, f.WrapsHex(w.Hex))
	}
	return w.ref(f.Message.Desc.FullName(), func() object { return w.message(f.Message) })
}

func titled(d protoreflect.Descriptor, description string) object {
	s := object{{"title", quote(string(d.Name()))}}
	if description != "" {
		s.add("description", quote(description))
	}
	return s
}

// commentOn returns the comments above and after a declaration, without the space after each "//".
func commentOn(d protoreflect.Descriptor) string {
	if d.ParentFile() == nil {
		return ""
	}
	place := d.ParentFile().SourceLocations().ByDescriptor(d)
	var lines []string
	for line := range strings.Lines(place.LeadingComments + place.TrailingComments) {
		lines = append(lines, strings.TrimPrefix(strings.TrimRight(line, " \t\r\n"), " "))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
