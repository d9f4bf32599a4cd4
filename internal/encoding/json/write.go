package json

import (
	"cmp"
	"encoding/hex"
	"io"
	"slices"
	"strconv"

	"github.com/segmentio/asm/base64"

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
			return errs.PrependPath(err, at.String())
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
	if t.WellKnown == wire.Ordinary && !p.EmitDefaults {
		names := encoding.NamesOf(t)
		if records, ok := p.Plain(names, b); ok {
			err := p.plain(names, records, b, depth)
			p.Release(records)
			return err
		}
	}
	digits, b := encoding.KeptDigits(t, b)
	layout, err := p.Scan(t, b, depth, false)
	if err != nil {
		return err
	}
	if digits != nil {
		p.Out = append(p.Out, digits...)
		return nil
	}
	if t.WellKnown != wire.Ordinary {
		return p.wellKnown(t, b, layout.Runs, depth)
	}
	p.open('{')
	empty, err := p.members(t, b, layout.Runs, depth, false)
	p.close('}', empty)
	return err
}

// members writes a message's fields into an object, and reports whether that
// is still empty. That of a payload has the "@type" of its Any already.
func (p *writer) members(t *wire.Table, b []byte, runs []wire.Run, depth wire.Depth, payload bool) (empty bool, err error) {
	names, empty := encoding.NamesOf(t), !payload
	if p.EmitDefaults {
		runs = withDefaults(t, runs)
	}
	for i := range runs {
		name := names.Of(runs[i].Field).JSONName(p.ProtoNames)
		if name == "" || payload && name == `"`+typeName+`"` {
			return false, errs.PrependPath(names.Clash(runs[i].Field), runs[i].Field.Name)
		}
		p.member(name, empty)
		if err := p.field(&runs[i], b, depth); err != nil {
			return false, err
		}
		empty = false
	}
	return p.kept(t, b, empty), nil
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

// withDefaults adds an empty run for each unset field that lacks presence.
func withDefaults(t *wire.Table, runs []wire.Run) []wire.Run {
	all := make([]wire.Run, 0, len(t.Fields))
	for _, f := range t.Fields {
		if len(runs) > 0 && runs[0].Field == f {
			all, runs = append(all, runs[0]), runs[1:]
		} else if !f.Presence && !f.Desc.IsExtension() {
			all = append(all, wire.Run{Field: f})
		}
	}
	return all
}

// field writes the value of a whole field. An empty run gives the default.
func (p *writer) field(run *wire.Run, b []byte, depth wire.Depth) error {
	f := run.Field
	switch {
	case f.IsMap():
		return p.object(run, b, depth)
	case f.Repeated:
		return p.array(run, b, depth)
	}
	var (
		bits uint64
		data []byte
	)
	if run.End > 0 {
		bits, data = run.Value(b)
	}
	if err := p.value(f, bits, data, depth.Below()); err != nil {
		return errs.PrependPath(err, f.Name)
	}
	return nil
}

func (p *writer) array(run *wire.Run, b []byte, depth wire.Depth) error {
	p.open('[')
	if f := run.Field; f.Class.IsPackable() && f.Enum == nil && !run.Several && run.Body < run.Stop {
		p.item(true)
		err := p.numbers(f, b[run.Body:run.Stop])
		p.close(']', false)
		return err
	}
	i := 0
	c := run.Elements(b)
	for ; c.Next(); i++ {
		p.item(i == 0)
		if err := p.value(run.Field, c.Bits, c.Data, depth.Below()); err != nil {
			return errs.PrependPath(err, run.Field.ElementPath(i))
		}
	}
	p.close(']', i == 0)
	return nil
}

func (p *writer) object(run *wire.Run, b []byte, depth wire.Depth) error {
	f := run.Field
	entries, err := p.Entries(run, b, depth, false)
	if err != nil {
		return err
	}
	p.open('{')
	for i := range entries {
		e := &entries[i]
		p.item(i == 0)
		err := p.key(f, e.Key)
		if err == nil {
			err = p.value(f.Value, e.Bits, e.Data, depth.Below().Below())
		}
		if err != nil {
			return errs.PrependPath(err, f.EntryPath(e.Key))
		}
	}
	p.close('}', len(entries) == 0)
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

var jsonWords = [3]string{`"NaN"`, `"Infinity"`, `"-Infinity"`}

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
	if _, err := p.Scan(f.Message, data, depth, false); err != nil {
		return err
	}
	_, value, _ := f.Message.Fields[0].Read(data)
	return p.bytes(value, true)
}

func (p *writer) number(f *wire.Field, bits uint64) {
	switch {
	case f.Class == wire.Float:
		p.Float(f, bits, &jsonWords)
	case f.Class == wire.Bool:
		p.Out = strconv.AppendBool(p.Out, bits != 0)
	case f.Enum != nil:
		p.enum(f, bits)
	case !p.quotes(f):
		p.Integer(f, bits)
	default:
		p.Out = append(p.Out, '"')
		p.Integer(f, bits)
		p.Out = append(p.Out, '"')
	}
}

// quotes reports whether an integer of f is written as a string.
func (p *writer) quotes(f *wire.Field) bool { return !p.Int64Numbers && !f.Is32() }

func (p *writer) enum(f *wire.Field, bits uint64) {
	name := ""
	switch {
	case f.Enum.Null && bits == 0:
		name = "null"
	case p.EnumNumbers:
	case f.Parent != nil && f.Parent.Field(f.Number) == f:
		name = encoding.NamesOf(f.Parent).Of(f).JSONEnum(bits)
	default:
		name = encoding.QuotedEnum(f.Enum, bits)
	}
	if name == "" {
		p.Integer(f, bits)
	}
	p.Out = append(p.Out, name...)
}

func (p *writer) string(s string) error {
	if encoding.IsPlain(strs.UnsafeBytes(s)) {
		p.Out = append(append(append(p.Out, '"'), s...), '"')
		return nil
	}
	out := strs.AppendJSON(p.Out, s)
	if out == nil {
		return errs.New(errs.ErrValue, "the string %s is not valid UTF-8, which JSON needs. Text format can hold it", strs.Brief(s))
	}
	p.Out = out
	return nil
}

func (p *writer) bytes(data []byte, isHex bool) error {
	encode := appendBase64
	if isHex {
		encode = hex.AppendEncode
	}
	p.Out = append(p.Out, '"')
	err := p.Pieces(data, encode)
	p.Out = append(p.Out, '"')
	return err
}

// appendBase64 uses vector instructions, since tensors are most of a model.
func appendBase64(out, data []byte) []byte {
	from, size := len(out), base64.StdEncoding.EncodedLen(len(data))
	out = slices.Grow(out, size)[:from+size]
	base64.StdEncoding.Encode(out[from:], data)
	return out
}
