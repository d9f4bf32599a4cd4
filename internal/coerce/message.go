package coerce

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/internal/encoding/reflected"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// message converts a value for a field of type t, which packs it if t is Any.
func (c *Converter) message(t *wire.Table, depth wire.Depth, value any) ([]byte, error) {
	return c.encode(t, depth, value, t.WellKnown == wire.Any)
}

// Message returns the checked bytes of a value that is itself of the type t.
func (c *Converter) Message(t *wire.Table, depth wire.Depth, value any) ([]byte, error) {
	return c.encode(t, depth, value, false)
}

func (c *Converter) encode(t *wire.Table, depth wire.Depth, value any, pack bool) ([]byte, error) {
	if err := depth.Err(); err != nil {
		return nil, err
	}
	if fields := c.plain(t, value); fields != nil {
		return c.fromMap(t, depth, fields)
	}
	var (
		name string
		data []byte
	)
	switch x := c.foreign(value).(type) {
	case map[string]any:
		return c.fromMap(t, depth, x)
	case time.Time:
		return timeOf(t, wire.Timestamp, x.Unix(), int64(x.Nanosecond()), value)
	case time.Duration:
		return timeOf(t, wire.Duration, int64(x/time.Second), int64(x%time.Second), value)
	case proto.Message:
		if errs.IsNil(x) || !x.ProtoReflect().IsValid() {
			return nil, expected(t.Name(), nil)
		}
		m := x.ProtoReflect()
		var e reflected.Encoder
		if err := e.Message(t, m, depth); err != nil {
			return nil, err
		}
		name, data = string(m.Descriptor().FullName()), e.Out.Bytes()
	default:
		if x := reflect.ValueOf(value); x.Kind() == reflect.Map && x.Type().Key().Kind() == reflect.String {
			fields := make(map[string]any, x.Len())
			for name, value := range x.Seq2() {
				fields[name.String()] = value.Interface()
			}
			return c.fromMap(t, depth, fields)
		}
		v, err := c.Unwrap(value)
		switch {
		case err != nil:
			return nil, err
		case v.Field == nil:
			return nil, expected(t.Name(), value)
		case !v.IsMessage():
			return nil, expected(t.Name(), &v)
		}
		if err := wire.CheckSize(v.Size()); err != nil {
			return nil, err
		}
		name, data = v.Table().Name(), v.Bytes()
		// Each level takes two bytes, so a short message of this type must fit.
		if v.Table() == t && len(data)/2 <= int(depth.Limit-depth.Level) {
			return data, nil
		}
	}
	switch {
	case name == t.Name():
		return data, check(t, data, depth)
	case !pack:
		return nil, errs.New(errs.ErrValue, "expected %s, not %s", t.Name(), name)
	}
	if inner, _ := t.Schema.Exact(name); inner != nil {
		if err := inner.CheckPayload(data, depth); err != nil {
			return nil, err
		}
	}
	var w wire.Buffer
	if w.Field(t.Fields[0], 0, strs.UnsafeBytes(wire.URLPrefix+name)); len(data) > 0 {
		w.Field(t.Fields[1], 0, data)
	}
	return w.Bytes(), nil
}

// foreign returns value, or an empty struct if it is of one of package dynamic's types.
func (c *Converter) foreign(value any) any {
	if v, err := c.Unwrap(value); v.Field != nil || err != nil {
		return struct{}{}
	}
	return value
}

// check checks bytes that the caller never saw, so their offsets mean nothing.
func check(t *wire.Table, data []byte, depth wire.Depth) error {
	_, err := t.Check(data, depth)
	if e, ok := errors.AsType[*errs.Error](err); ok {
		e.Offset = -1
	}
	return err
}

func timeOf(t *wire.Table, kind wire.WellKnown, seconds, nanos int64, given any) ([]byte, error) {
	if t.WellKnown != kind {
		return nil, expected(t.Name(), given)
	}
	var w wire.Buffer
	for i, n := range []int64{seconds, nanos} {
		if n != 0 {
			w.Field(t.Fields[i], uint64(n), nil)
		}
	}
	_, _, err := t.ReadTime(w.Inline)
	return w.Inline, err
}

// fromMap reads a message from its fields by name. An extension's name is in
// parentheses, as in a path.
func (c *Converter) fromMap(t *wire.Table, depth wire.Depth, values map[string]any) ([]byte, error) {
	root := tree.Root(t, nil, depth)
	draft := tree.Draft(&root)
	// Two names may not set one field, or one oneof.
	names := map[*wire.Field]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		f, unknown := t.Lookup(name)
		if inner, ok := strings.CutPrefix(name, "("); ok && strings.HasSuffix(inner, ")") {
			f, unknown = t.Extension(strings.TrimSuffix(inner, ")"))
		}
		if unknown != nil {
			return nil, unknown
		}
		claim := f
		if f.Oneof != nil {
			claim = f.Oneof.Fields[0]
		}
		if other, taken := names[claim]; taken {
			return nil, errs.New(errs.ErrValue, "%s and %s cannot both be set", other, name)
		}
		names[claim] = name
		var (
			v   tree.Value
			err error
		)
		if f.Repeated {
			v, err = c.Whole(f, depth, values[name])
		} else {
			v, err = c.Single(f, depth.In(f), values[name])
		}
		if err != nil {
			return nil, errs.PrependPath(err, f.Name)
		}
		draft.Edit().Set(tree.Step{Field: f}, v)
	}
	v, err := draft.Value()
	return v.Bytes(), err
}
