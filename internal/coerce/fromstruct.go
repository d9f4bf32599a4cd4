package coerce

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file writes a Go struct as the records of a message.

// binding is a member of a struct, and the field that it stands for.
type binding struct {
	*Member
	field *wire.Field
	// plain is set if the member holds only ordinary numbers, bools, strings or structs, perhaps in a slice or
	// behind a pointer. Such values take a fast path, which reads them by reflection alone. Any other value is
	// boxed in an interface, and converted as for SetField.
	plain bool
	// contested is set if another member stands for the same field or oneof.
	contested bool
	// writesZero is set if Go's zero value sets the field.
	writesZero bool
}

// bindingsOf returns the members of the struct type s, in the order of their field numbers. It caches the result.
func bindingsOf(t *wire.Table, s reflect.Type) ([]binding, error) {
	const key = "\x00structs"
	byType, ok := t.Cache.Load(key).(*sync.Map)
	if !ok {
		byType = new(sync.Map)
		t.Cache.Store(key, byType)
	}
	if known, ok := byType.Load(s); ok {
		return known.([]binding), nil
	}
	var all []binding
	members := Members(s)
	for i := range members {
		f, err := members[i].Field(t)
		if err != nil {
			return nil, err
		}
		b := binding{Member: &members[i], field: f, plain: isPlain(f, members[i].Type)}
		b.writesZero = f.Desc.Cardinality() == protoreflect.Required || f.DefaultBits != 0 || len(f.DefaultBytes) > 0
		for j := range all {
			if other := all[j].field; other == f || f.Oneof != nil && other.Oneof == f.Oneof {
				b.contested, all[j].contested = true, true
			}
		}
		all = append(all, b)
	}
	slices.SortStableFunc(all, func(a, b binding) int { return cmp.Compare(a.field.Number, b.field.Number) })
	byType.Store(s, all)
	return all, nil
}

func isPlain(f *wire.Field, t reflect.Type) bool {
	if f.IsMap() || f.IsList() != (t.Kind() == reflect.Slice) || errs.IsBytes(t) {
		return false
	}
	if f.IsList() {
		t = t.Elem()
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	pointer := reflect.PointerTo(t)
	if f.Class != wire.Message {
		return t != reflect.TypeFor[time.Duration]() && !pointer.Implements(reflect.TypeFor[protoreflect.Enum]())
	}
	isOwn := t == reflect.TypeFor[Literal]() || t == reflect.TypeFor[Document]()
	isMessage := pointer.Implements(reflect.TypeFor[proto.Message]())
	return t.Kind() == reflect.Struct && !isOwn && !isMessage && Binds(f.Message, t)
}

func (c *Converter) fromStruct(t *wire.Table, depth wire.Depth, s reflect.Value) ([]byte, error) {
	w := wire.NewBuffer()
	defer w.Release()
	if err := c.writeStruct(w, t, depth, s); err != nil {
		return nil, err
	}
	return finish(w)
}

func (c *Converter) writeStruct(w *wire.Buffer, t *wire.Table, depth wire.Depth, s reflect.Value) error {
	bindings, err := bindingsOf(t, s.Type())
	if err := cmp.Or(err, depth.Err(), wire.CheckSize(w.Len())); err != nil {
		return err
	}
	var claims []claim
	for i := range bindings {
		b := &bindings[i]
		// FieldByIndexErr fails only at a nil pointer to an embedded struct, whose members are then unset.
		value, absent := s.FieldByIndexErr(b.Index)
		if absent != nil || b.isUnset(value) {
			continue
		}
		if b.contested {
			claims, err = addClaim(claims, b.field, b.Name)
		}
		if err == nil {
			err = c.writeMember(w, b, depth, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isUnset reports whether a member's value leaves its field unset. Go's zero value does so, unless the field is
// required or has a default other than zero.
func (b *binding) isUnset(value reflect.Value) bool {
	switch kind := value.Kind(); {
	case !value.IsZero() || value.CanFloat() && math.Signbit(value.Float()):
		return false
	case kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Slice || kind == reflect.Map:
		return true
	case b.field.Enum != nil && kind == reflect.String:
		return true
	}
	return !b.writesZero
}

// writeMember appends the records of one field, of a message at the depth.
func (c *Converter) writeMember(w *wire.Buffer, b *binding, depth wire.Depth, value reflect.Value) error {
	f := b.field
	switch {
	case !b.plain:
		v, err := c.field(f, depth, value.Interface())
		c.write(w, f, &v)
		return err
	case f.IsList():
		list := wire.NewListWriter(w, f)
		for i := range value.Len() {
			if err := c.writePlain(w, &list, f, depth.In(f), value.Index(i)); err != nil {
				return errs.PrependPath(err, f.Step(), errs.Index(i))
			}
		}
		list.Close()
	default:
		if err := c.writePlain(w, nil, f, depth.In(f), value); err != nil {
			return errs.PrependPath(err, f.Step())
		}
	}
	return nil
}

// writePlain appends one value of a plain member, to list if that is not nil.
func (c *Converter) writePlain(w *wire.Buffer, list *wire.ListWriter, f *wire.Field, depth wire.Depth, value reflect.Value) (err error) {
	x := reflect.Indirect(value)
	if f.Class == wire.Message && x.IsValid() {
		mark := w.Begin(f)
		err = c.writeStruct(w, f.Message, depth, x)
		w.End(f, mark)
		return err
	}
	v, ok := plainScalar(f, x)
	if !ok {
		v, err = c.Single(f, depth, value.Interface())
	}
	if list != nil {
		list.Add(v.Bits, v.Data)
	} else {
		c.write(w, f, &v)
	}
	return err
}

// plainScalar is the fast path for common values, and does not allocate. If it returns false, Single converts the
// value or reports the error.
func plainScalar(f *wire.Field, x reflect.Value) (v tree.Value, ok bool) {
	var err error
	switch {
	case x.CanInt():
		v, err = signed(f, x.Int(), nil)
	case x.CanUint():
		v, err = integer(f, x.Uint(), false, nil)
	case x.CanFloat() && !math.IsNaN(x.Float()):
		v, err = float(f, x.Float(), nil)
	case x.Kind() == reflect.Bool && f.Class == wire.Bool:
		v = boolean(x.Bool())
	case x.Kind() == reflect.String && f.Class != wire.Bytes:
		v, err = text(f, x.String(), nil)
	default:
		return v, false
	}
	return v, err == nil
}
