package input

import (
	"bytes"
	"errors"
	"io"
	"runtime/debug"
	"syscall"

	"github.com/edsrzf/mmap-go"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

const (
	// mapFrom is the size from which mapping a file costs less than reading it.
	mapFrom = 1 << 20
	// trusted is how far compressed data may expand before it is measured first.
	trusted = 16 << 20
)

// readWhole reads the one message that is all of the content.
func (s *Source) readWhole(content io.Reader) (*Record, error) {
	data, err := s.readAll(content)
	rec := &Record{Record: record.Record{Number: 1, Data: data, Frame: data}, Source: s}
	if s.Format == dynamic.Text {
		rec.Line, rec.Column = 1, 1
		if err := s.checkLineEnds(data); err != nil {
			return nil, err
		}
	}
	switch {
	case err == nil:
		return rec, nil
	case errors.Is(err, record.ErrLimit):
		return nil, s.fail(err)
	}
	return rec, s.fail(&record.Error{Offset: int64(len(data)), Err: err})
}

func (s *Source) readAll(content io.Reader) ([]byte, error) {
	limit := int64(s.limit())
	if !s.Live && s.Compression == "" && s.Encoding == "" {
		size := s.info.Size() - s.start
		if size > limit {
			return nil, s.tooLarge()
		}
		// Some file systems cannot map, and are read instead.
		if size >= mapFrom && s.Format == dynamic.Binary {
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
	data, err := io.ReadAll(src)
	if int64(len(data)) > limit {
		return nil, s.tooLarge()
	}
	return data, err
}

// plain returns content as its parser wants it.
func (s *Source) plain(content io.Reader) io.Reader {
	if s.Format == dynamic.Text {
		return utf8Text(content)
	}
	return content
}

// expand reads compressed content. What is large it first only counts, and then
// reads again, so that content over the limit never takes the memory it asks for.
func (s *Source) expand(src io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(src, trusted))
	var rest int64
	if err == nil {
		rest, err = io.Copy(io.Discard, src)
	}
	if int64(len(data))+rest > int64(s.limit()) {
		return nil, s.tooLarge()
	}
	if rest > 0 {
		data = make([]byte, len(data)+int(rest))
		n, againErr := io.ReadFull(s.plain(s.unwrap(s.again())), data)
		data, err = data[:n], errors.Join(err, againErr)
	}
	s.raw.kept = nil
	return data, err
}

// again returns the raw input from its start.
func (s *Source) again() io.Reader {
	if !s.Live {
		return io.NewSectionReader(s.file, s.start, s.info.Size()-s.start)
	}
	parts := make([]io.Reader, len(s.raw.kept))
	for i, part := range s.raw.kept {
		parts[i] = bytes.NewReader(part)
	}
	return io.MultiReader(parts...)
}

var errShrank = errors.New("the file shrank, or its disk failed, while it was being read")

func (s *Source) checkSize() error {
	if info, err := s.file.Stat(); err == nil && info.Size() < s.info.Size() {
		return &Error{Name: s.Name, Position: Position{Offset: -1}, Err: errShrank}
	}
	return nil
}

// Guard calls work, and returns an error instead of crashing if work touches a
// part of a mapped file that is gone. It protects the calling goroutine only,
// and blames the first of the sources that has shrunk.
func Guard(work func() error, sources ...*Source) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			if _, fault := r.(interface{ Addr() uintptr }); !fault {
				panic(r)
			}
			err = errShrank
		} else if errors.Is(err, syscall.EFAULT) { // the same, met by the kernel in a write
			err = errShrank
		}
		// Whatever else went wrong may have come of the zeros past the new end.
		for _, s := range sources {
			if s.mapped == nil {
				continue
			}
			if shrank := s.checkSize(); shrank != nil {
				err = shrank
				return
			}
		}
	}()
	return work()
}
