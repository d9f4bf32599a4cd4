package feed

import (
	"io"
	"runtime"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
)

// This file runs work on each record of a source, on all cores, and puts out the
// results in the records' order. It holds a bounded number of records, and holds
// none back while the source is waiting for more.

const (
	// A batch is large enough to make handing it over cheap.
	batchBytes   = 128 << 10
	batchRecords = 1024
	// largeRecord is the size from which a record's output is streamed, not held.
	largeRecord = 4 << 20
	// heapFloor is memory that is held but never touched. A stream keeps so little
	// alive that the collector would otherwise run all the time.
	heapFloor = 8 << 20
)

// Output is where the results go.
type Output interface {
	io.Writer
	Flush() error
}

// workFunc handles a result of Source.Next other than io.EOF. What it has written
// counts even if it fails, and no later record's does.
type workFunc func(rec *input.Record, readErr error, out *Sink) error

// Sink takes what work makes of a record.
type Sink struct {
	direct  io.Writer // if nil, the output is held
	held    []byte
	actions []action
}

type action struct {
	at int // in held
	do func()
}

// Write adds to the output.
func (s *Sink) Write(p []byte) (int, error) {
	if s.direct != nil {
		return s.direct.Write(p)
	}
	s.held = append(s.held, p...)
	return len(p), nil
}

// InOrder calls do when the record's turn comes, on the goroutine that began
// the run. It is the place to count and to warn.
func (s *Sink) InOrder(do func()) {
	if s.direct != nil {
		do()
		return
	}
	s.actions = append(s.actions, action{len(s.held), do})
}

// runSerial runs work on one record at a time, on the calling goroutine, while more returns true.
func runSerial(src *input.Source, out Output, more func() bool, work workFunc) error {
	var flushErr error
	src.OnWait = func() { flushErr = out.Flush() }
	sink := &Sink{direct: out}
	for flushErr == nil && more() {
		rec, err := src.Next()
		if err == io.EOF { //nolint:errorlint // io.EOF is never wrapped
			break
		}
		if err := work(rec, err, sink); err != nil {
			return err
		}
	}
	return flushErr
}

type result struct {
	rec *input.Record
	err error
}

type batch struct {
	items []result
	size  int
	large bool
	sink  Sink
	err   error
	done  chan struct{}
}

func (b *batch) run(work workFunc) {
	defer close(b.done)
	for _, item := range b.items {
		b.err = work(item.rec, item.err, &b.sink)
		if b.err != nil {
			return
		}
	}
}

// runParallel is like runSerial, but work must be safe for concurrent use. After an
// error, src may still be waiting for input: only close it.
//
// A source of one message is the only kind that is mapped, and it is run by
// runSerial, so input.Guard around the call covers all the work.
func runParallel(src *input.Source, out Output, work workFunc) error {
	workers := runtime.GOMAXPROCS(0)
	if workers == 1 || src.HoldsOne() {
		return runSerial(src, out, func() bool { return true }, work)
	}
	defer runtime.KeepAlive(make([]byte, heapFloor))
	r := &run{
		todo:    make(chan *batch, 2*workers),
		ordered: make(chan *batch, 2*workers),
		spare:   make(chan []byte, 4*workers),
		quit:    make(chan struct{}),
	}
	defer close(r.quit)
	go r.read(src)
	for range workers {
		go func() {
			for b := range r.todo {
				b.run(work)
			}
		}()
	}
	for b := range r.ordered {
		if b.large {
			b.sink.direct = out
			b.run(work)
		}
		<-b.done
		if err := r.emit(b, out); err != nil {
			return err
		}
		if src.Live && len(r.ordered) == 0 {
			if err := out.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// run joins the reader, the workers and the writer of one call to runParallel.
type run struct {
	todo    chan *batch // to the workers
	ordered chan *batch // to the writer
	spare   chan []byte // emptied outputs
	quit    chan struct{}
	filling *batch
	stopped bool
}

func (r *run) read(src *input.Source) {
	defer close(r.todo)
	defer close(r.ordered)
	src.OnWait = r.send
	for !r.stopped {
		rec, err := src.Next()
		if err == io.EOF { //nolint:errorlint // io.EOF is never wrapped
			break
		}
		size := 0
		if rec != nil {
			size = max(len(rec.Data), len(rec.Frame))
		}
		if size >= largeRecord {
			r.send()
		}
		if r.filling == nil {
			r.filling = &batch{large: size >= largeRecord, done: make(chan struct{})}
		}
		b := r.filling
		b.items, b.size = append(b.items, result{rec, err}), b.size+size
		if b.size >= batchBytes || len(b.items) == batchRecords {
			r.send()
		}
	}
	r.send()
}

// send hands over the batch being filled. It waits for a large one to be done,
// so that no two are in memory together.
func (r *run) send() {
	b := r.filling
	r.filling = nil
	if b == nil || r.stopped {
		return
	}
	select {
	case b.sink.held = <-r.spare:
	default:
	}
	select {
	case r.ordered <- b:
	case <-r.quit:
		r.stopped = true
		return
	}
	if !b.large {
		r.todo <- b
		return
	}
	select {
	case <-b.done:
	case <-r.quit:
		r.stopped = true
	}
}

func (r *run) emit(b *batch, out io.Writer) error {
	written := 0
	for _, action := range append(b.sink.actions, action{len(b.sink.held), func() {}}) {
		if _, err := out.Write(b.sink.held[written:action.at]); err != nil {
			return err
		}
		written = action.at
		action.do()
	}
	select {
	case r.spare <- b.sink.held[:0]:
	default:
	}
	return b.err
}
