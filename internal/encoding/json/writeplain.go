package json

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// plain writes the message b, whose records are those of Printer.Plain.
func (p *writer) plain(names *encoding.Names, records []encoding.Record, b []byte, depth wire.Depth) error {
	if len(records) == 0 {
		p.Out = append(p.Out, "{}"...)
		return nil
	}
	style := 0
	if p.ProtoNames {
		style = 1
	}
	p.Indent++
	// first is the index of the record that began the member at hand.
	for i, first := 0, 0; i < len(records); i++ {
		r := &records[i]
		m, out := &names.Members[r.Member], p.Out
		if i == first {
			start, label := len(out), m.Labels[style]
			if label == nil {
				return errs.PrependPath(names.Clash(m.Field), m.Name)
			}
			if p.Pretty {
				p.member(m.JSONName(p.ProtoNames), false)
				out = p.Out
			} else {
				out = label.Append(out)
			}
			if i == 0 {
				out[start] = '{' // in the place of the comma
			}
			if m.IsList() {
				out = append(out, '[')
				p.Indent++
			}
		} else {
			out = append(out, ',')
		}
		if p.Pretty && m.IsList() {
			p.Out = out
			p.newline()
			out = p.Out
		}
		var err error
		switch data := b[r.Body:r.Stop]; {
		case m.Form == encoding.StringForm && len(data) < 0x80 && encoding.IsPlain(data):
			p.Out = append(append(append(out, '"'), data...), '"')
		case m.Form == encoding.Varint32Form && len(data) == 1:
			p.Out = appendSmall(out, data[0])
		case m.Form == encoding.Varint64Form && len(data) == 1 && !p.Int64Numbers:
			p.Out = append(appendSmall(append(out, '"'), data[0]), '"')
		case m.Form == encoding.MessageForm:
			p.Out = out
			err = p.message(m.Message, data, depth.Below())
		case m.Form == encoding.MapForm:
			p.Out = out
			n := encoding.Leading(records[i:])
			if err := p.plainMap(m, records[i:i+n], b, depth); err != nil {
				return err
			}
			i += n - 1
			first = i + 1
			continue
		default:
			p.Out = out
			err = p.record(m, data, depth)
		}
		switch {
		case err != nil && m.Repeated:
			return errs.PrependPath(err, m.ElementPath(i-first))
		case err != nil:
			return errs.PrependPath(err, m.Name)
		case !m.Repeated:
			first = i + 1
		case i+1 == len(records) || records[i+1].Member != r.Member:
			p.close(']', false)
			first = i + 1
		}
	}
	p.close('}', false)
	return p.Spill()
}

func appendSmall(out []byte, n byte) []byte {
	switch {
	case n < 10:
		return append(out, '0'+n)
	case n < 100:
		return append(out, '0'+n/10, '0'+n%10)
	}
	return append(out, '0'+n/100, '0'+n/10%10, '0'+n%10)
}

// record writes the value, or the packed numbers, in a record of a message at the depth.
func (p *writer) record(m *encoding.Member, data []byte, depth wire.Depth) error {
	if !m.Class.IsPackable() {
		return p.value(m.Field, 0, data, depth.Below())
	}
	if m.Enum != nil && !m.Enum.Null && !p.EnumNumbers && len(data) == 1 {
		if name := m.JSONEnum(uint64(data[0])); name != "" {
			p.Out = append(p.Out, name...)
			return nil
		}
	}
	return p.numbers(m.Field, data)
}

// plainMap sorts the records itself if each is a short string and then a value, and no
// key comes twice.
func (p *writer) plainMap(m *encoding.Member, records []encoding.Record, b []byte, depth wire.Depth) error {
	const maxSorted = 32
	run := m.Run(records)
	if m.Key.Class != wire.String || len(records) > maxSorted {
		return p.object(run, b, depth)
	}
	keyOf := func(r encoding.Record) string { return strs.UnsafeString(b[r.Body+2:][:b[r.Body+1]]) }
	valueTag := protowire.EncodeTag(2, m.Value.Wire)
	var value wire.Record
	for i, r := range records {
		const keyTag = 1<<3 | 2
		entry := b[r.Body:r.Stop]
		if len(entry) < 2 || entry[0] != keyTag || entry[1] >= 0x80 || len(entry) == 2+int(entry[1]) {
			return p.object(run, b, depth)
		}
		value.Read(entry, 2+int(entry[1]))
		key := keyOf(r)
		for ; i > 0 && keyOf(records[i-1]) > key; i-- {
			records[i] = records[i-1]
		}
		records[i] = r
		if uint64(entry[value.Start]) != valueTag || value.End < len(entry) || i > 0 && keyOf(records[i-1]) == key {
			return p.object(run, b, depth)
		}
	}
	p.open('{')
	for i, r := range records {
		key := wire.Key{Text: keyOf(r)}
		p.item(i == 0)
		err := p.key(m.Field, key)
		if err == nil {
			bits, data := m.Value.ReadValue(b, int(r.Body)+2+len(key.Text)+1)
			err = p.value(m.Value, bits, data, depth.Below().Below())
		}
		if err != nil {
			return errs.PrependPath(err, m.EntryPath(key))
		}
	}
	p.close('}', false)
	return nil
}

// numbers writes the one number, or the packed ones, in a record's contents.
func (p *writer) numbers(f *wire.Field, b []byte) error {
	const maxUnspilled = 4096
	if f.Class.IsInteger() && f.Enum == nil && !p.Pretty && len(b) <= maxUnspilled {
		p.Out = appendIntegers(p.Out, f, b, p.quotes(f))
		return nil
	}
	for at := 0; at < len(b); {
		if at > 0 {
			p.item(false)
		}
		var bits uint64
		bits, at = f.ReadNumber(b, at)
		p.number(f, bits)
		if err := p.Spill(); err != nil {
			return err
		}
	}
	return nil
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
		case direct && c < 0x80:
			out, at = appendSmall(out, byte(c)), at+1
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
