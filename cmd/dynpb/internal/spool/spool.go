// Package spool holds output that cannot be written yet, in bounded memory.
package spool

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
)

// maxInMemory is how much a Spool holds before it moves to a file.
const maxInMemory = 32 << 20

// Spool is a buffer that overflows into a temporary file. The zero Spool is empty.
type Spool struct {
	memory bytes.Buffer // which follows what the file has
	file   *os.File
}

func (s *Spool) Write(p []byte) (n int, err error) {
	n, _ = s.memory.Write(p) // it cannot fail
	if s.memory.Len() < maxInMemory {
		return n, nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "dynpb-*.tmp"); err == nil {
			_ = os.Remove(s.file.Name()) // now, so that a kill leaves nothing; Windows waits for Reset
		}
	}
	if err == nil {
		_, err = s.memory.WriteTo(s.file)
	}
	if err != nil {
		return 0, fmt.Errorf("cannot hold the output back: %w\n  $TMPDIR names the folder for that", err)
	}
	return n, nil
}

// Reader reads all that has been written. Do not write again before Reset.
func (s *Spool) Reader() io.Reader {
	if s.file == nil {
		return &s.memory
	}
	return io.MultiReader(io.NewSectionReader(s.file, 0, math.MaxInt64), &s.memory)
}

// IsEmpty reports whether the spool holds nothing.
func (s *Spool) IsEmpty() bool { return s.file == nil && s.memory.Len() == 0 }

// Reset drops what the spool holds.
func (s *Spool) Reset() {
	if s.file != nil {
		_, _ = s.file.Close(), os.Remove(s.file.Name()) // the content is of no more use
	}
	*s = Spool{}
}
