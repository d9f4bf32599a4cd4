package show

import (
	"encoding/hex"
	"unicode/utf8"

	"github.com/dynpb/dynpb/internal/encoding"
	textformat "github.com/dynpb/dynpb/internal/encoding/text"
	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Text and bytes that are longer than this are cut to about half.
const longText, longBytes = 120, 32

// IsLong reports whether a string or bytes would be shortened.
func IsLong(f *wire.Field, b []byte) bool {
	return len(b) > longText || len(b) > longBytes && f.Class == wire.Bytes && !schemaless.IsText(b)
}

// The methods here write a value, and return the remark to follow it.

func (p *printer) scalar(f *wire.Field, bits uint64, data []byte) string {
	class := Number
	switch {
	case f.UTF8 && !utf8.Valid(data): // only a salvaged message has such a string
		return joinRemarks(p.text(data), "not UTF-8")
	case f.Class == wire.String || f.Class == wire.Bytes && schemaless.IsText(data):
		return p.text(data)
	case f.Class == wire.Bytes:
		return p.bytes(data)
	case f.Enum != nil && f.Enum.Null && bits == 0:
		p.put(Keyword, "null")
		return ""
	case f.Enum != nil || f.Class == wire.Bool:
		class = Keyword
	}
	text, _ := textformat.Write(nil, &tree.Value{Field: f, Bits: bits}, encoding.WriteOptions{}) // a number cannot fail
	p.put(class, strs.UnsafeString(text))
	return ""
}

func (p *printer) text(b []byte) string {
	shown := b
	if !p.Full && len(b) > longText {
		shown = strs.Prefix(b, longText/2)
	}
	p.put(String, `"`)
	for rest := shown; len(rest) > 0 && p.err == nil; p.spill() {
		piece := strs.Prefix(rest, pieceSize)
		p.escaped = strs.AppendEscaped(p.escaped[:0], strs.UnsafeString(piece), true)
		p.put(String, strs.UnsafeString(p.escaped))
		rest = rest[len(piece):]
	}
	p.put(String, `"`)
	return p.cut(len(shown), len(b))
}

// pieceSize is how much of a long value is held in its written form.
const pieceSize = 32 << 10

func (p *printer) bytes(b []byte) string {
	shown := b
	if !p.Full && len(b) > longBytes {
		shown = b[:longBytes/2]
	}
	p.put(Bytes, "0x")
	for rest := shown; len(rest) > 0 && p.err == nil; p.spill() {
		size := min(len(rest), pieceSize)
		p.put(Bytes, hex.EncodeToString(rest[:size]))
		rest = rest[size:]
	}
	return p.cut(len(shown), len(b))
}

func (p *printer) cut(shown, size int) string {
	if shown == size {
		return ""
	}
	p.put(Omitted, "…")
	return strs.Size(size)
}
