package show

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/dynpb/dynpb/internal/strs"
)

// printer lays out names, values and braces, on lines of their own or inline.
type printer struct {
	Options
	detail
	memo memo
	// recent has the outlines of the last small messages, since each level above one tries to fit it on a line.
	recent [32]struct {
		key     memoKey
		outline *outline
	}
	page
	// escaped is room for a piece of text on its way to the page.
	escaped []byte

	// w is nil while all output is to stay in out.
	w   io.Writer
	err error
	// room is the most lines to write.
	room int
	// level counts the open braces, and lists the lists that they lie in.
	level, lists int
	inline       bool
}

// page is the state that a failed attempt at one line takes back.
type page struct {
	out           []byte
	lines, column int
	// first is set if an inline item needs no comma before it.
	first bool
	// stopped is set once there is no room left, or writing has failed.
	stopped bool
}

func newPrinter(options Options, d detail) *printer {
	options.Width = cmp.Or(options.Width, Width)
	return &printer{Options: options, detail: d, room: math.MaxInt}
}

func (p *printer) put(class Class, text string) {
	if p.Highlight == nil || class == Plain {
		p.out = append(p.out, text...)
	} else {
		p.out = append(append(append(p.out, byte(class)), text...), 0)
	}
	p.column += utf8.RuneCountInString(text)
}

func (p *printer) flush() {
	if p.err == nil {
		_, p.err = p.w.Write(p.Highlight.apply(p.out))
	}
	p.out, p.stopped = p.out[:0], p.stopped || p.err != nil
}

func (p *printer) spill() {
	if p.w != nil && !p.inline && len(p.out) >= 64<<10 {
		p.flush()
	}
}

// begin starts an item, and reports whether there is room for it.
func (p *printer) begin(class Class, name string) bool {
	switch {
	case p.stopped:
		return false
	case !p.inline:
		p.put(Plain, strings.Repeat("  ", p.level))
	case !p.first:
		p.put(Plain, ", ")
	}
	p.first = false
	if p.inline && p.column > p.Width {
		p.put(Omitted, "…")
		p.stopped = true
		return false
	}
	p.put(class, name)
	return true
}

// after writes what stands between a name, if there is one, and its value.
func (p *printer) after(name, separator string) {
	if name != "" {
		p.put(Plain, separator)
	}
}

// joinRemarks joins those that are not empty.
func joinRemarks(remarks ...string) (text string) {
	for _, remark := range remarks {
		if text != "" && remark != "" {
			text += "; "
		}
		text += remark
	}
	return text
}

// end finishes a line, with any remarks.
func (p *printer) end(remarks ...string) {
	if text := joinRemarks(remarks...); text != "" {
		p.put(Remark, " ("+text+")")
	}
	if p.inline {
		return
	}
	p.out, p.column, p.lines = append(p.out, '\n'), 0, p.lines+1
	p.stopped = p.stopped || p.lines > p.room
	p.spill()
}

// leaf writes a name and what write makes of its value.
func (p *printer) leaf(class Class, name string, write func() (remark string), remark string) {
	if p.begin(class, name) {
		p.after(name, ": ")
		p.end(write(), remark)
	}
}

// block writes a name and a message of the size, whose fields are written by
// contents. It takes one line if that is enough.
func (p *printer) block(class Class, name string, size int, remark string, contents func()) {
	if !p.begin(class, name) {
		return
	}
	p.after(name, " ")
	switch {
	case size == 0:
		p.put(Plain, "{}")
	case p.inline:
		p.braces(contents)
	case size < 2*p.Width && p.oneLine(len(remark), func() { p.braces(contents) }):
	case p.level >= p.levels:
		p.put(Plain, "{")
		p.put(Omitted, " … "+strs.Size(size)+" ")
		p.put(Plain, "}")
	default:
		p.put(Plain, "{")
		p.end(remark)
		p.level++
		contents()
		p.level--
		remark = ""
		p.begin(Plain, "}")
	}
	p.end(remark)
}

func (p *printer) braces(contents func()) {
	p.put(Plain, "{ ")
	p.first = true
	contents()
	p.first = false
	p.put(Plain, " }")
}

// oneLine keeps what write writes inline if it fits whole, with room to spare.
func (p *printer) oneLine(spare int, write func()) bool {
	before := p.page
	p.inline = true
	write()
	p.inline = false
	if p.stopped || p.column+spare > p.Width {
		p.page = before
		return false
	}
	return true
}

// everyItem is the detail at which no list is shortened for being inside another.
const everyItem = Lines

// maxItems returns how many of a list's count items to show, given the fewest that
// are worth showing.
func (p *printer) maxItems(count, fewest int) int {
	limit := p.items
	switch {
	case p.inline:
		// The width of the line is the limit.
		return count
	case limit < everyItem:
		limit = max(limit>>min(p.lists, 8), fewest)
	}
	// The line that stands for one item could as well show it.
	if count-1 <= limit {
		return count
	}
	return limit
}

// hidden writes the line that stands for the rest of a list. A size of 0 is
// left out.
func (p *printer) hidden(name string, count, size int) {
	if count > 0 && p.begin(Omitted, "… "+strs.Number(count)+" more of "+name) {
		if size == 0 {
			p.end()
		} else {
			p.end(strs.Size(size))
		}
	}
}

// flow writes the first shown of a list's count scalars between brackets, as
// many to a line as fit. next writes each in turn.
func (p *printer) flow(class Class, name string, shown, count int, remark string, next func() (remark string)) {
	if !p.begin(class, name) {
		return
	}
	p.after(name, ": ")
	p.put(Plain, "[")
	i := 0
	for ; i < shown && !p.stopped && (!p.inline || p.column <= p.Width); i++ {
		p.flowing(i, func() {
			if remark := next(); remark != "" {
				p.put(Remark, " ("+remark+")")
			}
		})
	}
	if i < count {
		p.flowing(i, func() { p.put(Omitted, "… "+strs.Number(count-i)+" more") })
	}
	p.put(Plain, "]")
	p.end(remark)
}

// flowing writes item i of a flow, and moves it to a new line if it sticks out.
func (p *printer) flowing(i int, write func()) {
	if i > 0 {
		p.put(Plain, ", ")
	}
	w, start, column := p.w, len(p.out), p.column
	p.w = nil
	write()
	p.w = w
	if p.inline || p.column < p.Width || column <= 2*p.level+4 {
		return
	}
	item, width := string(p.out[start:]), p.column-column
	p.out = bytes.TrimSuffix(p.out[:start], []byte(" "))
	p.end()
	p.put(Plain, strings.Repeat("  ", p.level+1))
	p.out, p.column = append(p.out, item...), p.column+width
}
