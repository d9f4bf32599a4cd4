package input

import (
	"bufio"
	"bytes"
	"io"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/layer"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/errs"
)

// jsonValues is the framer of JSON. It cuts a sequence of values apart, and an outermost array
// into its elements. It follows only brackets and strings, and leaves each value's faults for
// its parser to find and name.
type jsonValues struct {
	source       *Source
	text         *bufio.Reader
	number       int64
	offset       int64
	line, column int
	array        arrayState
	// gap is what has been read since the last record.
	gap []byte
}

// arrayState says what was last read of an array of records.
type arrayState uint8

const (
	outside arrayState = iota
	opened
	afterElement
	afterComma
)

func newJSONValues(s *Source, text *bufio.Reader) *jsonValues {
	return &jsonValues{source: s, text: text, line: 1, column: 1}
}

func (j *jsonValues) next() (*Record, error) {
	switch err := j.skipGap(); {
	case err == io.EOF && len(j.gap) > 0: //nolint:errorlint // io.EOF is never wrapped
		rec := &Record{Source: j.source, Kind: Blank, Extra: &Extra{Text: j.gap}}
		j.gap = nil
		return rec, nil
	case err != nil:
		return nil, j.source.damage(err, Position{Record: j.number + 1, Line: j.line, Column: j.column})
	}
	j.number++
	rec := &Record{Record: record.Record{Number: j.number, Offset: j.offset}, Source: j.source, Line: j.line, Column: j.column}
	text, size, err := j.value()
	if err != nil {
		return nil, j.source.damage(err, Position{Record: rec.Number, Line: rec.Line, Column: rec.Column})
	}
	rec.Extra = &Extra{Text: text, lead: len(j.gap), inArray: j.array != outside}
	rec.Data = text[rec.lead : rec.lead+size : rec.lead+size]
	rec.Frame, j.gap = rec.Data, j.gap[:0]
	if j.array != outside {
		j.array = afterElement
	}
	return rec, nil
}

// skipGap moves to the start of the next record.
func (j *jsonValues) skipGap() error {
	for len(j.gap) <= int(j.source.limit()) {
		window, err := j.window()
		switch {
		case err == io.EOF && j.array != outside: //nolint:errorlint // io.EOF is never wrapped
			return errs.Truncated("the array ends too soon")
		case err != nil:
			return err
		}
		size := len(window) - len(bytes.TrimLeft(window, " \t\r\n"))
		if size == 0 {
			if isGap, err := j.punctuation(window[0]); !isGap {
				return err
			}
			size = 1
		}
		j.gap = append(j.gap, window[:size]...)
		j.skip(window[:size])
	}
	return j.source.tooLarge()
}

// punctuation takes c if it belongs to an array of records, and to none of them.
func (j *jsonValues) punctuation(c byte) (taken bool, err error) {
	switch {
	case j.array == outside && c == '[' && !j.source.Options.ArrayIsMessage:
		j.array = opened
	case j.array == afterComma && c == ']':
		return false, errs.New(errs.ErrMalformed, "JSON allows no comma before a closing bracket")
	case j.array != outside && c == ']':
		j.array = outside
	case j.array != afterElement:
		return false, nil
	case c == ',':
		j.array = afterComma
	default:
		return false, errs.New(errs.ErrMalformed, `expected "," or "]" after an element of the array`)
	}
	return true, nil
}

// value reads one value of the size. text also has the gap before it, and the line
// break after it if that is at hand, so that a pipe gets whole lines.
func (j *jsonValues) value() (text []byte, size int, _ error) {
	scan := jsonScan{mayBeCutLine: j.source.Options.SkipDamaged && j.array == outside}
	for !scan.done {
		window, err := j.window()
		if err == io.EOF { //nolint:errorlint // io.EOF is never wrapped
			break
		}
		end := scan.feed(window)
		size += end
		if size > int(j.source.limit()) {
			err = j.source.tooLarge()
		}
		if err != nil {
			return nil, 0, err
		}
		if rest := bytes.TrimLeft(window[end:], " \t\r"); scan.done && len(rest) > 0 && rest[0] == '\n' {
			end = len(window) - len(rest) + 1
		}
		if text == nil {
			text = append(make([]byte, 0, len(j.gap)+end), j.gap...)
		}
		text = append(j.grow(text, end), window[:end]...)
		j.skip(window[:end])
	}
	return text, size, nil
}

// grow makes room for more of a value. A large one that starts a plain file is most
// likely all of it, and is then not copied again.
func (j *jsonValues) grow(text []byte, more int) []byte {
	const large = 1 << 20
	switch s := j.source; {
	case cap(text)-len(text) >= more:
		return text
	case j.number == 1 && j.array == outside && len(text) >= large && !s.Live && s.info.Size() > int64(len(text)+more):
		return append(make([]byte, 0, max(len(text)+more, int(min(s.info.Size(), int64(s.limit()))))), text...)
	}
	return slices.Grow(text, max(more, len(text)))
}

// window returns the text at hand, and waits only if there is none.
func (j *jsonValues) window() ([]byte, error) {
	if _, err := j.text.Peek(1); err != nil {
		return nil, err
	}
	return j.text.Peek(j.text.Buffered())
}

// skip moves past text, which starts the window.
func (j *jsonValues) skip(text []byte) {
	j.offset += int64(len(text))
	j.line, j.column = layer.PositionAfter(text, j.line, j.column)
	_, _ = j.text.Discard(len(text)) // it is buffered
}

// jsonScan finds the end of one value in text that comes in pieces.
type jsonScan struct {
	depth                          int
	started, quoted, escaped, done bool
	// mayBeCutLine lets a brace at the start of the value's second line start the next
	// value, so that a line of JSON Lines that is cut does not swallow all the others.
	mayBeCutLine, onSecondLine bool
}

// significant marks the bytes that can end a string or change the depth.
var significant = [256]bool{'"': true, '\\': true, '\n': true, '{': true, '}': true, '[': true, ']': true}

// feed returns how much of text belongs to the value, which is never nothing
// at the value's start.
func (s *jsonScan) feed(text []byte) int {
	for i := 0; i < len(text); i++ {
		if s.onSecondLine && text[i] == '{' {
			s.done = true
			return i
		}
		s.onSecondLine = false
		if s.depth > 0 && !s.escaped {
			for i < len(text)-1 && !significant[text[i]] {
				i++
			}
		}
		switch c := text[i]; {
		case s.quoted && c == '\n': // never legal, so do not swallow the next line
			s.done = true
		case s.escaped:
			s.escaped = false
		case s.quoted:
			s.escaped, s.quoted = c == '\\', c != '"'
			s.done = !s.quoted && s.depth == 0
		case s.started && s.depth == 0 && (c <= ' ' || c == ',' || significant[c]):
			s.done = true // a bare word or number has ended
			return i
		case c == '\n':
			s.mayBeCutLine, s.onSecondLine = false, s.mayBeCutLine
		case c == '"':
			s.quoted = true
		case c == '{' || c == '[':
			s.depth++
		case c == '}' || c == ']':
			s.depth--
			s.done = s.depth <= 0
		}
		s.started = true
		if s.done {
			return i + 1
		}
	}
	return len(text)
}
