package feed

import (
	"io"
	"runtime"
	"sync"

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
	heapFloor = 14 << 20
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

// batch is records that one goroutine works through.
type batch struct {
	items []result
	size  int
	sink  Sink
	err   error
	done  chan struct{}
}

// isLarge is true of a batch of one large record, whose output is streamed and not held.
func (b *batch) isLarge() bool { return b.size >= largeRecord && len(b.items) == 1 }

func (b *batch) run(work workFunc) {
	defer close(b.done)
	for i := 0; i < len(b.items) && b.err == nil; i++ {
		b.err = work(b.items[i].rec, b.items[i].err, &b.sink)
	}
}

// emit writes what the work has held, and calls each action at its place in that.
func (b *batch) emit(out io.Writer) error {
	written := 0
	for _, action := range append(b.sink.actions, action{len(b.sink.held), func() {}}) {
		if _, err := out.Write(b.sink.held[written:action.at]); err != nil {
			return err
		}
		written = action.at
		action.do()
	}
	return b.err
}

var batches = sync.Pool{New: func() any { return new(batch) }}

// runParallel is like runSerial, but work must be safe for concurrent use. After an error,
// src may still be waiting for input, and can only be closed.
//
// Only a source of one message is ever mapped. That runs on the calling goroutine, so
// input.Guard around the call covers all the work.
func runParallel(src *input.Source, out Output, work workFunc) error {
	cores := runtime.GOMAXPROCS(0)
	if cores == 1 || src.HoldsOne() {
		return runSerial(src, out, func() bool { return true }, work)
	}
	started, quit := make(chan *batch, 2*cores), make(chan struct{})
	defer close(quit)
	go startBatches(src, work, started, quit)
	for b := range started {
		if b.isLarge() {
			b.sink.direct = out
			b.run(work)
		} else {
			<-b.done
		}
		err := b.emit(out)
		if err == nil && src.Live && len(started) == 0 {
			err = out.Flush()
		}
		if err != nil {
			return err
		}
		if !b.isLarge() { // startBatches may still be looking at a large one
			clear(b.items)
			*b = batch{items: b.items[:0], sink: Sink{held: b.sink.held[:0]}}
			batches.Put(b)
		}
	}
	return nil
}

// startBatches reads src, and starts a goroutine for each batch. The channel's capacity bounds
// how many there are. It waits for a large batch to be done, so that no two are in memory together.
func startBatches(src *input.Source, work workFunc, started chan<- *batch, quit <-chan struct{}) {
	defer close(started)
	b, stopped := new(batch), false
	start := func() {
		if len(b.items) == 0 || stopped {
			return
		}
		full, isLarge := b, b.isLarge()
		b, full.done = batches.Get().(*batch), make(chan struct{})
		select {
		case started <- full:
		case <-quit:
			stopped = true
			return
		}
		if !isLarge {
			go full.run(work)
			return
		}
		select {
		case <-full.done:
		case <-quit:
			stopped = true
		}
	}
	src.OnWait = start
	for !stopped {
		rec, err := src.Next()
		if err == io.EOF { //nolint:errorlint // io.EOF is never wrapped
			break
		}
		size := 0
		if rec != nil {
			size = max(len(rec.Data), len(rec.Frame))
		}
		if size >= largeRecord {
			start()
		}
		b.items, b.size = append(b.items, result{rec, err}), b.size+size
		if b.size >= batchBytes || len(b.items) == batchRecords {
			start()
		}
	}
	start()
}
