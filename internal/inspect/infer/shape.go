package infer

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// shape is the fields of the messages at one place, by number.
type shape struct {
	fields   []*field
	messages int64
	// overflowed is set if a number had to be left out.
	overflowed bool
	// cyclic is set if a message at or below this one holds one above it, and
	// recursive if this is that one.
	cyclic, recursive bool
}

// field sums up the records of one number.
type field struct {
	number protowire.Number
	// wireTypes has a bit for each that occurs, and first is that of the first record.
	wireTypes uint8
	first     protowire.Type
	// holders counts the messages that have any records, and maxRun the most records in one.
	holders, records, maxRun int64
	// numbers sums up the records that are a number.
	numbers numbers
	// example is the start of the first contents that are not empty or zero.
	example []byte
	secret  bool

	// The rest is about contents with a length, and groups.
	ruledOut readings
	// filled counts those that are not empty, size their bytes, and resized those
	// whose length is not that of the one before.
	filled, size, resized    int64
	length                   int
	varints, floats, doubles numbers
	// inner is nil if there are none, or they are not all messages.
	inner *shape

	// holder is the number of the last message that had the field, and run its records there.
	holder, run int64
}

// readings is a set of ways to read contents.
type readings uint8

const (
	asText readings = 1 << iota
	asMessage
	// asExactMessage is a message that is encoded as it would be again.
	asExactMessage
	// asPrintableMessage is text that starts as only a message is likely to.
	asPrintableMessage
	asVarints
	asFloats
	asDoubles
	asPacked = asVarints | asFloats | asDoubles
)

func (f *field) allows(r readings) bool { return f.ruledOut&r == 0 }

func (f *field) require(r readings, holds bool) {
	if !holds {
		f.ruledOut |= r
	}
}

func (h *shape) find(number protowire.Number) (int, bool) {
	return slices.BinarySearchFunc(h.fields, number, func(f *field, n protowire.Number) int { return cmp.Compare(f.number, n) })
}

// size counts the fields in and below a shape that is not cyclic. h may be nil.
func (h *shape) size() (n int) {
	if h != nil {
		for _, f := range h.fields {
			n += 1 + f.inner.size()
		}
	}
	return n
}

// read adds the well-formed message b to h. It reports whether b is exact: its
// fields come by number, and no varint is longer than it need be.
func (s *Samples) read(h *shape, b []byte, depth wire.Depth) (exact bool) {
	h.messages++
	var f *field
	exact = true
	for r := range wire.Records(b) {
		if f == nil || f.number != r.Number() {
			exact = exact && (f == nil || f.number < r.Number())
			f = s.fieldOf(h, r)
		}
		if f == nil {
			continue
		}
		if f.holder != h.messages {
			f.holders, f.holder, f.run = f.holders+1, h.messages, 0
		}
		f.records, f.run, f.maxRun = f.records+1, f.run+1, max(f.maxRun, f.run+1)
		f.wireTypes, f.secret = f.wireTypes|1<<r.Type(), f.secret || depth.Secret
		record, tagSize := schemaless.FieldAt(b, r), protowire.SizeTag(r.Number())
		exact = s.record(f, &record, depth) && exact && r.Value-r.Start == tagSize && r.End-r.Stop <= tagSize &&
			r.Body-r.Value <= protowire.SizeVarint(uint64(len(record.Data)))
	}
	return exact
}

// fieldOf returns the field of a record, or nil if there is no room for a new one.
func (s *Samples) fieldOf(h *shape, r *wire.Record) *field {
	i, found := h.find(r.Number())
	switch {
	case found:
	case len(h.fields) == maxNumbers || s.fields >= maxFields && h.messages == 1 || s.fields >= 2*maxFields:
		h.overflowed = true
		return nil
	default:
		s.fields++
		h.fields = slices.Insert(h.fields, i, &field{number: r.Number(), first: r.Type()})
	}
	return h.fields[i]
}

// record adds a record of a message at the depth. It reports whether that is exact in any reading.
func (s *Samples) record(f *field, r *schemaless.Field, depth wire.Depth) bool {
	const exampleSize = 48
	isNumber := r.Type != protowire.BytesType && r.Type != protowire.StartGroupType
	if f.example == nil && r.Type == f.first && len(r.Data) > 0 && (!isNumber || r.Bits() != 0) {
		f.example = slices.Clone(r.Data[:min(len(r.Data), exampleSize)])
	}
	switch {
	case isNumber:
		return f.numbers.add(r)
	case r.Type == protowire.StartGroupType:
		f.inner = cmp.Or(f.inner, new(shape))
		return s.read(f.inner, r.Data, depth.Below())
	}
	if f.allows(asMessage) {
		s.message(f, r, depth)
	}
	f.contents(r.Data)
	return true
}

// message tries contents as a message, and forgets all that they seemed to hold if they are none.
func (s *Samples) message(f *field, r *schemaless.Field, depth wire.Depth) {
	kind := r.Kind(depth)
	if kind == schemaless.Message || kind == schemaless.Text && wire.IsMessage(r.Data, depth.Below()) {
		f.require(asPrintableMessage, kind == schemaless.Message || len(r.Data) == 0)
		f.inner = cmp.Or(f.inner, new(shape))
		f.require(asExactMessage, s.read(f.inner, r.Data, depth.Below()))
		// Chance gives no large message. Not to try it as numbers too keeps the time linear.
		const large = 256
		f.require(asPacked, len(r.Data) < large)
		return
	}
	f.ruledOut |= asMessage
	if f.wireTypes&(1<<protowire.StartGroupType) == 0 {
		s.fields, f.inner = s.fields-f.inner.size(), nil
	}
}

// contents tries b as text and as packed numbers.
func (f *field) contents(b []byte) {
	if len(b) == 0 {
		f.ruledOut |= asPacked // an empty list would not be written again
		return
	}
	if len(b) != f.length {
		f.resized++
	}
	f.filled, f.size, f.length = f.filled+1, f.size+int64(len(b)), len(b)
	f.require(asText, f.allows(asText) && schemaless.IsText(b) && utf8.Valid(b))
	f.require(asVarints, f.allows(asVarints) && f.varints.addPacked(protowire.VarintType, b))
	f.require(asFloats, f.allows(asFloats) && f.floats.addPacked(protowire.Fixed32Type, b))
	f.require(asDoubles, f.allows(asDoubles) && f.doubles.addPacked(protowire.Fixed64Type, b))
}

// exampleText quotes the example as text.
func (f *field) exampleText() string {
	const longest = 32
	if start := strs.Prefix(f.example, longest); len(start) < len(f.example) {
		return strs.Quote(string(start)) + "…"
	}
	return strs.Quote(string(f.example))
}
