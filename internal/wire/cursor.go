package wire

import (
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/strs"
)

// Cursor steps through the elements of a list, packed or not, and skips the records of other fields. Declare a
// cursor before the loop that uses it, since Go copies a loop's own variable on every iteration.
type Cursor struct {
	// Bits or Data is the current element, and Offset is where ReadValue finds it.
	Bits   uint64
	Data   []byte
	Offset int
	// Misread is set once the cursor has passed over a value that the field cannot hold.
	Misread bool

	field *Field
	b     []byte
	// at is the offset of the next record. While it is below packedEnd, it is that of the next packed number.
	at, packedEnd int
}

// Elements returns a cursor before the first element in the message b.
func (f *Field) Elements(b []byte) Cursor { return Cursor{field: f, b: b} }

// Elements is Field.Elements for a field whose run is known.
func (run *Run) Elements(b []byte) Cursor {
	return Cursor{field: run.Field, b: b[:run.End], at: run.Start}
}

// Next moves to the next element, if there is one.
func (c *Cursor) Next() bool {
	f := c.field
	for uint(c.at) < uint(len(c.b)) {
		if c.at < c.packedEnd {
			c.Offset = c.at
			c.Bits, c.at = f.ReadNumber(c.b, c.at)
			if f.closedEnum && !f.Enum.Allows(c.Bits) {
				c.Misread = true
				continue
			}
			return true
		}
		b, at := c.b, c.at
		if b[at] != f.shortTag {
			if at = seek(b, at, f.oneofMask); at == len(b) {
				c.at = at
				break
			}
		}
		// The fast path is for an element with a one-byte tag and a one-byte length.
		if size := b[at+1]; b[at] == f.shortTag && size < 0x80 {
			end := at + 2 + int(size)
			c.Offset, c.at, c.Data = at+1, end, b[at+2:end]
			return true
		}
		var r Record
		r.Read(b, at)
		c.at, c.Offset = r.End, r.Value
		switch {
		case r.Number() != f.Number:
		case !f.Accepts(c.b, &r):
			c.Misread = true
		case !f.Class.IsPackable():
			c.Data = c.b[r.Body:r.Stop]
			return true
		case f.IsPacked(&r):
			c.at, c.packedEnd = r.Body, r.Stop
		default:
			c.Bits, _ = f.ReadNumber(c.b, r.Body)
			return true
		}
	}
	return false
}

// Count returns how many elements remain.
func (c Cursor) Count() int { return c.countUpTo(math.MaxInt) }

func (c Cursor) countUpTo(most int) (n int) {
	for n < most && c.Next() {
		n++
	}
	return n
}

// Entry is one entry of a map.
type Entry struct {
	Key Key
	// Bits or Data is the value.
	Bits uint64
	Data []byte
	// Offset is the Value offset of the entry's record.
	Offset int
}

// ReadEntry reads the contents of an entry of the map f. A key or value that
// is absent has its default.
func (f *Field) ReadEntry(b []byte) (e Entry) {
	if end := f.shortKeyEnd(b); end > 0 && f.Value.Wire == protowire.BytesType {
		return Entry{Key: Key{Text: strs.UnsafeString(b[2:end])}, Data: b[end+2:]}
	}
	e.Key = f.ReadKey(b)
	e.Bits, e.Data, _ = f.Value.Read(b)
	return e
}

// shortKeyEnd is the fast path for nearly every entry: a short string key, and then a short value
// with a length, which ends the entry. It returns the offset after the key, or 0 for any other entry.
func (f *Field) shortKeyEnd(b []byte) int {
	const keyTag, valueTag = 1<<3 | 2, 2<<3 | 2
	if len(b) > 3 && b[0] == keyTag && b[1] < 0x80 && f.Key.Class == String {
		if end := 2 + int(b[1]); end+1 < len(b) && b[end] == valueTag && b[end+1] < 0x80 && end+2+int(b[end+1]) == len(b) {
			return end
		}
	}
	return 0
}

// ReadKey is ReadEntry for the key alone.
func (f *Field) ReadKey(b []byte) Key {
	if end := f.shortKeyEnd(b); end > 0 {
		return Key{Text: strs.UnsafeString(b[2:end])}
	}
	bits, text, _ := f.Key.Read(b)
	return Key{Bits: bits, Text: strs.UnsafeString(text)}
}

// Stray returns the first remaining entry of a map that has a stray record, or nil. A stray record is neither the
// key nor the value. It is an unknown field, which survives only in the entry's own bytes.
func (c Cursor) Stray() []byte {
	for c.Next() {
		if c.field.IsStray(c.Data) {
			return c.Data
		}
	}
	return nil
}

// IsStray reports whether the contents of an entry of the map f include a stray record.
func (f *Field) IsStray(entry []byte) bool {
	key, value := protowire.EncodeTag(1, f.Key.Wire), protowire.EncodeTag(2, f.Value.Wire)
	var r Record
	for r.End < len(entry) {
		r.Read(entry, r.End)
		if uint64(r.Tag) != key && uint64(r.Tag) != value {
			return true
		}
	}
	return false
}

// Entries returns the remaining entries of a map in key order. Of several with the same key, it returns only the
// last. It uses scratch for the result, if that has room.
func (c Cursor) Entries(scratch []Entry) []Entry {
	const many = 1024
	f, entries, sorted := c.field, scratch[:0], true
	for c.Next() {
		e := f.ReadEntry(c.Data)
		e.Offset = c.Offset
		if n := len(entries); n > 0 && sorted {
			sorted = f.CompareKeys(entries[n-1].Key, e.Key) < 0
		}
		switch n := len(entries); {
		case n < cap(entries):
		case n < many:
			entries = slices.Grow(entries, 1+c.countUpTo(many))
		case !sorted: // dropping shadowed entries before the slice grows keeps memory in step with the distinct keys
			entries = f.lastByKey(entries)
			entries = slices.Grow(entries, len(entries))
		}
		entries = append(entries, e)
	}
	if !sorted {
		entries = f.lastByKey(entries)
	}
	return entries
}

func (f *Field) lastByKey(entries []Entry) []Entry {
	slices.SortFunc(entries, func(a, b Entry) int {
		if order := f.CompareKeys(a.Key, b.Key); order != 0 {
			return order
		}
		return b.Offset - a.Offset
	})
	return slices.CompactFunc(entries, func(a, b Entry) bool { return a.Key == b.Key })
}

// Lookup returns the entry with the key, among the remaining ones of a map.
func (c Cursor) Lookup(key Key) (found Entry, ok bool) {
	for c.Next() {
		if end := c.field.shortKeyEnd(c.Data); end > 0 && end-2 != len(key.Text) {
			continue // most keys differ in length
		}
		if c.field.ReadKey(c.Data) == key {
			found, ok = c.field.ReadEntry(c.Data), true
			found.Offset = c.Offset
		}
	}
	return found, ok
}
