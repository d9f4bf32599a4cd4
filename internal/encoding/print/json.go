package print

import (
	"cmp"
	"encoding/hex"
	"io"
	"slices"
	"strconv"

	"github.com/segmentio/asm/base64"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

type jsonPrinter struct {
	printer
	// irregular holds the types that guess has been wrong about.
	irregular []*wire.Table
}

// JSON writes v to w, or returns it if w is nil. A 64-bit integer that is not
// inside a message is a bare number.
func JSON(w io.Writer, v *tree.Value, options Options) ([]byte, error) {
	var p jsonPrinter
	return p.run(w, options, func() error { return p.top(v) })
}

func (p *jsonPrinter) top(v *tree.Value) error {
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
		var err error
		if empty = false; f.IsMap() {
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

func (p *jsonPrinter) open(bracket byte) {
	p.out = append(p.out, bracket)
	p.indent++
}

// item starts a member or an element.
func (p *jsonPrinter) item(first bool) {
	if !first {
		p.out = append(p.out, ',')
	}
	if p.Pretty {
		p.newline()
	}
}

func (p *jsonPrinter) newline() {
	p.out = append(p.out, '\n')
	p.margin()
}

func (p *jsonPrinter) close(bracket byte, empty bool) {
	if p.indent--; p.Pretty && !empty {
		p.newline()
	}
	p.out = append(p.out, bracket)
}

func (p *jsonPrinter) member(quoted string, first bool) {
	p.item(first)
	p.out = append(p.out, quoted...)
	p.colon()
}

func (p *jsonPrinter) colon() {
	if p.out = append(p.out, ':'); p.Pretty {
		p.out = append(p.out, ' ')
	}
}

func (p *jsonPrinter) name(f *wire.Field, first bool) {
	if p.ProtoNames {
		p.member(f.ProtoName, first)
	} else {
		p.member(f.JSONName, first)
	}
}

func (p *jsonPrinter) message(t *wire.Table, b []byte, depth wire.Depth) error {
	if p.guess(t, b, depth) {
		return nil
	}
	layout, err := p.scan(t, b, depth, false)
	if err != nil {
		return err
	}
	if t.WellKnown != wire.Ordinary {
		return p.wellKnown(t, b, layout.Runs, depth)
	}
	p.open('{')
	empty, err := p.members(t, b, layout.Runs, depth, true)
	p.close('}', empty)
	return err
}

// members writes a message's fields into an object, and reports whether that
// is still empty.
func (p *jsonPrinter) members(t *wire.Table, b []byte, runs []wire.Run, depth wire.Depth, empty bool) (bool, error) {
	if p.EmitDefaults {
		runs = withDefaults(t, runs)
	}
	for i := range runs {
		p.name(runs[i].Field, empty)
		if err := p.field(&runs[i], b, depth); err != nil {
			return false, err
		}
		empty = false
	}
	return empty, nil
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
func (p *jsonPrinter) field(run *wire.Run, b []byte, depth wire.Depth) error {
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

func (p *jsonPrinter) array(run *wire.Run, b []byte, depth wire.Depth) error {
	p.open('[')
	if f := run.Field; f.Class < wire.String && f.Enum == nil && !run.Several && run.Body < run.Stop && run.Stop-run.Body <= maxGuessed {
		p.item(true)
		p.numbers(f, b[run.Body:run.Stop])
		p.close(']', false)
		return nil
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

func (p *jsonPrinter) object(run *wire.Run, b []byte, depth wire.Depth) error {
	f := run.Field
	entries, err := p.entries(run, b, depth, false)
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

func (p *jsonPrinter) key(f *wire.Field, key wire.Key) (err error) {
	if f.Key.Class == wire.String {
		err = p.string(key.Text)
	} else {
		p.out = append(append(append(p.out, '"'), f.KeyText(key)...), '"')
	}
	p.colon()
	return err
}

var jsonWords = [3]string{`"NaN"`, `"Infinity"`, `"-Infinity"`}

// value writes one value. The depth is the value's own, if it is a message.
func (p *jsonPrinter) value(f *wire.Field, bits uint64, data []byte, depth wire.Depth) error {
	if err := p.spill(); err != nil {
		return err
	}
	switch f.Class {
	case wire.String:
		return p.string(strs.UnsafeString(data))
	case wire.Message:
		return p.message(f.Message, data, depth)
	case wire.Bytes:
		return p.bytes(f, data)
	}
	p.number(f, bits)
	return nil
}

func (p *jsonPrinter) number(f *wire.Field, bits uint64) {
	switch {
	case f.Class == wire.Float:
		p.float(f, bits, &jsonWords)
	case f.Class == wire.Bool:
		p.out = strconv.AppendBool(p.out, bits != 0)
	case f.Enum != nil:
		p.enum(f, bits)
	case !p.quotes(f):
		p.integer(f, bits)
	default:
		p.out = append(p.out, '"')
		p.integer(f, bits)
		p.out = append(p.out, '"')
	}
}

// quotes reports whether an integer of f is written as a string.
func (p *jsonPrinter) quotes(f *wire.Field) bool { return !p.Int64Numbers && !f.Is32() }

func (p *jsonPrinter) enum(f *wire.Field, bits uint64) {
	switch name := f.Enum.Name(bits); {
	case f.Enum.Null && bits == 0:
		p.out = append(p.out, "null"...)
	case name == "" || p.EnumNumbers:
		p.integer(f, bits)
	default:
		p.out = append(p.out, '"')
		p.out = append(p.out, name...)
		p.out = append(p.out, '"')
	}
}

func (p *jsonPrinter) string(s string) error {
	out := strs.AppendJSON(p.out, s)
	if out == nil {
		return errs.New(errs.ErrValue, "the string %s is not valid UTF-8, which JSON needs. Text format can hold it", strs.Brief(s))
	}
	p.out = out
	return nil
}

func (p *jsonPrinter) bytes(f *wire.Field, data []byte) error {
	encode := appendBase64
	if len(p.Hex) > 0 && f.IsHex(p.Hex) {
		encode = hex.AppendEncode
	}
	p.out = append(p.out, '"')
	err := p.pieces(data, encode)
	p.out = append(p.out, '"')
	return err
}

// appendBase64 uses vector instructions, since tensors are most of a model.
func appendBase64(out, data []byte) []byte {
	from, size := len(out), base64.StdEncoding.EncodedLen(len(data))
	out = slices.Grow(out, size)[:from+size]
	base64.StdEncoding.Encode(out[from:], data)
	return out
}
