package input

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/layer"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/errs"
)

// lines is the framer of text that has one encoded payload on each line.
type lines struct {
	*Source
	text   *record.Reader
	rest   []byte // of a line, after a bare carriage return
	number int64
	line   int
	blank  int // the first blank line since a payload, or 0
	// payload reads the bytes that a line spells, to find and take off their compression.
	payload *bufio.Reader
}

// ErrNoEncoding is the error of --framing lines without an encoding.
var ErrNoEncoding = errors.New("--framing lines needs to know how each line spells its bytes")

func newLines(s *Source, text io.Reader) *lines {
	l := &lines{Source: s, text: record.NewReader(text, record.Lines), payload: bufio.NewReader(nil)}
	// The limit holds for a line too, with some room for the spelling of a small message.
	l.text.MaxSize = int(min(int64(s.limit())+layer.BufferSize, int64(form.Largest)))
	return l
}

func (l *lines) next() (*Record, error) {
	if l.Encoding == "" {
		return nil, l.Fail(ErrNoEncoding, "Give --encoding base64, hex, escaped or decimal.")
	}
	line, err := l.nextLine()
	l.line++
	if err != nil {
		return nil, l.damage(err, Position{Record: l.number + 1, Line: l.line})
	}
	rec := &Record{Source: l.Source, Line: l.line, Extra: &Extra{Text: line}}
	switch word := bytes.TrimSpace(line); {
	case l.Framing == record.Confluent && (len(word) == 0 || bytes.EqualFold(word, []byte("null"))):
		rec.Kind = Tombstone // as Kafka's tools print a null value
	case len(word) == 0:
		rec.Kind = Blank
		if l.number > 0 {
			l.blank = cmp.Or(l.blank, l.line)
		}
	case l.blank > 0:
		e := l.Fail(errs.New(errs.ErrAmbiguous, "the blank line may be an empty message, or no record at all"),
			"Write an empty message as "+form.EmptyLine(l.Encoding)+", or leave the line out, as grep . does.")
		e.Line = l.blank
		return nil, e
	default:
		l.number++
		rec.Number = l.number
		err = l.damage(l.decode(rec), Position{Record: l.number, Line: l.line})
	}
	return rec, err
}

// nextLine returns a line with its end, which may also be a bare carriage return.
func (l *lines) nextLine() ([]byte, error) {
	if len(l.rest) == 0 {
		line, err := l.text.Next()
		if errors.Is(err, record.ErrLimit) {
			return nil, l.tooLarge()
		} else if err != nil {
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

// decode takes off the layers that a line has by itself: the encoding, a compression and a header.
func (l *lines) decode(rec *Record) error {
	payload, err := layer.DecodeValue(l.Encoding, bytes.TrimRight(rec.Text, "\r\n"), l.line)
	if err == nil && len(payload) > 0 {
		l.payload.Reset(bytes.NewReader(payload))
		rec.LineCompression = l.compressionOf(l.payload, "")
	}
	if rec.LineCompression != "" {
		content := layer.Decompress(rec.LineCompression, l.payload, l.limit(), new(layer.Margins))
		payload, err = io.ReadAll(io.LimitReader(content, int64(l.limit())+1))
	}
	switch {
	case len(payload) > int(l.limit()):
		return l.tooLarge()
	case err != nil:
		return err
	}
	return rec.takePayload(payload)
}

// HasFramePerLine reports whether an encoded stream starts as a log does, with one frame on each line.
func (s *Source) HasFramePerLine() bool {
	if s.decoder == nil || s.Compression != "" || s.Framing == form.Unframed || s.Options.SkipBytes.Value > 0 {
		return false
	}
	first := s.Peek(2)
	return len(first) > 0 && s.hasSecondLine() && s.decoder.LineEnds[0] == int64(len(first[0].Frame))
}

func (s *Source) hasSecondLine() bool { return s.decoder != nil && len(s.decoder.LineHeads[1]) > 0 }

// MergesLines reports whether the record is all of an encoded input, although each of the
// first lines is a whole message. The last line is one if the others and the whole are.
func (r *Record) MergesLines() bool {
	s := r.Source
	if !s.hasSecondLine() || s.Framing != form.Unframed {
		return false
	}
	if heads := s.decoder.LineHeads; s.Compression != "" && !s.Wrapped {
		// Each line then starts with the compression's magic number, of which zlib's has two bytes.
		return bytes.Equal(heads[0], heads[1]) || s.Compression == form.Zlib && bytes.HasPrefix(heads[0], heads[1][:min(len(heads[1]), 2)])
	}
	start := int64(0)
	for _, end := range s.decoder.LineEnds {
		end -= int64(len(r.Prefix))
		if end < start {
			return false
		}
		if end >= int64(len(r.Frame)) {
			break
		}
		if !IsMessage(r.Frame[start:end]) {
			return false
		}
		start = end + int64(len(r.Prefix)) // each line has its own
	}
	return true
}
