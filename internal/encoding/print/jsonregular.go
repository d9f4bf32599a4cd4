package print

import (
	"slices"

	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// maxGuessed is the size up to which a message is taken to be regular.
const maxGuessed = 4096

// guess is the shortcut for a small message whose records are already in the
// order of the output, with nothing to merge or to leave out. It prints them as
// they come, where message scans them first. If the guess proves wrong it takes
// its output back, and does not guess about that type again.
func (p *jsonPrinter) guess(t *wire.Table, b []byte, depth wire.Depth) bool {
	if len(b) > maxGuessed || t.WellKnown != wire.Ordinary || p.EmitDefaults || slices.Contains(p.irregular, t) {
		return false
	}
	// With no writer, the output stays where it can be taken back.
	size, indent, w := len(p.out), p.indent, p.w
	p.w = nil
	ok := p.regular(t, b, depth.Below())
	if p.w = w; !ok {
		p.out, p.indent = p.out[:size], indent
		if !slices.Contains(p.irregular, t) {
			p.irregular = append(p.irregular, t)
		}
	}
	return ok
}

func (p *jsonPrinter) regular(t *wire.Table, b []byte, below wire.Depth) bool {
	var (
		r           wire.Record
		last        *wire.Field
		seenAnOneof bool
	)
	p.open('{')
	for r.End < len(b) {
		r.Read(b, r.End)
		f := t.Field(r.Number())
		switch {
		case f == nil || !f.IsPlain(b, &r):
			return false
		case f == last && f.Repeated:
			p.item(false)
		case last != nil && f.Number <= last.Number, f.Oneof != nil && seenAnOneof:
			return false
		default:
			if last != nil && last.Repeated {
				p.close(']', false)
			}
			if p.name(f, last == nil); f.Repeated {
				p.open('[')
				p.item(true)
			}
			last, seenAnOneof = f, seenAnOneof || f.Oneof != nil
		}
		var err error
		switch data := b[r.Body:r.Stop]; f.Class {
		case wire.String:
			err = p.string(strs.UnsafeString(data))
		case wire.Message:
			err = p.message(f.Message, data, below)
		case wire.Bytes:
			err = p.bytes(f, data)
		default:
			p.numbers(f, data)
		}
		if err != nil {
			return false
		}
	}
	if last != nil && last.Repeated {
		p.close(']', false)
	}
	p.close('}', last == nil)
	return true
}

// numbers writes the one number, or the packed ones, in a record's contents.
func (p *jsonPrinter) numbers(f *wire.Field, b []byte) {
	if f.Class <= wire.Unsigned && f.Enum == nil && !p.Pretty {
		p.out = appendIntegers(p.out, f, b, p.quotes(f))
		return
	}
	for at := 0; at < len(b); {
		if at > 0 {
			p.item(false)
		}
		var bits uint64
		bits, at = f.ReadNumber(b, at)
		p.number(f, bits)
	}
}

// appendIntegers is numbers for the commonest kind, with the choices made once.
func appendIntegers(out []byte, f *wire.Field, b []byte, quoted bool) []byte {
	for at := 0; at < len(b); {
		if at > 0 {
			out = append(out, ',')
		}
		var bits uint64
		if bits, at = f.ReadNumber(b, at); quoted {
			out = append(appendInteger(append(out, '"'), f, bits), '"')
		} else {
			out = appendInteger(out, f, bits)
		}
	}
	return out
}
