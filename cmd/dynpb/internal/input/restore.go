package input

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
)

// This file gives back what lies around the documents of a file, for an edit that is
// to change nothing else.

// IsArray reports whether the records so far have been the elements of a JSON array.
func (s *Source) IsArray() bool { return s.inArray }

// Restorer writes documents as their file has them: with the text between them, and in
// its encoding.
type Restorer struct {
	source *Source
	mark   []byte
	// encode is nil for UTF-8.
	encode func([]byte) ([]byte, error)
}

// Restorer returns one for s. If plain is set, it writes UTF-8 with no byte order mark.
func (s *Source) Restorer(plain bool) *Restorer {
	r := &Restorer{source: s}
	utf16 := func(order unicode.Endianness) {
		r.mark = s.head[:2]
		r.encode = func(text []byte) ([]byte, error) {
			return unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().Bytes(text)
		}
	}
	switch {
	case plain:
	case bytes.HasPrefix(s.head, []byte("\xef\xbb\xbf")):
		r.mark = s.head[:3]
	case bytes.HasPrefix(s.head, []byte("\xff\xfe")):
		utf16(unicode.LittleEndian)
	case bytes.HasPrefix(s.head, []byte("\xfe\xff")):
		utf16(unicode.BigEndian)
	}
	return r
}

// Start writes the byte order mark, if rec is the first record. It is all that stays of one that is removed.
func (r *Restorer) Start(w io.Writer, rec *Record) (err error) {
	if rec.Number == 1 {
		_, err = w.Write(r.mark)
	}
	return err
}

// Write writes document in the place of rec's own. It is safe for concurrent use.
func (r *Restorer) Write(w io.Writer, rec *Record, document []byte) error {
	if err := r.Start(w, rec); err != nil {
		return err
	}
	if rec.Extra == nil {
		return r.write(w, document)
	}
	return r.write(w, rec.Text[:rec.Lead], document, rec.Text[rec.Lead+len(rec.Data):])
}

// Finish writes what follows the last record.
func (r *Restorer) Finish(w io.Writer) error { return r.write(w, r.source.trailer) }

func (r *Restorer) write(w io.Writer, parts ...[]byte) (err error) {
	for _, part := range parts {
		if err == nil && r.encode != nil {
			part, err = r.encode(part)
		}
		if err == nil {
			_, err = w.Write(part)
		}
	}
	return err
}

// HasFramePerLine reports whether an encoded stream starts as a log does, with one frame on each line.
func (s *Source) HasFramePerLine() bool {
	if s.decoder == nil || s.Compression != "" || s.Framing == form.Unframed || s.Skipped > 0 {
		return false
	}
	first := s.Peek(2)
	return len(first) > 0 && len(s.decoder.lineStarts) > 1 && s.decoder.lineStarts[1] == len(first[0].Frame)
}

// Spelling returns how the input writes base64, as far as its start shows.
func (s *Source) Spelling() (spelling form.Spelling) {
	if !s.ValuePerLine() {
		spelling = spelling.Like(s.textHead)
		// Frames on lines of their own would run together without their padding.
		spelling.Unpadded = s.decoder != nil && s.decoder.unpadded && !s.HasFramePerLine()
		return spelling
	}
	// The last line may be cut, and would seem to lack its padding.
	text := headAsText(s.head)
	for line := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) {
		spelling = spelling.Like(line)
	}
	return spelling
}
