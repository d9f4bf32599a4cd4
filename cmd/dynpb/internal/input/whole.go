package input

import (
	"errors"
	"io"
	"math"
	"slices"

	"github.com/edsrzf/mmap-go"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/errs"
)

const (
	// minMapped is the size from which mapping a file costs less than reading it.
	minMapped = 1 << 20
	// maxUnmeasured is how far compressed data may expand before it is measured first.
	maxUnmeasured = 16 << 20
	// pieceSize is the unit in which content of unknown size is gathered.
	pieceSize = 4 << 20
)

// readWhole reads the one message that is all of the content.
func (s *Source) readWhole(content io.Reader) (*Record, error) {
	data, err := s.readAll(content)
	rec := &Record{Record: record.Record{Number: 1}, Source: s}
	switch {
	case errors.Is(err, record.ErrLimit):
		return nil, s.fail(err)
	case s.Format == dynamic.Text:
		rec.Line, rec.Column = 1, 1
		rec.Frame, rec.Data = data, data
		if err := s.checkLineEnds(data); err != nil {
			return nil, err
		}
	case s.Framing == record.Confluent && len(data) == 0 && err == nil:
		return nil, io.EOF // a tombstone
	default:
		if headerErr := s.cutHeader(rec, data); headerErr != nil && err == nil {
			return nil, s.fail(headerErr)
		}
	}
	if err != nil {
		return rec, s.fail(&record.Error{Offset: int64(len(data)), Err: err})
	}
	return rec, nil
}

// contentLimit allows for the headers around a message of the largest size.
func (s *Source) contentLimit() int64 {
	const confluentHeader = 1 << 11 // more than any has; the message itself is measured later
	limit := int64(s.limit()) + int64(s.Skipped)
	if s.Framing == record.Confluent {
		limit += confluentHeader
	}
	return min(limit, math.MaxInt)
}

func (s *Source) readAll(content io.Reader) ([]byte, error) {
	limit := s.contentLimit()
	if !s.Live && s.Compression == "" && s.Encoding == "" {
		size := s.info.Size() - s.start
		if size > limit {
			return nil, s.tooLarge()
		}
		// Some file systems cannot map, and are read instead.
		if size >= minMapped && s.Format == dynamic.Binary {
			if mapped, err := mmap.MapRegion(s.file, int(s.start+size), mmap.RDONLY, 0, 0); err == nil {
				s.mapped = mapped
				return mapped[s.start:], nil
			}
		}
	}
	if s.claimed > uint64(limit) && s.Format == dynamic.Binary && !s.Wrapped {
		return nil, s.tooLarge()
	}
	src := io.LimitReader(s.plain(content), limit+1)
	if s.Compression != "" {
		return s.expand(src)
	}
	return s.gather(src)
}

// plain returns content as its parser wants it.
func (s *Source) plain(content io.Reader) io.Reader {
	if s.Format == dynamic.Text {
		return utf8Text(content)
	}
	return content
}

// gather reads content of unknown size in little more memory than it has. The pieces
// lie outside the heap, so that each is given back as soon as it has been copied.
func (s *Source) gather(src io.Reader) (data []byte, err error) {
	start, err := io.ReadAll(io.LimitReader(src, minMapped))
	size := int64(len(start))
	var pieces []mmap.MMap
	defer func() {
		for _, piece := range pieces {
			_ = piece.Unmap() // it fails only for one that is unmapped already
		}
	}()
	more := err == nil && size == minMapped
	if more && s.Format == dynamic.Binary && s.Framing == form.Unframed && measure(nil, start[min(s.Skipped, len(start)):]).malformed {
		// Nothing that follows can mend it, so that is only counted.
		rest, err := io.Copy(io.Discard, src)
		if size+rest > s.contentLimit() {
			return nil, s.tooLarge()
		}
		return start, err
	}
	for more {
		piece, mapErr := mmap.MapRegion(nil, pieceSize, mmap.COPY, mmap.ANON, 0)
		if mapErr != nil {
			return nil, errs.New(errs.ErrLimit, "there is no memory for a message of more than %d bytes", size)
		}
		pieces = append(pieces, piece)
		n := 0
		for n < len(piece) && err == nil {
			var got int
			got, err = src.Read(piece[n:])
			n += got
		}
		size, more = size+int64(n), err == nil
	}
	switch {
	case size > s.contentLimit():
		return nil, s.tooLarge()
	case err == io.EOF: //nolint:errorlint // io.EOF is never wrapped
		err = nil
	}
	if len(pieces) == 0 {
		return start, err
	}
	data = append(make([]byte, 0, size), start...)
	for len(pieces) > 0 {
		data = append(data, pieces[0][:min(pieceSize, cap(data)-len(data))]...)
		_ = pieces[0].Unmap() // as above
		pieces = slices.Delete(pieces, 0, 1)
	}
	return data, err
}

// expand reads compressed content. What is large it first only counts, and then
// reads again, so that content over the limit never takes the memory it asks for.
func (s *Source) expand(src io.Reader) ([]byte, error) {
	defer s.raw.keepOnlyStart()
	data, err := io.ReadAll(io.LimitReader(src, maxUnmeasured))
	var rest int64
	if err == nil {
		rest, err = io.Copy(io.Discard, src)
	}
	if int64(len(data))+rest > s.contentLimit() {
		return nil, s.tooLarge()
	}
	if rest > 0 {
		data = make([]byte, len(data)+int(rest))
		raw, _, _ := s.again()
		second := Source{Path: s.Path, Form: s.Form, options: s.options}
		n, againErr := io.ReadFull(s.plain(second.unwrap(raw)), data)
		data, err = data[:n], errors.Join(err, againErr)
	}
	return data, err
}
