package yaml

import (
	"bytes"
	"cmp"
	"iter"
	"strconv"
	"strings"

	goyaml "go.yaml.in/yaml/v4"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file turns a document into JSON. It follows the type only to learn what each scalar is
// meant to be. Whatever does not fit the type goes through as it is, for the JSON reader to refuse.

// converter writes each name and value on a line of its own, so that
// the line of an error in the JSON is an index of places.
type converter struct {
	types   *dynamic.Resolver
	out     []byte
	places  []place
	nesting int
	usage   *usage
	err     error
}

// A slot is what the schema expects in some place. The zero slot takes anything.
type slot struct {
	// field is nil for a whole message, and whole is set for all of a field, not one element.
	field   protoreflect.FieldDescriptor
	whole   bool
	message protoreflect.MessageDescriptor
	// inStruct is set, in place of the others, inside a Struct, a ListValue or a Value.
	inStruct bool
}

func elementOf(f protoreflect.FieldDescriptor) slot { return slot{field: f, message: f.Message()} }

func (s slot) isList() bool { return s.whole && s.field.IsList() }
func (s slot) isMap() bool  { return s.whole && s.field.IsMap() }

// wellKnown returns the name of the slot's message if that has a JSON form of its own.
func (s slot) wellKnown() protoreflect.Name {
	switch {
	case s.message == nil || s.isList() || !strs.HasOwnJSON(s.message):
		return ""
	case strs.IsWrapper(s.message):
		return wrapper
	}
	return s.message.Name()
}

const wrapper = "a wrapper"

// takesJSON reports whether the message reads the slot as plain JSON.
func (s slot) takesJSON() bool {
	known := s.wellKnown()
	return s.inStruct || known == "Struct" || known == "ListValue" || known == "Value"
}

func (d *Document) convert(typ *dynamic.Type, u *usage) (text []byte, places []place, err error) {
	if d.root == nil {
		return []byte("{}"), []place{{1, 1}}, nil
	}
	c, top := converter{out: make([]byte, 0, len(d.src)), usage: u}, slot{}
	if typ != nil {
		c.types, top.message = typ.Resolver(), typ.Descriptor()
	}
	c.value(d.root, top)
	return c.out, c.places, c.err
}

func (c *converter) fail(n *goyaml.Node, err *errs.Error) {
	if c.err == nil {
		c.err = at(placeOf(n), err)
	}
}

// token starts a line of the JSON that stands for the node.
func (c *converter) token(n *goyaml.Node, text string) {
	if len(c.places) > 0 {
		c.out = append(c.out, '\n')
	}
	c.out, c.places = append(c.out, text...), append(c.places, placeOf(n))
}

// follow returns the node that an alias stands for, or else n.
func follow(n *goyaml.Node) *goyaml.Node { return cmp.Or(n.Alias, n) }

// enter reports whether the work can go down into the node. If so, the caller must leave it.
func (c *converter) enter(n *goyaml.Node) bool {
	if c.nesting == maxNesting {
		c.fail(n, errs.New(errs.ErrLimit, "the YAML is nested too deeply"))
	}
	c.checkTag(n)
	if c.err == nil {
		c.nesting++
	}
	return c.err == nil
}

func (c *converter) leave() { c.nesting-- }

// checkTag refuses a tag such as !include, whose meaning would be lost.
func (c *converter) checkTag(n *goyaml.Node) {
	switch n.ShortTag() {
	case "!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq", "!!binary", "!!timestamp", "!!merge", "!":
	default:
		err := errs.New(errs.ErrMalformed, "the value has a YAML tag that means nothing in a message")
		err.Advice = "Put text that starts with ! in quotes."
		c.fail(n, err)
	}
}

func (c *converter) value(n *goyaml.Node, s slot) {
	n = follow(n)
	if !c.enter(n) {
		return
	}
	defer c.leave()
	switch n.Kind {
	case goyaml.MappingNode:
		if !c.byFields(n, s) {
			c.mapping(n, s)
		}
	case goyaml.SequenceNode:
		element := slot{inStruct: s.takesJSON()}
		if s.isList() {
			element = elementOf(s.field)
		}
		c.token(n, "[")
		for i, child := range n.Content {
			c.value(child, element)
			if i < len(n.Content)-1 {
				c.out = append(c.out, ',')
			}
			c.out = appendLabel(c.out, i)
		}
		c.token(n, "]")
	default:
		c.usage.show(n)
		c.token(n, c.scalar(n, s))
	}
}

func (c *converter) mapping(n *goyaml.Node, s slot) {
	payload := s.wellKnown() == "Any"
	if payload {
		s = c.payloadOf(n)
	}
	c.token(n, "{")
	inStruct := s.takesJSON()
	for key, value := range c.members(n) {
		name, inner, u := nameOf(key), slot{inStruct: inStruct}, c.usage
		switch {
		case s.isMap():
			name, inner = c.keyText(key, s.field.MapKey()), elementOf(s.field.MapValue())
		case payload && name == "value" && s.wellKnown() != "":
			inner = s
		case s.message != nil && s.wellKnown() == "":
			name, inner = c.field(s.message, name)
			if inner.field == nil && !strings.HasPrefix(name, "@") {
				c.usage = nil // the message does not show the value of an unknown name
			}
		}
		c.token(key, quote(name)+":")
		c.value(value, inner)
		c.out, c.usage = append(c.out, ','), u
	}
	c.out = append(bytes.TrimSuffix(c.out, []byte(",")), '}')
}

// payloadOf returns the slot for the message that an Any holds.
func (c *converter) payloadOf(n *goyaml.Node) slot {
	for key, value := range c.members(n) {
		if key.Value == "@type" {
			if found, err := c.types.FindMessageByURL(follow(value).Value); err == nil {
				return slot{message: found.Descriptor()}
			}
		}
	}
	return slot{}
}

// field finds the field that a key names. As in buf, that may be its number.
func (c *converter) field(message protoreflect.MessageDescriptor, key string) (name string, _ slot) {
	fields := message.Fields()
	f := fields.ByJSONName(key)
	if f == nil {
		f = cmp.Or(fields.ByTextName(key), fields.ByName(protoreflect.Name(key)))
	}
	if f == nil && strings.HasPrefix(key, "[") {
		if found, err := c.types.FindExtensionByName(protoreflect.FullName(strings.Trim(key, "[]"))); err == nil {
			f = found.TypeDescriptor()
		}
	}
	if f == nil {
		number, _ := strconv.ParseInt(key, 10, 32) // no field has the number 0
		if f = fields.ByNumber(protoreflect.FieldNumber(number)); f == nil {
			return key, slot{}
		}
		key = f.TextName()
	}
	return key, slot{field: f, whole: true, message: f.Message()}
}

// nameOf returns the text of a key. YAML takes the [name] of an extension for a list.
func nameOf(key *goyaml.Node) string {
	if key.Kind == goyaml.SequenceNode && len(key.Content) == 1 && key.Content[0].Kind == goyaml.ScalarNode {
		return "[" + key.Content[0].Value + "]"
	}
	return key.Value
}

func isMerge(key *goyaml.Node) bool { return key.ShortTag() == "!!merge" }

// members yields the keys and values of a mapping, and then those that "<<" adds to them.
func (c *converter) members(n *goyaml.Node) iter.Seq2[*goyaml.Node, *goyaml.Node] {
	return func(yield func(key, value *goyaml.Node) bool) { c.merge(n, nil, yield) }
}

// merge is members for a mapping whose keys give way to those taken, which has their values and is nil at first.
// A key that one mapping has twice is yielded twice, for the JSON reader to refuse.
func (c *converter) merge(n *goyaml.Node, taken map[string]*goyaml.Node, yield func(key, value *goyaml.Node) bool) (more bool) {
	var sources []*goyaml.Node
	for i := 0; i < len(n.Content); i += 2 {
		key, value := follow(n.Content[i]), n.Content[i+1]
		c.checkTag(key)
		switch {
		case isMerge(key) && follow(value).Kind == goyaml.SequenceNode:
			sources = append(sources, follow(value).Content...)
		case isMerge(key):
			sources = append(sources, value)
		case key.Kind != goyaml.ScalarNode && nameOf(key) == "":
			err := errs.New(errs.ErrMalformed, "a key must be text or a number")
			err.Advice = "If this is a template's {{ placeholder }}, fill it in first or put it in quotes."
			c.fail(key, err)
		case taken[nameOf(key)] != nil:
			c.usage.override(value, taken[nameOf(key)])
		default:
			c.usage.show(key)
			if !yield(key, value) {
				return false
			}
		}
	}
	if taken == nil && len(sources) == 0 {
		return true
	}
	if taken == nil {
		taken = map[string]*goyaml.Node{}
	}
	for i := 0; i < len(n.Content); i += 2 {
		name := nameOf(follow(n.Content[i]))
		taken[name] = cmp.Or(taken[name], n.Content[i+1])
	}
	for _, source := range sources {
		if follow(source).Kind != goyaml.MappingNode {
			c.fail(source, errs.New(errs.ErrMalformed, "<< takes a mapping, or a list of mappings"))
		}
		if !c.enter(follow(source)) {
			return false
		}
		more = c.merge(follow(source), taken, yield)
		c.leave()
		if !more {
			return false
		}
	}
	return true
}

// quote takes valid UTF-8, which is all that the parser gives.
func quote(text string) string { return strs.UnsafeString(strs.AppendJSON(nil, text)) }
