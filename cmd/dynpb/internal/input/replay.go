package input

import (
	"bytes"
	"io"
	"sync"
)

// keptOfPipe is how much of a pipe is held in any case, for a diagnosis.
const keptOfPipe = 1 << 20

// tap is the bottom layer, through which the input's own bytes pass.
type tap struct {
	source *Source
	reader io.Reader

	// What is kept lets a pipe be read again, by any goroutine.
	mu      sync.Mutex
	err     error
	keep    int64 // how much more of it
	kept    [][]byte
	dropped bool
}

func (t *tap) Read(p []byte) (int, error) {
	s := t.source
	if t.err != nil {
		return 0, t.err
	}
	if s.Live && s.OnWait != nil {
		s.OnWait()
	}
	n, err := t.reader.Read(p)
	s.progress.Add(n)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.err = err
	if t.keep > 0 {
		t.kept, t.keep = append(t.kept, bytes.Clone(p[:n])), t.keep-int64(n)
	} else if n > 0 {
		t.dropped = true
	}
	return n, err
}

// keepOnlyStart lets go of all but the start of a pipe.
func (t *tap) keepOnlyStart() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.keep = min(t.keep, keptOfPipe)
	for i, part := range t.kept {
		if t.keep <= 0 {
			clear(t.kept[i:])
			t.kept, t.dropped = t.kept[:i], true
			return
		}
		t.keep -= int64(len(part))
	}
}

// again returns the raw input from its start, its size, and whether that is all of it.
func (s *Source) again() (raw io.Reader, size int64, whole bool) {
	if !s.Live {
		size = s.info.Size() - s.start
		return io.NewSectionReader(s.file, s.start, size), size, true
	}
	t := s.raw
	t.mu.Lock()
	defer t.mu.Unlock()
	parts := make([]io.Reader, len(t.kept))
	for i, part := range t.kept {
		parts[i], size = bytes.NewReader(part), size+int64(len(part))
	}
	return io.MultiReader(parts...), size, t.err != nil && !t.dropped
}
