package dynamic

import (
	"reflect"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/internal/coerce"
	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/reflected"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file is As for pointers, structs and generated messages.

func assignPointer(to reflect.Value, v *tree.Value) error {
	if v.IsMessage() && v.Table().WellKnown == wire.JSONValue && len(v.Unknown()) == 0 {
		if inner, ok := v.Unwrapped(); !ok || inner.Field.Enum != nil {
			return nil
		}
	}
	pointer := reflect.New(to.Type().Elem())
	to.Set(pointer)
	return assign(pointer.Elem(), v)
}

// takesMessage reports whether t is proto.Message, an implementation of it, or a pointer to one.
func takesMessage(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		return coerce.IsProto(t.Elem())
	}
	return t == reflect.TypeFor[proto.Message]() || coerce.IsProto(t)
}

func assignProto(to reflect.Value, v *tree.Value) error {
	switch to.Type() {
	case reflect.TypeFor[proto.Message](), reflect.TypeFor[*Builder]():
		to.Set(reflect.ValueOf(messageOf(*v).ToBuilder()))
		return nil
	}
	if err := encoding.CheckNoneKept(v); err != nil {
		return err
	}
	switch to.Type() {
	case reflect.TypeFor[*dynamicpb.Message]():
		to.Set(reflect.ValueOf(reflected.Decode(v)))
		return nil
	case reflect.TypeFor[Builder](), reflect.TypeFor[dynamicpb.Message]():
		return cannot(to, v)
	}
	if to.Kind() == reflect.Pointer {
		to.Set(reflect.New(to.Type().Elem()))
		to = to.Elem()
	}
	m := to.Addr().Interface().(proto.Message)
	message := reflected.Reflect(m)
	if message == nil {
		return cannot(to, v)
	}
	name := message.Descriptor().FullName()
	data := v.Bytes()
	if t := v.Table(); t.Desc.FullName() != name {
		if t.WellKnown != wire.Any {
			return cannot(to, v)
		}
		url, payload := t.ReadAny(data)
		if wire.URLName(url) != string(name) && len(data) > 0 {
			return errs.New(ErrNotFound, "the Any holds %s, not %s", wire.URLName(url), name)
		}
		data = payload
	}
	if err := (proto.UnmarshalOptions{AllowPartial: true}).Unmarshal(data, m); err != nil {
		return errs.New(ErrValue, "%v cannot read the message: %v", to.Type(), err)
	}
	return nil
}

func assignStruct(to reflect.Value, v *tree.Value) error {
	for _, m := range coerce.Members(to.Type()) {
		f, err := m.Field(v.Table())
		if err != nil {
			return err
		}
		value, set := v.Get(f)
		set = set && (!f.Repeated || value.Len() > 0)
		if !set && (f.Class == wire.Message || f.Repeated || m.Type.Kind() == reflect.Pointer) {
			continue
		}
		member, err := memberOf(to, m.Index)
		if err == nil {
			err = assign(member, &value)
		}
		if err != nil {
			return errs.PrependPath(err, f.Step())
		}
	}
	return nil
}

// memberOf is FieldByIndex that makes the embedded structs on the way.
func memberOf(s reflect.Value, index []int) (reflect.Value, error) {
	for _, i := range index {
		if s.Kind() == reflect.Pointer && s.IsNil() {
			if !s.CanSet() {
				return s, errs.New(ErrValue, "the struct embeds a pointer to the unexported %v, which cannot be made", s.Type().Elem())
			}
			s.Set(reflect.New(s.Type().Elem()))
		}
		s = reflect.Indirect(s).Field(i)
	}
	return s, nil
}
