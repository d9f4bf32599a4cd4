package console

import (
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
)

const (
	// showAfter is how long work may take before it counts as long.
	showAfter = 700 * time.Millisecond
	redraw    = 100 * time.Millisecond
)

// Progress is a bar on standard error. A nil *Progress does nothing.
type Progress struct {
	console *Console
	done    atomic.Int64
	bar     *progressbar.ProgressBar // nil until first drawn
	shown   bool
	last    int64 // done, when last looked at
	timer   *time.Timer
}

// Progress starts to measure work of total bytes, or of an unknown amount if
// total is negative. The bar appears once the work has proved long, and only
// while it advances, so it does not draw over a pager. Progress returns nil if
// standard error is no terminal, or if another bar is running.
func (c *Console) Progress(label string, total int64) *Progress {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.progress != nil || total == 0 || !IsTerminal(c.err) {
		return nil
	}
	p := &Progress{console: c}
	c.progress = p
	p.timer = time.AfterFunc(showAfter, func() { p.draw(label, total) })
	return p
}

// Add records that n more bytes are done.
func (p *Progress) Add(n int) {
	if p != nil {
		p.done.Add(int64(n))
	}
}

// Stop removes the bar for good.
func (p *Progress) Stop() {
	if p == nil {
		return
	}
	p.console.mu.Lock()
	defer p.console.mu.Unlock()
	if p.console.progress == p {
		p.makeWay()
		p.timer.Stop()
		p.console.progress = nil
	}
}

func (p *Progress) draw(label string, total int64) {
	p.console.mu.Lock()
	defer p.console.mu.Unlock()
	if p.console.progress != p {
		return
	}
	p.timer.Reset(redraw)
	done, last := p.done.Load(), p.last
	p.last = done
	if done == last || last == 0 || p.console.pager.hasScreen() {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(p.console.err),
			progressbar.OptionSetDescription(Escape(label)),
			progressbar.OptionShowBytes(true),
			progressbar.OptionSetWidth(20),
			progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionClearOnFinish())
	}
	_ = p.bar.Set64(done) // the work matters, not its picture
	p.shown = true
}

// makeWay clears the bar's line and keeps it clear for a while. The console is locked.
func (p *Progress) makeWay() {
	if p == nil {
		return
	}
	if p.shown {
		_ = p.bar.Clear() // as in draw
	}
	p.shown = false
	p.timer.Reset(showAfter)
}
