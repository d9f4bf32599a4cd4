package encoding

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/wire"
)

// This file finds the set fields of a message for the writers, in the order of their numbers.

// Part is a wire.Run in a form that is cheap to make and to sort. Member is an index of
// Names.Members. A Part whose End is 0 has no record, and stands for the default.
type Part struct {
	Member, Start, Body, Stop, End int32
	Several                        bool
}

// Run returns the part of the member as a run.
func (r *Part) Run(m *Member) *wire.Run {
	return &wire.Run{Field: m.Field, Start: int(r.Start), End: int(r.End), Body: int(r.Body), Stop: int(r.Stop), Several: r.Several}
}

// Value returns the value of a singular member in the message b.
func (r *Part) Value(m *Member, b []byte) (bits uint64, data []byte) {
	switch {
	case r.End == 0:
		return 0, nil
	case m.Class.IsPackable():
		bits, _ = m.ReadNumber(b, int(r.Body))
		return bits, nil
	case r.Several:
		return r.Run(m).Value(b)
	}
	return 0, b[r.Body:r.Stop]
}

// Next moves Body and Stop to the next record of a list or a map, if there is one. It does not
// serve for groups, nor for enums, whose records may hold unknown numbers.
func (r *Part) Next(m *Member, b []byte) bool {
	if r.Stop == r.End {
		return false
	}
	r.advance(m, b)
	return true
}

func (r *Part) advance(m *Member, b []byte) {
	if at := r.Stop; uint32(b[at]) == m.tag && (b[at]|b[at+1]) < 0x80 {
		switch m.Wire {
		case protowire.BytesType:
			r.Body, r.Stop = at+2, at+2+int32(b[at+1])
			return
		case protowire.VarintType:
			r.Body, r.Stop = at+1, at+2
			return
		}
	}
	record := wire.Record{End: int(r.Stop)}
	for counts := false; !counts; { // the part ends with a record that does
		record.Read(b, record.End)
		counts = record.Tag == m.tag || record.Tag == m.packedTag && record.Body < record.Stop
	}
	r.Body, r.Stop = int32(record.Body), int32(record.Stop)
}

// Parts returns the set fields of the message b by number, and whether it has unknown ones. Those
// are an error unless they are to be left out or shown. The parts are good until Release.
func (p *Printer) Parts(names *Names, b []byte) (parts []Part, unknown bool, err error) {
	// This loop is the fast path, for as long as each record holds just what it seems to and the
	// records of each field lie together.
	var seen uint64
	all, base, last := p.parts, len(p.parts), -1
	for at := 0; at < len(b); {
		var member, body, stop int
		start, tag, next := at, b[at], b[at+1]
		if short := &names.short[tag&0x7f]; tag < 0x80 && next-short.low < short.count {
			member, body, stop = int(short.member), at+int(short.header), at+2+int(next&short.lengthMask)
			at = stop
		} else {
			var m *Member
			m, body, stop = quickRecord(names, b, at)
			at = stop
			if m == nil {
				m, body, stop, at = plainRecord(names, b, start)
			}
			if m == nil {
				return p.scan(names, b)
			}
			member = int(m.index)
		}
		// Fields share the bits of seen, but one that is higher than all before it is new, unless it has rivals.
		if m := &names.Members[member]; seen&m.oneofMask != 0 && (m.Oneof != nil || member <= int(all[len(all)-1].Member)) {
			if int(all[last].Member) != member || !m.Repeated {
				return p.scan(names, b)
			}
			all[last].End, all[last].Several = int32(at), true
			continue
		}
		seen |= 1 << (member & 63)
		last = len(all)
		all = append(all, Part{})
		for ; last > base && int(all[last-1].Member) > member; last-- {
			all[last] = all[last-1]
		}
		// To fill the part where it lies is quicker than to copy a literal there.
		r := &all[last]
		r.Member, r.Start, r.Body, r.Stop, r.End, r.Several = int32(member), int32(start), int32(body), int32(stop), int32(at), false
	}
	if cap(all) > cap(p.parts) {
		p.parts = all
	}
	p.parts = p.parts[:len(all)] // which stores no pointer
	return all[base:], false, nil
}

// scan is Parts for any message.
func (p *Printer) scan(names *Names, b []byte) (parts []Part, unknown bool, err error) {
	var scratch [8]wire.Run
	t, base := names.Table, len(p.parts)
	layout := t.Scan(b, scratch[:])
	if layout.Unknown && !p.allowsUnknown(t, b) {
		return nil, true, unknownError(t, b)
	}
	for _, run := range layout.Runs {
		p.parts = append(p.parts, Part{names.Of(run.Field).index, int32(run.Start), int32(run.Body), int32(run.Stop), int32(run.End), run.Several})
	}
	return p.parts[base:], layout.Unknown, nil
}

// Release gives up the latest result of Parts. After an error there is no need to.
func (p *Printer) Release(parts []Part) { p.parts = p.parts[:len(p.parts)-len(parts)] }

// shortTag reads, with no branch, a record that has one byte of tag and then one of
// value or length. It is plain if that byte is among the count from low on.
type shortTag struct{ member, low, count, header, lengthMask uint8 }

// addTag lets Parts read the member's records with a tag quickly.
func (n *Names) addTag(m *Member, tag uint32) {
	n.byTag[tag] = m
	short := shortTag{member: uint8(m.index), header: 1}
	switch protowire.Type(tag & 7) {
	case protowire.BytesType:
		short.header, short.lengthMask = 2, 0x7f
	case protowire.VarintType:
	default:
		return
	}
	if m.Omits(0, nil) || tag != m.tag || m.Enum != nil && !m.Enum.Allows(0) {
		short.low = 1
	}
	for short.low+short.count < 0x80 && (m.Enum == nil || m.Enum.Allows(uint64(short.low+short.count))) {
		short.count++
	}
	n.short[tag] = short
}

// quickRecord is plainRecord for the commonest of the longer records, and gives nil for
// any other: it has a tag of one byte, and is plainly no zero nor an enum.
func quickRecord(names *Names, b []byte, at int) (m *Member, body, end int) {
	tag, next := b[at], b[at+1]
	if tag >= 0x80 {
		return nil, 0, 0
	}
	m = names.byTag[tag]
	switch wireType := protowire.Type(tag & 7); {
	case m == nil:
	case wireType == protowire.BytesType:
		if next >= 0x80 && b[at+2]-1 < 0x7f {
			return m, at + 3, at + 3 + int(next&0x7f) + int(b[at+2])<<7
		}
	case !m.Presence && next&0x7f == 0:
	case wireType == protowire.VarintType:
		for end = at + 1; b[end] >= 0x80; {
			end++
		}
		if m.Enum == nil {
			return m, at + 1, end + 1
		}
	case wireType == protowire.Fixed64Type:
		return m, at + 1, at + 9
	case wireType == protowire.Fixed32Type:
		return m, at + 1, at + 5
	}
	return nil, 0, 0
}

// plainRecord reads the record at the offset. m is nil unless it holds just what it
// seems to, or an entry of a map.
func plainRecord(names *Names, b []byte, at int) (m *Member, body, stop, end int) {
	var r wire.Record
	r.Read(b, at)
	f := names.Table.Field(r.Number())
	if f == nil || !f.IsPlain(b, &r) && (!f.IsMap() || !f.Accepts(b, &r)) {
		return nil, 0, 0, 0
	}
	return names.Of(f), r.Body, r.Stop, r.End
}

// Form sorts fields by the quickest way to write a value in JSON.
type Form uint8

// The forms.
const (
	OtherForm Form = iota
	StringForm
	// MessageForm is for a message that has no JSON form of its own.
	MessageForm
	// Varint32Form and Varint64Form are for integers whose varint is the number itself.
	Varint32Form
	Varint64Form
)

func formOf(f *wire.Field) Form {
	switch {
	case f.IsMap():
		return OtherForm
	case f.Class == wire.String:
		return StringForm
	case f.Class == wire.Message && f.Message.WellKnown == wire.Ordinary:
		return MessageForm
	case f.Kind == protoreflect.Int32Kind || f.Kind == protoreflect.Uint32Kind:
		return Varint32Form
	case f.Kind == protoreflect.Int64Kind || f.Kind == protoreflect.Uint64Kind:
		return Varint64Form
	}
	return OtherForm
}
