package coerce

import (
	"reflect"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/internal/encoding/reflected"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// fieldMessage converts a value for a field of the type t. If t is Any, a message of another type is packed into
// it.
func (c *Converter) fieldMessage(t *wire.Table, depth wire.Depth, value any) ([]byte, error) {
	return c.encode(t, depth, value, t.WellKnown == wire.Any)
}

// Message returns the checked bytes of a value that is itself of the type t.
func (c *Converter) Message(t *wire.Table, depth wire.Depth, value any) ([]byte, error) {
	return c.encode(t, depth, c.indirect(value), false)
}

func (c *Converter) encode(t *wire.Table, depth wire.Depth, value any, pack bool) ([]byte, error) {
	if err := depth.Err(); err != nil {
		return nil, err
	}
	if fields := c.wrapped(t, value); fields != nil {
		return c.fromMap(t, depth, fields)
	}
	// A builder is a proto.Message too, but its bytes are at hand.
	switch v, err := c.Unwrap(value); {
	case err != nil:
		return nil, err
	case v.Field != nil:
		data, err := fromOwn(t, depth, &v, pack)
		return c.withoutZeros(t, depth, data, err)
	}
	switch x := value.(type) {
	case map[string]any:
		return c.belowMap().fromMap(t, depth, x)
	case Literal:
		return c.messageLiteral(t, depth, x)
	case Document:
		return c.document(t, depth, x)
	case time.Time:
		return timeOf(t, wire.Timestamp, x.Unix(), int64(x.Nanosecond()), value)
	case time.Duration:
		return timeOf(t, wire.Duration, int64(x/time.Second), int64(x%time.Second), value)
	case proto.Message:
		return fromProto(t, depth, x, pack)
	}
	switch x := reflect.ValueOf(value); {
	case x.Kind() == reflect.Map && x.Type().Key().Kind() == reflect.String:
		fields := make(map[string]any, x.Len())
		for name, value := range x.Seq2() {
			fields[name.String()] = value.Interface()
		}
		return c.belowMap().fromMap(t, depth, fields)
	case x.IsValid() && IsProto(x.Type()):
		pointer := reflect.New(x.Type())
		pointer.Elem().Set(x)
		return c.encode(t, depth, pointer.Interface(), pack)
	case x.Kind() == reflect.Struct && Binds(t, x.Type()):
		return c.fromStruct(t, depth, x)
	}
	return nil, expected(t.Name(), value)
}

func fromOwn(t *wire.Table, depth wire.Depth, v *tree.Value, pack bool) ([]byte, error) {
	if !v.IsMessage() {
		return nil, expected(t.Name(), v)
	}
	if err := wire.CheckSize(v.Size()); err != nil {
		return nil, err
	}
	data := v.Bytes()
	if v.Table() == t && reflected.MustFit(data, depth) {
		return data, nil
	}
	return fromBytes(t, depth, v.Table().Name(), pack, func(target *wire.Table, depth wire.Depth) ([]byte, error) {
		if target == nil || target == v.Table() {
			return data, nil
		}
		return data, target.OriginOf(v.Table()).Check(data, depth)
	})
}

func fromProto(t *wire.Table, depth wire.Depth, message proto.Message, pack bool) ([]byte, error) {
	if errs.IsNil(message) {
		return nil, expected(t.Name(), nil)
	}
	m := reflected.Reflect(message)
	if m == nil || !m.IsValid() {
		return nil, expected(t.Name(), nil)
	}
	return fromBytes(t, depth, string(m.Descriptor().FullName()), pack, func(target *wire.Table, depth wire.Depth) ([]byte, error) {
		if target == nil {
			return reflected.Marshal(nil, m, depth)
		}
		origin := target.OriginOfDescriptor(m.Descriptor())
		data, err := reflected.Marshal(origin.Table, m, depth)
		if err != nil {
			return nil, err
		}
		return data, origin.Check(data, depth)
	})
}

// fromBytes converts a message whose type has the full name. encode returns the message's bytes for a target type
// at a depth. The target is nil if the message is packed into an Any and the schema lacks its type.
func fromBytes(t *wire.Table, depth wire.Depth, name string, pack bool, encode func(*wire.Table, wire.Depth) ([]byte, error)) ([]byte, error) {
	switch {
	case name == t.Name():
		data, err := encode(t, depth)
		if err != nil {
			return nil, err
		}
		return data, reflected.Check(t, data, depth)
	case !pack:
		return nil, errs.New(errs.ErrValue, "expected %s, not %s", t.Name(), name)
	}
	inner, unresolved := t.Schema.ByURL(name)
	if unresolved != nil && !unresolved.LacksType {
		return nil, unresolved
	}
	data, err := encode(inner, depth.Below())
	if err == nil && inner != nil {
		err = inner.CheckPayload(data, depth)
	}
	return packed(t, wire.URLPrefix+name, data), err
}

// packed returns the Any, of the type t, that holds a payload.
func packed(t *wire.Table, url string, payload []byte) []byte {
	var w wire.Buffer
	w.Field(t.Fields[0], 0, strs.UnsafeBytes(url))
	if len(payload) > 0 {
		w.Field(t.Fields[1], 0, payload)
	}
	return w.Bytes()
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
