package infer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file declares again what a schema knows: all that bears on the binary and JSON forms.

// declaration is a field, in terms that do not depend on the syntax.
type declaration struct {
	name, typeName, comment                    string
	number                                     protowire.Number
	kind                                       protoreflect.Kind
	repeated, required, packed, presence, utf8 bool
	// isMap and inOneof each rule out a label.
	isMap, inOneof bool
	options        []string
}

func (d declaration) line(syntax protoreflect.Syntax) string {
	var label string
	options, editions, class := slices.Clip(d.options), syntax == protoreflect.Editions, wire.Scalar(d.kind).Class
	option := func(applies bool, text string) {
		if applies {
			options = append(options, text)
		}
	}
	switch {
	case d.isMap:
	case d.inOneof:
		label = "  "
	case d.repeated:
		label = "repeated "
		option(class.IsPackable() && d.packed && syntax == protoreflect.Proto2, "packed = true")
		option(class.IsPackable() && !d.packed && syntax == protoreflect.Proto3, "packed = false")
		option(class.IsPackable() && !d.packed && editions, "features.repeated_field_encoding = EXPANDED")
	case editions:
		option(d.required, "features.field_presence = LEGACY_REQUIRED")
		option(!d.presence, "features.field_presence = IMPLICIT")
	case d.required:
		label = "required "
	case syntax == protoreflect.Proto2 || d.presence && class != wire.Message:
		label = "optional "
	}
	option(editions && !d.utf8, "features.utf8_validation = NONE")
	option(d.kind == protoreflect.GroupKind, "features.message_encoding = DELIMITED")
	text := fmt.Sprintf("%s%s %s = %d", label, d.typeName, d.name, d.number)
	if len(options) > 0 {
		text += " [" + strings.Join(options, ", ") + "]"
	}
	return strings.TrimSuffix(text+"; // "+d.comment, " // ")
}

func literal(text string) func(protoreflect.Syntax) string {
	return func(protoreflect.Syntax) string { return text }
}

// message returns the name of a known type, which it imports or declares.
func (w *file) message(t *wire.Table) string {
	n := cmp.Or(w.byName[t.Desc.FullName()], &named{shape: new(shape)})
	t = cmp.Or(n.table, t)
	if t.WellKnown != wire.Ordinary || t.Name() == schemaless.TypeName && len(n.shape.fields) == 0 {
		w.imports[t.Desc.ParentFile().Path()] = true
		return "." + t.Name()
	}
	name := w.rename(t.Desc.FullName())
	if s := w.scope(name); s.keyword == "" {
		s.keyword, w.syntaxes[t.Desc.Syntax()] = "message", true
		if n.shape.messages > 0 {
			s.comment = "seen " + strs.Count(n.shape.messages, "time")
		}
		w.pending = append(w.pending, func() { w.fields(t, name, n) })
	}
	return "." + string(name)
}

func (w *file) fields(t *wire.Table, name protoreflect.FullName, n *named) {
	s := w.scope(name)
	for _, f := range t.Fields {
		switch {
		case f.Oneof == nil || f.Desc.ContainingOneof().IsSynthetic():
			w.add(s, w.field(f, n))
		case f == f.Oneof.Fields[0]:
			s.lines = append(s.lines, literal("oneof "+f.Oneof.Name+" {"))
			for _, member := range f.Oneof.Fields {
				d := w.field(member, n)
				d.inOneof = true
				w.add(s, d)
			}
			s.lines = append(s.lines, literal("}"))
		}
	}
	if len(n.shape.fields) > 0 {
		s.lines = append(s.lines, literal("// The schema lacks these:"))
	}
	w.inferred(name, n.shape, func(name string) bool { return t.Named(name) != nil })
}

func (w *file) field(f *wire.Field, n *named) declaration {
	desc := f.Desc
	d := declaration{
		name: string(desc.Name()), typeName: w.typeName(f.Element()), number: f.Number, kind: f.Kind,
		repeated: f.Repeated, required: desc.Cardinality() == protoreflect.Required, packed: f.Packed, presence: f.Presence,
		utf8: f.Element().Class != wire.String || f.Element().UTF8, isMap: f.IsMap(),
	}
	if n.seen[f.Number] > 0 {
		d.comment = "seen " + strs.Count(n.seen[f.Number], "time")
	}
	if f.IsMap() {
		d.typeName, d.utf8 = "map<"+f.Key.Kind.String()+", "+d.typeName+">", d.utf8 && (f.Key.Class != wire.String || f.Key.UTF8)
	}
	switch {
	case desc.IsExtension():
		d.name = strings.ReplaceAll(string(desc.FullName()), ".", "_")
		d.comment = strings.TrimSuffix("the extension "+string(desc.FullName())+"; "+d.comment, "; ")
	case desc.JSONName() != jsonName(d.name):
		d.options = append(d.options, "json_name = "+quote(desc.JSONName()))
	}
	if desc.HasDefault() {
		d.options = append(d.options, "default = "+defaultText(f))
	}
	if f.IsSecret() {
		d.options = append(d.options, "debug_redact = true")
	}
	return d
}

// jsonName returns the JSON name that a field has unless it is given one.
func jsonName(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words {
		if i > 0 && word != "" {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}

func quote(text string) string { return `"` + string(strs.AppendEscaped(nil, text, false)) + `"` }

func defaultText(f *wire.Field) string {
	switch {
	case f.Enum != nil:
		return string(f.Desc.DefaultEnumValue().Name())
	case f.Class.IsText():
		return quote(string(f.DefaultBytes))
	}
	return strings.ToLower(strings.TrimPrefix(fmt.Sprint(f.Desc.Default().Interface()), "+"))
}

func (w *file) typeName(f *wire.Field) string {
	switch {
	case f.Message != nil:
		return w.message(f.Message)
	case f.Enum != nil && f.Enum.Null:
		w.imports[f.Enum.Desc.ParentFile().Path()] = true
		return "." + string(f.Enum.Desc.FullName())
	case f.Enum != nil:
		return w.enum(f.Enum)
	}
	return f.Kind.String()
}

// enum returns the name of an enum, which it declares with the values that it lacks.
func (w *file) enum(e *wire.Enum) string {
	name := w.rename(e.Desc.FullName())
	s := w.scope(name)
	if s.keyword != "" {
		return "." + string(name)
	}
	s.keyword, w.syntaxes[e.Desc.Syntax()] = "enum", true
	s.lines = append(s.lines, func(syntax protoreflect.Syntax) string {
		if syntax == protoreflect.Editions && e.Closed {
			return "option features.enum_type = CLOSED;"
		}
		return ""
	})
	values, aliased := e.Desc.Values(), false
	for i := range values.Len() {
		value := values.Get(i)
		aliased = aliased || values.ByNumber(value.Number()) != value
		s.lines = append(s.lines, literal(fmt.Sprintf("%s = %d;", value.Name(), value.Number())))
	}
	if aliased {
		s.lines = slices.Insert(s.lines, 0, literal("option allow_alias = true;"))
	}
	for _, number := range slices.Sorted(maps.Keys(w.missingValues[e.Desc.FullName()])) {
		suffix := strings.Replace(strconv.Itoa(int(number)), "-", "MINUS_", 1)
		s.lines = append(s.lines, literal(fmt.Sprintf("%s_VALUE_%s = %d; // the schema lacks this", strings.ToUpper(string(s.name)), suffix, number)))
	}
	return "." + string(name)
}
