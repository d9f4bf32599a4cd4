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

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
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
	// parts holds those of the messages that are open, and entries those of the maps.
	parts   []Part
	entries []wire.Entry
	// usedEntries says how much of the memory of entries may point into a message.
	usedEntries int
}

// memory is what one printing leaves for the next. It must not keep a schema or a message alive.
type memory struct {
	out     []byte
	parts   []Part
	entries []wire.Entry
}

var printerPool = sync.Pool{New: func() any { return new(memory) }}

// maxReusedOutput is the largest output buffer that is kept for reuse.
const maxReusedOutput = 16 << 20

// Run prints with the zero Printer p and reused memory, to w or else to a slice of just the right size.
func (p *Printer) Run(w io.Writer, options WriteOptions, write func() error) (out []byte, err error) {
	kept := printerPool.Get().(*memory)
	p.WriteOptions, p.w, p.Out, p.parts, p.entries = options, w, kept.out[:0], kept.parts[:0], kept.entries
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
		const maxReusedEntries = 128
		if cap(p.entries) > maxReusedEntries {
			p.entries = nil
		} else {
			clear(p.entries[:min(p.usedEntries, cap(p.entries))])
		}
		if cap(p.Out) != cap(kept.out) || cap(p.parts) != cap(kept.parts) || cap(p.entries) != cap(kept.entries) {
			*kept = memory{p.Out, p.parts, p.entries[:0]}
		}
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

func (p *Printer) allowsUnknown(t *wire.Table, b []byte) bool {
	return p.DiscardUnknown || p.EmitUnknown || p.EmitKept && onlyKept(t, b)
}

// Entries is Parts for a map: it returns the entries by key. They are good until ReleaseEntries.
func (p *Printer) Entries(m *Member, part *Part, b []byte) ([]wire.Entry, error) {
	base := len(p.entries)
	if part.End == 0 || p.addPlainEntries(m, *part, b) {
		p.usedEntries = max(p.usedEntries, len(p.entries))
		return p.entries[base:], nil
	}
	p.usedEntries = math.MaxInt
	run := part.Run(m)
	if entry := run.Elements(b).Stray(); entry != nil && !p.allowsUnknown(m.Message, entry) {
		return nil, errs.PrependPath(unknownError(m.Message, entry), m.Step(), m.KeyStep(m.ReadKey(entry)))
	}
	if base == 0 {
		p.entries = run.Elements(b).Entries(p.entries) // which spares a copy of a large map
	} else {
		p.entries = append(p.entries, run.Elements(b).Entries(p.entries[base:])...)
	}
	return p.entries[base:], nil
}

// ReleaseEntries gives up the latest result of Entries.
func (p *Printer) ReleaseEntries(entries []wire.Entry) {
	p.entries = p.entries[:len(p.entries)-len(entries)]
}

// addPlainEntries is the fast path of Entries. It reports false, having added nothing, unless the
// entries are few, each is a short string and then a value, and no key comes twice.
func (p *Printer) addPlainEntries(m *Member, part Part, b []byte) bool {
	const few, keyTag = 32, 1<<3 | 2
	all, base, valueTag := p.entries, len(p.entries), protowire.EncodeTag(2, m.Value.Wire)
	var value wire.Record
	if m.Key.Class != wire.String || m.Value.Enum != nil {
		return false
	}
	for more := true; more; more = part.Next(m, b) {
		entry := b[part.Body:part.Stop]
		if len(all)-base == few || len(entry) < 2 || entry[0] != keyTag || entry[1] >= 0x80 {
			return false
		}
		keyEnd := 2 + int(entry[1])
		if keyEnd == len(entry) || uint64(entry[keyEnd]) != valueTag {
			return false
		}
		value.Read(entry, keyEnd)
		key, i := strs.UnsafeString(entry[2:keyEnd]), len(all)
		for all = append(all, wire.Entry{}); i > base && all[i-1].Key.Text > key; i-- {
			all[i] = all[i-1]
		}
		if value.End < len(entry) || i > base && all[i-1].Key.Text == key {
			return false
		}
		e := &all[i]
		e.Key = wire.Key{Text: key}
		e.Bits, e.Data = m.Value.ReadValue(entry, value.Value)
	}
	if cap(all) > cap(p.entries) {
		p.entries = all
	}
	p.entries = p.entries[:len(all)] // which stores no pointer
	return true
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

// Float writes a number of a float or double field, as AppendFloat does.
func (p *Printer) Float(f *wire.Field, bits uint64, words *[3]string) {
	x, width := f.Float(bits), 64
	if f.Is32() {
		width = 32
	}
	if p.WholeDigits && IsWhole(x) {
		p.Out = strconv.AppendFloat(p.Out, x, 'f', 0, 64)
	} else {
		p.Out = AppendFloat(p.Out, x, width, words)
	}
}

// IsWhole reports whether x is a whole number.
func IsWhole(x float64) bool { return x == math.Trunc(x) && !math.IsInf(x, 0) }

// AppendFloat writes the shortest number that reads back the same at the width, or the
// format's words for NaN, infinity and negative infinity.
func AppendFloat(out []byte, x float64, width int, words *[3]string) []byte {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return append(out, words[0]...)
	case math.IsInf(x, 1):
		return append(out, words[1]...)
	case math.IsInf(x, -1):
		return append(out, words[2]...)
	case size >= 1 && size < 1<<24 && x == math.Trunc(x):
		return AppendInteger(out, &signed, uint64(int64(x)))
	case size != 0 && (size < 1e-6 || size >= 1e21):
		out = strconv.AppendFloat(out, x, 'e', -1, width)
		// JavaScript, which sets the custom, writes e-7 for Go's e-07.
		if n := len(out); out[n-4] == 'e' && out[n-2] == '0' {
			out = append(out[:n-2], out[n-1])
		}
		return out
	}
	return strconv.AppendFloat(out, x, 'f', -1, width)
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
