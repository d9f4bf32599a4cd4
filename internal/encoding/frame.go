package encoding

import (
	"bytes"
	"slices"

	"github.com/dynpb/dynpb/internal/errs"
)

// Frame is a message being read, or the entries of one map in JSON.
type Frame struct {
	Names *Names

	// base is where the frame's spans start in Reader.spans.
	base int
	seen uint64
	// rank is that of the latest span.
	rank              int32
	unsorted, entries bool
}

// span is a stretch of Out that moves as one: the records that one mention of a
// field gave, or one entry of a map.
type span struct {
	// key orders entries, as far as 64 bits can. It and end are set by Close.
	key        uint64
	start, end uint32
	// member is an index of Members, or -1 for what KeepLayout has kept.
	member, rank int32
	// at is the offset in the document.
	at int
}

// Open starts a message.
func (r *Reader) Open(names *Names) Frame { return Frame{Names: names, base: len(r.spans)} }

// Field starts the records of a field that is named at the offset, and whose value
// is at Pos. It fails if the field has been given already, unless text format lets
// it repeat.
func (r *Reader) Field(f *Frame, m *Member, at int) bool {
	r.noteField(m)
	if f.seen&m.oneofMask != 0 {
		if m.Repeated && !r.json {
			if f.rank == r.rankOf(m) {
				return true
			}
		} else if !r.checkConflicts(f, m, at) {
			return false
		}
	}
	f.seen |= m.bit
	r.push(f, m.index, r.rankOf(m), at)
	return true
}

// Entry starts one entry of a map.
func (r *Reader) Entry(f *Frame, m *Member, at int) {
	r.noteField(m)
	f.entries = true
	r.push(f, m.index, r.rankOf(m), at)
}

func (r *Reader) rankOf(m *Member) int32 {
	if r.payloads > 0 {
		return m.ranks[1]
	}
	return m.ranks[0]
}

func (r *Reader) push(f *Frame, member, rank int32, at int) {
	if rank < f.rank {
		f.unsorted = true
	}
	f.rank = rank
	r.spans = append(r.spans, span{start: uint32(len(r.Out)), member: member, rank: rank, at: at})
}

// Has reports whether a field has been given, in a type of at most 64 fields.
func (f *Frame) Has(m *Member) bool { return f.seen&m.bit != 0 }

func (r *Reader) checkConflicts(f *Frame, m *Member, at int) bool {
	end := uint32(len(r.Out))
	unset := r.json && !m.HoldsNull() && bytes.HasPrefix(r.Src[r.Pos:], []byte("null"))
	for _, s := range slices.Backward(r.spans[f.base:]) {
		switch {
		case s.member == m.index:
			r.Fail(at, errs.New(errs.ErrMalformed, "the field %s is given twice", m.Name))
			return false
		// A member of a oneof that wrote nothing was null.
		case s.member >= 0 && m.Oneof != nil && f.Names.Members[s.member].Oneof == m.Oneof && s.start < end && !unset:
			r.Fail(at, errs.New(errs.ErrMalformed, "%s and %s are both given, and the oneof %s holds only one", f.Names.Members[s.member].Name, m.Name, m.Oneof.Name))
			return false
		}
		end = s.start
	}
	return true
}

// Close finishes a message. Its records are then by rank, with each packed list in
// one record, and each map by key.
func (r *Reader) Close(f *Frame) {
	if f.unsorted || f.entries {
		r.arrange(f)
	}
	r.spans = r.spans[:f.base]
}
