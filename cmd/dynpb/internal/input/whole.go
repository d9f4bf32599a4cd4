package input

import (
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/edsrzf/mmap-go"
	"github.com/klauspost/compress/s2"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/errs"
)

const (
	// minMapped is the size from which mapping a file costs less than reading it.
	minMapped = 1 << 20
	// pieceSize is the unit in which content of unknown size is gathered.
	pieceSize = 4 << 20
)

// whole is the framer of content that is all one message.
type whole struct {
	*Source
	content io.Reader
}

func (w *whole) next() (*Record, error) {
	data, err := w.readAll()
	rec := &Record{Record: record.Record{Number: 1}, Source: w.Source}
	switch {
	case errors.Is(err, record.ErrLimit):
		return nil, w.damage(err, Position{})
	case w.Format != form.Binary:
		rec.Frame, rec.Data, rec.Line, rec.Column = data, data, 1, 1
		if err := rec.checkLineEnds(); err != nil {
			return nil, err
		}
	case w.Framing == record.Confluent && len(data) == 0 && err == nil:
		return nil, io.EOF // a tombstone
	default:
		if headerErr := rec.takePayload(data); headerErr != nil && err == nil {
			return nil, w.damage(headerErr, Position{})
		}
	}
	if err != nil {
		return rec, w.damage(&record.Error{Offset: int64(len(data)), Err: err}, Position{})
	}
	return rec, nil
}

// contentLimit allows for the headers before a message of the largest size.
func (w *whole) contentLimit() int64 {
	const confluentHeader = 1 << 11 // more than any has; the message itself is measured later
	limit := int64(w.limit()) + int64(w.prefixSize(w.Head))
	if w.Framing == record.Confluent {
		limit += confluentHeader
	}
	return min(limit, math.MaxInt)
}

func (w *whole) readAll() ([]byte, error) {
	content := io.LimitReader(w.content, w.contentLimit()+1)
	if !w.Live && w.Compression == "" && w.Encoding == "" {
		return w.readFile(content)
	}
	start, err := io.ReadAll(io.LimitReader(content, pieceSize))
	switch isBare := w.Format == form.Binary && w.Framing == form.Unframed; {
	case int64(len(start)) > w.contentLimit():
		return nil, w.tooLarge()
	case err != nil || len(start) < pieceSize:
		return start, err
	case isBare && !MayStartMessage(start[min(w.prefixSize(start), len(start)):]):
		return start, nil // nothing that follows can mend it, and decoding will say why
	}
	return w.gather(start, content)
}

// readFile reads content that is a plain file, whose size is known.
func (w *whole) readFile(content io.Reader) ([]byte, error) {
	size := w.info.Size() - w.offset
	if size > w.contentLimit() {
		return nil, w.tooLarge()
	}
	// Some file systems cannot map, and are read instead.
	if size >= minMapped && w.Format == form.Binary {
		if mapped, err := mmap.MapRegion(w.file, int(w.info.Size()), mmap.RDONLY, 0, 0); err == nil {
			w.mapped = mapped
			return mapped[w.offset:], nil
		}
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	n, err := data.ReadFrom(content)
	if n > w.contentLimit() { // text may grow as it becomes UTF-8
		return nil, w.tooLarge()
	}
	return data.Bytes(), err
}

// gather reads the rest of large content in little more memory than its size. The pieces lie
// outside the heap, so that each is given back as soon as it has been copied. Those of compressed
// content are held in a quick compression, so that a small file which expands past the
// limit is refused without taking the memory that it asks for.
func (w *whole) gather(start []byte, rest io.Reader) (data []byte, err error) {
	var pieces []mmap.MMap
	defer func() {
		for _, piece := range pieces {
			_ = piece.Unmap() // it fails only for a piece that is unmapped already
		}
	}()
	var buffer bytes.Buffer
	var packed []byte
	size, packs := int64(len(start)), w.Compression != ""
	for err == nil {
		buffer.Reset()
		_, err = io.CopyN(&buffer, rest, pieceSize)
		held := buffer.Bytes()
		if size += int64(len(held)); size > w.contentLimit() {
			return nil, w.tooLarge()
		}
		if len(held) == 0 {
			break
		}
		if packs {
			packed = s2.Encode(packed[:cap(packed)], held)
			held = packed
		}
		piece, mapErr := mmap.MapRegion(nil, len(held), mmap.COPY, mmap.ANON, 0)
		if mapErr != nil {
			return nil, errs.New(errs.ErrLimit, "there is no memory for a message of more than %d bytes", size)
		}
		copy(piece, held)
		pieces = append(pieces, piece)
	}
	data = append(make([]byte, 0, size), start...)
	for i, piece := range pieces {
		if packs {
			piece, _ = s2.Decode(data[len(data):cap(data)], piece) // it was encoded above
		}
		data = append(data, piece...)
		_ = pieces[i].Unmap() // as above
	}
	if err == io.EOF { //nolint:errorlint // io.EOF is never wrapped
		err = nil
	}
	return data, err
}
