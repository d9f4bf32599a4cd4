package safefile

import (
	"io/fs"
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// pending is shared because signals are: they come to the whole process.
var pending temporaries

// temporaries are the files to remove if a signal ends the process.
type temporaries struct {
	mu    sync.Mutex
	files map[*os.File]bool
}

func (t *temporaries) create(name string, mode fs.FileMode) (*os.File, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.files == nil {
		t.files = map[*os.File]bool{}
		t.watch()
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		t.files[file] = true
	}
	return file, err
}

func (t *temporaries) rename(file *os.File, target string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	err := os.Rename(file.Name(), target)
	if err == nil {
		delete(t.files, file)
	}
	return err
}

func (t *temporaries) remove(file *os.File) {
	t.mu.Lock()
	defer t.mu.Unlock()
	destroy(file)
	delete(t.files, file)
}

// destroy closes first, since Windows removes no open file. Nothing is left to
// do if either step fails.
func destroy(file *os.File) {
	_, _ = file.Close(), os.Remove(file.Name())
}

func (t *temporaries) watch() {
	// A closed standard error becomes a failed write, and no sudden end.
	signal.Ignore(syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(sig) { // as under nohup
			signal.Notify(signals, sig)
		}
	}
	go func() {
		sig := (<-signals).(syscall.Signal)
		t.mu.Lock() // for good, so that nothing is made or renamed from here on
		for file := range t.files {
			destroy(file)
		}
		die(sig)
	}()
}
