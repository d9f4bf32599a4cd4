// Package form names the layers that lie between messages and the bytes of a
// file, and the file endings that choose them.
package form

import (
	"path/filepath"
	"strings"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// Form is how a file holds its messages, from the inside out.
type Form struct {
	Format      dynamic.Format
	Framing     record.Framing
	Compression Compression
	Encoding    Encoding
}

// Unframed is the framing of one bare binary message, and of JSON and text.
const Unframed record.Framing = 0

// Compression is "", Gzip or Zstd.
type Compression string

// Encoding spells bytes as text. It is "", Base64 or Hex.
type Encoding string

// The compressions and encodings, named as their flags name them.
const (
	Gzip   Compression = "gzip"
	Zstd   Compression = "zstd"
	Base64 Encoding    = "base64"
	Hex    Encoding    = "hex"
)

// ValuePerLine reports whether each line holds one encoded Confluent value.
func (f Form) ValuePerLine() bool {
	return f.Framing == record.Confluent && f.Encoding != ""
}

// HoldsOne reports whether the form has room for only one message.
func (f Form) HoldsOne() bool {
	return f.Format != dynamic.JSON && (f.Framing == Unframed || f.Framing == record.Confluent && !f.ValuePerLine())
}

// Ending is what a file's name says about its content.
type Ending struct {
	// Known is whether the name gives a Format.
	Known       bool
	Format      dynamic.Format
	Lines       bool // JSON Lines
	TFRecord    bool
	Compression Compression
	// Foreign is an ending that promises some other format, such as ".csv".
	Foreign string
}

// EndingOf reads a name such as "spans.jsonl.gz".
func EndingOf(name string) Ending {
	var e Ending
	name = strings.ToLower(name)
	switch filepath.Ext(name) {
	case ".gz":
		e.Compression = Gzip
	case ".zst", ".zstd":
		e.Compression = Zstd
	}
	if e.Compression != "" {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	e.Known, e.Format = true, dynamic.Binary
	switch filepath.Ext(name) {
	case ".json":
		e.Format = dynamic.JSON
	case ".jsonl", ".ndjson":
		e.Format, e.Lines = dynamic.JSON, true
	case ".txtpb", ".textproto", ".pbtxt", ".prototxt", ".asciipb", ".pb_text":
		e.Format = dynamic.Text
	case ".tfrecord", ".tfrecords":
		e.TFRecord = true
	case ".binpb", ".pb", ".bin", ".onnx":
	case ".csv", ".tsv", ".yaml", ".yml", ".xml", ".txt":
		e.Known, e.Foreign = false, filepath.Ext(name)
	default:
		e.Known = false
	}
	return e
}

// The values that flags may take.
var (
	Formats      = []dynamic.Format{dynamic.Binary, dynamic.JSON, dynamic.Text}
	Framings     = []record.Framing{Unframed, record.Delimited, record.TFRecord, record.GRPC, record.Confluent}
	Compressions = []Compression{"", Gzip, Zstd}
	Encodings    = []Encoding{"", Base64, Hex}
)

// Choice is what the user has said of something, if anything.
type Choice[T comparable] struct {
	Value T
	Given bool
}

// Or returns the value if it was given, and otherwise fallback.
func (c Choice[T]) Or(fallback T) T {
	if c.Given {
		return c.Value
	}
	return fallback
}
