// Package script makes random sequences of builder operations. Each operation
// carries the result that package model gives for it, for other players to match.
package script

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/test/proof/model"
)

// Verb names an operation after its Java method.
type Verb string

// Verbs that change a builder.
const (
	SetField           Verb = "setField"
	SetBytes           Verb = "setXBytes"
	ClearField         Verb = "clearField"
	AddRepeatedField   Verb = "addRepeatedField"
	SetRepeatedField   Verb = "setRepeatedField"
	Insert             Verb = "addXAt"
	Remove             Verb = "removeX" // an element or an entry
	Put                Verb = "putX"
	ClearOneof         Verb = "clearOneof"
	MergeFrom          Verb = "mergeFrom"
	MergeField         Verb = "mergeX"
	MergeBytes         Verb = "mergeFromBytes"
	MergeDelimited     Verb = "mergeDelimitedFrom"
	SetUnknownFields   Verb = "setUnknownFields"
	MergeUnknownFields Verb = "mergeUnknownFields"
	Clear              Verb = "clear"
)

// Verbs whose result goes into the next register.
const (
	FieldBuilder       Verb = "getFieldBuilder"
	ElementBuilder     Verb = "getRepeatedFieldBuilder" // of an element or an entry
	AddBuilder         Verb = "addXBuilder"
	InsertBuilder      Verb = "addXBuilderAt"
	NewBuilder         Verb = "newBuilderForType"
	NewBuilderForField Verb = "newBuilderForField"
	DefaultInstance    Verb = "getDefaultInstance"
	Clone              Verb = "clone"
	ToBuilder          Verb = "toBuilder"
	Build              Verb = "build"     // fills no register if it is refused
	ParseFrom          Verb = "parseFrom" // likewise
	BuildPartial       Verb = "buildPartial"
	ParsePartial       Verb = "parsePartialFrom"
	ParseDelimited     Verb = "parseDelimitedFrom"
)

// Verbs that only answer.
const (
	GetField      Verb = "getField"
	GetBytes      Verb = "getXBytes"
	GetElement    Verb = "getRepeatedField" // an element or an entry
	HasField      Verb = "hasField"
	Count         Verb = "getRepeatedFieldCount"
	AllFields     Verb = "getAllFields"
	WhichOneof    Verb = "getOneofFieldDescriptor"
	UnknownFields Verb = "getUnknownFields"
	Missing       Verb = "findInitializationErrors"
	Equals        Verb = "equals" // and hashCode
	Size          Verb = "getSerializedSize"
	WriteTo       Verb = "writeTo"  // dynpb's output goes in Data, for Java to read
	ToString      Verb = "toString" // likewise
)

// Refused is the answer to an operation that must fail.
const Refused = "refused"

// Step leads to a sub-message, or names one value of a list or map.
type Step struct {
	Field protoreflect.FieldDescriptor
	Index int
	Key   model.Value
}

// Path returns s in dynpb's path language.
func (s Step) Path() string {
	switch {
	case s.Field.IsMap():
		return model.Name(s.Field) + model.Key(s.Field, s.Key)
	case s.Field.IsList():
		return model.Name(s.Field) + "[" + strconv.Itoa(s.Index) + "]"
	default:
		return model.Name(s.Field)
	}
}

// Op is one operation. Registers hold builders and built messages, numbered in
// the order that they were made. Register 0 starts as a builder of Script.Start.
type Op struct {
	Verb Verb
	On   int    // the register acted on
	Via  []Step // from there to the message acted on
	Step        // the field, with the index or key if the verb takes one

	Keys, Values []model.Value
	From         int // the register that is the argument, or -1
	Data         []byte
	Style        uint64 // picks among the ways that dynpb has to say the same

	Answer string
	Root   int    // the register of the outermost builder around On, or On
	State  string // what Root holds after a write; else empty
}

// Script is a sequence of operations.
type Script struct {
	Desc  protoreflect.MessageDescriptor
	Start []byte
	Ops   []*Op

	// Final is what each register holds at the end, or empty for a child builder
	// whose message has left its parent. Roots is as Op.Root, for each register.
	Final []string
	Roots []int
}

// String returns the line that Judge.java reads for op.
func (op *Op) String() string {
	via := make([]string, len(op.Via))
	for i, step := range op.Via {
		via[i] = step.token()
	}
	keys, values := make([]string, len(op.Keys)), make([]string, len(op.Values))
	for i, key := range op.Keys {
		keys[i] = token(op.Field.MapKey(), key)
	}
	for i, v := range op.Values {
		values[i] = token(model.Element(op.Field), v)
	}
	root := -1
	if op.State != "" {
		root = op.Root
	}
	return fmt.Sprintf("%s on=%d via=%s field=%s keys=%s values=%s from=%d data=%x show=%d", op.Verb, op.On,
		strings.Join(via, ","), op.token(), strings.Join(keys, ","), strings.Join(values, ","), op.From, op.Data, root)
}

func (s Step) token() string {
	switch {
	case s.Field == nil:
		return ""
	case s.Field.IsMap():
		return fmt.Sprintf("%d:%s", s.Field.Number(), token(s.Field.MapKey(), s.Key))
	default:
		return fmt.Sprintf("%d:%d", s.Field.Number(), s.Index)
	}
}

func token(fd protoreflect.FieldDescriptor, v model.Value) string {
	switch {
	case v.Message != nil:
		return "x" + hex.EncodeToString(v.Message.Encode())
	case fd.Kind() == protoreflect.StringKind, fd.Kind() == protoreflect.BytesKind:
		return v.Dump(fd)
	default:
		return strconv.FormatInt(int64(v.Bits), 10)
	}
}
