package json

import (
	"slices"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// maxGuessed is the size up to which a message is taken to be regular.
const maxGuessed = 4096

// guess is the shortcut for a small message whose records are already in the
// order of the output, with nothing to merge or to leave out. It prints them as
// they come, where message scans them first. If the guess proves wrong it takes
// its output back, and does not guess about that type again.
func (p *writer) guess(t *wire.Table, b []byte, depth wire.Depth) bool {
	if len(b) > maxGuessed || t.WellKnown != wire.Ordinary || p.EmitDefaults || slices.Contains(p.irregular, t) {
		return false
	}
	size, indent, w := len(p.Out), p.Indent, p.Hold()
	ok := p.regular(t, b, depth.Below())
	p.Release(w)
	if !ok {
		p.Out, p.Indent = p.Out[:size], indent
		if !slices.Contains(p.irregular, t) {
			p.irregular = append(p.irregular, t)
		}
	}
	return ok
}

func (p *writer) regular(t *wire.Table, b []byte, below wire.Depth) bool {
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
			name := encoding.NamesOf(t).Of(f).JSONName(p.ProtoNames)
			if name == "" {
				return false
			}
			p.member(name, last == nil)
			if f.Repeated {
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
			err = p.messageOf(f, data, below)
		case wire.Bytes:
			err = p.bytes(data, len(p.Hex) > 0 && f.IsHex(p.Hex))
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
func (p *writer) numbers(f *wire.Field, b []byte) {
	if f.Class.IsInteger() && f.Enum == nil && !p.Pretty {
		p.Out = appendIntegers(p.Out, f, b, p.quotes(f))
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
		bits, at = f.ReadNumber(b, at)
		if quoted {
			out = append(encoding.AppendInteger(append(out, '"'), f, bits), '"')
		} else {
			out = encoding.AppendInteger(out, f, bits)
		}
	}
	return out
}
