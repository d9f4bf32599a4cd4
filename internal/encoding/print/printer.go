// Package print writes checked bytes as JSON and as text format, straight from
// the bytes. The output is the same in every build: fields by number, map keys
// in order, and fixed spacing.
package print

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Options say how to write.
type Options = encoding.WriteOptions

// chunk is how much output is gathered before it is written.
const chunk = 64 << 10

// printer is what the two formats share.
type printer struct {
	Options
	out []byte
	// w is nil if all output is to stay in out.
	w      io.Writer
	failed error
	indent int
	// scratch holds memory for the layout of one message at each level, and
	// levels says how much of it is in use.
	scratch []scratch
	levels  int
}

type scratch struct {
	runs    []wire.Run
	entries []wire.Entry
}

// memory is what one printing leaves for the next.
type memory struct {
	out     []byte
	scratch []scratch
}

var memories = sync.Pool{New: func() any { return new(memory) }}

// maxKept is the largest output buffer that is kept for reuse.
const maxKept = 16 << 20

// run prints with reused memory, to w or else to a slice of just the right size.
func (p *printer) run(w io.Writer, options Options, write func() error) (out []byte, err error) {
	kept := memories.Get().(*memory)
	*p = printer{Options: options, w: w, out: kept.out[:0], scratch: kept.scratch}
	switch err = write(); {
	case err != nil:
	case w != nil:
		p.flush()
		err = p.failed
	case cap(p.out) > maxKept:
		out = p.out
	default:
		out = bytes.Clone(p.out)
	}
	if cap(p.out) <= maxKept {
		// The pool must not keep a schema or a message alive.
		for i := range p.scratch[:p.levels] {
			s := &p.scratch[i]
			clear(s.runs[:cap(s.runs)])
			s.entries = nil
		}
		kept.out, kept.scratch = p.out, p.scratch
		memories.Put(kept)
	}
	return out, err
}

// spill makes room for more output, if little is left: by writing what there is,
// or else by doubling the buffer, which copies less than append's own steps.
func (p *printer) spill() error {
	if len(p.out) >= chunk && (p.w != nil || cap(p.out)-len(p.out) < chunk/4) {
		p.makeRoom()
	}
	return p.failed
}

func (p *printer) makeRoom() {
	if p.w != nil {
		p.flush()
	} else {
		p.out = slices.Grow(p.out, len(p.out))
	}
}

func (p *printer) flush() {
	if p.failed == nil {
		_, p.failed = p.w.Write(p.out)
	}
	p.out = p.out[:0]
}

func (p *printer) level(depth wire.Depth) *scratch {
	for int(depth.Level) >= p.levels {
		if p.levels++; p.levels > len(p.scratch) {
			p.scratch = append(p.scratch, scratch{})
		}
	}
	return &p.scratch[depth.Level]
}

// scan returns the layout of a message, good until the next at the same depth.
// It fails on unknown fields unless they are to be left out or shown.
func (p *printer) scan(t *wire.Table, b []byte, depth wire.Depth, shown bool) (wire.Layout, error) {
	s := p.level(depth)
	layout := t.Scan(b, s.runs)
	if cap(layout.Runs) > cap(s.runs) {
		s.runs = layout.Runs
	}
	if layout.Unknown && !p.DiscardUnknown && !shown {
		return layout, unknownError(t, b)
	}
	return layout, nil
}

// entries is scan for a map.
func (p *printer) entries(run *wire.Run, b []byte, depth wire.Depth, shown bool) ([]wire.Entry, error) {
	if f := run.Field; !p.DiscardUnknown && !shown {
		if entry := run.Elements(b).Stray(); entry != nil {
			return nil, errs.PrependPath(unknownError(f.Message, entry), f.EntryPath(f.ReadKey(entry)))
		}
	}
	s := p.level(depth)
	s.entries = run.Elements(b).Entries(s.entries)
	return s.entries, nil
}

func unknownError(t *wire.Table, b []byte) error {
	const most = 8
	var numbers []string
	for r := range wire.Records(t.AppendUnknown(nil, b)) {
		if number := strconv.Itoa(int(r.Number())); !slices.Contains(numbers, number) {
			if len(numbers) == most {
				numbers = append(numbers, "…")
				break
			}
			numbers = append(numbers, number)
		}
	}
	return errs.New(errs.ErrUnknownField, "%s has unknown fields (%s), which only binary can hold", t.Name(), strings.Join(numbers, ", ")).Lifted("DiscardUnknown")
}

const spaces = "                                                                "

func (p *printer) margin() {
	for n := 2 * p.indent; n > 0; n -= len(spaces) {
		p.out = append(p.out, spaces[:min(n, len(spaces))]...)
	}
}

func (p *printer) integer(f *wire.Field, bits uint64) { p.out = appendInteger(p.out, f, bits) }

func appendInteger(out []byte, f *wire.Field, bits uint64) []byte {
	// Most numbers are short, and strconv is slow to start on them.
	switch n := uint32(bits); {
	case bits < 10:
		return append(out, digit(n))
	case bits < 100:
		return append(out, digit(n/10), digit(n))
	case bits < 1000:
		return append(out, digit(n/100), digit(n/10), digit(n))
	case bits < 10000:
		return append(out, digit(n/1000), digit(n/100), digit(n/10), digit(n))
	case bits < 100000:
		return append(out, digit(n/10000), digit(n/1000), digit(n/100), digit(n/10), digit(n))
	case f.Class == wire.Signed:
		return strconv.AppendInt(out, int64(bits), 10)
	}
	return strconv.AppendUint(out, bits, 10)
}

func digit(n uint32) byte { return '0' + byte(n%10) }

// float writes the shortest number that reads back the same, or the format's
// words for NaN, infinity and negative infinity.
func (p *printer) float(f *wire.Field, bits uint64, words *[3]string) {
	x, width := f.Float(bits), 64
	if f.Is32() {
		width = 32
	}
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		p.out = append(p.out, words[0]...)
	case math.IsInf(x, 1):
		p.out = append(p.out, words[1]...)
	case math.IsInf(x, -1):
		p.out = append(p.out, words[2]...)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		p.out = strconv.AppendFloat(p.out, x, 'e', -1, width)
		// JavaScript, which sets the custom, writes e-7 for Go's e-07.
		if n := len(p.out); p.out[n-4] == 'e' && p.out[n-2] == '0' {
			p.out = append(p.out[:n-2], p.out[n-1])
		}
	default:
		p.out = strconv.AppendFloat(p.out, x, 'f', -1, width)
	}
}

// pieces writes a long value bit by bit, so that the output need not hold it.
// A piece has a multiple of three bytes, as base64 needs.
func (p *printer) pieces(data []byte, appendPiece func(out, piece []byte) []byte) error {
	const piece = chunk / 4 * 3
	for len(data) > piece {
		p.out, data = appendPiece(p.out, data[:piece]), data[piece:]
		if err := p.spill(); err != nil {
			return err
		}
	}
	p.out = appendPiece(p.out, data)
	return nil
}
