package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic/record"
)

// lines reads one encoded payload a line.
type lines struct {
	source *Source
	text   *record.Reader
	rest   []byte // of a line of text, after a bare carriage return
	number int64
	line   int
	blank  int // the first blank line since a payload, or 0

	reader  bytes.Reader
	scratch *bufio.Reader
}

func newLines(s *Source, text io.Reader) *lines {
	l := &lines{source: s, text: record.NewReader(text, record.Lines), scratch: bufio.NewReader(nil)}
	// The limit holds for a line too, with some room for the spelling of a small message.
	l.text.MaxSize = int(min(int64(s.limit())+bufferSize, int64(form.Largest)))
	return l
}

func (l *lines) next() (*Record, error) {
	s := l.source
	line, err := l.nextLine()
	l.line++
	if errors.Is(err, record.ErrLimit) {
		err = s.tooLarge()
	}
	if err != nil {
		return nil, s.failAt(err, l.number+1, l.line, 0)
	}
	rec := &Record{Source: s, Line: l.line, Extra: &Extra{Text: line}}
	// Kafka's tools print a null value as nothing, or as a word that starts no header.
	switch word := bytes.TrimSpace(line); {
	case s.Framing == record.Confluent && (len(word) == 0 || bytes.EqualFold(word, []byte("null"))):
		rec.Kind = Tombstone
		return rec, nil
	case len(word) == 0:
		rec.Kind = Blank
		if l.number > 0 && l.blank == 0 {
			l.blank = l.line
		}
		return rec, nil
	case l.blank > 0:
		return nil, &Error{
			Name: s.Name, Position: Position{Line: l.blank, Offset: -1},
			Err:    errors.New("the blank line may be an empty message, or no record at all"),
			Advice: "Write an empty message as " + form.EmptyLine(s.Encoding) + ", or leave the line out, as grep . does.",
		}
	}
	l.number++
	rec.Number = l.number
	payload, err := l.decode(bytes.TrimRight(line, "\r\n"))
	if err == nil {
		payload, err = l.decompress(rec, payload)
	}
	if err == nil {
		err = s.cutHeader(rec, payload)
	}
	return rec, s.failAt(err, l.number, l.line, 0)
}

// nextLine returns a line with its end, which may also be a bare carriage return.
func (l *lines) nextLine() ([]byte, error) {
	if len(l.rest) == 0 {
		line, err := l.text.Next()
		if err != nil {
			return nil, err
		}
		l.rest = line.Frame
	}
	size := len(l.rest)
	if at := bytes.IndexByte(l.rest, '\r'); at >= 0 && string(l.rest[at:]) != "\r\n" {
		size = at + 1
	}
	line := l.rest[:size]
	l.rest = l.rest[size:]
	return line, nil
}

func (l *lines) buffer(b []byte) *bufio.Reader {
	l.reader.Reset(b)
	l.scratch.Reset(&l.reader)
	return l.scratch
}

func (l *lines) decode(text []byte) ([]byte, error) {
	encoding, column := l.source.Encoding, 0
	// The quotes are those of JSON, as jq leaves them, or mark an empty message.
	if word := bytes.TrimSpace(text); encoding != form.Escaped && len(word) > 1 && word[0] == '"' && word[len(word)-1] == '"' {
		text, column = word[1:len(word)-1], bytes.IndexByte(text, '"')+1
	}
	d := decoder{encoding: encoding, src: l.buffer(text), line: l.line, column: column, out: make([]byte, 0, len(text)*3/4)}
	return d.all()
}

// decompress takes off the compression that a payload has by itself.
func (l *lines) decompress(rec *Record, payload []byte) ([]byte, error) {
	s := l.source
	switch src := l.buffer(payload); {
	case len(payload) == 0:
	case s.inner.Given:
		rec.LineCompression = s.compressionOf(src)
	default:
		rec.LineCompression = s.magicOfContent(src)
	}
	var err error
	if rec.LineCompression != "" {
		content := newDecompressor(rec.LineCompression, l.scratch, s.limit(), new(form.Margins))
		payload, err = io.ReadAll(io.LimitReader(content, int64(s.limit())+1))
	}
	if len(payload) > int(s.limit()) {
		return nil, s.tooLarge()
	}
	return payload, err
}
