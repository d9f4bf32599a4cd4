package show

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"unicode/utf8"

	"github.com/dynpb/dynpb/internal/strs"
)

// printer lays out names, values and braces, on lines of their own or inline.
type printer struct {
	Options
	detail
	memo memo
	// outlines has one for each depth, whose memory serves each message there in turn.
	outlines []*outline
	page
	// remarks gathers what is to follow the value that is being written.
	remarks []byte
	// moved is room for an item on its way to a new line.
	moved []byte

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
	out   []byte
	lines int
	// column counts the characters of the last line up to out[counted]. See isPast.
	column, counted int
	// first is set if an inline item needs no comma before it.
	first bool
	// stopped is set once there is no room left, or writing has failed.
	stopped bool
}

func newPrinter(options Options, d detail) *printer {
	options.Width = cmp.Or(options.Width, Width)
	return &printer{Options: options, detail: d, room: math.MaxInt}
}

// isPast reports whether the last line has more than limit characters. It counts them only once the line has
// that many bytes, which most lines never do.
func (p *page) isPast(limit int) bool {
	return p.column+len(p.out)-p.counted > limit && p.countColumn() > limit
}

func (p *page) countColumn() int {
	column := p.column
	for _, c := range p.out[p.counted:] {
		if isMark := c < ' '; !isMark && utf8.RuneStart(c) {
			column++
		}
	}
	p.column, p.counted = column, len(p.out)
	return column
}

// open starts a piece of the class, which is whatever is appended to out until close.
func (p *printer) open(class Class) {
	if p.Highlight != nil {
		p.out = append(p.out, byte(class))
	}
}

func (p *printer) close() {
	if p.Highlight != nil {
		p.out = append(p.out, 0)
	}
}

func (p *printer) put(class Class, text string) {
	p.open(class)
	p.plain(text)
	p.close()
}

// plain writes what stands between the pieces.
func (p *printer) plain(text string) { p.out = append(p.out, text...) }

func (p *printer) indent(level int) {
	out := p.out
	for range level {
		out = append(out, "  "...)
	}
	p.out = out
}

// flush may come in the middle of a long value. Nothing more is fitted on that line, so its length is dropped.
func (p *printer) flush() {
	if p.err == nil {
		_, p.err = p.w.Write(p.Highlight.apply(p.out))
	}
	p.out, p.counted = p.out[:0], 0
	p.stopped = p.stopped || p.err != nil
}

func (p *printer) spill() {
	if p.w != nil && !p.inline && len(p.out) >= 64<<10 {
		p.flush()
	}
}

// begin starts an item, and reports whether there is room for it.
func (p *printer) begin() bool {
	switch {
	case p.stopped:
		return false
	case !p.inline:
		p.indent(p.level)
	case !p.first:
		p.plain(", ")
	}
	p.first = false
	if p.inline && p.isPast(p.Width) {
		p.put(Omitted, "…")
		p.stopped = true
	}
	return !p.stopped
}

// after writes what stands between a name, if there is one, and its value.
func (p *printer) after(name, separator string) {
	if name != "" {
		p.plain(separator)
	}
}

// note adds a remark, unless it is empty.
func (p *printer) note(remark string) {
	if remark != "" {
		p.remarks = append(p.beforeRemark(), remark...)
	}
}

// beforeRemark returns the remarks so far, ready for one more to be appended.
func (p *printer) beforeRemark() []byte {
	if len(p.remarks) == 0 {
		return p.remarks
	}
	return append(p.remarks, "; "...)
}

// putRemarks writes the remarks that have been gathered.
func (p *printer) putRemarks() {
	if len(p.remarks) > 0 {
		p.open(Remark)
		p.out = append(append(append(p.out, " ("...), p.remarks...), ')')
		p.close()
		p.remarks = p.remarks[:0]
	}
}

// end finishes a line, with its remarks and one more.
func (p *printer) end(remark string) {
	p.note(remark)
	p.putRemarks()
	if p.inline {
		return
	}
	p.plain("\n")
	p.lines, p.column, p.counted = p.lines+1, 0, len(p.out)
	p.stopped = p.stopped || p.lines > p.room
	p.spill()
}

// leaf writes a name, and has write write its value.
func (p *printer) leaf(class Class, name, remark string, write func()) {
	if p.begin() {
		p.put(class, name)
		p.after(name, ": ")
		write()
		p.end(remark)
	}
}

// word is leaf for a value that is one piece.
func (p *printer) word(name string, class Class, text string) {
	p.leaf(Name, name, "", func() { p.put(class, text) })
}

// block writes a name and a message of the size, whose fields are written by
// contents. It takes one line if that is enough.
func (p *printer) block(class Class, name string, size int, remark string, contents func()) {
	if !p.begin() {
		return
	}
	p.put(class, name)
	p.after(name, " ")
	switch {
	case size == 0:
		p.plain("{}")
	case p.inline:
		p.braces(contents)
	case size < 2*p.Width && p.oneLine(len(remark), func() { p.braces(contents) }):
	case p.level >= p.levels:
		p.plain("{")
		p.put(Omitted, " … "+strs.Size(size)+" ")
		p.plain("}")
	default:
		p.plain("{")
		p.end(remark)
		p.level++
		contents()
		p.level--
		remark = ""
		if p.begin() {
			p.plain("}")
		}
	}
	p.end(remark)
}

func (p *printer) braces(contents func()) {
	p.plain("{ ")
	p.first = true
	contents()
	p.first = false
	p.plain(" }")
}

// oneLine keeps what write writes inline if it fits whole, with room to spare.
func (p *printer) oneLine(spare int, write func()) bool {
	before := p.page
	p.inline = true
	write()
	p.inline = false
	if p.stopped || p.isPast(p.Width-spare) {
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
	if count == 0 || !p.begin() {
		return
	}
	p.put(Omitted, "… "+strs.Number(count)+" more of "+name)
	if size == 0 {
		p.end("")
	} else {
		p.end(strs.Size(size))
	}
}

// flow writes the first shown of a list's count scalars between brackets, as
// many to a line as fit. next writes each in turn.
func (p *printer) flow(class Class, name string, shown, count int, remark string, next func()) {
	if !p.begin() {
		return
	}
	p.put(class, name)
	p.after(name, ": ")
	p.plain("[")
	i := 0
	for ; i < shown && !p.stopped && (!p.inline || !p.isPast(p.Width)); i++ {
		p.flowing(i, next)
	}
	if i < count {
		p.flowing(i, func() { p.put(Omitted, "… "+strs.Number(count-i)+" more") })
	}
	p.plain("]")
	p.end(remark)
}

// flowing writes item i of a flow, and moves it to a new line if it sticks out.
func (p *printer) flowing(i int, write func()) {
	if i > 0 {
		p.plain(", ")
	}
	w, before := p.w, p.page
	p.w = nil
	write()
	p.putRemarks()
	p.w = w
	if p.inline || !p.isPast(p.Width-1) || !before.isPast(2*p.level+4) {
		return
	}
	start := len(before.out)
	p.moved = append(p.moved[:0], p.out[start:]...)
	p.out = bytes.TrimSuffix(p.out[:start], []byte(" "))
	p.end("")
	p.indent(p.level + 1)
	p.out = append(p.out, p.moved...)
}
