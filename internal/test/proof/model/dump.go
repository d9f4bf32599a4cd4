package model

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// String returns a form that is the same for two messages exactly when they mean
// the same, and that Judge.java prints too: {1:5 14:x6869 31:[1 2] 81:[1=2] ?7801}.
// Strings, bytes and unknown fields are in hex, and floats are their bits.
func (m *Message) String() string { return string(m.dump(nil)) }

// String returns the value of f as Message.String shows it.
func (f *Field) String() string { return string(f.dump(nil)) }

// Dump returns one value of fd as Message.String shows it.
func (v Value) Dump(fd protoreflect.FieldDescriptor) string { return string(v.dump(nil, fd)) }

func (m *Message) dump(out []byte) []byte {
	out = append(out, '{')
	for i, f := range m.Fields {
		if i > 0 {
			out = append(out, ' ')
		}
		out = f.dump(append(strconv.AppendInt(out, int64(f.Desc.Number()), 10), ':'))
	}
	if len(m.Unknown) > 0 {
		out = hex.AppendEncode(append(out, " ?"...), SortUnknown(m.Unknown))
	}
	return append(out, '}')
}

func (f *Field) dump(out []byte) []byte {
	fd := f.Desc
	switch {
	case fd.Cardinality() == protoreflect.Repeated:
	case len(f.Values) == 0:
		return Default(fd).dump(out, fd)
	default:
		return f.Values[0].dump(out, fd)
	}
	items := make([]string, len(f.Values))
	for i, v := range f.Values {
		items[i] = v.Dump(Element(fd))
		if fd.IsMap() {
			items[i] = f.Keys[i].Dump(fd.MapKey()) + "=" + items[i]
		}
	}
	if fd.IsMap() {
		slices.Sort(items)
	}
	return append(append(append(out, '['), strings.Join(items, " ")...), ']')
}

func (v Value) dump(out []byte, fd protoreflect.FieldDescriptor) []byte {
	switch kind := fd.Kind(); {
	case v.Message != nil:
		return v.Message.dump(out)
	case kind == protoreflect.StringKind, kind == protoreflect.BytesKind:
		return hex.AppendEncode(append(out, 'x'), []byte(v.Bytes))
	case kind == protoreflect.FloatKind && math.IsNaN(float64(math.Float32frombits(uint32(v.Bits)))),
		kind == protoreflect.DoubleKind && math.IsNaN(math.Float64frombits(v.Bits)):
		return append(out, "nan"...)
	default:
		return strconv.AppendInt(out, int64(v.Bits), 10)
	}
}

// SortUnknown rewrites unknown fields as Java keeps them: by number, then by
// wire type, with the shortest varints. Malformed bytes come back as they are.
func SortUnknown(data []byte) []byte {
	records, err := Split(data)
	if err != nil {
		return data
	}
	rank := []protowire.Type{
		protowire.VarintType, protowire.Fixed32Type, protowire.Fixed64Type, protowire.BytesType, protowire.StartGroupType,
	}
	slices.SortStableFunc(records, func(a, b Record) int {
		return cmp.Or(cmp.Compare(a.Number, b.Number), slices.Index(rank, a.Type)-slices.Index(rank, b.Type))
	})
	var out []byte
	for _, r := range records {
		if r.Type == protowire.StartGroupType {
			r.Body = SortUnknown(r.Body)
		}
		out = r.Append(out)
	}
	return out
}

// Name returns the path step for fd.
func Name(fd protoreflect.FieldDescriptor) string {
	if fd.IsExtension() {
		return "(" + string(fd.FullName()) + ")"
	}
	return string(fd.Name())
}

// Key returns the path step for an entry of the map fd. It suits keys that Go
// and the text format quote alike.
func Key(fd protoreflect.FieldDescriptor, key Value) string {
	if fd.MapKey().Kind() == protoreflect.StringKind {
		return "[" + strconv.Quote(key.Bytes) + "]"
	}
	return fmt.Sprintf("[%v]", key.Go(fd.MapKey()))
}

// Step returns the path from the message that holds f to its value i.
func (f *Field) Step(i int) string {
	switch {
	case f.Desc.IsMap():
		return Name(f.Desc) + Key(f.Desc, f.Keys[i])
	case f.Desc.IsList():
		return Name(f.Desc) + "[" + strconv.Itoa(i) + "]"
	default:
		return Name(f.Desc)
	}
}

// Missing returns the sorted paths of the required fields that are unset.
func (m *Message) Missing() []string {
	var paths []string
	for i, required := 0, m.Desc.RequiredNumbers(); i < required.Len(); i++ {
		if fd := m.Desc.Fields().ByNumber(required.Get(i)); !m.Has(fd) {
			paths = append(paths, Name(fd))
		}
	}
	for _, f := range m.Fields {
		for i, v := range f.Values {
			if v.Message == nil {
				break
			}
			for _, path := range v.Message.Missing() {
				paths = append(paths, f.Step(i)+"."+path)
			}
		}
	}
	slices.Sort(paths)
	return paths
}
