// Package form names the layers that lie between messages and the bytes of a
// file, and the flags and file endings that choose them.
package form

import (
	"github.com/dynpb/dynpb/dynamic/record"
)

// Form is how a file holds its messages, from the inside out.
type Form struct {
	Format      Format
	Framing     record.Framing
	Compression Compression
	Encoding    Encoding
	// Wrapped is whether the compression lies outside the encoding, not inside. With
	// a value a line it is always outside, and Wrapped is false.
	Wrapped bool
	// FramePerLine has an output encode each frame on a line of its own.
	FramePerLine bool
}

// Unframed is the framing of one bare binary message, and of JSON and text.
const Unframed record.Framing = 0

// Compression is "" for none.
type Compression string

// Encoding spells bytes as text. It is "" for none.
type Encoding string

// The compressions and encodings, named as their flags name them.
const (
	Gzip   Compression = "gzip"
	Zlib   Compression = "zlib"
	Zstd   Compression = "zstd"
	Snappy Compression = "snappy" // one block, or in a flag either kind
	// SnappyStream is Snappy's framing format.
	SnappyStream Compression = "snappy stream"

	Base64  Encoding = "base64"
	Hex     Encoding = "hex"
	Escaped Encoding = "escaped"
	Decimal Encoding = "decimal"
)

// Flag returns the compression as a flag names it.
func (c Compression) Flag() Compression {
	if c == SnappyStream {
		return Snappy
	}
	return c
}

// Noun names text in the encoding, for a message.
func (e Encoding) Noun() string {
	switch e {
	case Escaped:
		return "string literal"
	case Decimal:
		return "list of numbers"
	}
	return string(e)
}

// The values that flags may take.
var (
	Framings = []record.Framing{
		Unframed, record.Delimited, record.TFRecord, record.GRPC, record.Confluent, record.Lines,
		record.U16BE, record.U16LE, record.U32BE, record.U32LE, record.U64BE, record.U64LE,
	}
	Compressions = []Compression{"", Gzip, Zlib, Zstd, Snappy}
	Encodings    = []Encoding{"", Base64, Hex, Escaped, Decimal}
)

// ValuePerLine reports whether each line holds one encoded payload, Confluent value or frame.
func (f Form) ValuePerLine() bool {
	return f.Framing == record.Lines || f.Framing == record.Confluent && f.Encoding != "" || f.FramePerLine
}

// HoldsOne reports whether the form has room for only one message.
func (f Form) HoldsOne() bool {
	if f.Framing == record.Confluent {
		return !f.ValuePerLine()
	}
	return f.Framing == Unframed && !formats[f.Format].holdsSeveral
}

// IsJSONFraming reports whether a framing describes JSON Lines as they are.
func IsJSONFraming(framing record.Framing) bool {
	return framing == record.Delimited || framing == record.Lines
}

// Choice is a setting that the user may have made.
type Choice[T comparable] struct {
	Value T
	Given bool
}

// Given returns a choice that has been made.
func Given[T comparable](value T) Choice[T] { return Choice[T]{Value: value, Given: true} }

// Or returns the value if it was given, and otherwise fallback.
func (c Choice[T]) Or(fallback T) T {
	if c.Given {
		return c.Value
	}
	return fallback
}

// EmptyLine returns the line that holds an empty message, since a blank one holds none.
func EmptyLine(encoding Encoding) string {
	if encoding == Decimal {
		return "[]"
	}
	return `""`
}
