package wire

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/strs"
)

// Buffer collects an encoding in one pass. It copies short pieces and only
// refers to long ones, so that writing a large message takes little memory.
type Buffer struct {
	Inline []byte
	// Flat makes the buffer copy long pieces too, so that Inline is the whole encoding.
	Flat bool

	spans []span
	// spanned is the total length of the spans.
	spanned int64
}

// span is a long piece, which belongs before Inline[at].
type span struct {
	at   int
	data []byte
}

const longPiece = 1024

var buffers = sync.Pool{New: func() any { return new(Buffer) }}

// NewBuffer returns an empty buffer that may reuse the memory of a released one.
func NewBuffer() *Buffer { return buffers.Get().(*Buffer) }

// Release returns a buffer from NewBuffer to the pool. The result of Bytes must not be used afterwards.
func (w *Buffer) Release() {
	const maxKept = 16 << 20
	if cap(w.Inline) <= maxKept {
		clear(w.spans)
		w.Inline, w.Flat, w.spans, w.spanned = w.Inline[:0], false, w.spans[:0], 0
		buffers.Put(w)
	}
}

// Len returns the length of the encoding.
func (w *Buffer) Len() int64 { return int64(len(w.Inline)) + w.spanned }

// Add appends data, which must not change while the buffer is in use.
func (w *Buffer) Add(data []byte) {
	if len(data) < longPiece || w.Flat {
		w.Inline = append(w.Inline, data...)
		return
	}
	w.spans = append(w.spans, span{len(w.Inline), data})
	w.spanned += int64(len(data))
}

// Tag appends a tag of the field.
func (w *Buffer) Tag(f *Field, wireType protowire.Type) {
	w.Inline = binary.AppendUvarint(w.Inline, protowire.EncodeTag(f.Number, wireType))
}

// Number appends a number of the field, without a tag.
func (w *Buffer) Number(f *Field, bits uint64) {
	switch {
	case f.Wire == protowire.Fixed32Type:
		w.Inline = binary.LittleEndian.AppendUint32(w.Inline, uint32(bits))
	case f.Wire == protowire.Fixed64Type:
		w.Inline = binary.LittleEndian.AppendUint64(w.Inline, bits)
	case f.isZigZag():
		w.Inline = binary.AppendUvarint(w.Inline, protowire.EncodeZigZag(int64(bits)))
	default:
		w.Inline = binary.AppendUvarint(w.Inline, bits)
	}
}

// Field appends one record of the field.
func (w *Buffer) Field(f *Field, bits uint64, data []byte) {
	if f.shortTag != 0 && len(data) < 0x80 { // the fast path, for a short tag and a short length
		w.Inline = append(append(w.Inline, f.shortTag, byte(len(data))), data...)
		return
	}
	if f.varintTag != 0 {
		w.Inline = binary.AppendUvarint(append(w.Inline, f.varintTag), bits)
		return
	}
	w.Tag(f, f.Wire)
	switch f.Wire {
	case protowire.BytesType:
		w.Inline = binary.AppendUvarint(w.Inline, uint64(len(data)))
		w.Add(data)
	case protowire.StartGroupType:
		w.Add(data)
		w.Tag(f, protowire.EndGroupType)
	default:
		w.Number(f, bits)
	}
}

// Mark is the start of a record's contents.
type Mark struct {
	// tag and at are where the record and its contents start in Inline.
	tag, at int
	spans   int
	length  int64
}

// Begin starts a record of the field whose contents follow: a message, a group
// or packed numbers.
func (w *Buffer) Begin(f *Field) Mark {
	tag := len(w.Inline)
	switch {
	case f.shortTag != 0:
		w.Inline = append(w.Inline, f.shortTag, 0)
	case f.Wire == protowire.StartGroupType:
		w.Tag(f, f.Wire)
	default:
		w.Tag(f, protowire.BytesType)
		w.Inline = append(w.Inline, 0)
	}
	return Mark{tag: tag, at: len(w.Inline), spans: len(w.spans), length: w.Len()}
}

// BeginEntry starts an entry of the map f and writes its key.
func (w *Buffer) BeginEntry(f *Field, key Key) Mark {
	mark := w.Begin(f)
	w.Field(f.Key, key.Bits, strs.UnsafeBytes(key.Text))
	return mark
}

// MapEntry appends one entry of the map f.
func (w *Buffer) MapEntry(f *Field, key Key, bits uint64, data []byte) {
	mark := w.BeginEntry(f, key)
	w.Field(f.Value, bits, data)
	w.End(f, mark)
}

// Since returns the length of the contents that follow the mark.
func (w *Buffer) Since(m Mark) int64 { return w.Len() - m.length }

// Cancel takes back a record that was begun and has no contents.
func (w *Buffer) Cancel(m Mark) { w.Inline = w.Inline[:m.tag] }

// End finishes a record.
func (w *Buffer) End(f *Field, m Mark) {
	if f.Wire == protowire.StartGroupType {
		w.Tag(f, protowire.EndGroupType)
	} else {
		w.endLength(m, w.Since(m))
	}
}

// BeginLike is Begin for a record that replaces r, which is a record of b. The new record keeps r's tag.
func (w *Buffer) BeginLike(b []byte, r *Record) Mark {
	tag := len(w.Inline)
	if w.Inline = append(w.Inline, b[r.Start]); r.Value > r.Start+1 {
		w.Inline = append(w.Inline, b[r.Start+1:r.Value]...)
	}
	if r.Type() == protowire.BytesType {
		w.Inline = append(w.Inline, 0)
	}
	return Mark{tag: tag, at: len(w.Inline), spans: len(w.spans), length: w.Len()}
}

// EndLike finishes a record from BeginLike. If the size has not changed, it keeps r's length prefix, padding
// included.
func (w *Buffer) EndLike(m Mark, b []byte, r *Record) {
	switch size := w.Since(m); {
	case r.Type() != protowire.BytesType:
		w.Inline = append(w.Inline, b[r.Stop:r.End]...)
	case r.Body > r.Value+1 && size == int64(r.Stop-r.Body):
		w.setLength(m, b[r.Value:r.Body])
	default:
		w.endLength(m, size)
	}
}

// endLength fills in the length of a record's contents, for which Begin has left one byte.
func (w *Buffer) endLength(m Mark, size int64) {
	if size < 0x80 {
		w.Inline[m.at-1] = byte(size)
		return
	}
	var length [binary.MaxVarintLen64]byte
	w.setLength(m, length[:binary.PutUvarint(length[:], uint64(size))])
}

// FieldLike appends a record with the contents data in place of r. It does the work of BeginLike, Add and EndLike.
func (w *Buffer) FieldLike(data, b []byte, r *Record) {
	switch {
	case r.Type() != protowire.BytesType || len(data) == r.Stop-r.Body:
		w.Inline = append(w.Inline, b[r.Start:r.Body]...)
	case r.Value == r.Start+1 && len(data) < 0x80: // the fast path, for a short tag and a short length
		w.Inline = append(w.Inline, b[r.Start], byte(len(data)))
	default:
		w.Inline = binary.AppendUvarint(append(w.Inline, b[r.Start:r.Value]...), uint64(len(data)))
	}
	w.Add(data)
	if r.Stop < r.End {
		w.Inline = append(w.Inline, b[r.Stop:r.End]...)
	}
}

// setLength fills in a length of several bytes. Begin left room for one, so the contents move to the right.
func (w *Buffer) setLength(m Mark, length []byte) {
	grow := len(length) - 1
	w.Inline = append(w.Inline, length[:grow]...)
	copy(w.Inline[m.at+grow:], w.Inline[m.at:])
	copy(w.Inline[m.at-1:], length)
	for i := m.spans; i < len(w.spans); i++ {
		w.spans[i].at += grow
	}
}

// Bytes returns the encoding, which shares no memory with what was added.
func (w *Buffer) Bytes() []byte {
	if len(w.spans) == 0 {
		return w.Inline
	}
	return w.Copy()
}

// Copy returns the encoding in new memory, which stays valid after the buffer is released.
func (w *Buffer) Copy() []byte {
	if len(w.spans) == 0 {
		return append([]byte{}, w.Inline...)
	}
	return bytes.Join(w.pieces(), nil)
}

// AppendTo appends the encoding to out.
func (w *Buffer) AppendTo(out []byte) []byte {
	out, from := slices.Grow(out, int(w.Len())), 0
	for _, s := range w.spans {
		out, from = append(append(out, w.Inline[from:s.at]...), s.data...), s.at
	}
	return append(out, w.Inline[from:]...)
}

// WriteTo writes the encoding.
func (w *Buffer) WriteTo(out io.Writer) (total int64, err error) {
	for _, piece := range w.pieces() {
		if len(piece) == 0 {
			continue
		}
		n, err := out.Write(piece)
		total += int64(n)
		if err != nil {
			return total, err
		}
		if n < len(piece) {
			return total, io.ErrShortWrite
		}
	}
	return total, nil
}

func (w *Buffer) pieces() [][]byte {
	pieces, from := make([][]byte, 0, 2*len(w.spans)+1), 0
	for _, s := range w.spans {
		pieces, from = append(pieces, w.Inline[from:s.at], s.data), s.at
	}
	return append(pieces, w.Inline[from:])
}

// ListWriter appends the elements of a list, packed if the field says so.
type ListWriter struct {
	w     *Buffer
	field *Field
	mark  Mark
	begun bool
}

// NewListWriter returns a writer of the list f to w.
func NewListWriter(w *Buffer, f *Field) ListWriter { return ListWriter{w: w, field: f} }

// Add appends an element.
func (l *ListWriter) Add(bits uint64, data []byte) {
	if !l.field.Packed {
		l.w.Field(l.field, bits, data)
		return
	}
	if !l.begun {
		l.mark, l.begun = l.w.Begin(l.field), true
	}
	l.w.Number(l.field, bits)
}

// Close finishes the list.
func (l *ListWriter) Close() {
	if l.begun {
		l.w.End(l.field, l.mark)
	}
}
