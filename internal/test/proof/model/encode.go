package model

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Encode returns the canonical bytes: fields by number, map entries by key and
// with both their parts, and unknown fields last, as they came.
func (m *Message) Encode() []byte {
	var out []byte
	for _, f := range m.Fields {
		switch fd := f.Desc; {
		case fd.IsMap():
			for _, i := range f.Order() {
				entry := RecordOf(fd.MapValue(), f.Values[i]).Append(RecordOf(fd.MapKey(), f.Keys[i]).Append(nil))
				out = Record{Number: fd.Number(), Type: protowire.BytesType, Body: entry}.Append(out)
			}
		case fd.IsPacked():
			var run []byte
			for _, v := range f.Values {
				run = RecordOf(fd, v).AppendValue(run)
			}
			out = Record{Number: fd.Number(), Type: protowire.BytesType, Body: run}.Append(out)
		default:
			for _, v := range f.Values {
				out = RecordOf(fd, v).Append(out)
			}
		}
	}
	return append(out, m.Unknown...)
}

// Order returns the positions in f.Values: in order for a list, by key for a map.
func (f *Field) Order() []int {
	order := make([]int, len(f.Values))
	for i := range order {
		order[i] = i
	}
	if !f.Desc.IsMap() {
		return order
	}
	kind := f.Desc.MapKey().Kind()
	slices.SortFunc(order, func(i, j int) int {
		a, b := f.Keys[i], f.Keys[j]
		if kind == protoreflect.Uint64Kind || kind == protoreflect.Fixed64Kind {
			return cmp.Compare(a.Bits, b.Bits)
		}
		return cmp.Or(cmp.Compare(int64(a.Bits), int64(b.Bits)), cmp.Compare(a.Bytes, b.Bytes))
	})
	return order
}

// RecordOf returns the record for one value of fd, without Raw.
func RecordOf(fd protoreflect.FieldDescriptor, v Value) Record {
	r := Record{Number: fd.Number(), Type: WireType(fd), Bits: v.Bits, Body: []byte(v.Bytes)}
	switch {
	case v.Message != nil:
		r.Body = v.Message.Encode()
	case fd.Kind() == protoreflect.Sint32Kind, fd.Kind() == protoreflect.Sint64Kind:
		r.Bits = protowire.EncodeZigZag(int64(v.Bits))
	}
	return r
}

// Append writes r with the shortest varints.
func (r Record) Append(out []byte) []byte {
	return r.AppendValue(protowire.AppendTag(out, r.Number, r.Type))
}

// AppendValue writes what follows the tag.
func (r Record) AppendValue(out []byte) []byte {
	switch r.Type {
	case protowire.VarintType:
		return protowire.AppendVarint(out, r.Bits)
	case protowire.Fixed32Type:
		return protowire.AppendFixed32(out, uint32(r.Bits))
	case protowire.Fixed64Type:
		return protowire.AppendFixed64(out, r.Bits)
	case protowire.BytesType:
		return protowire.AppendBytes(out, r.Body)
	default:
		return protowire.AppendGroup(out, r.Number, r.Body)
	}
}

// DropUnknown removes the unknown fields that have the number of fd.
func (m *Message) DropUnknown(fd protoreflect.FieldDescriptor) {
	records, _ := Split(m.Unknown) // Unknown holds whole records
	m.Unknown = nil
	for _, r := range records {
		if r.Number != fd.Number() {
			m.Unknown = append(m.Unknown, r.Raw...)
		}
	}
}
