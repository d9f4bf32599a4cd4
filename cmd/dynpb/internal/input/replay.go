package input

import (
	"bytes"
	"io"
	"sync"
)

// replayable is the bottom layer, through which the input's own bytes pass.
type replayable struct {
	source *Source
	reader io.Reader

	// What is kept lets a pipe be read again, by any goroutine.
	mu      sync.Mutex
	err     error
	keep    int64 // how much more of it
	kept    [][]byte
	dropped bool
}

func (r *replayable) Read(p []byte) (int, error) {
	s := r.source
	if r.err != nil {
		return 0, r.err
	}
	if s.Live && s.OnWait != nil {
		s.OnWait()
	}
	n, err := r.reader.Read(p)
	s.progress.Add(n)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.err = err
	if r.keep > 0 {
		r.kept, r.keep = append(r.kept, bytes.Clone(p[:n])), r.keep-int64(n)
	} else if n > 0 {
		r.dropped = true
	}
	return n, err
}

// keepOnlyStart lets go of all but the start of a pipe.
func (r *replayable) keepOnlyStart() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.keep = min(r.keep, trialSize)
	for i, part := range r.kept {
		if r.keep <= 0 {
			clear(r.kept[i:])
			r.kept, r.dropped = r.kept[:i], true
			return
		}
		r.keep -= int64(len(part))
	}
}

// again returns the raw input from its start, its size, and whether that is all of it.
func (s *Source) again() (raw io.Reader, size int64, whole bool) {
	if !s.Live {
		size = s.info.Size() - s.start
		return io.NewSectionReader(s.file, s.start, size), size, true
	}
	r := s.raw
	r.mu.Lock()
	defer r.mu.Unlock()
	parts := make([]io.Reader, len(r.kept))
	for i, part := range r.kept {
		parts[i], size = bytes.NewReader(part), size+int64(len(part))
	}
	return io.MultiReader(parts...), size, r.err != nil && !r.dropped
}
