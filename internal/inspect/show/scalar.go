package show

import (
	"encoding/hex"
	"unicode/utf8"

	"github.com/dynpb/dynpb/internal/encoding"
	textformat "github.com/dynpb/dynpb/internal/encoding/text"
	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Text and bytes that are longer than this are cut to about half.
const longText, longBytes = 120, 32

// IsLong reports whether a string or bytes would be shortened.
func IsLong(f *wire.Field, b []byte) bool {
	return len(b) > longText || len(b) > longBytes && f.Class == wire.Bytes && !schemaless.IsText(b)
}

// The methods here write a value, and note the remarks to follow it.

func (p *printer) scalar(f *wire.Field, bits uint64, data []byte) {
	switch {
	case f.UTF8 && !utf8.Valid(data): // only a salvaged message has such a string
		p.text(data)
		p.note("not UTF-8")
	case f.Class == wire.String || f.Class == wire.Bytes && schemaless.IsText(data):
		p.text(data)
	case f.Class == wire.Bytes:
		p.bytes(data)
	case f.Enum != nil && f.Enum.Null && bits == 0:
		p.put(Keyword, "null")
	case f.Enum != nil || f.Class == wire.Bool:
		p.put(Keyword, literal(f, bits))
	default:
		p.put(Number, literal(f, bits))
	}
}

func literal(f *wire.Field, bits uint64) string {
	text, _ := textformat.WriteValue(f, bits, nil, wire.Top, encoding.WriteOptions{}) // a number cannot fail
	return strs.UnsafeString(text)
}

// pieceSize is how much of a long value is held in its written form.
const pieceSize = 32 << 10

func (p *printer) text(b []byte) {
	shown := b
	if !p.Full && len(b) > longText {
		shown = strs.Prefix(b, longText/2)
	}
	p.put(String, `"`)
	for rest := shown; len(rest) > 0 && p.err == nil; p.spill() {
		piece := strs.Prefix(rest, pieceSize)
		p.open(String)
		p.out = strs.AppendEscaped(p.out, strs.UnsafeString(piece), true)
		p.close()
		rest = rest[len(piece):]
	}
	p.put(String, `"`)
	p.cut(len(shown), len(b))
}

func (p *printer) bytes(b []byte) {
	shown := b
	if !p.Full && len(b) > longBytes {
		shown = b[:longBytes/2]
	}
	p.put(Bytes, "0x")
	for rest := shown; len(rest) > 0 && p.err == nil; p.spill() {
		size := min(len(rest), pieceSize)
		p.open(Bytes)
		p.out = hex.AppendEncode(p.out, rest[:size])
		p.close()
		rest = rest[size:]
	}
	p.cut(len(shown), len(b))
}

func (p *printer) cut(shown, size int) {
	if shown < size {
		p.put(Omitted, "…")
		p.note(strs.Size(size))
	}
}
