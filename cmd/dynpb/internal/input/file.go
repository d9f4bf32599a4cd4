// Package input is the first half of the pipe. It turns a file into records, needs no
// schema to do so, and says where and why when they cannot be read:
//
//	Open → decompress → decode text → decompress → cut into records
//
// A File gives the bytes, package layer takes off what lies over them, and a framer cuts
// what is left. Each byte passes through once.
package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"sync"
	"syscall"

	"github.com/edsrzf/mmap-go"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
)

const (
	// Stdin is the file name that stands for standard input.
	Stdin = "-"
	// SampleSize is how much of an input's start is kept for finding out what the input is.
	SampleSize = 1 << 20
)

// File is the bytes of one input.
type File struct {
	// Name is what messages call the input, and Path is "" for standard input.
	Name, Path string
	// Live is whether reading may have to wait, as on a pipe.
	Live bool
	// OnWait, if set, is called before each read of a Live file.
	OnWait func()

	file     *os.File // nil for a Sample
	info     fs.FileInfo
	offset   int64 // where reading began, in a file that is not Live
	mapped   mmap.MMap
	progress *console.Progress
	// bytes is what the pipe reads: the file, after anything that WaitForSample has taken.
	bytes io.Reader

	// mu lets any goroutine ask for the sample of a Live file.
	mu    sync.Mutex
	start []byte
	size  int64
	err   error
}

// Open opens a file, or Stdin.
func Open(con *console.Console, name string) (*File, error) {
	f := &File{Name: "standard input", file: con.In}
	var err error
	if name != Stdin {
		f.Name, f.Path = name, name
		f.file, err = os.Open(name)
	}
	if err == nil {
		f.info, err = f.file.Stat()
	}
	if err != nil {
		return nil, f.Fail(errors.Unwrap(err), "") // which has the name too
	}
	total := int64(-1)
	if f.info.Mode().IsRegular() {
		f.offset, err = f.file.Seek(0, io.SeekCurrent)
		total = f.info.Size() - f.offset
	}
	f.Live, f.bytes = total < 0 || err != nil, readerFunc(f.read)
	switch out, err := con.Out.Stat(); {
	case f.info.IsDir():
		return nil, errors.Join(f.Fail(errors.New("is a folder"), "Name the files in it. A schema's folder goes after -p."), f.Close())
	case err == nil && !f.Live && os.SameFile(out, f.info):
		return nil, errors.Join(f.Fail(errors.New("is also standard output"), "After > the shell has emptied it already. To replace a file, use -i or -o."), f.Close())
	case console.IsTerminal(f.file):
		con.Notef("reading from the terminal; name a file, or paste the input and press Ctrl-D")
	default:
		f.progress = con.Progress(f.Name, total)
	}
	return f, nil
}

type readerFunc func([]byte) (int, error)

func (read readerFunc) Read(p []byte) (int, error) { return read(p) }

// read repeats its error, as all the layers above it do.
func (f *File) read(p []byte) (int, error) {
	if f.err != nil {
		return 0, f.err
	}
	if f.Live && f.OnWait != nil {
		f.OnWait()
	}
	n, err := f.file.Read(p)
	f.progress.Add(n)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.Live {
		f.start = append(f.start, p[:min(n, SampleSize-len(f.start))]...)
	}
	f.size, f.err = f.size+int64(n), err
	return n, err
}

// Sample is the start of a file.
type Sample struct {
	Path  string
	Bytes []byte
	// Whole is whether the file has no more than that.
	Whole bool
}

// Sample returns the start of the file, which for a pipe is only what has been read.
// It is safe for concurrent use.
func (f *File) Sample() Sample {
	if f.Live {
		f.mu.Lock()
		defer f.mu.Unlock()
		return Sample{f.Path, f.start, f.err != nil && f.size <= SampleSize}
	}
	start, _ := io.ReadAll(io.NewSectionReader(f.file, f.offset, SampleSize)) // a part will do
	return Sample{f.Path, start, f.info.Size()-f.offset <= SampleSize}
}

// WaitForSample is like Sample, but first reads a pipe until its sample has the given size.
// What it reads stays for Records, which must not have been called.
func (f *File) WaitForSample(size int) Sample {
	if f.Live {
		buffer := bufio.NewReaderSize(f.bytes, SampleSize)
		_, _ = buffer.Peek(size) // Records gets the error again
		f.bytes = buffer
	}
	return f.Sample()
}

// ErrSampleEnd ends the records of a sample, if the file or its compression holds more.
var ErrSampleEnd = errors.New("the sample ends here")

// Records reads the sample as its file would be read under the options, in bounded time.
func (s Sample) Records(options Options) (*Source, error) {
	f := &File{Path: s.Path, Live: true, bytes: bytes.NewReader(s.Bytes)}
	if !s.Whole {
		f.bytes = io.MultiReader(f.bytes, readerFunc(func([]byte) (int, error) { return 0, ErrSampleEnd }))
	}
	options.MaxSize = SampleSize
	return f.Records(options)
}

// bounded ends the decompressed content of a sample, which could be of any size.
func (f *File) bounded(content io.Reader) io.Reader {
	if f.file != nil {
		return content
	}
	size := 0
	return readerFunc(func(p []byte) (int, error) {
		if size >= SampleSize {
			return 0, ErrSampleEnd
		}
		n, err := content.Read(p)
		size += n
		return n, err
	})
}

// Fail returns an error that has no place within the file.
func (f *File) Fail(err error, advice string) *Error {
	return &Error{Name: f.Name, Position: Position{Offset: -1}, Err: err, Advice: advice}
}

// Is reports whether name leads to this file.
func (f *File) Is(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !f.Live && os.SameFile(info, f.info)
}

// Info describes the file as it was when it was opened.
func (f *File) Info() fs.FileInfo { return f.info }

// Close releases the file and may be called again. It fails if a mapped file has changed,
// since what was read of it cannot then be trusted.
func (f *File) Close() error {
	f.progress.Stop()
	err := f.checkMapped()
	if f.mapped != nil {
		err = errors.Join(err, f.mapped.Unmap())
		f.mapped = nil
	}
	if f.Path != "" {
		_ = f.file.Close() // it was only read
	}
	return err
}

var errChanged = errors.New("the file shrank or changed, or its disk failed, while it was being read")

// checkMapped fails if the file is mapped, and has changed since it was opened.
func (f *File) checkMapped() error {
	if f.mapped == nil {
		return nil
	}
	if now, err := f.file.Stat(); err == nil && (now.Size() < f.info.Size() || !now.ModTime().Equal(f.info.ModTime())) {
		return f.Fail(errChanged, "")
	}
	return nil
}

// Guard calls work, and returns an error in place of a crash if a mapped file changes under
// it. Bytes are checked once and then trusted, so after a change anything may happen. Guard
// protects only the calling goroutine, and blames the first source that has changed.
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
		if fault || errors.Is(err, syscall.EFAULT) { // the kernel meets the latter in a write
			err = errChanged
		} else if r != nil {
			panic(r)
		}
	}()
	return work()
}
