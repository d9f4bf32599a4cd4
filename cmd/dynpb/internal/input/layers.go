package input

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/compress"
)

// This file finds out which layers lie over the content, and takes them off:
//
//	file → compression → encoding → compression → header → frames → message
//
// With a value a line, the lines are cut apart after the first step.

const (
	bufferSize = 64 << 10

	// kubernetesMagic starts no message, since its last byte would be a tag.
	kubernetesMagic = "k8s\x00"
	tfRecordHeader  = 12
)

// unwrap takes the compression and the encoding off raw, and notes in s what it finds.
func (s *Source) unwrap(raw io.Reader) *bufio.Reader {
	content := buffered(raw)
	s.Compression, s.Margins, s.inner = "", form.Margins{}, s.options.Compression
	if s.Encoding != "" || s.Framing == record.Lines {
		outer := s.compressionOfText(content)
		if outer.Flag() == s.inner.Value && outer != "" {
			s.inner = form.Choice[form.Compression]{}
		}
		content = s.decompress(outer, content)
		if s.ValuePerLine() {
			return content
		}
		s.Wrapped = outer != ""
		pieces := s.options.Framing.Value != form.Unframed || s.Format == dynamic.JSON
		text := utf8Text(content)
		s.decoder, s.textHead = newDecoder(s.Encoding, text, pieces), bytes.Clone(peekBuffered(text))
		content = buffered(s.decoder)
		if s.options.Compression.Value == form.Zlib && isZlib(peekBuffered(content)) { // even inside another
			s.inner = s.options.Compression
		}
	}
	return s.decompress(s.compressionOf(content), content)
}

func (s *Source) decompress(compression form.Compression, content *bufio.Reader) *bufio.Reader {
	if compression == "" {
		return content
	}
	s.Compression = compression
	if compression == form.Zstd {
		s.claimed = zstdContentSize(content)
	}
	plain := newDecompressor(compression, content, s.limit(), &s.Margins)
	if s.trial {
		return buffered(&cutOff{Reader: plain})
	}
	return buffered(plain)
}

// compressionOfText finds what lies outside an encoding. No encoding starts like
// any of these, so --decompress may be meant for what lies inside.
func (s *Source) compressionOfText(content *bufio.Reader) form.Compression {
	if s.inner.Given && s.inner.Value == "" {
		return ""
	}
	if startsWith(content, "\x78\x9c") || startsWith(content, "\x78\xda") || startsWith(content, "\x78\x01") {
		return form.Zlib
	}
	return magicOf(content)
}

// compressionOf finds the compression of binary content: by its flag, by certain
// evidence in the content, or by the file's name.
func (s *Source) compressionOf(content *bufio.Reader) form.Compression {
	switch {
	case s.inner.Value == form.Snappy && startsWith(content, compress.Snappy.Magic):
		return form.SnappyStream
	case s.inner.Given:
		return s.inner.Value
	case s.mayBeTFRecord() && startsWithTFRecord(content): // whose length may look like magic
		return ""
	}
	magic := s.magicOfContent(content)
	switch named := form.EndingOf(s.Path).Compression; {
	case magic != "":
		return magic
	case (named == form.Zlib && isZlib(peekBuffered(content)) || named == form.Snappy && isSnappyBlock(peekBuffered(content))) && s.Compression == "":
		return named
	case s.mayBeTFRecord() && holdsTFRecordInZlib(peekBuffered(content)):
		return form.Zlib
	}
	return ""
}

// magicOfContent is magicOf where a message may stand, which may start as zstd does.
func (s *Source) magicOfContent(content *bufio.Reader) form.Compression {
	if magic := magicOf(content); magic != form.Zstd || s.Format != dynamic.Binary || !isMessageWithZstdMagic(content) {
		return magic
	}
	return ""
}

func magicOf(content *bufio.Reader) form.Compression {
	switch {
	case startsWith(content, compress.Gzip.Magic):
		return form.Gzip
	case startsWith(content, compress.Snappy.Magic):
		return form.SnappyStream
	case startsWithZstd(content):
		return form.Zstd
	}
	return ""
}

func (s *Source) mayBeTFRecord() bool {
	return s.Format == dynamic.Binary && s.options.Framing.Or(record.TFRecord) == record.TFRecord
}

func startsWithTFRecord(content *bufio.Reader) bool {
	header, _ := content.Peek(tfRecordHeader)
	return record.IsTFRecord(header)
}

// startsWith waits for a byte only while those before it match.
func startsWith(r *bufio.Reader, magic string) bool {
	for n := 1; n <= len(magic); n++ {
		if start, _ := r.Peek(n); string(start) != magic[:n] {
			return false
		}
	}
	return true
}

// peekBuffered returns the bytes at hand, and waits only if there are none.
func peekBuffered(r *bufio.Reader) []byte {
	_, _ = r.Peek(1) // the layers below repeat their errors
	start, _ := r.Peek(r.Buffered())
	return start
}

func buffered(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(r, bufferSize) }

// utf8Text reads text in the encoding that its byte order mark names.
func utf8Text(r io.Reader) *bufio.Reader {
	return buffered(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
}
