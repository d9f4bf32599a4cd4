package console

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"golang.org/x/term"
)

// patience is how long output that is shorter than the screen is held. What comes more slowly is shown as it comes.
const patience = 300 * time.Millisecond

// pager holds output until it proves longer than the screen, and then gives it to a program
// such as less. It is used with the console locked.
type pager struct {
	command *exec.Cmd
	rows    int
	held    []byte
	timer   *time.Timer
	// pipe is nil until the program runs. notes wait for its end, since it has the screen.
	pipe  io.WriteCloser
	notes []string
}

// Page sends long output on a terminal to $PAGER, or else to less, until Close. An empty $PAGER means none.
func (c *Console) Page() {
	_, rows, err := term.GetSize(int(c.Out.Fd()))
	program, isSet := os.LookupEnv("PAGER")
	if !isSet {
		program = "less"
	}
	words := strings.Fields(program)
	if err != nil || rows == 0 || len(words) == 0 || os.Getenv("TERM") == "dumb" {
		return
	}
	if strings.ContainsAny(program, `|&;<>()$'"`) && runtime.GOOS != "windows" {
		words = []string{"sh", "-c", program}
	}
	command := exec.Command(words[0], words[1:]...) //nolint:noctx // the user ends it
	command.Stdout, command.Stderr = c.Out, c.err
	if os.Getenv("LESS") == "" {
		command.Env = append(os.Environ(), "LESS=FRX") // as git has it: keep the colours, and leave the text on the screen
	}
	c.pager = &pager{command: command, rows: rows}
}

func (c *Console) page(text []byte) (err error) {
	p := c.pager
	if p.pipe != nil {
		_, err = p.pipe.Write(text)
		return err
	}
	p.held = append(p.held, text...)
	if bytes.Count(p.held, []byte("\n")) < p.rows {
		if p.timer == nil {
			p.timer = time.AfterFunc(patience, c.stopWaiting)
		}
		return nil
	}
	pipe, err := p.command.StdinPipe()
	if err != nil || p.command.Start() != nil {
		return c.endPaging()
	}
	p.pipe = pipe
	_, err = pipe.Write(p.held)
	p.held = nil
	return err
}

func (c *Console) stopWaiting() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pager != nil && c.pager.pipe == nil {
		_ = c.endPaging() // the next write meets the error too
	}
}

// Close shows what is held, or waits for the user to leave the pager. It fails if the pager has, since
// nobody may have seen the output.
func (c *Console) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pager == nil {
		return nil
	}
	return c.endPaging()
}

func (c *Console) endPaging() error {
	p := c.pager
	c.pager = nil
	var failure error
	if p.pipe != nil {
		_ = p.pipe.Close()                                                                // the pager may have left already
		if err := p.command.Wait(); err != nil && p.command.ProcessState.ExitCode() > 0 { // a signal is the user's doing
			failure = fmt.Errorf("$PAGER has failed: %w\n  Set PAGER= to turn paging off", err)
		}
	}
	c.progress.makeWay()
	_, err := c.Out.Write(p.held)
	for _, note := range p.notes {
		_, _ = io.WriteString(c.err, note)
	}
	return cmp.Or(failure, err)
}

// hasScreen reports whether output is held or shown by the pager, so that nothing else may be printed now. p may be nil.
func (p *pager) hasScreen() bool { return p != nil && (p.pipe != nil || len(p.held) > 0) }
