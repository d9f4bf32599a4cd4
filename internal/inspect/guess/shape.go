package guess

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/inspect/schemaless"
)

// These bound the work, whatever the size of the data.
const (
	maxValues  = 128
	maxSlots   = 256
	maxRecords = 1 << 18
	maxLevels  = 24
	// allRecords is the most records to read at all levels together.
	allRecords = 8 * maxRecords
)

// shape is what a sample of messages from one place has in it, whatever their
// type. The bytes are read once, and every type is then held against the shape.
type shape struct {
	slots []*slot
	// messages counts those that were read, and broken those that do not parse.
	messages, broken int
	cut              bool
	bytes            int64
	level            int
	// budget is how many more records the shapes of one Sample may read.
	budget *int
}

// slot is the records of one number and wire type.
type slot struct {
	number protowire.Number
	wire   protowire.Type
	bytes  int64
	// holders counts the messages that have any, and repeats is set if one has two.
	holders int
	repeats bool
	// values holds the first few. The last of them may be cut short.
	values []schemaless.Field
	cut    bool

	last  int
	inner *shape
	looks *looks
}

// read adds a message. If mayBeCut, an end in the middle of a record is no
// fault, since the type of a truncated file is still worth knowing.
func (s *shape) read(b []byte, mayBeCut bool, index map[uint64]*slot) {
	s.messages++
	var at *slot
	for n := 0; len(b) > 0 && n < maxRecords && *s.budget > 0; n++ {
		*s.budget--
		f, cut, ok := next(b)
		if !ok || cut && !mayBeCut {
			s.broken++
			return
		}
		b, s.bytes, s.cut = b[f.Size:], s.bytes+int64(f.Size), s.cut || cut
		tag := protowire.EncodeTag(f.Number, f.Type)
		if at == nil || at.number != f.Number || at.wire != f.Type {
			at = index[tag]
		}
		if at == nil && len(s.slots) == maxSlots {
			s.bytes -= int64(f.Size) // no type is asked to explain what the sample has no room for
			continue
		}
		if cut && f.Type != protowire.BytesType {
			continue
		}
		if at == nil {
			at = &slot{number: f.Number, wire: f.Type}
			index[tag], s.slots = at, append(s.slots, at)
		}
		at.bytes += int64(f.Size)
		if at.last == s.messages {
			at.repeats = true
		} else {
			at.holders, at.last = at.holders+1, s.messages
		}
		if len(at.values) < maxValues && !at.cut {
			at.values, at.cut = append(at.values, f), cut
		}
	}
}

// next reads the first record of unchecked bytes.
func next(b []byte) (f schemaless.Field, cut, ok bool) {
	number, wireType, start := protowire.ConsumeTag(b)
	if start < 0 || !number.IsValid() {
		return f, false, false
	}
	f, b = schemaless.Field{Number: number, Type: wireType}, b[start:]
	size := protowire.ConsumeFieldValue(number, wireType, b)
	if size < 0 {
		size, cut = len(b), errors.Is(protowire.ParseError(size), io.ErrUnexpectedEOF)
		if !cut {
			return f, false, false
		}
	}
	f.Data, f.Size = b[:size], start+size
	switch {
	case wireType == protowire.BytesType:
		_, header := protowire.ConsumeVarint(b)
		if header < 0 {
			return f, false, false
		}
		f.Data = f.Data[header:]
	case wireType == protowire.StartGroupType && !cut:
		f.Data, _ = protowire.ConsumeGroup(number, b)
	}
	return f, cut, true
}

func (s *shape) sort() {
	slices.SortFunc(s.slots, func(a, b *slot) int { return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.wire, b.wire)) })
}

// below returns the shape of a slot's values, read as messages.
func (s *shape) below(at *slot) *shape {
	if at.inner == nil {
		at.inner = &shape{level: s.level + 1, budget: s.budget}
		index := map[uint64]*slot{}
		for i := 0; i < len(at.values) && s.level < maxLevels; i++ {
			at.inner.read(at.values[i].Data, at.cut && i == len(at.values)-1, index)
		}
		at.inner.sort()
	}
	return at.inner
}
