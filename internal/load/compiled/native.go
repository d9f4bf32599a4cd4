package compiled

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
)

// maxEffort bounds the bytes that a search looks at, for each byte that it is given. Real
// programs need about one. Input that imitates nested descriptors could otherwise take quadratic time.
const maxEffort = 16

var errEffort = errors.New("too much of the file looks like the start of a descriptor")

// searchNative finds descriptors among other bytes. C++ and today's Go keep them as
// they are, and gogo/protobuf and the Go of before 2020 gzip each one.
func (s *Scanner) searchNative(data []byte) error {
	effort := maxEffort * int64(len(data))
	if err := s.searchPlain(data, effort); err != nil {
		return err
	}
	return s.searchGzipped(data, effort)
}

func (s *Scanner) searchPlain(data []byte, effort int64) error {
	const ending = ".proto"
	for done := 0; effort >= 0; {
		i := bytes.Index(data[done:], []byte(ending))
		if i < 0 {
			return nil
		}
		end := done + i + len(ending)
		start := startOfName(data[done:end])
		if start < 0 {
			done = end
			continue
		}
		start += done
		id, size, read := leadingDescriptor(data[start:])
		if size > 0 {
			s.keep(id, data[start:start+size])
		}
		done, effort = max(end, start+size), effort-int64(read)
	}
	return errEffort
}

// startOfName returns the offset of the tag of a file name that ends where data does, or -1.
func startOfName(data []byte) int {
	for start := len(data) - 1; start >= max(0, len(data)-maxFileName-3); start-- {
		if data[start] != nameTag {
			continue
		}
		if _, size := fileName(data[start:]); start+size == len(data) {
			return start
		}
	}
	return -1
}

func (s *Scanner) searchGzipped(data []byte, effort int64) error {
	// Go's header at the best compression, with no name and no time.
	const header = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\xff"
	var inflater gzip.Reader
	for effort >= 0 {
		i := bytes.Index(data, []byte(header))
		if i < 0 {
			return nil
		}
		stream := bytes.NewReader(data[i:])
		content, err := s.inflate(&inflater, stream)
		if err != nil {
			return err
		}
		s.keepWhole(content)
		data, effort = data[i+len(header):], effort-(stream.Size()-int64(stream.Len()))
	}
	return errEffort
}

// inflate returns what a gzip stream holds, if that is sound and starts as a descriptor does.
func (s *Scanner) inflate(inflater *gzip.Reader, stream io.Reader) ([]byte, error) {
	if inflater.Reset(stream) != nil {
		return nil, nil //nolint:nilerr // it only looked like one
	}
	inflater.Multistream(false)
	var content bytes.Buffer
	_, err := content.ReadFrom(io.LimitReader(inflater, maxFileName+3))
	if _, size := fileName(content.Bytes()); err == nil && size > 0 {
		_, err = content.ReadFrom(io.LimitReader(inflater, maxInflated))
	}
	s.unpacked += int64(content.Len())
	switch {
	case s.unpacked > MaxSize:
		return nil, ErrTooLarge
	case err != nil:
		return nil, nil //nolint:nilerr // it only looked like one
	}
	return content.Bytes(), nil
}

// maxInflated is more than the descriptor of the largest .proto file takes.
const maxInflated = 64 << 20
