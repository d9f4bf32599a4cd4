// Package example makes messages for people to start from, and varied ones for fixtures.
package example

import (
	"math/rand/v2"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

const (
	// readable is about how many values a person will read through, and deepest how many levels.
	readable, deepest = 250, 16
	// most bounds the values that required fields may add beyond that.
	most = 100_000
)

// Make returns the bytes of a message of the type. With no source of randomness it is the
// one plain example.
func Make(t *wire.Table, random *rand.PCG) ([]byte, error) {
	m := maker{random: random, endless: map[*wire.Table]bool{}}
	if m.isEndless(t) {
		return nil, errs.New(errs.ErrRequired, "no %s is complete, since its required fields go round in a circle", t.Name())
	}
	if t.WellKnown != wire.Ordinary {
		return m.wellKnown(t, "value"), nil
	}
	root := &message{table: t}
	// Messages are filled level by level, so it is the deepest that stay empty when room runs out.
	for m.queue = []*message{root}; len(m.queue) > 0; m.queue = m.queue[1:] {
		m.fill(m.queue[0])
		if m.values > most {
			return nil, errs.New(errs.ErrLimit, "a %s has over %s required values", t.Name(), strs.Number(most))
		}
	}
	var out wire.Buffer
	root.encode(&out)
	return t.Regular(out.Bytes(), wire.Top), nil // with lists packed and maps in order
}

type maker struct {
	random *rand.PCG
	// queue holds the messages that have yet to be filled.
	queue []*message
	// values counts those made so far.
	values  int
	endless map[*wire.Table]bool
}

type message struct {
	table  *wire.Table
	parent *message
	level  int
	values []value
}

// value is that of a singular field, an element, or an entry of a map.
type value struct {
	field *wire.Field
	key   wire.Key
	bits  uint64
	data  []byte
	// child is set for a message that is not well known.
	child *message
}

// pick returns a number below n, which is 0 in the plain example. It uses only the PCG's own
// output, which its definition fixes on every machine and in every release of Go.
func (m *maker) pick(n int) int {
	if m.random == nil {
		return 0
	}
	return int(m.random.Uint64() % uint64(n))
}

// isEndless reports whether the required fields of t lead to a type that requires itself.
func (m *maker) isEndless(t *wire.Table) bool {
	if t == nil {
		return false
	}
	if _, known := m.endless[t]; !known {
		m.endless[t] = true // which is the answer if the search comes back here
		m.endless[t] = slices.ContainsFunc(t.Fields, func(f *wire.Field) bool { return f.Required && m.isEndless(f.Message) })
	}
	return m.endless[t]
}

// isInside reports whether the message, or one around it, is of the type. The message may be nil.
func (msg *message) isInside(t *wire.Table) bool {
	return msg != nil && (msg.table == t || msg.parent.isInside(t))
}

func (m *maker) fill(msg *message) {
	fields := m.choose(msg)
	fits := m.values+len(fields) <= readable && msg.level <= deepest
	whole := msg.parent == nil || fits && !msg.parent.isInside(msg.table)
	for _, f := range fields {
		if !whole && !f.Required {
			continue
		}
		count := 1
		if f.Repeated {
			count += m.pick(3)
		}
		for range count {
			m.add(msg, f)
		}
	}
}

// choose returns the fields to set. A varied message leaves some of its optional fields out.
func (m *maker) choose(msg *message) (fields []*wire.Field) {
	members := map[*wire.Oneof]*wire.Field{}
	for _, oneof := range msg.table.Oneofs {
		members[oneof] = m.member(msg, oneof)
	}
	for _, f := range msg.table.Fields {
		const oneIn = 5
		switch {
		case f.Extension || m.isEndless(f.Element().Message):
		case f.Oneof != nil && members[f.Oneof] != f:
		case f.Oneof == nil && f.Presence && !f.Required && m.pick(oneIn) == oneIn-1:
		default:
			fields = append(fields, f)
		}
	}
	return fields
}

// member chooses from a oneof. It avoids members that are deprecated or would be left empty.
func (m *maker) member(msg *message, oneof *wire.Oneof) *wire.Field {
	members := slices.DeleteFunc(slices.Clone(oneof.Fields), func(f *wire.Field) bool {
		return isDeprecated(f.Desc) || msg.isInside(f.Message) || m.isEndless(f.Message)
	})
	if len(members) == 0 {
		members = oneof.Fields
	}
	if len(members) == 0 { // the types of all are unresolved
		return nil
	}
	return members[m.pick(len(members))]
}

func isDeprecated(d protoreflect.Descriptor) bool {
	switch options := d.Options().(type) {
	case *descriptorpb.FieldOptions:
		return options.GetDeprecated()
	case *descriptorpb.EnumValueOptions:
		return options.GetDeprecated()
	}
	return false
}

func (m *maker) add(msg *message, f *wire.Field) {
	v := value{field: f}
	if f.IsMap() {
		bits, text := m.scalar(f.Key, "key")
		v.key = wire.Key{Bits: bits, Text: string(text)}
		if slices.ContainsFunc(msg.values, func(other value) bool { return other.field == f && other.key == v.key }) {
			return
		}
	}
	switch element := f.Element(); {
	case element.Message == nil:
		v.bits, v.data = m.scalar(element, f.Name)
	case element.Message.WellKnown != wire.Ordinary:
		v.data = m.wellKnown(element.Message, f.Name)
	default:
		v.child = &message{table: element.Message, parent: msg, level: msg.level + 1}
		m.queue = append(m.queue, v.child)
	}
	msg.values = append(msg.values, v)
	m.values++
}

func (msg *message) encode(out *wire.Buffer) {
	for _, v := range msg.values {
		if v.child != nil {
			var child wire.Buffer
			v.child.encode(&child)
			v.data = child.Bytes()
		}
		if v.field.IsMap() {
			out.MapEntry(v.field, v.key, v.bits, v.data)
		} else {
			out.Field(v.field, v.bits, v.data)
		}
	}
}
