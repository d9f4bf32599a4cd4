package input

import (
	"errors"
	"runtime/debug"
	"syscall"
)

var errChanged = errors.New("the file shrank or changed, or its disk failed, while it was being read")

// checkMapped fails if the source is mapped, and is no longer what was checked.
func (s *Source) checkMapped() error {
	if s.mapped == nil {
		return nil
	}
	if now, err := s.file.Stat(); err == nil && (now.Size() < s.info.Size() || !now.ModTime().Equal(s.info.ModTime())) {
		return s.errorOfFile(errChanged, "")
	}
	return nil
}

// Guard calls work, and returns an error instead of crashing if a mapped file
// changes under it: bytes are checked once and then trusted, so anything may
// follow. It protects the calling goroutine only, and blames the first of the
// sources that has changed.
func Guard(work func() error, sources ...*Source) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		r := recover()
		for _, s := range sources {
			if changed := s.checkMapped(); changed != nil {
				err = changed
				return
			}
		}
		_, fault := r.(interface{ Addr() uintptr })
		if fault || errors.Is(err, syscall.EFAULT) { // the latter met by the kernel in a write
			err = errChanged
		} else if r != nil {
			panic(r)
		}
	}()
	return work()
}
