package coerce

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Member is a field of a Go struct that stands for a field of a message.
type Member struct {
	reflect.StructField
	// tag and jsonName are the names in the member's dynpb and json tags.
	tag, jsonName string
}

// members caches the []Member of each struct's reflect.Type.
var members sync.Map

// Members returns the exported fields of a struct and of the structs that it embeds, except those tagged
// `dynpb:"-"`.
func Members(t reflect.Type) []Member {
	if known, ok := members.Load(t); ok {
		return known.([]Member)
	}
	var (
		all []Member
		// closed is the index of the last field whose own fields are not promoted.
		closed []int
	)
	for _, f := range reflect.VisibleFields(t) {
		if closed != nil && len(f.Index) > len(closed) && slices.Equal(f.Index[:len(closed)], closed) {
			continue
		}
		m, inner := Member{StructField: f, tag: f.Tag.Get("dynpb")}, f.Type
		m.jsonName, _, _ = strings.Cut(f.Tag.Get("json"), ",")
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if f.Anonymous && m.tag == "" && inner.Kind() == reflect.Struct && hasExported(inner) {
			continue
		}
		closed = f.Index
		if f.IsExported() && m.tag != "-" {
			all = append(all, m)
		}
	}
	members.Store(t, all)
	return all
}

func hasExported(t reflect.Type) bool {
	return slices.ContainsFunc(reflect.VisibleFields(t), reflect.StructField.IsExported)
}

// IsProto reports whether t is a struct whose pointer is a proto.Message. A struct with an embedded field does not
// count, since the methods may be those of that field, which may be nil.
func IsProto(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || !reflect.PointerTo(t).Implements(reflect.TypeFor[proto.Message]()) {
		return false
	}
	for f := range t.Fields() {
		if f.Anonymous {
			return false
		}
	}
	return true
}

// Binds reports whether a Go struct can stand for a message of the type t. A struct with no exported fields, such
// as a big.Int, cannot.
func Binds(t *wire.Table, s reflect.Type) bool {
	return t.WellKnown != wire.Any && !t.WellKnown.HoldsJSON() && len(Members(s)) > 0
}

// Field returns the field of t that the member stands for. It goes by the member's dynpb tag, or else by its json
// tag, or else by its Go name, ignoring case and underscores.
func (m *Member) Field(t *wire.Table) (*wire.Field, error) {
	if m.tag != "" {
		f, err := lookup(t, m.tag)
		if err != nil {
			return nil, err
		}
		return f, nil
	}
	if f := t.Named(m.jsonName); f != nil {
		return f, nil
	}
	var found *wire.Field
	for _, f := range t.Fields {
		switch {
		case !sameLetters(f.Name, m.Name):
		case found != nil:
			return nil, errs.New(errs.ErrAmbiguous, "the struct's field %s could be %s or %s. Give it a dynpb tag", m.Name, found.Name, f.Name)
		default:
			found = f
		}
	}
	if found != nil {
		return found, nil
	}
	names := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		names[i] = f.Name
	}
	return nil, errs.New(errs.ErrName, "%s has no field for the struct's %s, which the tag `dynpb:\"-\"` would leave out%s", t.Name(), m.Name, strs.DidYouMean(m.Name, names))
}

// sameLetters compares two names without regard to case and underscores.
func sameLetters(a, b string) bool {
	for {
		a, b = strings.TrimLeft(a, "_"), strings.TrimLeft(b, "_")
		if a == "" || b == "" || !strings.EqualFold(a[:1], b[:1]) {
			return a == b
		}
		a, b = a[1:], b[1:]
	}
}

// indirect returns what a pointer points to, unless the pointer is itself a message, a
// descriptor or an enum.
func (c *Converter) indirect(value any) any {
	x := reflect.ValueOf(value)
	if x.Kind() != reflect.Pointer || x.IsNil() {
		return value
	}
	switch value.(type) {
	case proto.Message, protoreflect.Descriptor, protoreflect.Enum:
		return value
	}
	if v, err := c.Unwrap(value); v.Field != nil || err != nil {
		return value
	}
	return x.Elem().Interface()
}
