package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic/record"
)

// lines reads one encoded Confluent value a line.
type lines struct {
	source *Source
	text   *bufio.Scanner
	line   int
	number int64
}

func newLines(s *Source, text io.Reader) *lines {
	const spelling = 6 // characters a byte at most: "0x0a, "
	scanner := bufio.NewScanner(text)
	scanner.Buffer(nil, int(min(spelling*int64(s.limit())+bufferSize, int64(form.Largest))))
	return &lines{source: s, text: scanner}
}

func (l *lines) next() (*Record, error) {
	for l.text.Scan() {
		// A scanner hands over the broken line that ends in a failed read.
		if l.text.Err() != nil {
			break
		}
		if l.line++; len(bytes.TrimSpace(l.text.Bytes())) > 0 {
			return l.decode(l.text.Bytes())
		}
	}
	switch err := l.text.Err(); {
	case err == nil:
		return nil, io.EOF
	case errors.Is(err, bufio.ErrTooLong):
		return nil, l.source.failAt(l.source.tooLarge(), l.number+1, l.line+1, 0)
	default:
		return nil, l.source.failAt(err, l.number+1, l.line+1, 0)
	}
}

func (l *lines) decode(line []byte) (*Record, error) {
	l.number++
	value := &decoding{encoding: l.source.Encoding, src: bytes.NewReader(line), idle: func() bool { return false }, line: l.line}
	frames := record.NewReader(value, record.Confluent)
	frames.MaxSize = int(l.source.limit())
	frame, err := frames.Next()
	if err == io.EOF { //nolint:errorlint // io.EOF is never wrapped
		err = errors.New("the line holds no value")
	}
	frame.Number = l.number
	rec := &Record{Record: frame, Source: l.source, Line: l.line}
	if err != nil {
		return rec, l.source.failAt(err, l.number, l.line, 0)
	}
	return rec, nil
}
