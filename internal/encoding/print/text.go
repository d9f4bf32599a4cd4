package print

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

type textPrinter struct{ printer }

// Text writes v to w, or returns it if w is nil. A message is its fields, a
// whole list or map is that field alone, and any other value is a literal.
func Text(w io.Writer, v *tree.Value, options Options) ([]byte, error) {
	var p textPrinter
	return p.run(w, options, func() error { return p.top(v) })
}

func (p *textPrinter) top(v *tree.Value) error {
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

func (p *textPrinter) open(name string) {
	p.margin()
	p.out = append(append(p.out, name...), " {\n"...)
	p.indent++
}

func (p *textPrinter) close() {
	p.indent--
	p.margin()
	p.out = append(p.out, "}\n"...)
}

func (p *textPrinter) message(t *wire.Table, b []byte, depth wire.Depth) error {
	layout, err := p.scan(t, b, depth, p.EmitUnknown)
	if err != nil {
		return err
	}
	if t.WellKnown == wire.Any && !layout.Unknown {
		if expanded, err := p.any(t, b, depth); expanded || err != nil {
			return err
		}
	}
	for i := range layout.Runs {
		if err := p.field(&layout.Runs[i], b, depth); err != nil {
			return err
		}
	}
	if layout.Unknown && p.EmitUnknown {
		return p.unknown(t.AppendUnknown(nil, b), wire.Depth{Limit: guessedLevels})
	}
	return nil
}

func (p *textPrinter) field(run *wire.Run, b []byte, depth wire.Depth) error {
	switch f := run.Field; {
	case f.IsMap():
		entries, err := p.entries(run, b, depth, p.EmitUnknown)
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

func (p *textPrinter) entry(f *wire.Field, e *wire.Entry, depth wire.Depth) error {
	p.open(f.TextName)
	err := p.line(f.Key, e.Key.Bits, strs.UnsafeBytes(e.Key.Text), depth)
	if err == nil {
		err = p.line(f.Value, e.Bits, e.Data, depth.Below())
	}
	p.close()
	return err
}

// line writes one value with its name, in a message at the depth.
func (p *textPrinter) line(f *wire.Field, bits uint64, data []byte, depth wire.Depth) error {
	err := p.spill()
	switch {
	case err != nil:
	case f.Class == wire.Message:
		p.open(f.TextName)
		err = p.message(f.Message, data, depth.Below())
		p.close()
	default:
		p.margin()
		p.out = append(append(p.out, f.TextName...), ": "...)
		err = p.scalar(f, bits, data)
		p.out = append(p.out, '\n')
	}
	return err
}

var textWords = [3]string{"nan", "inf", "-inf"}

func (p *textPrinter) scalar(f *wire.Field, bits uint64, data []byte) error {
	switch {
	case f.Class == wire.String:
		p.out = append(strs.AppendEscaped(append(p.out, '"'), strs.UnsafeString(data), true), '"')
	case f.Class == wire.Bytes:
		return p.bytes(data)
	case f.Class == wire.Float:
		p.float(f, bits, &textWords)
	case f.Class == wire.Bool:
		p.out = strconv.AppendBool(p.out, bits != 0)
	case f.Enum != nil && f.Enum.Name(bits) != "":
		p.out = append(p.out, f.Enum.Name(bits)...)
	default:
		p.integer(f, bits)
	}
	return nil
}

func (p *textPrinter) bytes(data []byte) error {
	p.out = append(p.out, '"')
	err := p.pieces(data, func(out, piece []byte) []byte { return strs.AppendEscaped(out, strs.UnsafeString(piece), false) })
	p.out = append(p.out, '"')
	return err
}

// plainURL matches the type URLs that every parser takes between brackets.
var plainURL = regexp.MustCompile(`^[A-Za-z_]\w*([./][A-Za-z_]\w*)*/[\w.]+$`)

// any writes the payload of an Any as a message, if it can. Otherwise the Any's
// own two fields hold it with no loss.
func (p *textPrinter) any(t *wire.Table, b []byte, depth wire.Depth) (expanded bool, err error) {
	url, payload := t.ReadAny(b)
	inner, err := t.OpenAny(url, payload, depth)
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
func (p *textPrinter) unknown(b []byte, depth wire.Depth) error {
	for r := range wire.Records(b) {
		name, contents := strconv.Itoa(int(r.Number())), b[r.Body:r.Stop]
		nested := r.Type() == protowire.BytesType && len(contents) > 0 && wire.IsMessage(contents, depth.Below())
		if nested || r.Type() == protowire.StartGroupType {
			p.open(name)
			if err := p.unknown(contents, depth.Below()); err != nil {
				return err
			}
			p.close()
			continue
		}
		p.margin()
		p.out = append(append(p.out, name...), ": "...)
		switch r.Type() {
		case protowire.VarintType:
			value, _ := protowire.ConsumeVarint(contents)
			p.out = strconv.AppendUint(p.out, value, 10)
		case protowire.Fixed32Type:
			p.out = fmt.Appendf(p.out, "0x%08x", binary.LittleEndian.Uint32(contents))
		case protowire.Fixed64Type:
			p.out = fmt.Appendf(p.out, "0x%016x", binary.LittleEndian.Uint64(contents))
		default:
			if err := p.bytes(contents); err != nil {
				return err
			}
		}
		p.out = append(p.out, '\n')
		if err := p.spill(); err != nil {
			return err
		}
	}
	return nil
}
