package text

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

type writer struct{ encoding.Printer }

// Write writes v to w, or returns it if w is nil. A message is its fields, a
// whole list or map is that field alone, and any other value is a literal.
func Write(w io.Writer, v *tree.Value, options encoding.WriteOptions) ([]byte, error) {
	var p writer
	return p.Run(w, options, func() error { return p.top(v) })
}

// WriteValue returns one value of f, as it is written after the field's name.
func WriteValue(f *wire.Field, bits uint64, data []byte, depth wire.Depth, options encoding.WriteOptions) ([]byte, error) {
	var p writer
	return p.Run(nil, options, func() error {
		if f.Class != wire.Message {
			return p.scalar(f, bits, data)
		}
		p.Out = append(p.Out, '{')
		err := p.message(f.Message, data, depth)
		p.Out = append(p.Out, '}')
		return err
	})
}

func (p *writer) top(v *tree.Value) error {
	f := v.Field
	switch {
	case v.IsMessage():
		return p.message(f.Message, v.Bytes(), v.Depth)
	case v.Shape == tree.Single:
		return p.scalar(f, v.Bits, v.Bytes())
	case v.Shape == tree.View:
		f = &wire.Field{TextName: f.Desc.TextName(), Kind: f.Kind, Class: f.Class}
	}
	label := encoding.TextLabel(f)
	for at, item := range v.Items {
		var err error
		if f.IsMap() {
			err = p.entry(label, f, &wire.Entry{Key: at.Key, Bits: item.Bits, Data: item.Bytes()}, v.Depth)
		} else {
			err = p.line(label, f, item.Bits, item.Bytes(), v.Depth)
		}
		if err != nil {
			return errs.PrependPath(err, at.Subscript())
		}
	}
	return nil
}

func (p *writer) open(name string) {
	p.Margin()
	p.Out = append(append(p.Out, name...), " {\n"...)
	p.Indent++
}

func (p *writer) close() {
	p.Indent--
	p.Margin()
	p.Out = append(p.Out, "}\n"...)
}

func (p *writer) message(t *wire.Table, b []byte, depth wire.Depth) error {
	names := encoding.NamesOf(t)
	parts, unknown, err := p.Parts(names, b)
	if err != nil {
		return err
	}
	whole := false
	if t.WellKnown == wire.Any && (!unknown || p.EmitKept) {
		whole, err = p.any(t, b, depth)
	}
	for i := 0; i < len(parts) && !whole && err == nil; i++ {
		err = p.field(&names.Members[parts[i].Member], &parts[i], b, depth)
	}
	p.Release(parts)
	if err != nil || !unknown {
		return err
	}
	if p.EmitKept {
		for member := range encoding.Kept(t, b) {
			p.Margin()
			p.Out = append(append(p.Out, member...), '\n')
		}
	}
	if p.EmitUnknown {
		return p.unknown(t.AppendUnknown(nil, b), wire.Depth{Limit: guessedLevels})
	}
	return nil
}

// field writes a whole field of the message b, which lies at the depth.
func (p *writer) field(m *encoding.Member, part *encoding.Part, b []byte, depth wire.Depth) error {
	switch {
	case p.Mask && (m.IsSecret() || m.IsPayload()):
		p.masked(m.TextName)
	case !m.Repeated:
		bits, data := part.Value(m, b)
		if err := p.line(m.TextLabel, m.Field, bits, data, depth); err != nil {
			return errs.PrependPath(err, m.Step())
		}
	case m.IsMap():
		entries, err := p.Entries(m, part, b)
		if err != nil {
			return err
		}
		for i := range entries {
			if err := p.entry(m.TextLabel, m.Field, &entries[i], depth); err != nil {
				return errs.PrependPath(err, m.Step(), m.KeyStep(entries[i].Key))
			}
		}
		p.ReleaseEntries(entries)
	case m.Wire == protowire.BytesType:
		for i, more := 0, true; more; i, more = i+1, part.Next(m, b) {
			if err := p.line(m.TextLabel, m.Field, 0, b[part.Body:part.Stop], depth); err != nil {
				return errs.PrependPath(err, m.Step(), errs.Index(i))
			}
		}
	default:
		c := m.Elements(b[part.Start:part.End])
		for i := 0; c.Next(); i++ {
			if err := p.line(m.TextLabel, m.Field, c.Bits, c.Data, depth); err != nil {
				return errs.PrependPath(err, m.Step(), errs.Index(i))
			}
		}
	}
	return nil
}

// masked writes a field without its value, as C++'s DebugString does.
func (p *writer) masked(name string) {
	p.Margin()
	p.Out = append(append(p.Out, name...), ": "+wire.Redacted+"\n"...)
}

func (p *writer) entry(label encoding.Label, f *wire.Field, e *wire.Entry, depth wire.Depth) error {
	members := encoding.NamesOf(f.Message).Members
	p.Margin()
	p.Out = label.Append(p.Out)
	p.Indent++
	err := p.line(members[0].TextLabel, f.Key, e.Key.Bits, strs.UnsafeBytes(e.Key.Text), depth)
	if err == nil {
		err = p.line(members[1].TextLabel, f.Value, e.Bits, e.Data, depth.Below())
	}
	p.close()
	return err
}

// line writes one value after its label, in a message at the depth.
func (p *writer) line(label encoding.Label, f *wire.Field, bits uint64, data []byte, depth wire.Depth) (err error) {
	p.Margin()
	p.Out = label.Append(p.Out)
	if f.Class == wire.Message {
		p.Indent++
		err = p.message(f.Message, data, depth.Below())
		p.close()
	} else {
		err = p.scalar(f, bits, data)
		p.Out = append(p.Out, '\n')
	}
	if err != nil {
		return err
	}
	return p.Spill()
}

var textWords = [3]string{"nan", "inf", "-inf"}

func (p *writer) scalar(f *wire.Field, bits uint64, data []byte) error {
	switch {
	case f.Class == wire.String && encoding.IsPlain(data):
		p.Out = append(append(append(p.Out, '"'), data...), '"')
	case f.Class == wire.String:
		p.Out = append(strs.AppendEscaped(append(p.Out, '"'), strs.UnsafeString(data), true), '"')
	case f.Class == wire.Bytes:
		if err := encoding.CheckPayload(f, data); err != nil {
			return err
		}
		return p.bytes(data)
	case f.Class == wire.Float:
		p.Float(f, bits, &textWords)
	case f.Class == wire.Bool:
		p.Out = strconv.AppendBool(p.Out, bits != 0)
	case f.Enum != nil && f.Enum.Name(bits) != "":
		p.Out = append(p.Out, f.Enum.Name(bits)...)
	default:
		p.Integer(f, bits)
	}
	return nil
}

func (p *writer) bytes(data []byte) error {
	p.Out = append(p.Out, '"')
	err := p.Pieces(data, func(out, piece []byte) []byte { return strs.AppendEscaped(out, strs.UnsafeString(piece), false) })
	p.Out = append(p.Out, '"')
	return err
}

// plainURL matches the type URLs that every parser takes between brackets.
var plainURL = regexp.MustCompile(`^[A-Za-z_]\w*([./][A-Za-z_]\w*)*/[\w.]+$`)

// any writes the payload of an Any as a message, if it can. Otherwise the Any's
// own two fields hold it with no loss.
func (p *writer) any(t *wire.Table, b []byte, depth wire.Depth) (expanded bool, err error) {
	if p.EmitKept && hasKeptPayload(t, b) {
		return true, nil // it is written with the other kept members
	}
	url, _ := t.ReadAny(b)
	inner, payload, err := t.Unpack(b, depth)
	if errors.Is(err, errs.ErrLimit) && !p.EmitUnknown {
		return false, err
	}
	if inner == nil || !plainURL.MatchString(url) {
		return false, nil
	}
	p.open("[" + url + "]")
	err = p.message(inner, payload, depth.Below())
	p.close()
	return true, errs.PrependPath(err, inner.Self.Step())
}

// hasKeptPayload reports whether the Any b was read with a payload in brackets, which was kept unread.
func hasKeptPayload(t *wire.Table, b []byte) bool {
	for member := range encoding.Kept(t, b) {
		if member[0] == '[' {
			return true
		}
	}
	return false
}

// guessedLevels is how deep unknown bytes that parse are taken for messages.
const guessedLevels = 10

// unknown writes records by number, as protoc does.
func (p *writer) unknown(b []byte, depth wire.Depth) error {
	for r := range wire.Records(b) {
		contents := b[r.Body:r.Stop]
		name := encoding.UnknownName(r.Number(), contents)
		if p.Mask {
			p.masked(name)
			continue
		}
		nested := r.Type() == protowire.BytesType && len(contents) > 0 && wire.IsMessage(contents, depth.Below())
		if nested || r.Type() == protowire.StartGroupType {
			p.open(name)
			if err := p.unknown(contents, depth.Below()); err != nil {
				return err
			}
			p.close()
			continue
		}
		p.Margin()
		p.Out = append(append(p.Out, name...), ": "...)
		switch r.Type() {
		case protowire.VarintType:
			value, _ := protowire.ConsumeVarint(contents)
			p.Out = strconv.AppendUint(p.Out, value, 10)
		case protowire.Fixed32Type:
			p.Out = fmt.Appendf(p.Out, "0x%08x", binary.LittleEndian.Uint32(contents))
		case protowire.Fixed64Type:
			p.Out = fmt.Appendf(p.Out, "0x%016x", binary.LittleEndian.Uint64(contents))
		default:
			if err := p.bytes(contents); err != nil {
				return err
			}
		}
		p.Out = append(p.Out, '\n')
		if err := p.Spill(); err != nil {
			return err
		}
	}
	return nil
}
