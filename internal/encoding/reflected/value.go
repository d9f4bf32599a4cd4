package reflected

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file converts the values that views hand out and take in.

// valueAt returns the one value that lies at a step from n, and has been read as v.
func valueAt(n *tree.Node, at *tree.Step, v *tree.Value) protoreflect.Value {
	if v.Field.Class != wire.Message {
		return scalar(v)
	}
	return viewOf(n.Lend(at))
}

// scalar copies bytes, since messages that are immutable share them.
func scalar(v *tree.Value) protoreflect.Value {
	if v.Field.Class == wire.Bytes {
		return protoreflect.ValueOfBytes(bytes.Clone(v.Bytes()))
	}
	return v.Field.ToReflect(v.Bits, v.Data)
}

// newValue returns the zero value of one element of f, which is a field of n or its list or map.
func newValue(n *tree.Node, f *wire.Field) protoreflect.Value {
	switch e := f.Element(); {
	case e.Class == wire.Message:
		depth := n.Depth().In(f)
		depth.Level = min(depth.Level, wire.MaxDepth+1)
		return viewOf(tree.NewLoose(n.Draft().Owner, e.Message, nil, depth))
	case e.Enum != nil:
		return protoreflect.ValueOfEnum(e.Enum.Desc.Values().Get(0).Number())
	default:
		return e.ToReflect(0, nil)
	}
}

// store makes an edit to n, with value as its value.
func store(n *tree.Node, op string, e *tree.Edit, value protoreflect.Value) {
	mustBeMutable(n)
	f := e.At.Field
	isWhole := e.At.Select == tree.Field && f.Repeated
	var err error
	switch {
	case isWhole && !fitsWhole(f, value), !isWhole && !fits(f.Element(), value):
		panic(fmt.Sprintf("%s: assigning an invalid value of type %T", f.Desc.FullName(), value.Interface()))
	case !isWhole && f.Element().Class != wire.Message:
		err = convertScalar(f.Element(), value, &e.Value)
	case !isWhole && limitOf(n).In(f).Err() != nil:
		err = limitOf(n).In(f).Err()
	default:
		e.Value.Node = nodeOf(value)
		if e.Verb == tree.Replace && e.Value.Node != nil && n.IsAt(&e.At, e.Value.Node) {
			return
		}
		if given := e.Value.Node; given != nil && (given.IsVolatile() || given.Top() == n.Top()) && given.Reaches(n, nodeOfShared) {
			err = errs.New(errs.ErrLimit, "the value holds the message that it is put into, so the nesting would have no end")
		} else if given == nil || !n.CanAdopt(&e.At, given) {
			e.Value.Node = n.StandIn(&e.At, value)
		} else {
			n.Lent() // the caller still holds the value, and perhaps some below it
		}
	}
	if err != nil {
		fail(n, op, errs.PrependPath(err, e.At.Place()...))
		return
	}
	n.Write(nil, e)
}

// create stores an empty message at an edit's step, and returns it. If that is too deep, the
// message stays loose, and the builder has the error.
func create(n *tree.Node, op string, e *tree.Edit) protoreflect.Value {
	if e.At.Table() == nil {
		panic(fmt.Sprintf("%s: %s of a value that is no message, list or map", e.At.Field.Desc.FullName(), op))
	}
	if limitOf(n).In(e.At.Field).Err() != nil {
		value := newValue(n, e.At.Field)
		store(n, op, e, value)
		return value
	}
	n.Tell(nil, &tree.Edit{At: e.At, Verb: tree.Patch})
	if e.Verb == tree.Append {
		return viewOf(n.EditAlong(nil).AddMessage(e.At.Field).Lent())
	}
	return viewOf(n.Edit(&e.At).Lent())
}

// convertScalar converts a value that fits f, and is no message.
func convertScalar(f *wire.Field, value protoreflect.Value, v *tree.Value) error {
	v.Bits, v.Data = f.FromReflect(value)
	switch {
	case f.Class == wire.Bytes:
		v.Data = bytes.Clone(v.Data)
	case f.UTF8 && !wire.IsUTF8(v.Data):
		return errs.New(errs.ErrValue, "the string is not valid UTF-8")
	case f.Enum != nil && !f.Enum.Allows(v.Bits):
		return f.Enum.Undeclared(v.Bits)
	}
	return wire.CheckSize(int64(len(v.Data)))
}

func fitsWhole(f *wire.Field, value protoreflect.Value) bool {
	switch x := value.Interface().(type) {
	case protoreflect.List:
		return f.IsList() && x.IsValid() && (x.Len() == 0 || fits(f, x.Get(0)))
	case protoreflect.Map:
		ok := f.IsMap() && x.IsValid()
		if ok {
			x.Range(func(key protoreflect.MapKey, value protoreflect.Value) bool {
				ok = fits(f.Key, key.Value()) && fits(f.Value, value)
				return false
			})
		}
		return ok
	}
	return false
}

func fits(f *wire.Field, value protoreflect.Value) bool {
	switch x := value.Interface().(type) {
	case protoreflect.Message:
		return f.Message != nil && x.IsValid() && x.Descriptor().FullName() == f.Message.Desc.FullName()
	case protoreflect.EnumNumber:
		return f.Enum != nil
	case int32:
		return f.Class == wire.Signed && f.Is32() && f.Enum == nil
	case int64:
		return f.Class == wire.Signed && !f.Is32()
	case uint32:
		return f.Class == wire.Unsigned && f.Is32()
	case uint64:
		return f.Class == wire.Unsigned && !f.Is32()
	case float32:
		return f.Kind == protoreflect.FloatKind
	case float64:
		return f.Kind == protoreflect.DoubleKind
	case bool:
		return f.Class == wire.Bool
	case string:
		return f.Class == wire.String
	case []byte:
		return f.Class == wire.Bytes
	}
	return false
}

// convertKey converts a key of the map f. It panics on one of the wrong type, as protoreflect demands.
func convertKey(f *wire.Field, key protoreflect.MapKey) (wire.Key, error) {
	if !fits(f.Key, key.Value()) {
		panic(fmt.Sprintf("%s: a key of the invalid type %T", f.Desc.FullName(), key.Interface()))
	}
	var v tree.Value
	err := convertScalar(f.Key, key.Value(), &v)
	return wire.Key{Bits: v.Bits, Text: strs.UnsafeString(v.Data)}, err
}

// checkedRecords returns the records of the list or map f, in a message at the depth.
func checkedRecords(f *wire.Field, value protoreflect.Value, depth wire.Depth) ([]byte, error) {
	var e Encoder
	if err := cmp.Or(e.Whole(f, value, depth), checkOtherLoads(f, value, depth)); err != nil {
		return nil, err
	}
	data := e.Out.Bytes()
	return data, Check(f.Parent, data, depth)
}

// checkOtherLoads fails if a message in a list or a map is of another load, and would change its meaning.
func checkOtherLoads(f *wire.Field, value protoreflect.Value, depth wire.Depth) (err error) {
	t := f.Element().Message
	check := func(_ protoreflect.MapKey, item protoreflect.Value) bool {
		if m := item.Message(); m.Descriptor() != t.Desc {
			_, err = checkedBytes(t, m, depth.In(f))
		}
		return err == nil
	}
	switch {
	case t == nil:
	case f.IsMap():
		value.Map().Range(check)
	default:
		for i := 0; i < value.List().Len() && check(protoreflect.MapKey{}, value.List().Get(i)); {
			i++
		}
	}
	return err
}

// checkedBytes returns the encoding of m, as a message of the type t at the depth.
func checkedBytes(t *wire.Table, m protoreflect.Message, depth wire.Depth) ([]byte, error) {
	own, isView := m.(*message)
	if !isView {
		origin := t.OriginOfDescriptor(m.Descriptor())
		data, err := Marshal(origin.Table, m, depth)
		if err != nil {
			return nil, err
		}
		return data, cmp.Or(origin.Check(data, depth), Check(t, data, depth))
	}
	n := own.node()
	if err := cmp.Or(errOf(n), depth.Err()); err != nil {
		return nil, err
	}
	v, err := current(n, depth.Level-n.Depth().Level)
	if err != nil {
		return nil, err
	}
	data := v.Bytes()
	if n.Table() == t && MustFit(data, depth) {
		return data, nil
	}
	return data, cmp.Or(t.OriginOf(n.Table()).Check(data, depth), Check(t, data, depth))
}

// MustFit reports whether a checked message is too short to be too deep at the
// depth. Each level takes two bytes.
func MustFit(data []byte, depth wire.Depth) bool {
	return len(data)/2 <= int(depth.Limit-depth.Level)
}

// Check checks bytes that the caller never saw, so their offsets mean nothing.
func Check(t *wire.Table, data []byte, depth wire.Depth) error {
	_, err := t.Check(data, depth)
	if e, ok := errors.AsType[*errs.Error](err); ok {
		e.Offset = -1
	}
	return err
}
