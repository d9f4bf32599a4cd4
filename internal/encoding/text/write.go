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
	for at, item := range v.Items {
		var err error
		if f.IsMap() {
			err = p.entry(f, &wire.Entry{Key: at.Key, Bits: item.Bits, Data: item.Bytes()}, v.Depth)
		} else {
			err = p.line(f, item.Bits, item.Bytes(), v.Depth)
		}
		if err != nil {
			return errs.PrependPath(err, at.String())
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
	masks := p.Mask && t.CanHoldSecret()
	if t.WellKnown != wire.Any && !masks {
		names := encoding.NamesOf(t)
		if records, ok := p.Plain(names, b); ok {
			err := p.plain(names, records, b, depth)
			p.Release(records)
			return err
		}
	}
	layout, err := p.Scan(t, b, depth, p.EmitUnknown)
	if err != nil {
		return err
	}
	if t.WellKnown == wire.Any && !layout.Unknown {
		if expanded, err := p.any(t, b, depth); expanded || err != nil {
			return err
		}
	}
	if t.WellKnown == wire.Any && layout.Unknown && p.EmitKept {
		layout.Runs = nil // what was kept is the whole Any, as its document had it
	}
	for i := range layout.Runs {
		if err := p.field(&layout.Runs[i], b, depth); err != nil {
			return err
		}
	}
	if layout.Unknown && p.EmitKept {
		for member := range encoding.Kept(t, b) {
			p.Margin()
			p.Out = append(append(p.Out, member...), '\n')
		}
	}
	if layout.Unknown && p.EmitUnknown {
		return p.unknown(t.AppendUnknown(nil, b), wire.Depth{Limit: guessedLevels})
	}
	return nil
}

// plain is message for the records of Printer.Plain.
func (p *writer) plain(names *encoding.Names, records []encoding.Record, b []byte, depth wire.Depth) error {
	for len(records) > 0 {
		m, n := &names.Members[records[0].Member], encoding.Leading(records)
		if m.IsMap() {
			if err := p.field(m.Run(records[:n]), b, depth); err != nil {
				return err
			}
		}
		for i := 0; i < n && !m.IsMap(); i++ {
			switch err := p.record(m, b[records[i].Body:records[i].Stop], depth); {
			case err == nil:
			case m.Repeated:
				return errs.PrependPath(err, m.ElementPath(i))
			default:
				return errs.PrependPath(err, m.Name)
			}
		}
		records = records[n:]
	}
	return nil
}

// record is line for a record's contents, which may be packed numbers.
func (p *writer) record(m *encoding.Member, data []byte, depth wire.Depth) error {
	for at := 0; ; {
		p.Margin()
		p.Out = m.TextLabel.Append(p.Out)
		if m.Class == wire.Message {
			p.Indent++
			err := p.message(m.Message, data, depth.Below())
			p.close()
			if err != nil {
				return err
			}
			return p.Spill()
		}
		bits, next := uint64(0), len(data)
		if m.Class.IsPackable() {
			bits, next = m.ReadNumber(data, at)
		}
		if err := p.scalar(m.Field, bits, data); err != nil {
			return err
		}
		p.Out, at = append(p.Out, '\n'), next
		if err := p.Spill(); err != nil || at == len(data) {
			return err
		}
	}
}

func (p *writer) field(run *wire.Run, b []byte, depth wire.Depth) error {
	switch f := run.Field; {
	case p.Mask && (f.IsSecret() || f.IsPayload()):
		p.masked(f.TextName)
	case f.IsMap():
		entries, err := p.Entries(run, b, depth, p.EmitUnknown)
		if err != nil {
			return err
		}
		for i := range entries {
			if err := p.entry(f, &entries[i], depth); err != nil {
				return errs.PrependPath(err, f.EntryPath(entries[i].Key))
			}
		}
	case f.Repeated:
		c := run.Elements(b)
		for i := 0; c.Next(); i++ {
			if err := p.line(f, c.Bits, c.Data, depth); err != nil {
				return errs.PrependPath(err, f.ElementPath(i))
			}
		}
	default:
		bits, data := run.Value(b)
		if err := p.line(f, bits, data, depth); err != nil {
			return errs.PrependPath(err, f.Name)
		}
	}
	return nil
}

// masked writes a field without its value, as C++'s DebugString does.
func (p *writer) masked(name string) {
	p.Margin()
	p.Out = append(append(p.Out, name...), ": "+wire.Redacted+"\n"...)
}

func (p *writer) entry(f *wire.Field, e *wire.Entry, depth wire.Depth) error {
	p.open(f.TextName)
	err := p.line(f.Key, e.Key.Bits, strs.UnsafeBytes(e.Key.Text), depth)
	if err == nil {
		err = p.line(f.Value, e.Bits, e.Data, depth.Below())
	}
	p.close()
	return err
}

// line writes one value with its name, in a message at the depth.
func (p *writer) line(f *wire.Field, bits uint64, data []byte, depth wire.Depth) error {
	err := p.Spill()
	switch {
	case err != nil:
	case f.Class == wire.Message:
		p.open(f.TextName)
		err = p.message(f.Message, data, depth.Below())
		p.close()
	default:
		p.Margin()
		p.Out = append(append(p.Out, f.TextName...), ": "...)
		err = p.scalar(f, bits, data)
		p.Out = append(p.Out, '\n')
	}
	return err
}

var textWords = [3]string{"nan", "inf", "-inf"}

func (p *writer) scalar(f *wire.Field, bits uint64, data []byte) error {
	switch {
	case f.Class == wire.String && encoding.IsPlain(data):
		p.Out = append(append(append(p.Out, '"'), data...), '"')
	case f.Class == wire.String:
		p.Out = append(strs.AppendEscaped(append(p.Out, '"'), strs.UnsafeString(data), true), '"')
	case f.Class == wire.Bytes:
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
	return true, errs.PrependPath(err, inner.Self.Name)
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
