package json

import (
	"errors"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// maxGuessed is the size up to which a message is taken to be regular.
const maxGuessed = 4096

// guess is the shortcut for a small message whose records are already in the
// order of the output, with nothing to merge or to leave out. It prints them as
// they come, where message scans them first. If the guess proves wrong it takes
// its output back, and does not guess about that type again.
func (p *writer) guess(t *wire.Table, b []byte, depth wire.Depth) bool {
	if t.WellKnown != wire.Ordinary || p.EmitDefaults || slices.Contains(p.irregular, t) {
		return false
	}
	size, indent, w := len(p.Out), p.Indent, p.Hold()
	ok := p.regular(encoding.NamesOf(t), b, depth)
	p.Release(w)
	if !ok {
		p.Out, p.Indent = p.Out[:size], indent
		if !slices.Contains(p.irregular, t) {
			p.irregular = append(p.irregular, t)
		}
	}
	return ok
}

func (p *writer) regular(names *encoding.Names, b []byte, depth wire.Depth) bool {
	var (
		last *encoding.Member
		seen uint64
	)
	p.open('{')
	for at := 0; at < len(b); {
		start := at
		m, body, stop := quickRecord(names, b, at)
		at = stop
		if m == nil {
			m, body, stop, at = plainRecord(names, b, start)
		}
		switch {
		case m == nil:
			return false
		case m == last && m.IsList():
			p.item(false)
		case last != nil && m.Number <= last.Number, m.Excludes(&seen), m.Labels[0] == "":
			return false
		default:
			if last != nil && last.IsList() {
				p.close(']', false)
			}
			p.label(m, last == nil)
			if m.IsList() {
				p.open('[')
				p.item(true)
			}
			last = m
		}
		var err error
		switch data := b[body:stop]; m.Class {
		case wire.String:
			err = p.string(strs.UnsafeString(data))
		case wire.Bytes:
			err = p.bytes(data, len(p.Hex) > 0 && m.IsHex(p.Hex))
		case wire.Message:
			if m.IsMap() {
				at, err = p.regularMap(m, b, start, depth)
			} else if len(p.Hex) > 0 || !p.guess(m.Message, data, depth.Below()) {
				err = p.messageOf(m.Field, data, depth.Below())
			}
		case wire.Signed:
			if m.Enum != nil && !m.Enum.Null && !p.EnumNumbers && len(data) == 1 && m.JSONEnum(uint64(data[0])) != "" {
				p.Out = append(p.Out, m.JSONEnum(uint64(data[0]))...)
			} else {
				p.numbers(m.Field, data)
			}
		default:
			p.numbers(m.Field, data)
		}
		if err != nil {
			return false
		}
	}
	if last != nil && last.IsList() {
		p.close(']', false)
	}
	p.close('}', last == nil)
	return true
}

// quickRecord is plainRecord for the commonest shapes of record, and gives nil for any
// other: it has a tag of one byte, and is plainly no zero nor a number that an enum lacks.
func quickRecord(names *encoding.Names, b []byte, at int) (m *encoding.Member, body, end int) {
	tag, next := b[at], b[at+1]
	if tag >= 0x80 {
		return nil, 0, 0
	}
	m = names.ByTag[tag]
	switch wireType := protowire.Type(tag & 7); {
	case m == nil:
	case wireType == protowire.BytesType:
		if next < 0x80 && (next != 0 || m.Presence) {
			return m, at + 2, at + 2 + int(next)
		}
		if next >= 0x80 && b[at+2]-1 < 0x7f {
			return m, at + 3, at + 3 + int(next&0x7f) + int(b[at+2])<<7
		}
	case !m.Presence && next&0x7f == 0:
	case wireType == protowire.VarintType:
		for end = at + 1; b[end] >= 0x80; {
			end++
		}
		if m.Enum == nil || next < 0x80 && m.Enum.Allows(uint64(next)) {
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
func plainRecord(names *encoding.Names, b []byte, at int) (m *encoding.Member, body, stop, end int) {
	var r wire.Record
	r.Read(b, at)
	f := names.Table.Field(r.Number())
	if f == nil || !f.IsPlain(b, &r) && (!f.IsMap() || !f.Accepts(b, &r)) {
		return nil, 0, 0, 0
	}
	return names.Of(f), r.Body, r.Stop, r.End
}

// label starts a member.
func (p *writer) label(m *encoding.Member, first bool) {
	if p.Pretty {
		p.member(m.JSONName(p.ProtoNames), first)
		return
	}
	label := m.Labels[0]
	if p.ProtoNames {
		label = m.Labels[1]
	}
	if first {
		label = label[1:]
	}
	p.Out = append(p.Out, label...)
}

var errIrregular = errors.New("the map is irregular")

// regularMap writes the entries that lie together from the offset on, and returns the
// offset after them. It sorts a few short ones with string keys by itself.
func (p *writer) regularMap(m *encoding.Member, b []byte, start int, depth wire.Depth) (end int, _ error) {
	var (
		r     wire.Record
		few   [16]shortEntry
		n     int
		short = m.Key.Class == wire.String && m.Value.Wire == protowire.BytesType
	)
	for end = start; end < len(b); end = r.End {
		r.Read(b, end)
		if r.Number() != m.Number {
			break
		}
		if !m.Accepts(b, &r) {
			return 0, errIrregular
		}
		short = short && n < len(few) && insertEntry(few[:n+1], b, r.Body, r.Stop)
		n++
	}
	if !short {
		return end, p.object(&wire.Run{Field: m.Field, Start: start, End: end}, b, depth)
	}
	p.open('{')
	for i, e := range few[:n] {
		p.item(i == 0)
		if err := p.string(e.key(b)); err != nil {
			return 0, err
		}
		p.colon()
		if err := p.value(m.Value, 0, b[e.keyEnd+2:e.end], depth.Below().Below()); err != nil {
			return 0, err
		}
	}
	p.close('}', false)
	return end, nil
}

// shortEntry has offsets into a message of at most maxGuessed bytes.
type shortEntry struct{ keyStart, keyEnd, end uint16 }

func (e shortEntry) key(b []byte) string { return strs.UnsafeString(b[e.keyStart:e.keyEnd]) }

// insertEntry sorts b[body:stop] into entries, whose last is free. It fails unless that
// is a new key and then a value, each with a length of one byte.
func insertEntry(entries []shortEntry, b []byte, body, stop int) bool {
	const keyTag, valueTag = 1<<3 | 2, 2<<3 | 2
	if stop-body < 4 || b[body] != keyTag || b[body+1] >= 0x80 {
		return false
	}
	keyEnd := body + 2 + int(b[body+1])
	if keyEnd+2 > stop || b[keyEnd] != valueTag || b[keyEnd+1] >= 0x80 || keyEnd+2+int(b[keyEnd+1]) != stop {
		return false
	}
	e, i := shortEntry{uint16(body + 2), uint16(keyEnd), uint16(stop)}, len(entries)-1
	for ; i > 0; i-- {
		order := strings.Compare(entries[i-1].key(b), e.key(b))
		if order == 0 {
			return false
		}
		if order < 0 {
			break
		}
		entries[i] = entries[i-1]
	}
	entries[i] = e
	return true
}

// numbers writes the one number, or the packed ones, in a record's contents.
func (p *writer) numbers(f *wire.Field, b []byte) {
	if f.Class.IsInteger() && f.Enum == nil && !p.Pretty {
		p.Out = appendIntegers(p.Out, f, b, p.quotes(f))
		return
	}
	for at := 0; at < len(b); {
		if at > 0 {
			p.item(false)
		}
		var bits uint64
		bits, at = f.ReadNumber(b, at)
		p.number(f, bits)
	}
}

// appendIntegers is numbers for the commonest kind, with the choices made once.
func appendIntegers(out []byte, f *wire.Field, b []byte, quoted bool) []byte {
	// Where a varint is the number itself, a short one needs no call to read it.
	direct := f.Wire == protowire.VarintType && f.Kind != protoreflect.Sint32Kind && f.Kind != protoreflect.Sint64Kind
	if quoted {
		out = append(out, '"')
	}
	for at := 0; ; {
		switch c := uint64(b[at]); {
		case direct && c < 10:
			out, at = append(out, '0'+byte(c)), at+1
		case direct && c < 0x80:
			out, at = encoding.AppendUnsigned(out, c), at+1
		case direct && b[at+1] < 0x80:
			out, at = encoding.AppendUnsigned(out, c&0x7f|uint64(b[at+1])<<7), at+2
		default:
			c, at = f.ReadNumber(b, at)
			out = encoding.AppendInteger(out, f, c)
		}
		switch {
		case at == len(b) && quoted:
			return append(out, '"')
		case at == len(b):
			return out
		case quoted:
			out = append(out, `","`...)
		default:
			out = append(out, ',')
		}
	}
}
