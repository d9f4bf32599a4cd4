package encoding

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/wire"
)

// This file is the writers' shortcut for a plain message: one with few records, each of
// which holds just what it seems to, with nothing to merge or to leave out.

// Record is a record of a plain message, with the offsets of wire.Record. Member is
// an index of Names.Members.
type Record struct{ Member, Start, Body, Stop int32 }

// Run returns the run of a map, from all of its records.
func (m *Member) Run(records []Record) *wire.Run {
	return &wire.Run{Field: m.Field, Start: int(records[0].Start), End: int(records[len(records)-1].Stop)}
}

// Leading returns how many records at the start have the same member.
func Leading(records []Record) int {
	n := 1
	for n < len(records) && records[n].Member == records[0].Member {
		n++
	}
	return n
}

// maxPlain bounds the work of sorting, and that which is lost on a message that is not plain.
const maxPlain = 256

// Plain returns the records of the message b by number, if it is plain. They are good
// until Release, which must follow in that case.
func (p *Printer) Plain(names *Names, b []byte) (_ []Record, ok bool) {
	var seen uint64
	all, base := p.records, len(p.records)
	for at := 0; at < len(b); {
		var r Record
		tag, next := b[at], b[at+1]
		if short := &names.short[tag&0x7f]; tag < 0x80 && next-short.low < short.count {
			r = Record{int32(short.member), int32(at), int32(at + int(short.header)), int32(at + 2 + int(next&short.lengthMask))}
			at = int(r.Stop)
		} else {
			start := at
			m, body, stop := quickRecord(names, b, at)
			at = stop
			if m == nil {
				m, body, stop, at = plainRecord(names, b, start)
			}
			if m == nil {
				return nil, false
			}
			r = Record{m.index, int32(start), int32(body), int32(stop)}
		}
		if seen&names.Members[r.Member].conflicts != 0 || len(all)-base == maxPlain {
			return nil, false
		}
		seen |= 1 << (r.Member & 63)
		i := len(all)
		all = append(all, r)
		for ; i > base && all[i-1].Member > r.Member; i-- {
			all[i-1], all[i] = r, all[i-1]
		}
	}
	p.records = all
	return all[base:], true
}

// Release gives up the latest result of Plain.
func (p *Printer) Release(records []Record) { p.records = p.records[:len(p.records)-len(records)] }

// shortTag reads, with no branch, a record that has one byte of tag and then one of
// value or length. It is plain if that byte is among the count from low on.
type shortTag struct{ member, low, count, header, lengthMask uint8 }

// addTag lets Plain read the member's records with a tag quickly.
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

// Form sorts fields by the quickest way to write their records.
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
	MapForm
)

func formOf(f *wire.Field) Form {
	switch {
	case f.IsMap():
		return MapForm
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
