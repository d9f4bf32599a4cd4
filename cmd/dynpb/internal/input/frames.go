package input

import (
	"bufio"
	"cmp"
	"errors"
	"io"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/layer"
	"github.com/dynpb/dynpb/dynamic/record"
)

// frames is the framer of a binary stream. Package record does the work.
type frames struct {
	*Source
	reader *record.Reader
	// spare are records that were made in one allocation.
	spare []Record
}

// newFrames puts what lies before a record, such as the stream's header, straight into the source's queue.
func newFrames(s *Source, content *bufio.Reader) *frames {
	f := &frames{Source: s, reader: record.NewReader(content, s.Framing)}
	f.reader.MaxSize, f.reader.Resync = int(s.limit()), s.Options.SkipDamaged
	f.reader.OnTrailers = func(trailers record.Record, status error) {
		s.ahead = append(s.ahead, result{rec: &Record{Record: trailers, Source: s, Kind: Trailers, Extra: &Extra{Status: status}}})
	}
	skip := s.Options.SkipBytes.Value
	switch header, err := io.ReadAll(io.LimitReader(content, int64(skip))); {
	case len(header) < skip:
		s.ahead, s.ended = []result{{err: s.damage(cmp.Or(err, errShortHeader(skip, len(header))), Position{})}}, true
	case skip > 0:
		s.ahead = []result{{rec: &Record{Record: record.Record{Frame: header}, Source: s, Kind: FileHeader}}}
	}
	return f
}

func (f *frames) next() (*Record, error) {
	frame, err := f.reader.Next()
	skip := int64(f.Options.SkipBytes.Value)
	if place, ok := errors.AsType[*record.Error](err); ok {
		err = f.damage(&record.Error{Number: place.Number, Offset: place.Offset + skip, Err: place.Err}, Position{})
	}
	if frame.Frame == nil {
		return nil, err
	}
	// Records that share an allocation keep each other's bytes alive, so a large one stands alone.
	if len(f.spare) == 0 || len(frame.Frame) > layer.BufferSize {
		f.spare = make([]Record, min(max(layer.BufferSize/len(frame.Frame), 1), 64))
	}
	rec := &f.spare[0]
	f.spare = f.spare[1:]
	frame.Offset += skip
	rec.Record, rec.Source = frame, f.Source
	return rec, err
}
