package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"time"
)

// A process is a command line and the file that is its standard input.
type process struct {
	args  []string
	stdin string
}

// run runs the process to its end. consume reads its standard output from a pipe, so
// that every byte is really delivered and no disk is timed. started gets its id.
func (p process) run(ctx context.Context, consume func(io.Reader) error, started func(pid int)) error {
	stdin, err := os.Open(p.stdin)
	if err != nil {
		return err
	}
	defer stdin.Close() //nolint:errcheck // it is only read
	cmd := exec.CommandContext(ctx, p.args[0], p.args[1:]...)
	cmd.Stdin, cmd.Stderr = stdin, os.Stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	started(cmd.Process.Pid)
	if err := errors.Join(consume(stdout), drain(stdout), cmd.Wait()); err != nil {
		return fmt.Errorf("%v: %w", cmd, err)
	}
	return nil
}

// drain reads in pieces as large as a pipe can hold, which io.Discard does not.
func drain(r io.Reader) error {
	_, err := io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{r}, drainBuffer)
	return err
}

var drainBuffer = make([]byte, 1<<20)

// time returns the wall time from the start of the process to its end.
func (p process) time(ctx context.Context) (time.Duration, error) {
	start := time.Now()
	err := p.run(ctx, drain, func(int) {})
	return time.Since(start), err
}

// memory is the peaks of a process, in bytes.
type memory struct {
	heap     int64 // anonymous resident memory: heaps, stacks and buffers
	resident int64 // that, and the pages of mapped files, which the kernel can drop
}

// watch runs the process while it samples its memory, which Linux gives no peak of
// without the mapped files. The sampling takes time, so such a run is never timed.
func (p process) watch(ctx context.Context, consume func(io.Reader) error) (memory, error) {
	ended, peaks := make(chan struct{}), make(chan memory, 1)
	err := p.run(ctx, consume, func(pid int) {
		var peak memory
		peak.sample(pid)
		go func() {
			for tick := time.Tick(time.Millisecond); ; {
				select {
				case <-tick:
					peak.sample(pid)
				case <-ended:
					peaks <- peak
					return
				}
			}
		}()
	})
	close(ended)
	if err != nil {
		return memory{}, err
	}
	peak := <-peaks
	if peak.resident == 0 {
		return peak, fmt.Errorf("/proc did not show the memory of %s", p.args[0])
	}
	return peak, nil
}

var memoryLines = regexp.MustCompile(`(?s)VmHWM:\s*(\d+) kB.*RssAnon:\s*(\d+) kB`)

func (m *memory) sample(pid int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // the process may have ended
	if found := memoryLines.FindSubmatch(status); found != nil {
		resident, _ := strconv.ParseInt(string(found[1]), 10, 64)
		heap, _ := strconv.ParseInt(string(found[2]), 10, 64)
		m.resident, m.heap = max(m.resident, resident<<10), max(m.heap, heap<<10)
	}
}
