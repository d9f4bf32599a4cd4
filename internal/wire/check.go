package wire

import (
	"encoding/binary"
	"math"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/errs"
)

// checkOp is what Check does with the contents of a length-delimited record.
type checkOp uint8

const (
	checkNothing checkOp = iota
	checkMessage
	checkUTF8
	checkVarints
	checkFixed32
	checkFixed64
)

func checkFor(f *Field) checkOp {
	switch {
	case f.Class == Message && f.Wire == protowire.BytesType:
		return checkMessage
	case f.UTF8:
		return checkUTF8
	case !f.Repeated || !f.Class.IsPackable():
		return checkNothing
	case f.Wire == protowire.VarintType:
		return checkVarints
	case f.Wire == protowire.Fixed32Type:
		return checkFixed32
	}
	return checkFixed64
}

// quickOp is the fast path's whole check for a record whose tag is one byte.
type quickOp uint8

const (
	notQuick quickOp = iota
	quickVarint
	quickBytes
	quickUTF8
	quickMessage
	quickPacked
)

// markQuick fills in the table's quick ops, once the required fields are known.
func (t *Table) markQuick() {
	for _, f := range t.Fields {
		if f.Number >= 16 || f.required != 0 {
			continue
		}
		if f.Repeated && f.Class.IsPackable() {
			t.quick[protowire.EncodeTag(f.Number, protowire.BytesType)] = quickPacked
		}
		switch quick := &t.quick[protowire.EncodeTag(f.Number, f.Wire)]; {
		case f.Wire == protowire.VarintType:
			*quick = quickVarint
		case f.Wire != protowire.BytesType:
		case f.check == checkMessage:
			*quick, t.quickMessages[f.Number] = quickMessage, f.Message
		case f.check == checkUTF8:
			*quick = quickUTF8
		default:
			*quick = quickBytes
		}
	}
}

// Check reads all of b as a message at the given depth, and builds nothing.
// If it succeeds, everything else in this package can read b without checks.
//
// complete promises that no required field is missing. Otherwise one may be:
// it could still come from another part of a split message.
func (t *Table) Check(b []byte, depth Depth) (complete bool, err error) {
	if err := CheckSize(int64(len(b))); err != nil {
		return false, err
	}
	c := checker{input: b, depth: depth, quiet: true}
	if c.all(t) {
		return !c.maybeUninitialized, nil
	}
	c.quiet = false
	c.all(t)
	return false, c.err
}

type checker struct {
	input              []byte
	depth              Depth
	maybeUninitialized bool
	err                *errs.Error
	// damaged holds the records that the fault lies in, innermost first.
	damaged []damagedRecord
	// anyText lets a string hold bytes that are not UTF-8, for Salvage.
	anyText bool
	// quiet is set if nobody will read err or damaged, which then need not be right.
	quiet bool
}

// Untyped is the table of a message of which no field is known.
var Untyped = &Table{}

// IsMessage reports whether b is well formed as a message of no known type.
func IsMessage(b []byte, depth Depth) bool {
	c := checker{input: b, depth: depth, quiet: true}
	return len(b) <= MaxSize && c.all(Untyped)
}

// all reports whether the whole input is a message of the type t.
func (c *checker) all(t *Table) bool {
	return c.message(t, 0, len(c.input), int(c.depth.Limit-c.depth.Level), 0) >= 0
}

// message checks input[at:end] as a message. If group is not 0, it checks only as far as the end of the group with
// that number. room is how many more levels may nest. It returns the offset after the message, or -1.
func (c *checker) message(t *Table, at, end, room int, group protowire.Number) int {
	if room < 0 {
		c.err = c.depth.Exceeded()
		c.err.Offset = at
		return -1
	}
	var (
		b     = c.input[:end:end]
		first = at
		seen  uint64
	)
	for uint(at) < uint(len(b)) {
		// Most records have a one-byte tag, followed by a one-byte value or length. All other records, and all
		// faults, take the slow path below.
		if body := at + 2; body <= len(b) && b[at]|b[at+1] < 0x80 {
			tag, next := b[at], body+int(b[at+1])
			switch quick := t.quick[tag&0x7f]; {
			case quick == quickVarint:
				at = body
				continue
			case next > len(b):
			case quick == quickMessage:
				inner := t.quickMessages[tag>>3&15]
				// A message that ends this one needs no call, unless there is more to do after it.
				if next == len(b) && c.quiet && room > 0 && uint64(group)|t.required == 0 {
					t, at, room = inner, body, room-1
					continue
				}
				if c.message(inner, body, next, room-1, 0) < 0 {
					return c.within(t, first, at, body, next)
				}
				at = next
				continue
			case quick == quickBytes || quick == quickUTF8 && isASCII(b[body:next]):
				at = next
				continue
			case quick == quickPacked && validContents(t.dense[tag>>3].check, b[body:next]):
				at = next
				continue
			}
		}
		start := at
		tag := uint64(b[at])
		at++
		if tag >= 0x80 {
			// Like C++ and Java, take at most five bytes and 32 bits.
			tag, at = checkedVarint(b, start)
			if at < 0 || at-start > 5 || tag > math.MaxUint32 {
				return c.badTag(start, end)
			}
		}
		if tag < 8 {
			return c.badTag(start, end)
		}
		f := t.Field(protowire.Number(tag >> 3))
		value := at
		switch protowire.Type(tag & 7) {
		case protowire.BytesType:
			var size uint64
			if at < len(b) && b[at] < 0x80 {
				size, at = uint64(b[at]), at+1
			} else {
				size, at = checkedVarint(b, at)
			}
			if at < 0 || size > uint64(len(b)-at) {
				return c.badValue(t, first, start, end)
			}
			body := at
			at += int(size)
			switch {
			case f == nil:
				continue
			case f.check == checkNothing:
			case f.check == checkMessage:
				if c.message(f.Message, body, at, room-1, 0) < 0 {
					return c.within(t, first, start, body, at)
				}
			case !validContents(f.check, b[body:at]) && (f.check != checkUTF8 || !c.anyText):
				return c.badContents(t, first, start, body, at)
			}
		case protowire.VarintType:
			if at < len(b) && b[at] < 0x80 {
				at++
				break
			}
			_, at = checkedVarint(b, at)
			if at < 0 {
				return c.badValue(t, first, start, end)
			}
		case protowire.Fixed32Type:
			if len(b)-at < 4 {
				return c.badValue(t, first, start, end)
			}
			at += 4
		case protowire.Fixed64Type:
			if len(b)-at < 8 {
				return c.badValue(t, first, start, end)
			}
			at += 8
		case protowire.StartGroupType:
			inner := Untyped
			if f != nil && f.Wire == protowire.StartGroupType {
				inner = f.Message
			}
			at = c.message(inner, at, end, room-1, protowire.Number(tag>>3))
			if at < 0 {
				return c.within(t, first, start, value, end)
			}
		case protowire.EndGroupType:
			if protowire.Number(tag>>3) != group {
				return c.fail(start, "ends group %d, which is not open", tag>>3)
			}
			c.maybeUninitialized = c.maybeUninitialized || seen != t.required
			return at
		default:
			return c.badTag(start, end)
		}
		if t.required != 0 && f != nil && protowire.Type(tag&7) == f.Wire {
			if !f.closedEnum || f.required != 0 && f.Enum.Allows(first32(b, value)) {
				seen |= f.required
			}
		}
	}
	if group != 0 {
		c.cut(end, end, "the group has no end")
		return -1
	}
	if seen != t.required {
		c.maybeUninitialized = true
	}
	return at
}

// first32 reads a checked varint as an enum's number.
func first32(b []byte, at int) uint64 {
	bits, _ := varint(b, at)
	return uint64(int32(bits))
}

// checkedVarint returns -1 as next if the varint is cut off or over 64 bits.
func checkedVarint(b []byte, at int) (value uint64, next int) {
	for shift := uint(0); uint(at) < uint(len(b)); shift += 7 {
		c := b[at]
		at++
		if shift == 63 && c > 1 {
			break
		}
		value |= uint64(c&0x7f) << (shift & 63)
		if c < 0x80 {
			return value, at
		}
	}
	return 0, -1
}

const highBits = 0x8080808080808080

func validContents(op checkOp, b []byte) bool {
	switch op {
	case checkUTF8:
		return IsUTF8(b)
	case checkFixed32:
		return len(b)%4 == 0
	case checkFixed64:
		return len(b)%8 == 0
	}
	return validVarints(b)
}

// IsUTF8 is utf8.Valid, and quicker on short text.
func IsUTF8(b []byte) bool { return isASCII(b) || utf8.Valid(b) }

// isASCII is quicker than utf8.Valid on the short strings that most fields hold.
func isASCII(b []byte) bool {
	var bits uint64
	if len(b) < 8 {
		for _, c := range b {
			bits |= uint64(c)
		}
		return bits < 0x80
	}
	// The last eight bytes may overlap the eight before them.
	for bits = binary.LittleEndian.Uint64(b[len(b)-8:]); len(b) > 8; b = b[8:] {
		bits |= binary.LittleEndian.Uint64(b)
	}
	return bits&highBits == 0
}

func validVarints(b []byte) bool {
	if len(b) > 0 && b[len(b)-1] >= 0x80 {
		return false
	}
	// Only a varint of ten bytes or more can be too long. Such a varint covers an aligned block of four bytes that
	// all have the continuation bit, and most lists have no such block.
	suspect := false
	for rest := b; len(rest) >= 4 && !suspect; rest = rest[4:] {
		suspect = ^binary.LittleEndian.Uint32(rest)&0x80808080 == 0
	}
	// This loop counts continuation bytes without a branch, since the processor cannot predict where a varint ends.
	for i, continued := 0, 0; suspect && i < len(b); i++ {
		if continued == 9 && b[i] > 1 {
			return false
		}
		continued = (continued + 1) & -int(b[i]>>7)
	}
	return true
}
