package wire

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// Field is a compiled field or extension, or a stand-in that gives the type of
// a value which no field holds: a whole message, or a view of bytes.
//
// A number of any kind travels as 64 bits: signed integers and enums extended
// by their sign, a bool as 0 or 1, and a float as its own 32 or 64 bits.
type Field struct {
	Number protowire.Number
	Kind   protoreflect.Kind
	Class  Class
	// Wire is the wire type of one value.
	Wire protowire.Type
	// Repeated is set for lists and maps.
	Repeated bool
	// Packed says how new elements are written. Both forms are read.
	Packed bool
	// Presence is set if a singular field tells a zero from no value.
	Presence bool
	// UTF8 is set if a string must be valid UTF-8.
	UTF8     bool
	Required bool
	// Extension is set for a field that is declared outside its message.
	Extension bool
	// AlwaysValued is set if the field has a value even when it is unset, because it has no presence or declares a
	// default. EqualsZero is set if a filter takes the unset field as equal to zero. That holds for the scalars
	// outside a oneof in proto2 and editions, which have presence whether or not their author wanted it.
	AlwaysValued, EqualsZero bool

	// Index is the field's position in its table's Fields.
	Index int32
	// Rivals has the bit 1<<Index of the field, and of each other member of its oneof, for the indexes below 64.
	// Wide is set if any of those indexes is 64 or more.
	Rivals uint64
	Wide   bool

	// accepts has a bit for each wire type that holds this field.
	accepts uint8
	// closedEnum is set if a record may hold a number that a closed enum lacks.
	closedEnum bool
	check      checkOp
	// secret and surelySecret are explained in secret.go.
	secret, surelySecret bool
	// shortTag is the field's tag, if the tag is one byte long and every record with it holds one string, bytes
	// value or message of the field. Otherwise it is 0, which is no valid tag.
	shortTag byte
	// varintTag is the field's tag, if the tag is one byte long and the value is a varint without zigzag encoding.
	// Otherwise it is 0.
	varintTag byte
	// oneofMask holds the field's number, and those of the rest of its oneof.
	oneofMask numbers
	required  uint64
	// valueOf is the map field, if this field is the value of a map entry.
	valueOf *Field

	// Message is the table of a message, a group or a map's entry.
	Message *Table
	// Key and Value are set for a map.
	Key, Value *Field
	Oneof      *Oneof
	Enum       *Enum
	Parent     *Table
	Desc       protoreflect.FieldDescriptor

	// Name is the field's step in a path.
	Name string
	// TextName, JSONName and ProtoName are the field's name in text format, and
	// its two names in JSON, quoted.
	TextName, JSONName, ProtoName string

	DefaultBits  uint64
	DefaultBytes []byte
	// Width is the size of one number, in a view of bytes as numbers.
	Width int
	// Base64 is set for the view as(base64), which shows bytes as base64 text.
	Base64 bool
	// Widen is set for a view of half-precision floats. It turns the bits of one into the bits of a float32.
	Widen func(uint16) uint32
	// Undeclared is set if the Field stands in for records whose number no schema declares.
	Undeclared bool
	// ReadAs is the type that a path has given in as( ), for such records or for a view of bytes.
	ReadAs string
}

// Class groups the kinds that hold the same sort of value.
type Class uint8

// The classes. Enums are Signed, and groups are Messages.
const (
	Signed Class = iota
	Unsigned
	Float
	Bool
	String
	Bytes
	Message
)

// IsInteger reports whether the values are integers or enums.
func (c Class) IsInteger() bool { return c == Signed || c == Unsigned }

// IsNumber reports whether the values are integers, enums or floats.
func (c Class) IsNumber() bool { return c.IsInteger() || c == Float }

// IsPackable reports whether the values are numbers or bools: those that travel as bits.
func (c Class) IsPackable() bool { return c.IsNumber() || c == Bool }

// IsText reports whether the values are strings or bytes.
func (c Class) IsText() bool { return c == String || c == Bytes }

// IsMap reports whether the field is a map.
func (f *Field) IsMap() bool { return f.Key != nil }

// IsUntyped reports whether the field's type is only a guess from the records at hand.
func (f *Field) IsUntyped() bool { return f.Undeclared && f.ReadAs == "" }

// IsList reports whether the field is repeated and not a map.
func (f *Field) IsList() bool { return f.Repeated && f.Key == nil }

// Element returns the field that describes one value: the map's value field
// for a map, and otherwise f.
func (f *Field) Element() *Field {
	if f.Value != nil {
		return f.Value
	}
	return f
}

// Is32 reports whether a number of this field is 32 bits wide.
func (f *Field) Is32() bool {
	const narrow = 1<<protoreflect.Int32Kind | 1<<protoreflect.Sint32Kind | 1<<protoreflect.Sfixed32Kind | 1<<protoreflect.EnumKind |
		1<<protoreflect.Uint32Kind | 1<<protoreflect.Fixed32Kind | 1<<protoreflect.FloatKind
	return uint32(narrow)>>(f.Kind&31)&1 != 0
}

func (f *Field) isZigZag() bool {
	return f.Kind == protoreflect.Sint32Kind || f.Kind == protoreflect.Sint64Kind
}

// Fits reports whether an integer field can hold a number. The bits of a negative number are sign-extended.
func (f *Field) Fits(bits uint64, negative bool) bool {
	switch {
	case f.Class == Unsigned:
		return !negative && (!f.Is32() || bits == uint64(uint32(bits)))
	case negative != (int64(bits) < 0):
		return false
	}
	return !f.Is32() || bits == uint64(int32(bits))
}

// TypeName names the type of one value, for error messages.
func (f *Field) TypeName() string {
	switch {
	case f.Message != nil:
		return f.Message.Name()
	case f.Enum != nil:
		return "enum " + string(f.Enum.Desc.FullName())
	}
	return f.Kind.String()
}

// WholeTypeName names the type of the whole field, for error messages.
func (f *Field) WholeTypeName() string {
	switch {
	case f.IsMap():
		return "map<" + f.Key.TypeName() + ", " + f.Value.TypeName() + ">"
	case f.Repeated:
		return "list of " + f.TypeName()
	}
	return f.TypeName()
}

// Key is a map key: Text if the keys are strings, and otherwise Bits.
type Key struct {
	Bits uint64
	Text string
}

// CompareKeys orders two keys of the map f.
func (f *Field) CompareKeys(a, b Key) int {
	switch f.Key.Class {
	case String:
		return strings.Compare(a.Text, b.Text)
	case Signed:
		return cmp.Compare(int64(a.Bits), int64(b.Bits))
	}
	return cmp.Compare(a.Bits, b.Bits)
}

// KeyText writes a key of the map f as a path does.
func (f *Field) KeyText(key Key) string {
	switch f.Key.Class {
	case String:
		return strs.Quote(key.Text)
	case Signed:
		return strconv.FormatInt(int64(key.Bits), 10)
	case Bool:
		return strconv.FormatBool(key.Bits != 0)
	}
	return strconv.FormatUint(key.Bits, 10)
}

// Step returns the field as a step of a place.
func (f *Field) Step() errs.Step { return errs.Name(f.Name, f) }

// KeyStep returns the step from the map f to the entry with the key.
func (f *Field) KeyStep(key Key) errs.Step { return errs.Key(f.KeyText(key)) }

// EntryPath returns the path of the entry of the map f with the key.
func (f *Field) EntryPath(key Key) string { return f.Name + "[" + f.KeyText(key) + "]" }

// ElementPath returns the path of an element of the list f.
func (f *Field) ElementPath(index int) string { return f.Name + "[" + strconv.Itoa(index) + "]" }

// Enum is a compiled enum type.
type Enum struct {
	Desc   protoreflect.EnumDescriptor
	Closed bool
	// Null is set for google.protobuf.NullValue.
	Null bool

	dense []string
}

// Name returns the first name declared for a number, or "".
func (e *Enum) Name(bits uint64) string {
	if bits < uint64(len(e.dense)) {
		return e.dense[bits]
	}
	if value := e.Desc.Values().ByNumber(protoreflect.EnumNumber(bits)); value != nil {
		return string(value.Name())
	}
	return ""
}

// Allows reports whether a field of this enum can hold the number.
func (e *Enum) Allows(bits uint64) bool { return !e.Closed || e.Name(bits) != "" }

// Undeclared returns the error for a number that Allows refuses.
func (e *Enum) Undeclared(bits uint64) *errs.Error {
	return errs.New(errs.ErrValue, "%d is not a value of the closed enum %s", int64(bits), e.Desc.FullName())
}

// Lookup returns the number of the value that has the name, or else that has it as its custom JSON name.
func (e *Enum) Lookup(name string) (uint64, *errs.Error) {
	values := e.Desc.Values()
	if value := values.ByName(protoreflect.Name(name)); value != nil {
		return uint64(value.Number()), nil
	}
	if number, ok := e.ByJSONName(name); ok {
		return uint64(number), nil
	}
	names := make([]string, values.Len())
	for i := range names {
		names[i] = string(values.Get(i).Name())
	}
	return 0, errs.New(errs.ErrName, "enum %s has no value %s%s", e.Desc.FullName(), strs.Brief(name), strs.DidYouMean(name, names))
}

// HoldsJSON reports whether a value of the field is a Struct, a ListValue or a Value.
func (f *Field) HoldsJSON() bool { return f.Message != nil && f.Message.WellKnown.HoldsJSON() }

// IsNarrow reports whether the field holds varints, and keeps fewer than their 64 bits.
func (f *Field) IsNarrow() bool {
	return f.Wire == protowire.VarintType && (f.Is32() || f.Class == Bool)
}

// Keeps reports whether a narrow field keeps all of a varint.
func (f *Field) Keeps(varint uint64) bool {
	switch f.Kind {
	case protoreflect.BoolKind:
		return varint <= 1
	case protoreflect.Sint32Kind:
		return varint <= math.MaxUint32
	}
	return f.Fits(varint, int64(varint) < 0)
}
