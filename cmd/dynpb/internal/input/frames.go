package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/errs"
)

// frames reads a binary stream: its header, if it has one, and its frames.
type frames struct {
	source *Source
	reader *record.Reader
	// queue has what Next has met on its way to a record, and then that record.
	queue []result
	// spare are records made in one allocation.
	spare []Record
}

func newFrames(s *Source, content *bufio.Reader, header []byte) *frames {
	f := &frames{source: s, reader: record.NewReader(content, s.Framing)}
	f.reader.MaxSize, f.reader.Resync = int(s.limit()), s.options.SkipDamaged
	f.reader.OnTrailers = func(trailers record.Record, status error) {
		f.queue = append(f.queue, result{rec: &Record{Record: trailers, Source: s, Kind: Trailers, Extra: &Extra{Status: status}}})
	}
	if len(header) > 0 {
		f.queue = []result{{rec: &Record{Record: record.Record{Frame: header}, Source: s, Kind: FileHeader}}}
	}
	return f
}

func (f *frames) next() (*Record, error) {
	if len(f.queue) == 0 {
		rec, err := f.read()
		if len(f.queue) == 0 {
			return rec, err
		}
		f.queue = append(f.queue, result{rec, err})
	}
	first := f.queue[0]
	f.queue = f.queue[1:]
	return first.rec, first.err
}

func (f *frames) read() (*Record, error) {
	s := f.source
	frame, err := f.reader.Next()
	if err != nil {
		if place, ok := errors.AsType[*record.Error](err); ok {
			err = &record.Error{Number: place.Number, Offset: place.Offset + int64(s.Skipped), Err: place.Err}
		}
		err = s.fail(err)
		if frame.Frame == nil {
			return nil, err
		}
	}
	if len(f.spare) == 0 {
		// Records that share an allocation keep each other's bytes alive.
		f.spare = make([]Record, min(max(bufferSize/max(len(frame.Frame), 1), 1), 64))
	}
	rec := &f.spare[0]
	f.spare = f.spare[1:]
	if len(frame.Frame) > bufferSize {
		rec, f.spare = new(Record), nil
	}
	frame.Offset += int64(s.Skipped)
	rec.Record, rec.Source = frame, s
	return rec, err
}

func errShortHeader(want, have int) error {
	return errs.Truncated("--skip-bytes is %d, but there are only %d", want, have)
}

// takeHeader reads the header of a stream.
func (s *Source) takeHeader(content io.Reader) ([]byte, error) {
	header, err := io.ReadAll(io.LimitReader(content, int64(s.Skipped)))
	if err == nil && len(header) < s.Skipped {
		err = errShortHeader(s.Skipped, len(header))
	}
	return header, err
}

// cutHeader makes rec of a payload that stands alone, in a file or on a line: it
// is what --skip-bytes passes over, any Confluent header, and the message.
func (s *Source) cutHeader(rec *Record, payload []byte) error {
	skip := s.options.SkipBytes.Value
	isKubernetes := !s.options.SkipBytes.Given && s.Framing != record.Confluent && bytes.HasPrefix(payload, []byte(kubernetesMagic))
	if isKubernetes {
		skip = len(kubernetesMagic)
	}
	if len(payload) < skip {
		return errShortHeader(skip, len(payload))
	}
	rec.Prefix = skip
	if s.Framing != record.Confluent {
		rec.Frame, rec.Data = payload, payload[skip:]
		if isKubernetes && s.options.OpensEnvelope {
			return rec.openEnvelope()
		}
		return nil
	}
	values := record.NewReader(bytes.NewReader(payload[skip:]), record.Confluent)
	values.MaxSize = int(s.limit())
	value, err := values.Next()
	if err == io.EOF { //nolint:errorlint // io.EOF is never wrapped
		return errs.New(errs.ErrMalformed, "there is no Confluent value")
	}
	if err == nil {
		value.Number, value.Frame, value.Data = rec.Number, payload, payload[len(payload)-len(value.Data):]
		rec.Record = value
	}
	return err
}
