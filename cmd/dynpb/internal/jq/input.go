package jq

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file gives values to jq. They are shaped as their JSON, except that integers, NaN and
// the infinities are numbers, and that every field which has a value is there, even if that is its default.

// Style is how values look to jq.
type Style struct {
	ProtoNames bool
	// OmitsDefaults leaves out the fields that are not set.
	OmitsDefaults bool
	// DiscardsUnknown lets unknown fields be lost.
	DiscardsUnknown bool
	// Writing is how an enum, bytes or a well-known type becomes JSON, and Reading how that comes back.
	Writing, Reading []dynamic.Option
	// Literals are the options for a single value that jq gives as a string.
	Literals []dynamic.Option
}

// Converter gives values to one program. It is safe for concurrent use.
type Converter struct {
	Style
	program *Program
	// named are the fields of a message that the program reaches, or nil for all.
	named  []string
	fields feed.PerType[*fields]
}

// Converter returns one for a program whose results are printed.
func (p *Program) Converter(style Style) *Converter {
	c := &Converter{Style: style, program: p, named: p.namedFields((*reach).reads)}
	c.fields = feed.OncePerType(c.fieldsOf)
	return c
}

// fields are those of one type, by their keys.
type fields struct {
	byKey map[string]protoreflect.FieldDescriptor
	// defaults has the value of each field that has one while it is unset. jq never changes its input.
	defaults map[string]any
}

func keyOf(field protoreflect.FieldDescriptor, protoNames bool) string {
	if protoNames || field.IsExtension() {
		return field.TextName()
	}
	return field.JSONName()
}

func (c *Converter) fieldsOf(typ *dynamic.Type) (*fields, error) {
	all := &fields{byKey: map[string]protoreflect.FieldDescriptor{}, defaults: map[string]any{}}
	for _, field := range c.program.fieldsIn(typ) {
		key := keyOf(field, c.ProtoNames)
		if all.byKey[key] != nil {
			return nil, &dynamic.Error{Offset: -1, Err: errs.New(errs.ErrAmbiguous, "two fields of %v are named %s in JSON. Give --proto-names", typ, key)}
		}
		all.byKey[key] = field
		hasValue := !field.HasPresence() || field.HasDefault() && field.ContainingOneof() == nil
		if !hasValue || c.OmitsDefaults {
			continue
		}
		v, err := typ.Default().GetField(field)
		if err == nil {
			all.defaults[key], err = (&conversion{Converter: c}).value(v)
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

var extensionKey = regexp.MustCompile(`"\[([\w.]+)\]"`)

// fieldsIn returns the fields of a type, and those of its extensions that the expression names.
func (p *Program) fieldsIn(typ *dynamic.Type) (all []protoreflect.FieldDescriptor) {
	for i := range typ.Descriptor().Fields().Len() {
		all = append(all, typ.Descriptor().Fields().Get(i))
	}
	named := map[string]bool{}
	for _, key := range extensionKey.FindAllStringSubmatch(p.text, -1) {
		extension, err := typ.Resolver().FindExtensionByName(protoreflect.FullName(key[1]))
		if err == nil && !named[key[1]] && extension.TypeDescriptor().ContainingMessage().FullName() == typ.Descriptor().FullName() {
			all, named[key[1]] = append(all, extension.TypeDescriptor()), true
		}
	}
	return all
}

// Match returns v as the whole input of the program. It fails if v has unknown fields that a result may be meant to hold.
func (c *Converter) Match(v dynamic.Value) (any, error) {
	return (&conversion{Converter: c, refusesUnknown: true}).input(v)
}

// Part is Match for a value that is only a part of the input.
func (c *Converter) Part(v dynamic.Value) (any, error) {
	return (&conversion{Converter: c, refusesUnknown: true}).value(v)
}

// conversion is the work on one value.
type conversion struct {
	*Converter
	refusesUnknown bool
	// hidesData is whether a message has had unknown fields, and hasLarge whether an integer was too large for a float64.
	hidesData, hasLarge bool
	// origins, unless nil, gets each message under the mark that its object is given.
	origins map[string]*origin
}

// input is value for the outermost one, of which only the fields are given that the program reaches.
func (c *conversion) input(v dynamic.Value) (any, error) {
	m := v.Message()
	if m == nil || c.named == nil || strs.HasOwnJSON(m.Type().Descriptor()) {
		return c.value(v)
	}
	all, err := c.fields(m.Type())
	if err != nil {
		return nil, err
	}
	object := make(map[string]any, len(c.named))
	for _, key := range c.named {
		field := all.byKey[key]
		if field == nil {
			continue
		}
		if err := c.addField(object, m, field, all); err != nil {
			return nil, err
		}
		// To set the field would displace another member of its oneof.
		if oneof := field.ContainingOneof(); oneof != nil && !oneof.IsSynthetic() {
			if other, _ := m.WhichOneof(string(oneof.Name())); other != nil && other != field {
				if err := c.addField(object, m, other, all); err != nil {
					return nil, err
				}
			}
		}
	}
	c.mark(object, m)
	return object, nil
}

// addField adds a field to an object if it has a value. It fails for a value that cannot be read.
func (c *conversion) addField(object map[string]any, m *dynamic.Message, field protoreflect.FieldDescriptor, all *fields) error {
	key := keyOf(field, c.ProtoNames)
	for match, err := range m.Select(field) {
		if err != nil {
			return err
		}
		if match.IsSet() {
			object[key], err = c.value(match.Value)
			return within(err, errs.Name(string(field.Name()), nil))
		}
	}
	if value, ok := all.defaults[key]; ok {
		object[key] = value
	}
	return nil
}

func (c *conversion) value(v dynamic.Value) (_ any, err error) {
	switch {
	case v.IsList():
		list := make([]any, 0, v.Len())
		for _, element := range v.All() {
			value, err := c.value(element)
			if err != nil {
				return nil, within(err, errs.Index(len(list)))
			}
			list = append(list, value)
		}
		return list, nil
	case v.IsMap():
		entries := make(map[string]any, v.Len())
		for key, value := range v.All() {
			if entries[keyText(key)], err = c.value(value); err != nil {
				return nil, within(err, keyStep(key))
			}
		}
		return entries, nil
	case v.IsMessage():
		return c.message(v.Message())
	}
	switch plain := v.Interface().(type) {
	case string:
		if v.Kind() == protoreflect.StringKind {
			return strings.Clone(plain), nil // to outlast a mapped file
		}
	case bool:
		return plain, nil
	case int32:
		if v.Kind() != protoreflect.EnumKind {
			return int(plain), nil
		}
	case uint32:
		return c.integer(int64(plain)), nil
	case int64:
		return c.integer(plain), nil
	case uint64:
		if plain <= math.MaxInt64 {
			return c.integer(int64(plain)), nil
		}
		c.hasLarge = true
		return new(big.Int).SetUint64(plain), nil
	case float32:
		return widen(plain), nil
	case float64:
		return plain, nil
	}
	document, err := v.Encode(dynamic.JSON, c.Writing...)
	if err != nil {
		return nil, err
	}
	return Parse(document)
}

func (c *conversion) integer(n int64) any {
	c.hasLarge = c.hasLarge || n > maxExact || n < -maxExact
	if int64(int(n)) != n {
		return big.NewInt(n)
	}
	return int(n)
}

// keyText spells a map's key as JSON does.
func keyText(key dynamic.Value) string {
	if text, ok := key.Interface().(string); ok {
		return strings.Clone(text)
	}
	return fmt.Sprint(key.Interface())
}

func (c *conversion) message(m *dynamic.Message) (any, error) {
	desc := m.Type().Descriptor()
	if url, step := payloadOf(m); step != "" {
		payload, err := dynamic.Get[*dynamic.Message](m, step)
		if err != nil {
			return nil, err
		}
		object, err := c.payload(payload)
		if err != nil {
			return nil, within(err, errs.Name(step, nil))
		}
		object[typeKey] = url
		c.mark(object, m)
		return object, c.noteUnknown(m)
	}
	if strs.HasOwnJSON(desc) {
		if strs.IsWrapper(desc) && (c.DiscardsUnknown || !hasUnknown(m)) && desc.Name() != "BytesValue" {
			v, _ := m.GetField("value") // a wrapper has it
			return c.value(v)
		}
		document, err := m.Encode(dynamic.JSON, c.Writing...)
		if err != nil {
			return nil, err
		}
		value, err := Parse(document)
		if hasLeaf(value, isLarge) {
			value = withLeaves(value, asDouble)
			c.hasLarge = c.hasLarge || hasLeaf(value, isLarge)
		}
		return value, err
	}
	object, err := c.object(m)
	if err == nil {
		c.mark(object, m)
	}
	return object, err
}

// asDouble makes a float64 of a number in a google.protobuf.Value that would pass for another integer, as 2⁶⁰ does when
// it prints as 1152921504606847000. Other digits are exact, or are kept from a document that has them so.
func asDouble(leaf any) any {
	if !isLarge(leaf) {
		return leaf
	}
	x, _ := gojq.ToFloat64(leaf)
	if gojq.Compare(x, leaf) != 0 && leaf == any(json.Number(strconv.FormatFloat(x, 'f', -1, 64))) {
		return x
	}
	return leaf
}

// In the JSON of an Any, typeKey has the URL, and valueKey a payload that has a JSON form of its own.
const typeKey, valueKey = "@type", "value"

// payload returns the members of an Any, but for its URL.
func (c *conversion) payload(m *dynamic.Message) (map[string]any, error) {
	if !strs.HasOwnJSON(m.Type().Descriptor()) {
		return c.object(m)
	}
	value, err := c.message(m)
	return map[string]any{valueKey: value}, err
}

func isAny(typ *dynamic.Type) bool { return typ.String() == "google.protobuf.Any" }

// payloadOf returns the type URL and the step into m, if it is an Any whose payload's type is known.
func payloadOf(m *dynamic.Message) (url, step string) {
	if !isAny(m.Type()) {
		return "", ""
	}
	url, _ = dynamic.Get[string](m, "type_url")
	return url, stepInto(m.Type(), url)
}

// stepInto returns the step into an Any with the given URL, or "" if that names no known type.
func stepInto(anyType *dynamic.Type, url string) string {
	name := "." + url[strings.LastIndexByte(url, '/')+1:]
	if _, err := anyType.Resolver().Type(name); err != nil {
		return ""
	}
	return "as(" + name + ")"
}

// object returns all the fields of a message that have a value.
func (c *conversion) object(m *dynamic.Message) (map[string]any, error) {
	all, err := c.fields(m.Type())
	if err != nil {
		return nil, err
	}
	object := maps.Clone(all.defaults)
	if hasUnknown(m) {
		// A field that seems unset may have a value among these, which is neither null nor zero.
		for _, key := range slices.Sorted(maps.Keys(all.byKey)) {
			if _, err := m.Count(all.byKey[key]); err != nil && c.program.Mentions(key) {
				return nil, err
			}
		}
		if err := c.noteUnknown(m); err != nil {
			return nil, err
		}
	}
	for field, v := range m.Fields() {
		if object[keyOf(field, c.ProtoNames)], err = c.value(v); err != nil {
			return nil, within(err, errs.Name(string(field.Name()), nil))
		}
	}
	return object, nil
}

// hasUnknown reports whether m has unknown fields, or at any depth text that its document has left unread.
func hasUnknown(m *dynamic.Message) bool {
	if len(m.UnknownFields()) > 0 {
		return true
	}
	_, err := m.WriteTo(io.Discard) // binary cannot hold such text
	return err != nil
}

func (c *conversion) noteUnknown(m *dynamic.Message) error {
	if c.DiscardsUnknown || !hasUnknown(m) {
		return nil
	}
	c.hidesData = true
	if !c.refusesUnknown {
		return nil
	}
	_, err := m.Encode(dynamic.JSON, c.Writing...) // which names them
	return err
}

func keyStep(key dynamic.Value) errs.Step {
	if key.IsSecret() {
		return errs.Every()
	}
	return errs.Key(key.String())
}

// within puts steps before the place of an error. It passes nil.
func within(err error, steps ...errs.Step) error {
	if e, ok := errors.AsType[*dynamic.Error](err); ok {
		e.Path, _, _, _ = errs.Whereabouts(errs.PrependPath(e.Err, steps...))
	}
	return err
}

// StyleOf returns the style that the flags ask for.
func StyleOf(r *feed.Reader, o *output.Options) Style {
	return Style{
		ProtoNames: o.JSON.ProtoNames.Value, OmitsDefaults: !o.JSON.EmitDefaults.Or(true), DiscardsUnknown: r.DiscardUnknown,
		// To jq, a number must be one: "3" * 2 is "33".
		Writing: o.EncodeOptions(r, output.JSONStyle{Int64Numbers: true}), Reading: r.DecodeOptions(), Literals: r.ReadOptions(),
	}
}
