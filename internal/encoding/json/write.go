package json

import (
	"cmp"
	"io"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

type writer struct{ encoding.Printer }

// Write writes v to w, or returns it if w is nil. A 64-bit integer that is not
// inside a message is a bare number.
func Write(w io.Writer, v *tree.Value, options encoding.WriteOptions) ([]byte, error) {
	options.EmitUnknown = false // JSON has no form for them
	var p writer
	return p.Run(w, options, func() error { return p.top(v) })
}

// WriteValue returns one value of f, as it is written inside a message.
func WriteValue(f *wire.Field, bits uint64, data []byte, depth wire.Depth, options encoding.WriteOptions) ([]byte, error) {
	var p writer
	return p.Run(nil, options, func() error { return p.value(f, bits, data, depth) })
}

func (p *writer) top(v *tree.Value) error {
	f := v.Field
	if t := cmp.Or(f.Parent, f.Message); t != nil {
		if err := t.Schema.CheckHex(p.Hex); err != nil {
			return err
		}
	}
	p.Int64Numbers = p.Int64Numbers || f.Element().Class != wire.Message
	if v.Shape == tree.Single {
		return p.value(f, v.Bits, v.Bytes(), v.Depth)
	}
	brackets := "[]"
	if f.IsMap() {
		brackets = "{}"
	}
	p.open(brackets[0])
	empty := true
	for at, item := range v.Items {
		p.item(empty)
		empty = false
		var err error
		if f.IsMap() {
			err = p.key(f, at.Key)
		}
		if err == nil {
			err = p.value(item.Field, item.Bits, item.Bytes(), item.Depth)
		}
		if err != nil {
			return errs.PrependPath(err, at.Subscript())
		}
	}
	p.close(brackets[1], empty)
	return nil
}

func (p *writer) open(bracket byte) {
	p.Out = append(p.Out, bracket)
	p.Indent++
}

// item starts a member or an element.
func (p *writer) item(first bool) {
	if !first {
		p.Out = append(p.Out, ',')
	}
	if p.Pretty {
		p.newline()
	}
}

func (p *writer) newline() {
	p.Out = append(p.Out, '\n')
	p.Margin()
}

func (p *writer) close(bracket byte, empty bool) {
	p.Indent--
	if p.Pretty && !empty {
		p.newline()
	}
	p.Out = append(p.Out, bracket)
}

func (p *writer) member(quoted string, first bool) {
	p.item(first)
	p.Out = append(p.Out, quoted...)
	p.colon()
}

func (p *writer) colon() {
	p.Out = append(p.Out, ':')
	if p.Pretty {
		p.Out = append(p.Out, ' ')
	}
}

func (p *writer) message(t *wire.Table, b []byte, depth wire.Depth) error {
	if t.WellKnown != wire.Ordinary {
		return p.wellKnown(t, b, depth)
	}
	p.open('{')
	return p.members(encoding.NamesOf(t), b, depth, false)
}

// members writes a message's fields into an object, and closes that. The object of a payload
// has the "@type" of its Any already.
func (p *writer) members(names *encoding.Names, b []byte, depth wire.Depth, payload bool) error {
	set, unknown, err := p.Parts(names, b)
	if err != nil {
		return err
	}
	parts, empty, style := set, !payload, 0
	if p.EmitDefaults || p.EmitNulls {
		parts = p.withUnset(names, set)
	}
	if p.ProtoNames {
		style = 1
	}
	// The output stays in a variable between calls, since to store a slice costs more than to add to it.
	out := p.Out
	for i := range parts {
		part := &parts[i]
		m := &names.Members[part.Member]
		label := m.Labels[style]
		switch {
		case label == nil, payload && m.JSONName(p.ProtoNames) == `"`+typeName+`"`:
			return errs.PrependPath(names.Clash(m.Field), m.Step())
		case p.Pretty:
			p.Out = out
			p.member(m.JSONName(p.ProtoNames), empty)
			out = p.Out
		case empty:
			// The label's comma falls on the opening brace, which is put back.
			brace := len(out) - 1
			out = label.Append(out[:brace])
			out[brace] = '{'
		default:
			out = label.Append(out)
		}
		empty = false
		// The commonest values are written here, to spare the calls.
		switch data := b[part.Body:part.Stop]; {
		case part.End == 0 && m.Presence:
			out = append(out, "null"...)
		case m.IsList():
			p.Out = out
			err = p.array(m, part, b, depth)
			out = p.Out
		case m.Form == encoding.StringForm && len(data) < 0x80 && encoding.IsPlain(data):
			out = append(append(append(out, '"'), data...), '"')
		case m.Form == encoding.Varint32Form && len(data) == 1:
			out = appendSmall(out, data[0])
		case m.Form == encoding.Varint64Form && len(data) == 1 && !p.Int64Numbers:
			out = append(appendSmall(append(out, '"'), data[0]), '"')
		default:
			p.Out = out
			err = p.field(m, part, b, depth)
			out = p.Out
		}
		if err != nil {
			return err
		}
	}
	p.Out = out
	p.Release(set)
	if unknown {
		empty = p.kept(names.Table, b, empty)
	}
	p.close('}', empty)
	return p.Spill()
}

// kept writes the members that KeepLayout has kept in the message b, if it is to.
func (p *writer) kept(t *wire.Table, b []byte, empty bool) (stillEmpty bool) {
	if p.EmitKept {
		for member := range encoding.Kept(t, b) {
			p.item(empty)
			p.Out, empty = append(p.Out, member...), false
		}
	}
	return empty
}

// withUnset adds an empty part for each unset field that is to be written as its zero or as null.
func (p *writer) withUnset(names *encoding.Names, parts []encoding.Part) []encoding.Part {
	all := make([]encoding.Part, 0, len(names.Members))
	for i := range names.Members {
		m := &names.Members[i]
		asZero := p.EmitDefaults && !m.Presence && !m.Extension
		if len(parts) > 0 && int(parts[0].Member) == i {
			all, parts = append(all, parts[0]), parts[1:]
		} else if asZero || p.EmitNulls && m.UnsetIsNull() {
			all = append(all, encoding.Part{Member: int32(i)})
		}
	}
	return all
}

// field writes the value of a whole field of the message b, which lies at the depth.
func (p *writer) field(m *encoding.Member, part *encoding.Part, b []byte, depth wire.Depth) error {
	switch {
	case m.IsMap():
		return p.object(m, part, b, depth)
	case m.Repeated:
		return p.array(m, part, b, depth)
	}
	var err error
	switch bits, data := part.Value(m, b); {
	case m.Form == encoding.MessageForm:
		p.open('{')
		err = p.members(encoding.NamesOf(m.Message), data, depth.Below(), false)
	case m.Enum != nil:
		p.enum(m.Field, m, bits)
	case m.Class.IsPackable():
		p.number(m.Field, bits)
	default:
		err = p.value(m.Field, bits, data, depth.Below())
	}
	if err != nil {
		return errs.PrependPath(err, m.Step())
	}
	return nil
}

func (p *writer) array(m *encoding.Member, part *encoding.Part, b []byte, depth wire.Depth) (err error) {
	p.open('[')
	n := 0
	switch {
	case part.End == 0:
	case m.Wire == protowire.StartGroupType || m.Enum != nil:
		c := m.Elements(b[part.Start:part.End])
		for ; err == nil && c.Next(); n++ {
			p.item(n == 0)
			err = p.value(m.Field, c.Bits, c.Data, depth.Below())
		}
	default:
		for more := true; more && err == nil; more, n = part.Next(m, b), n+1 {
			p.item(n == 0)
			switch data := b[part.Body:part.Stop]; {
			case m.Form == encoding.MessageForm:
				p.open('{')
				err = p.members(encoding.NamesOf(m.Message), data, depth.Below(), false)
			case m.Form == encoding.StringForm && len(data) < 0x80 && encoding.IsPlain(data):
				p.Out = append(append(append(p.Out, '"'), data...), '"')
				err = p.Spill()
			case m.Class.IsPackable():
				err = p.numbers(m.Field, data)
			default:
				err = p.value(m.Field, 0, data, depth.Below())
			}
		}
	}
	if err != nil {
		return errs.PrependPath(err, m.Step(), errs.Index(n-1))
	}
	p.close(']', n == 0)
	return nil
}

func (p *writer) object(m *encoding.Member, part *encoding.Part, b []byte, depth wire.Depth) error {
	entries, err := p.Entries(m, part, b)
	if err != nil {
		return err
	}
	p.open('{')
	for i := range entries {
		e := &entries[i]
		p.item(i == 0)
		err := p.key(m.Field, e.Key)
		if err == nil {
			err = p.value(m.Value, e.Bits, e.Data, depth.Below().Below())
		}
		if err != nil {
			return errs.PrependPath(err, m.Step(), m.KeyStep(e.Key))
		}
	}
	p.close('}', len(entries) == 0)
	p.ReleaseEntries(entries)
	return nil
}

func (p *writer) key(f *wire.Field, key wire.Key) (err error) {
	if f.Key.Class == wire.String {
		err = p.string(key.Text)
	} else {
		p.Out = append(append(append(p.Out, '"'), f.KeyText(key)...), '"')
	}
	p.colon()
	return err
}

// value writes one value. The depth is the value's own, if it is a message.
func (p *writer) value(f *wire.Field, bits uint64, data []byte, depth wire.Depth) error {
	if err := p.Spill(); err != nil {
		return err
	}
	switch f.Class {
	case wire.String:
		return p.string(strs.UnsafeString(data))
	case wire.Message:
		return p.messageOf(f, data, depth)
	case wire.Bytes:
		if err := encoding.CheckPayload(f, data); err != nil {
			return err
		}
		return p.bytes(data, len(p.Hex) > 0 && f.IsHex(p.Hex))
	}
	p.number(f, bits)
	return nil
}

// messageOf writes the message that f holds.
func (p *writer) messageOf(f *wire.Field, data []byte, depth wire.Depth) error {
	if len(p.Hex) == 0 || !f.WrapsHex(p.Hex) {
		return p.message(f.Message, data, depth)
	}
	parts, _, err := p.Parts(encoding.NamesOf(f.Message), data)
	if err != nil {
		return err
	}
	p.Release(parts)
	_, value, _ := f.Message.Fields[0].Read(data)
	return p.bytes(value, true)
}
