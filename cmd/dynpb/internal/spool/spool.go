// Package spool holds output that cannot be written yet, in bounded memory.
package spool

import (
	"fmt"
	"io"
	"math"
	"net"
	"os"
)

const (
	// maxInMemory is how much a Spool holds before it moves to a file.
	maxInMemory = 32 << 20
	chunkSize   = 1 << 20
)

// Spool is a buffer that overflows into a temporary file. The zero Spool is empty.
type Spool struct {
	file *os.File
	// chunks follow what the file has, and hold size bytes.
	chunks net.Buffers
	size   int
}

func (s *Spool) Write(p []byte) (_ int, err error) {
	if last := len(s.chunks) - 1; last < 0 || len(p) > cap(s.chunks[last])-len(s.chunks[last]) {
		s.chunks = append(s.chunks, make([]byte, 0, max(len(p), chunkSize)))
	}
	last := &s.chunks[len(s.chunks)-1]
	*last, s.size = append(*last, p...), s.size+len(p)
	if s.size < maxInMemory {
		return len(p), nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "dynpb-*.tmp"); err == nil {
			_ = os.Remove(s.file.Name()) // now, so that a kill leaves nothing; Windows waits for Reset
		}
	}
	if err == nil {
		_, err = s.chunks.WriteTo(s.file)
		s.size = 0
	}
	if err != nil {
		return 0, fmt.Errorf("cannot hold the output back: %w\n  $TMPDIR names the folder for that", err)
	}
	return len(p), nil
}

// Reader reads all that has been written. Do not write again before Reset.
func (s *Spool) Reader() io.Reader {
	if s.file == nil {
		return &s.chunks
	}
	return io.MultiReader(io.NewSectionReader(s.file, 0, math.MaxInt64), &s.chunks)
}

// IsEmpty reports whether the spool holds nothing.
func (s *Spool) IsEmpty() bool { return s.file == nil && s.size == 0 }

// Reset drops what the spool holds.
func (s *Spool) Reset() {
	if s.file != nil {
		_, _ = s.file.Close(), os.Remove(s.file.Name()) // the content is of no more use
	}
	*s = Spool{}
}
