package wire

import (
	"encoding/binary"
	"iter"
	"math"
	"math/big"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/strs"
)

// Record is one tag and its value, as offsets into the bytes that hold it:
//
//	Start  tag  Value  length  Body  contents  Stop  end-group tag  End
type Record struct {
	Tag                           uint32
	Start, Value, Body, Stop, End int
}

// Number returns the record's field number.
func (r *Record) Number() protowire.Number { return protowire.Number(r.Tag >> 3) }

// Type returns the record's wire type.
func (r *Record) Type() protowire.Type { return protowire.Type(r.Tag & 7) }

// Read makes r the record that starts at the offset.
func (r *Record) Read(b []byte, at int) {
	r.Start = at
	tag := uint64(b[at])
	at++
	if tag >= 0x80 {
		tag, at = varint(b, at-1)
	}
	r.Tag, r.Value, r.Body = uint32(tag), at, at
	switch protowire.Type(tag & 7) {
	case protowire.BytesType:
		size := uint64(b[at])
		at++
		if size >= 0x80 {
			size, at = varint(b, at-1)
		}
		r.Body = at
		at += int(size)
	case protowire.VarintType:
		for b[at] >= 0x80 {
			at++
		}
		at++
	case protowire.Fixed32Type:
		at += 4
	case protowire.Fixed64Type:
		at += 8
	case protowire.StartGroupType:
		r.Stop, r.End = groupEnd(b, at)
		return
	}
	r.Stop, r.End = at, at
}

// Records yields the records of b in order. The Record is reused.
func Records(b []byte) iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		var r Record
		for r.End < len(b) {
			r.Read(b, r.End)
			if !yield(&r) {
				return
			}
		}
	}
}

// numbers is a set of the field numbers below 16, whose tags take one byte.
type numbers uint16

func (set *numbers) add(number protowire.Number) {
	if number < 16 {
		*set |= 1 << number
	}
}

// seek is the fast path for skipping records. It skips each record that has a one-byte tag, a one-byte varint or
// length, and a number that is not in wanted. It returns the offset of the first other record, or len(b).
func seek(b []byte, at int, wanted numbers) int {
	for at+1 < len(b) {
		tag, next := b[at], b[at+1]
		switch {
		case (tag|next) >= 0x80 || wanted>>(tag>>3&15)&1 != 0:
			return at
		case tag&7 == byte(protowire.BytesType):
			at += 2 + int(next)
		case tag&7 == byte(protowire.VarintType):
			at += 2
		default:
			return at
		}
	}
	return at
}

// skipShort skips consecutive records that have the tag and a one-byte length, if the tag is itself one byte long.
// It returns the offset after them.
func skipShort(b []byte, at int, tag uint32) int {
	if tag >= 0x80 || protowire.Type(tag&7) != protowire.BytesType {
		return at
	}
	for at+1 < len(b) && b[at] == byte(tag) && b[at+1] < 0x80 {
		at += 2 + int(b[at+1])
	}
	return at
}

// SkipAlike extends r.End over the records that directly follow r and have the same one-byte tag and a one-byte
// length.
func (r *Record) SkipAlike(b []byte) { r.End = skipShort(b, r.End, r.Tag) }

// groupEnd returns the bounds of the tag that ends the group whose contents
// start at the offset.
func groupEnd(b []byte, at int) (stop, end int) {
	r := Record{End: at}
	for {
		r.Read(b, r.End)
		if r.Type() == protowire.EndGroupType {
			return r.Start, r.End
		}
	}
}

func varint(b []byte, at int) (value uint64, next int) {
	for shift := uint(0); ; shift += 7 {
		c := b[at]
		at++
		value |= uint64(c&0x7f) << (shift & 63)
		if c < 0x80 {
			return value, at
		}
	}
}

// ReadNumber reads one number of the field, and returns the offset after it.
func (f *Field) ReadNumber(b []byte, at int) (bits uint64, next int) {
	switch f.Wire {
	case protowire.Fixed64Type:
		return binary.LittleEndian.Uint64(b[at:]), at + 8
	case protowire.Fixed32Type:
		bits, next = uint64(binary.LittleEndian.Uint32(b[at:])), at+4
	default:
		bits, next = varint(b, at)
	}
	switch f.Kind {
	case protoreflect.Int32Kind, protoreflect.EnumKind, protoreflect.Sfixed32Kind:
		bits = uint64(int32(bits))
	case protoreflect.Uint32Kind:
		bits = uint64(uint32(bits))
	case protoreflect.Sint32Kind:
		bits = uint64(protowire.DecodeZigZag(bits & math.MaxUint32))
	case protoreflect.Sint64Kind:
		bits = uint64(protowire.DecodeZigZag(bits))
	case protoreflect.BoolKind:
		bits = min(bits, 1)
	}
	return bits, next
}

// ReadValue reads one value of the field, from just after its tag or from
// inside a packed record.
func (f *Field) ReadValue(b []byte, at int) (bits uint64, data []byte) {
	switch f.Wire {
	case protowire.BytesType:
		size, at := varint(b, at)
		return 0, b[at : at+int(size)]
	case protowire.StartGroupType:
		stop, _ := groupEnd(b, at)
		return 0, b[at:stop]
	}
	bits, _ = f.ReadNumber(b, at)
	return bits, nil
}

// Float returns the value of a float or a double.
func (f *Field) Float(bits uint64) float64 {
	if f.Kind == protoreflect.FloatKind {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// Exact returns an integer as a number that can be compared exactly with a float.
func Exact(bits uint64, negative bool) *big.Float {
	if negative {
		return new(big.Float).SetInt64(int64(bits))
	}
	return new(big.Float).SetUint64(bits)
}

// WholeNumber parses a decimal number, which may have a fraction or an exponent. It succeeds only if the value is
// exactly an integer of 64 bits, as "1.5e3" is. The bits of a negative number are sign-extended.
func WholeNumber(text string) (bits uint64, negative, ok bool) {
	x, _, err := big.ParseFloat(text, 10, 256, big.ToZero)
	if err != nil || strings.ContainsAny(text, "pP") || x.Acc() != big.Exact || !x.IsInt() {
		return 0, false, false
	}
	if x.Sign() < 0 {
		n, accuracy := x.Int64()
		return uint64(n), true, accuracy == big.Exact
	}
	n, accuracy := x.Uint64()
	return n, false, accuracy == big.Exact
}

// ToReflect converts a value that is not a message. The result shares data.
func (f *Field) ToReflect(bits uint64, data []byte) protoreflect.Value {
	switch {
	case f.Class == String:
		return protoreflect.ValueOfString(strs.UnsafeString(data))
	case f.Class == Bytes:
		return protoreflect.ValueOfBytes(data)
	case f.Class == Bool:
		return protoreflect.ValueOfBool(bits != 0)
	case f.Kind == protoreflect.EnumKind:
		return protoreflect.ValueOfEnum(protoreflect.EnumNumber(bits))
	case f.Kind == protoreflect.FloatKind:
		return protoreflect.ValueOfFloat32(math.Float32frombits(uint32(bits)))
	case f.Class == Float:
		return protoreflect.ValueOfFloat64(math.Float64frombits(bits))
	case f.Class == Signed && f.Is32():
		return protoreflect.ValueOfInt32(int32(bits))
	case f.Class == Signed:
		return protoreflect.ValueOfInt64(int64(bits))
	case f.Is32():
		return protoreflect.ValueOfUint32(uint32(bits))
	}
	return protoreflect.ValueOfUint64(bits)
}

// FromReflect is the inverse of ToReflect.
func (f *Field) FromReflect(v protoreflect.Value) (bits uint64, data []byte) {
	switch {
	case f.Class == String:
		return 0, strs.UnsafeBytes(v.String())
	case f.Class == Bytes:
		return 0, v.Bytes()
	case f.Class == Bool && v.Bool():
		return 1, nil
	case f.Class == Bool:
		return 0, nil
	case f.Kind == protoreflect.EnumKind:
		return uint64(v.Enum()), nil
	case f.Kind == protoreflect.FloatKind:
		return uint64(math.Float32bits(float32(v.Float()))), nil
	case f.Class == Float:
		return math.Float64bits(v.Float()), nil
	case f.Class == Signed:
		return uint64(v.Int()), nil
	}
	return v.Uint(), nil
}
