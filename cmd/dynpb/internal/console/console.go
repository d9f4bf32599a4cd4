// Package console is the command's view of its standard streams: what is a
// terminal, and how warnings, errors and the progress bar share standard error. It
// also puts errors into the command's words, and gives each its exit status.
package console

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/dynpb/dynpb/internal/strs"
)

// Console holds the standard streams. Its methods are safe for concurrent use.
type Console struct {
	In  *os.File
	Out *os.File // for data only

	err      *os.File
	mu       sync.Mutex
	said     sync.Map
	progress *Progress
	pager    *pager // nil unless output may yet go to one
}

// New returns a console on the given streams.
func New(in, out, err *os.File) *Console {
	return &Console{In: in, Out: out, err: err}
}

// IsTerminal reports whether a person is at the other end of f.
func IsTerminal(f *os.File) bool {
	return term.IsTerminal(int(f.Fd()))
}

// Colour reports whether standard output should be coloured.
func (c *Console) Colour() Colour {
	return Colour(IsTerminal(c.Out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
}

// Columns returns the width of the terminal, or 0 if the output goes elsewhere.
func (c *Console) Columns() int {
	width, _, err := term.GetSize(int(c.Out.Fd()))
	if err != nil {
		return 0
	}
	return width
}

// Data returns standard output, for what is binary or already escaped. On a
// terminal, the progress bar makes way for what is written.
func (c *Console) Data() io.Writer {
	if IsTerminal(c.Out) {
		return screen{c}
	}
	return c.Out
}

type screen struct{ *Console }

func (s screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.progress.makeWay()
	if s.pager != nil {
		return len(p), s.page(p)
	}
	return s.Out.Write(p)
}

// Text returns standard output for text that holds users' data. On a terminal
// it escapes control characters, those of colour codes included.
func (c *Console) Text() io.Writer {
	if IsTerminal(c.Out) {
		return Escaping(screen{c})
	}
	return c.Out
}

// longestLine is more than any message needs, unless it quotes a huge key or value.
const longestLine = 2000

// Notef prints "dynpb: " and a message on standard error. Messages quote file
// names and data, so control characters are always escaped.
func (c *Console) Notef(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress.makeWay()
	lines := strings.Split(fmt.Sprintf(format, args...), "\n")
	for i, line := range lines {
		lines[i] = strs.Abridge(line, longestLine)
	}
	note := "dynpb: " + Escape(strings.Join(lines, "\n")) + "\n"
	if c.pager.hasScreen() {
		c.pager.notes = append(c.pager.notes, note)
		return
	}
	fmt.Fprint(c.err, note)
}

// Warnf prints a warning on standard error.
func (c *Console) Warnf(format string, args ...any) {
	c.Notef("warning: "+format, args...)
}

// Warn prints a warning that is worded already.
func (c *Console) Warn(text string) { c.Warnf("%s", text) }

// WarnOncef is like Warnf, but prints only the first warning of each format.
func (c *Console) WarnOncef(format string, args ...any) {
	if _, said := c.said.LoadOrStore(format, true); !said {
		c.Warnf(format, args...)
	}
}
