package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/yaml"
	"github.com/dynpb/dynpb/dynamic/record"
)

// yamlDocuments is the framer of YAML. Each record has all the text of its document, with its
// "---" and its comments.
type yamlDocuments struct {
	source   *Source
	text     *bufio.Reader
	splitter yaml.Splitter
	number   int64
	offset   int64
	// lines counts those of the earlier documents.
	lines int
	// first is the first line of the next document, which ended the last one.
	first []byte
}

func (y *yamlDocuments) next() (*Record, error) {
	y.number++
	rec := &Record{Record: record.Record{Number: y.number, Offset: y.offset}, Source: y.source, Line: y.lines + 1, Column: 1}
	text, hasContent, err := y.document()
	switch {
	case err != nil:
		return nil, y.source.damage(err, Position{Record: rec.Number, Line: rec.Line})
	case len(text) == 0:
		return nil, io.EOF
	case !hasContent && y.number > 1: // a file that has only comments is an empty message
		return &Record{Source: y.source, Kind: Blank, Extra: &Extra{Text: text}}, nil
	}
	y.offset, y.lines = y.offset+int64(len(text)), y.lines+bytes.Count(text, []byte("\n"))
	rec.Data, rec.Frame = text, text
	return rec, nil
}

func (y *yamlDocuments) document() (text []byte, hasContent bool, _ error) {
	text, y.first = y.first, nil
	for {
		start := len(text)
		err := bufio.ErrBufferFull
		for errors.Is(err, bufio.ErrBufferFull) && len(text)-start <= int(y.source.limit()) {
			var piece []byte
			piece, err = y.text.ReadSlice('\n')
			text = append(text, piece...)
		}
		line := text[start:]
		switch {
		case len(line) > 0 && !errors.Is(err, bufio.ErrBufferFull) && y.splitter.Starts(line):
			y.first = bytes.Clone(line)
			return text[:start:start], true, nil
		case len(text) > int(y.source.limit()):
			return nil, false, y.source.tooLarge()
		case errors.Is(err, io.EOF):
			return text, y.splitter.HasContent(), nil
		case err != nil:
			return nil, false, err
		}
	}
}

// YAML parses a record that is in that format.
func (r *Record) YAML() (*yaml.Document, error) { return yaml.Parse(r.Data, int(r.Source.limit())) }
