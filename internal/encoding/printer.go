package encoding

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

// chunk is how much output is gathered before it is written.
const chunk = 64 << 10

// Printer is what the writers of the two formats share. They write straight from
// checked bytes, and the same in every build: fields by number, map keys in order,
// and fixed spacing.
type Printer struct {
	WriteOptions
	Out []byte
	// w is nil if all output is to stay in Out.
	w      io.Writer
	failed error
	Indent int
	// scratch holds memory for the layout of one message at each level, and
	// levels says how much of it is in use.
	scratch []scratch
	levels  int
	// records holds those of the plain messages that are open.
	records []Record
}

type scratch struct {
	runs    []wire.Run
	entries []wire.Entry
}

// memory is what one printing leaves for the next.
type memory struct {
	out     []byte
	scratch []scratch
	records []Record
}

var printerPool = sync.Pool{New: func() any { return new(memory) }}

// maxReusedOutput is the largest output buffer that is kept for reuse.
const maxReusedOutput = 16 << 20

// Run prints with reused memory, to w or else to a slice of just the right size.
func (p *Printer) Run(w io.Writer, options WriteOptions, write func() error) (out []byte, err error) {
	kept := printerPool.Get().(*memory)
	*p = Printer{WriteOptions: options, w: w, Out: kept.out[:0], scratch: kept.scratch, records: kept.records[:0]}
	err = write()
	switch {
	case err != nil:
	case w != nil:
		p.flush()
		err = p.failed
	case cap(p.Out) > maxReusedOutput:
		out = p.Out
	default:
		out = bytes.Clone(p.Out)
	}
	if cap(p.Out) <= maxReusedOutput {
		// The pool must not keep a schema or a message alive.
		for i := range p.scratch[:p.levels] {
			s := &p.scratch[i]
			clear(s.runs[:cap(s.runs)])
			s.entries = nil
		}
		*kept = memory{p.Out, p.scratch, p.records}
		printerPool.Put(kept)
	}
	return out, err
}

// Spill makes room for more output, if little is left: by writing what there is,
// or else by doubling the buffer, which copies less than append's own steps.
func (p *Printer) Spill() error {
	if len(p.Out) >= chunk && (p.w != nil || cap(p.Out)-len(p.Out) < chunk/4) {
		p.makeRoom()
	}
	return p.failed
}

func (p *Printer) makeRoom() {
	if p.w != nil {
		p.flush()
	} else {
		p.Out = slices.Grow(p.Out, len(p.Out))
	}
}

func (p *Printer) flush() {
	if p.failed == nil {
		_, p.failed = p.w.Write(p.Out)
	}
	p.Out = p.Out[:0]
}

func (p *Printer) level(depth wire.Depth) *scratch {
	for int(depth.Level) >= p.levels {
		p.levels++
		if p.levels > len(p.scratch) {
			p.scratch = append(p.scratch, scratch{})
		}
	}
	return &p.scratch[depth.Level]
}

// Scan returns the layout of a message, good until the next at the same depth.
// It fails on unknown fields unless they are to be left out or shown.
func (p *Printer) Scan(t *wire.Table, b []byte, depth wire.Depth, shown bool) (wire.Layout, error) {
	s := p.level(depth)
	layout := t.Scan(b, s.runs)
	if cap(layout.Runs) > cap(s.runs) {
		s.runs = layout.Runs
	}
	if layout.Unknown && !p.DiscardUnknown && !shown && (!p.EmitKept || !onlyKept(t, b)) {
		return layout, unknownError(t, b)
	}
	return layout, nil
}

// Entries is Scan for a map.
func (p *Printer) Entries(run *wire.Run, b []byte, depth wire.Depth, shown bool) ([]wire.Entry, error) {
	if f := run.Field; !p.DiscardUnknown && !shown {
		if entry := run.Elements(b).Stray(); entry != nil && (!p.EmitKept || !onlyKept(f.Message, entry)) {
			return nil, errs.PrependPath(unknownError(f.Message, entry), f.EntryPath(f.ReadKey(entry)))
		}
	}
	s := p.level(depth)
	s.entries = run.Elements(b).Entries(s.entries)
	return s.entries, nil
}

func unknownError(t *wire.Table, b []byte) error {
	if err := KeptError(t, b); err != nil {
		return err
	}
	const maxListed = 8
	var numbers []string
	for r := range wire.Records(t.AppendUnknown(nil, b)) {
		if number := strconv.Itoa(int(r.Number())); !slices.Contains(numbers, number) {
			if len(numbers) == maxListed {
				numbers = append(numbers, "…")
				break
			}
			numbers = append(numbers, number)
		}
	}
	return errs.New(errs.ErrUnknownField, "%s has unknown fields (%s), which only binary can hold", t.Name(), strings.Join(numbers, ", ")).Lifted("DiscardUnknown")
}

// Label is text with room for two words of 16 bytes after its start, so that a short one
// is copied without a call.
type Label []byte

const labelRoom = 32

func newLabel(text string) Label { return append(make([]byte, 0, max(len(text), labelRoom)), text...) }

// Append appends the label to out.
func (l Label) Append(out []byte) []byte {
	n := len(out)
	if len(l) > labelRoom || cap(out)-n < labelRoom {
		return append(out, l...)
	}
	to, from := out[n:n+labelRoom], l[:labelRoom]
	*(*[16]byte)(to) = [16]byte(from)
	*(*[16]byte)(to[16:]) = [16]byte(from[16:])
	return out[:n+len(l)]
}

var spaces = newLabel(strings.Repeat(" ", labelRoom))

// Margin indents a line.
func (p *Printer) Margin() {
	for n := 2 * p.Indent; n > 0; n -= labelRoom {
		p.Out = spaces[:min(n, labelRoom)].Append(p.Out)
	}
}

// Integer writes a number of an integer field or an enum.
func (p *Printer) Integer(f *wire.Field, bits uint64) { p.Out = AppendInteger(p.Out, f, bits) }

// AppendInteger is Printer.Integer for any buffer.
func AppendInteger(out []byte, f *wire.Field, n uint64) []byte {
	if int64(n) < 0 && f.Class == wire.Signed {
		out, n = append(out, '-'), -n
	}
	return AppendUnsigned(out, n)
}

// AppendUnsigned writes eight digits at a time, which is twice as quick as strconv.
func AppendUnsigned(out []byte, n uint64) []byte {
	const zeros = 0x3030303030303030
	if n >= 1e8 {
		return binary.LittleEndian.AppendUint64(AppendUnsigned(out, n/1e8), eightDigits(n%1e8)|zeros)
	}
	digits := eightDigits(n)
	leading := bits.TrailingZeros64(digits|1<<56) &^ 7
	out = binary.LittleEndian.AppendUint64(out, digits>>leading|zeros)
	return out[:len(out)-leading/8]
}

// eightDigits returns a byte for each digit of n, with the first lowest. It halves the
// digits three times, and each multiplication divides all the parts at once.
func eightDigits(n uint64) uint64 {
	x := n/1e4 | n%1e4<<32
	hundreds := x * 10486 >> 20 & 0x0000007f0000007f
	x = hundreds | (x-100*hundreds)<<16
	tens := x * 103 >> 10 & 0x000f000f000f000f
	return tens | (x-10*tens)<<8
}

var signed = wire.Field{Class: wire.Signed}

// Float writes the shortest number that reads back the same, or the format's
// words for NaN, infinity and negative infinity.
func (p *Printer) Float(f *wire.Field, bits uint64, words *[3]string) {
	x, width := f.Float(bits), 64
	if f.Is32() {
		width = 32
	}
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		p.Out = append(p.Out, words[0]...)
	case math.IsInf(x, 1):
		p.Out = append(p.Out, words[1]...)
	case math.IsInf(x, -1):
		p.Out = append(p.Out, words[2]...)
	case size >= 1 && size < 1<<24 && x == math.Trunc(x):
		p.Out = AppendInteger(p.Out, &signed, uint64(int64(x)))
	case size != 0 && (size < 1e-6 || size >= 1e21):
		p.Out = strconv.AppendFloat(p.Out, x, 'e', -1, width)
		// JavaScript, which sets the custom, writes e-7 for Go's e-07.
		if n := len(p.Out); p.Out[n-4] == 'e' && p.Out[n-2] == '0' {
			p.Out = append(p.Out[:n-2], p.Out[n-1])
		}
	default:
		p.Out = strconv.AppendFloat(p.Out, x, 'f', -1, width)
	}
}

// Pieces writes a long value bit by bit, so that the output need not hold it.
// A piece has a multiple of three bytes, as base64 needs.
func (p *Printer) Pieces(data []byte, appendPiece func(out, piece []byte) []byte) error {
	const piece = chunk / 4 * 3
	for len(data) > piece {
		p.Out, data = appendPiece(p.Out, data[:piece]), data[piece:]
		if err := p.Spill(); err != nil {
			return err
		}
	}
	p.Out = appendPiece(p.Out, data)
	return nil
}
