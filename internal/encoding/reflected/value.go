package reflected

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file converts the values that views hand out and take in.

// valueAt returns one value that lies at a step from v, whose state is s.
func (v *view) valueAt(s *state, at tree.Step, value *tree.Value) protoreflect.Value {
	if value.Field.Class != wire.Message {
		return scalar(value)
	}
	value.Keep()
	return protoreflect.ValueOfMessage(&message{view: v.below(s, at, value), table: value.Table()})
}

// scalar copies bytes, since messages that are immutable share them.
func scalar(v *tree.Value) protoreflect.Value {
	if v.Field.Class == wire.Bytes {
		return protoreflect.ValueOfBytes(bytes.Clone(v.Bytes()))
	}
	return v.Field.ToReflect(v.Bits, v.Bytes())
}

// newValue returns the zero value of one element of f.
func (v *view) newValue(f *wire.Field) protoreflect.Value {
	switch e := f.Element(); {
	case e.Class == wire.Message:
		return protoreflect.ValueOfMessage(v.typeOf(e.Message).loose())
	case e.Enum != nil:
		return protoreflect.ValueOfEnum(e.Enum.Desc.Values().Get(0).Number())
	default:
		return e.ToReflect(0, nil)
	}
}

func (v *view) typeOf(t *wire.Table) messageType {
	s := v.now()
	return newMessageType(s.draft.Facade, t, s.value.Depth)
}

// viewOf returns the view that a value is, or nil.
func viewOf(value protoreflect.Value) *view {
	switch x := value.Interface().(type) {
	case *message:
		return &x.view
	case *list:
		return &x.view
	case *entries:
		return &x.view
	}
	return nil
}

// store converts a value for a step from v, and gives it to write.
func (v *view) store(op string, at tree.Step, value protoreflect.Value, write func(*tree.Node, tree.Value)) {
	convert, depth := convertSingle, v.now().value.Depth
	if at.Select == tree.Field && at.Field.Repeated {
		convert = convertWhole
	}
	converted, err := convert(at.Field, depth, value)
	from := viewOf(value)
	switch {
	case err != nil && !v.readOnly:
		v.fail(op, errs.PrependPath(err, at.String()))
	case !from.isAt(v, at):
		write(v.edit(), converted)
		v.stored(at, from)
	}
}

// create stores an empty message at a step from v, and returns it.
func (v *view) create(op string, at tree.Step, write func(*tree.Node, tree.Value)) protoreflect.Value {
	if at.Table() == nil {
		panic(fmt.Sprintf("%s: %s of a value that is no message, list or map", at.Field.Desc.FullName(), op))
	}
	// If it is too deep, it stays loose, and the builder has the error.
	value := v.newValue(at.Field)
	v.store(op, at, value, write)
	return value
}

// convertSingle converts one value for the field f of a message at the depth. It
// panics on a value of the wrong type, as protoreflect demands.
func convertSingle(f *wire.Field, depth wire.Depth, value protoreflect.Value) (v tree.Value, err error) {
	depth, f = depth.In(f), f.Element()
	if !fits(f, value) {
		panic(fmt.Sprintf("%s: assigning an invalid value of type %T", f.Desc.FullName(), value.Interface()))
	}
	if f.Class == wire.Message {
		v.Data, err = checkedBytes(f.Message, value.Message(), depth)
		return v, err
	}
	v.Bits, v.Data = f.FromReflect(value)
	switch {
	case f.Class == wire.Bytes:
		v.Data = bytes.Clone(v.Data)
	case f.UTF8 && !utf8.Valid(v.Data):
		return v, errs.New(errs.ErrValue, "the string is not valid UTF-8")
	case f.Enum != nil && !f.Enum.Allows(v.Bits):
		return v, f.Enum.Undeclared(v.Bits)
	}
	return v, cmp.Or(depth.Err(), wire.CheckSize(int64(len(v.Data))))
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

// convertKey is convertSingle for a key of the map f.
func convertKey(f *wire.Field, key protoreflect.MapKey) (wire.Key, error) {
	v, err := convertSingle(f.Key, wire.Top, key.Value())
	return wire.Key{Bits: v.Bits, Text: strs.UnsafeString(v.Data)}, err
}

// convertWhole is convertSingle for all of a list or a map.
func convertWhole(f *wire.Field, depth wire.Depth, value protoreflect.Value) (tree.Value, error) {
	var (
		w   wire.Buffer
		err error
	)
	list, isList := value.Interface().(protoreflect.List)
	entries, isMap := value.Interface().(protoreflect.Map)
	switch {
	case f.IsList() && isList && list.IsValid():
		err = convertList(&w, f, depth, list)
	case f.IsMap() && isMap && entries.IsValid():
		err = convertMap(&w, f, depth, entries)
	default:
		panic(fmt.Sprintf("%s: assigning an invalid value of type %T", f.Desc.FullName(), value.Interface()))
	}
	if from := viewOf(value); from != nil && err == nil {
		err = from.err()
	}
	if err := cmp.Or(err, wire.CheckSize(w.Len())); err != nil {
		return tree.Value{}, err
	}
	return tree.Value{Data: w.Bytes(), Shape: tree.Whole}, nil
}

func convertList(w *wire.Buffer, f *wire.Field, depth wire.Depth, list protoreflect.List) error {
	out := wire.NewListWriter(w, f)
	for i := range list.Len() {
		v, err := convertSingle(f, depth, list.Get(i))
		if err != nil {
			return err
		}
		out.Add(v.Bits, v.Data)
	}
	out.Close()
	return nil
}

func convertMap(w *wire.Buffer, f *wire.Field, depth wire.Depth, entries protoreflect.Map) error {
	all := make([]wire.Entry, 0, entries.Len())
	for key, value := range entries.Range {
		k, keyErr := convertKey(f, key)
		v, err := convertSingle(f, depth, value)
		if err := cmp.Or(keyErr, err); err != nil {
			return err
		}
		all = append(all, wire.Entry{Key: k, Bits: v.Bits, Data: v.Data})
	}
	slices.SortFunc(all, func(a, b wire.Entry) int { return f.CompareKeys(a.Key, b.Key) })
	for _, e := range all {
		w.MapEntry(f, e.Key, e.Bits, e.Data)
	}
	return nil
}

// checkedBytes returns the encoding of m, as a message of the type t at the depth.
func checkedBytes(t *wire.Table, m protoreflect.Message, depth wire.Depth) ([]byte, error) {
	own, isView := m.(*message)
	if !isView {
		var e Encoder
		if err := e.Message(t, m, depth); err != nil {
			return nil, err
		}
		data := e.Out.Bytes()
		return data, Check(t, data, depth)
	}
	if err := own.err(); err != nil {
		return nil, err
	}
	s := own.now()
	data := s.value.Bytes()
	if own.table == t && MustFit(data, depth) {
		return data, nil
	}
	return data, Check(t, data, depth)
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
