package json

import (
	"encoding/hex"
	"slices"
	"strconv"

	"github.com/segmentio/asm/base64"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

var jsonWords = [3]string{`"NaN"`, `"Infinity"`, `"-Infinity"`}

func (p *writer) number(f *wire.Field, bits uint64) {
	switch {
	case f.Class == wire.Float && bits != 0 && f.Float(bits) == 0:
		p.Out = append(p.Out, "-0.0"...) // many parsers take -0 for an integer, and drop its sign
	case f.Class == wire.Float:
		p.Float(f, bits, &jsonWords)
	case f.Class == wire.Bool:
		p.Out = strconv.AppendBool(p.Out, bits != 0)
	case f.Enum != nil:
		p.enum(f, nil, bits)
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

// enum writes a value of f. m is its member, or nil if the caller does not have that at hand.
func (p *writer) enum(f *wire.Field, m *encoding.Member, bits uint64) {
	name := ""
	switch {
	case f.Enum.Null && bits == 0:
		name = "null"
	case p.EnumNumbers:
	case m != nil:
		name = m.JSONEnum(bits)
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
	out := appendString(p.Out, s)
	if out == nil {
		return errs.New(errs.ErrValue, "the string %s is not valid UTF-8, which JSON needs. Text format can hold it", strs.Brief(s))
	}
	p.Out = out
	return nil
}

// appendString returns nil if s is not valid UTF-8.
func appendString(out []byte, s string) []byte {
	if encoding.IsPlain(strs.UnsafeBytes(s)) {
		return append(append(append(out, '"'), s...), '"')
	}
	return strs.AppendJSON(out, s)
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

func appendSmall(out []byte, n byte) []byte {
	switch {
	case n < 10:
		return append(out, '0'+n)
	case n < 100:
		return append(out, '0'+n/10, '0'+n%10)
	}
	return append(out, '0'+n/100, '0'+n/10%10, '0'+n%10)
}

// numbers writes the one number, or the packed ones, in a record's contents.
func (p *writer) numbers(f *wire.Field, b []byte) error {
	const maxUnspilled = 4096
	if f.Class.IsInteger() && f.Enum == nil && !p.Pretty && len(b) <= maxUnspilled {
		p.Out = appendIntegers(p.Out, f, b, p.quotes(f))
		return p.Spill()
	}
	for at := 0; at < len(b); {
		if at > 0 {
			p.item(false)
		}
		var bits uint64
		bits, at = f.ReadNumber(b, at)
		p.number(f, bits)
		if err := p.Spill(); err != nil {
			return err
		}
	}
	return nil
}

// appendIntegers is numbers for the commonest kind, with the choices made once.
func appendIntegers(out []byte, f *wire.Field, b []byte, quoted bool) []byte {
	// Where a varint is the number itself, a short one needs no call to read it.
	direct := f.Wire == protowire.VarintType && f.Kind != protoreflect.Sint32Kind && f.Kind != protoreflect.Sint64Kind
	if quoted {
		out = append(out, '"')
	}
	for at := 0; ; {
		switch c := uint64(b[at]); {
		case direct && c < 0x80:
			out, at = appendSmall(out, byte(c)), at+1
		case direct && b[at+1] < 0x80:
			out, at = encoding.AppendUnsigned(out, c&0x7f|uint64(b[at+1])<<7), at+2
		default:
			c, at = f.ReadNumber(b, at)
			out = encoding.AppendInteger(out, f, c)
		}
		switch {
		case at == len(b) && quoted:
			return append(out, '"')
		case at == len(b):
			return out
		case quoted:
			out = append(out, `","`...)
		default:
			out = append(out, ',')
		}
	}
}
