package model

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Record is one tag with its value, as it stands on the wire.
type Record struct {
	Number protowire.Number
	Type   protowire.Type
	Bits   uint64 // of a varint or a fixed-width value
	Body   []byte // of a length-delimited value or a group
	Raw    []byte // all of it, tag included
}

// Split cuts data into its records.
func Split(data []byte) ([]Record, error) {
	records, _, err := splitUntil(data, 0)
	return records, err
}

// splitUntil reads records to the end of data or, inside a group, to the tag
// that closes it. It returns what follows that tag.
func splitUntil(data []byte, group protowire.Number) (records []Record, rest []byte, err error) {
	for len(data) > 0 {
		tag, n := protowire.ConsumeVarint(data)
		if n < 0 || n > 5 || tag>>3 == 0 || tag>>3 > uint64(protowire.MaxValidNumber) {
			return nil, nil, errors.New("bad tag")
		}
		r := Record{Number: protowire.Number(tag >> 3), Type: protowire.Type(tag & 7)}
		switch r.Type {
		case protowire.EndGroupType:
			if r.Number != group {
				return nil, nil, errors.New("stray end of a group")
			}
			return records, data[n:], nil
		case protowire.StartGroupType:
			var inner []Record
			inner, rest, err = splitUntil(data[n:], r.Number)
			size := 0
			for _, in := range inner {
				size += len(in.Raw)
			}
			r.Body = data[n : n+size]
		default:
			rest, err = r.readValue(data[n:])
		}
		if err != nil {
			return nil, nil, err
		}
		r.Raw, data = data[:len(data)-len(rest)], rest
		records = append(records, r)
	}
	if group != 0 {
		return nil, nil, errors.New("a group has no end")
	}
	return records, nil, nil
}

func (r *Record) readValue(data []byte) (rest []byte, err error) {
	var n int
	switch r.Type {
	case protowire.VarintType:
		r.Bits, n = protowire.ConsumeVarint(data)
	case protowire.Fixed64Type:
		r.Bits, n = protowire.ConsumeFixed64(data)
	case protowire.Fixed32Type:
		var bits uint32
		bits, n = protowire.ConsumeFixed32(data)
		r.Bits = uint64(bits)
	case protowire.BytesType:
		r.Body, n = protowire.ConsumeBytes(data)
	default:
		return nil, errors.New("bad wire type")
	}
	if n < 0 {
		return nil, protowire.ParseError(n)
	}
	return data[n:], nil
}

// Decode reads binary data. It has no limit on depth, and does not ask for
// required fields.
func Decode(desc protoreflect.MessageDescriptor, data []byte) (*Message, error) {
	m := New(desc)
	return m, m.MergeBytes(data)
}

// MergeBytes reads data on top of what m holds.
func (m *Message) MergeBytes(data []byte) error {
	records, err := Split(data)
	if err != nil {
		return err
	}
	for _, r := range records {
		if err := m.mergeRecord(r); err != nil {
			return err
		}
	}
	return nil
}

func (m *Message) mergeRecord(r Record) error {
	fd := ByNumber(m.Desc, r.Number)
	switch {
	case fd == nil || !Accepts(fd, r.Type):
		m.Unknown = slices.Concat(m.Unknown, r.Raw)
	case r.Type != WireType(fd):
		return m.mergePacked(fd, r.Body)
	case fd.IsMap():
		return m.mergeEntry(fd, r)
	case fd.Message() != nil && fd.IsList():
		sub, err := Decode(fd.Message(), r.Body)
		m.Add(fd, Value{Message: sub})
		return err
	case fd.Message() != nil:
		return m.Child(fd).MergeBytes(r.Body)
	case fd.Kind() == protoreflect.StringKind && ChecksUTF8(fd) && !utf8.Valid(r.Body):
		return errors.New("bad UTF-8")
	case !m.Desc.IsMapEntry() && undeclared(fd, scalarOf(fd, r)):
		m.Unknown = slices.Concat(m.Unknown, r.Raw)
	case fd.IsList():
		m.Add(fd, scalarOf(fd, r))
	default:
		m.Set(fd, scalarOf(fd, r))
	}
	return nil
}

func (m *Message) mergePacked(fd protoreflect.FieldDescriptor, run []byte) error {
	for len(run) > 0 {
		r := Record{Number: fd.Number(), Type: WireType(fd)}
		rest, err := r.readValue(run)
		if err != nil {
			return err
		}
		r.Raw = append(protowire.AppendTag(nil, r.Number, r.Type), run[:len(run)-len(rest)]...)
		if err := m.mergeRecord(r); err != nil {
			return err
		}
		run = rest
	}
	return nil
}

func (m *Message) mergeEntry(fd protoreflect.FieldDescriptor, r Record) error {
	entry, err := Decode(fd.Message(), r.Body)
	if err != nil {
		return err
	}
	key, value := entry.Read(fd.MapKey()), entry.Read(fd.MapValue())
	if undeclared(fd.MapValue(), value) {
		m.Unknown = slices.Concat(m.Unknown, r.Raw)
	} else {
		m.Put(fd, key, value)
	}
	return nil
}

// Read returns the value of a singular field, or its default.
func (m *Message) Read(fd protoreflect.FieldDescriptor) Value {
	if m.Has(fd) {
		return m.Get(fd).Values[0]
	}
	return Default(fd)
}

func scalarOf(fd protoreflect.FieldDescriptor, r Record) Value {
	switch fd.Kind() {
	case protoreflect.BoolKind:
		return Scalar(r.Bits != 0)
	case protoreflect.Int32Kind, protoreflect.Sfixed32Kind, protoreflect.EnumKind:
		return Scalar(int32(r.Bits))
	case protoreflect.Uint32Kind:
		return Scalar(uint32(r.Bits))
	case protoreflect.Sint32Kind:
		return Scalar(protowire.DecodeZigZag(uint64(uint32(r.Bits))))
	case protoreflect.Sint64Kind:
		return Scalar(protowire.DecodeZigZag(r.Bits))
	default:
		return Value{Bits: r.Bits, Bytes: string(r.Body)}
	}
}

func undeclared(fd protoreflect.FieldDescriptor, v Value) bool {
	enum := fd.Enum()
	return enum != nil && enum.IsClosed() && enum.Values().ByNumber(protoreflect.EnumNumber(v.Bits)) == nil
}

// ChecksUTF8 reports whether a string field must hold UTF-8. In the editions
// schema of the proofs, the one field that need not says so in its name.
func ChecksUTF8(fd protoreflect.FieldDescriptor) bool {
	return fd.Syntax() != protoreflect.Proto2 && !strings.HasSuffix(string(fd.Name()), "_unchecked")
}

// WireType returns the wire type of one value of fd.
func WireType(fd protoreflect.FieldDescriptor) protowire.Type {
	switch fd.Kind() {
	case protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind, protoreflect.FloatKind:
		return protowire.Fixed32Type
	case protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind, protoreflect.DoubleKind:
		return protowire.Fixed64Type
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind:
		return protowire.BytesType
	case protoreflect.GroupKind:
		return protowire.StartGroupType
	default:
		return protowire.VarintType
	}
}

// Packable reports whether fd is a list that may come as a packed run.
func Packable(fd protoreflect.FieldDescriptor) bool {
	return fd.IsList() && WireType(fd) != protowire.BytesType && WireType(fd) != protowire.StartGroupType
}

// Accepts reports whether a record of that wire type belongs to fd.
func Accepts(fd protoreflect.FieldDescriptor, typ protowire.Type) bool {
	return typ == WireType(fd) || typ == protowire.BytesType && Packable(fd)
}
