package proof

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/model"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
)

// twins is one message, list or map, in a builder and in dynamicpb.
type twins struct {
	ours, theirs protoreflect.Value
	// field is what a list or a map was made for.
	field protoreflect.FieldDescriptor
}

// twinPlayer makes the same protoreflect calls on both. It keeps every value that it is
// given, so it goes on using those that have been replaced, removed or stored.
type twinPlayer struct {
	*sample.Maker
	held []twins
	// filling holds the values that are being written, innermost last.
	filling []twins
	log     []string
	// A script either shares values, or calls the builder's own methods, which would copy what is shared.
	shares bool
}

// both makes one call on each twin of t.
func (p *twinPlayer) both(t twins, what string, call func(on protoreflect.Value, side int) protoreflect.Value) twins {
	p.log = append(p.log, fmt.Sprintf("%d.%s", slices.IndexFunc(p.held, t.is), what))
	return twins{ours: call(t.ours, 0), theirs: call(t.theirs, 1)}
}

func (t twins) is(other twins) bool { return t.theirs.Interface() == other.theirs.Interface() }

func (t twins) side(i int) protoreflect.Value { return [2]protoreflect.Value{t.ours, t.theirs}[i] }

func (p *twinPlayer) hold(t twins, field protoreflect.FieldDescriptor) {
	t.field = field
	if v, ok := t.theirs.Interface().(interface{ IsValid() bool }); ok && v.IsValid() && !slices.ContainsFunc(p.held, t.is) {
		p.held = append(p.held, t)
	}
}

// fresh fills a value from NewField, NewElement or NewValue, or replaces it with a scalar, or with a
// value that is held and so comes to be in two places, or with one from dynamicpb.
func (p *twinPlayer) fresh(t twins, fd protoreflect.FieldDescriptor) twins {
	switch t.theirs.Interface().(type) {
	case protoreflect.Message, protoreflect.List, protoreflect.Map:
		from := sample.Pick(p.Maker, p.held)
		m, isMessage := from.theirs.Interface().(protoreflect.Message)
		_, wantsMessage := t.theirs.Interface().(protoreflect.Message)
		alike := reflect.TypeOf(from.ours.Interface()) == reflect.TypeOf(t.ours.Interface()) // dynamicpb takes only its own lists
		fits := wantsMessage && isMessage && m.Descriptor() == fd.Message() || !wantsMessage && alike && from.field == fd
		if p.shares && fits && p.isSmall(from) && !slices.ContainsFunc(p.filling, func(above twins) bool { return reaches(from.theirs, above.theirs) }) {
			return from
		}
		if p.shares && wantsMessage && p.OneIn(6) {
			t.ours = protoreflect.ValueOf(dynamicpb.NewMessage(fd.Message()))
		}
	default:
		v := p.scalar(fd)
		return twins{ours: v, theirs: v}
	}
	p.hold(t, fd)
	if p.OneIn(2) {
		p.step(p.held[len(p.held)-1])
	}
	return t
}

func (p *twinPlayer) scalar(fd protoreflect.FieldDescriptor) protoreflect.Value {
	v := p.Value(fd, 0).Go(fd)
	if fd.Enum() != nil {
		return protoreflect.ValueOfEnum(fd.Enum().Values().Get(p.IntN(fd.Enum().Values().Len())).Number())
	}
	return protoreflect.ValueOf(v)
}

// isSmall keeps shared values from growing exponentially.
func (p *twinPlayer) isSmall(t twins) bool {
	count := 0
	visit(t.theirs, func(protoreflect.Value) { count++ })
	return count < 50
}

// reaches reports whether to lies in from, so that to put from into it would make a cycle.
func reaches(from, to protoreflect.Value) (found bool) {
	visit(from, func(v protoreflect.Value) { found = found || v.Interface() == to.Interface() })
	return found
}

// visit calls f for each message, list and map in v, empty ones too.
func visit(v protoreflect.Value, f func(protoreflect.Value)) {
	switch x := v.Interface().(type) {
	case protoreflect.Message:
		f(v)
		for _, fd := range model.Declared(x.Descriptor()) {
			if fd = usable(fd); fd.Cardinality() == protoreflect.Repeated && fd.Message() != nil && !x.Has(fd) {
				f(x.Mutable(fd))
			}
		}
		for _, inner := range x.Range {
			visit(inner, f)
		}
	case protoreflect.List:
		f(v)
		for i := range x.Len() {
			visit(x.Get(i), f)
		}
	case protoreflect.Map:
		f(v)
		for _, inner := range x.Range {
			visit(inner, f)
		}
	}
}

func (p *twinPlayer) step(t twins) {
	p.filling = append(p.filling, t)
	defer func() { p.filling = p.filling[:len(p.filling)-1] }()
	switch v := t.theirs.Interface().(type) {
	case protoreflect.Message:
		p.message(t, v.Descriptor())
	case protoreflect.List:
		p.list(t)
	case protoreflect.Map:
		p.entries(t)
	}
}

// usable returns the descriptor by which protoreflect takes a field, which for an extension is that of its type.
func usable(fd protoreflect.FieldDescriptor) protoreflect.FieldDescriptor {
	if fd.IsExtension() {
		return must(resolver().FindExtensionByName(fd.FullName())).TypeDescriptor()
	}
	return fd
}

type reflectValue = protoreflect.Value

func (p *twinPlayer) message(t twins, desc protoreflect.MessageDescriptor) {
	fd := usable(sample.Pick(p.Maker, p.Fields(desc)))
	call := func(what string, f func(protoreflect.Message, int) reflectValue) twins {
		return p.both(t, what+" "+string(fd.Name()), func(on reflectValue, side int) reflectValue { return f(on.Message(), side) })
	}
	switch n := p.IntN(12); {
	case n%3 == 0 && !p.shares && fd.IsList() && fd.Message() != nil && !fd.IsExtension():
		inner := sample.Pick(p.Maker, p.Fields(fd.Message()))
		if !inner.IsExtension() {
			call("ClearField of each "+string(inner.Name())+" in", func(m protoreflect.Message, _ int) (_ reflectValue) { clearEach(m, fd, inner); return })
		}
	case n < 2 && (!fd.IsExtension() || !fd.IsList()):
		p.hold(call("Get", func(m protoreflect.Message, _ int) reflectValue { return m.Get(fd) }), fd)
	case n < 6 && (fd.IsList() || fd.Message() != nil):
		p.hold(call("Mutable", func(m protoreflect.Message, _ int) reflectValue { return m.Mutable(fd) }), fd)
	case n < 8:
		call("Clear", func(m protoreflect.Message, _ int) (_ reflectValue) { m.Clear(fd); return })
	case n == 8 && p.OneIn(4) && proto.Size(t.theirs.Message().Interface()) > 0:
		// To reset an empty message does nothing, so its lists stay its own, as in generated code.
		data := p.Message(desc, 1).Encode()
		call("Unmarshal", func(m protoreflect.Message, _ int) (_ reflectValue) {
			must(0, proto.UnmarshalOptions{AllowPartial: true, Resolver: resolver()}.Unmarshal(data, m.Interface()))
			return
		})
	case n == 8:
		raw := p.Unknown()
		call("SetUnknown", func(m protoreflect.Message, _ int) (_ reflectValue) { m.SetUnknown(raw); return })
	default:
		v := p.fresh(call("NewField", func(m protoreflect.Message, _ int) reflectValue { return m.NewField(fd) }), fd)
		call("Set", func(m protoreflect.Message, side int) (_ reflectValue) { m.Set(fd, v.side(side)); return })
	}
}

// clearEach clears a field of each element of a list. For a builder that is one rewrite, which the held values must outlive.
func clearEach(m protoreflect.Message, list, field protoreflect.FieldDescriptor) {
	if b, ok := m.Interface().(*dynamic.Builder); ok {
		must(0, b.ClearField(fmt.Sprintf("%s[*].%s", list.Name(), field.Name())).Err())
		return
	}
	for i := range m.Get(list).List().Len() {
		m.Get(list).List().Get(i).Message().Clear(field)
	}
}

func (p *twinPlayer) list(t twins) {
	call := func(what string, f func(protoreflect.List, int) reflectValue) twins {
		return p.both(t, what, func(on reflectValue, side int) reflectValue { return f(on.List(), side) })
	}
	element := func() twins {
		return p.fresh(call("NewElement", func(l protoreflect.List, _ int) reflectValue { return l.NewElement() }), t.field)
	}
	size := t.theirs.List().Len()
	switch n, i := p.IntN(8), p.IntN(max(size, 1)); {
	case n < 2 && size > 0:
		p.hold(call(fmt.Sprint("Get ", i), func(l protoreflect.List, _ int) reflectValue { return l.Get(i) }), nil)
	case n < 4 && size > 0:
		v := element()
		call(fmt.Sprint("Set ", i), func(l protoreflect.List, side int) (_ reflectValue) { l.Set(i, v.side(side)); return })
	case n == 4:
		call(fmt.Sprint("Truncate ", i), func(l protoreflect.List, _ int) (_ reflectValue) { l.Truncate(i); return })
	case n == 5 && t.field.Message() != nil:
		p.hold(call("AppendMutable", func(l protoreflect.List, _ int) reflectValue { return l.AppendMutable() }), nil)
	default:
		v := element()
		call("Append", func(l protoreflect.List, side int) (_ reflectValue) { l.Append(v.side(side)); return })
	}
}

func (p *twinPlayer) entries(t twins) {
	key := protoreflect.ValueOf(p.Key(t.field).Go(t.field.MapKey())).MapKey()
	call := func(what string, f func(protoreflect.Map, int) reflectValue) twins {
		return p.both(t, what+" "+key.String(), func(on reflectValue, side int) reflectValue { return f(on.Map(), side) })
	}
	switch n := p.IntN(6); {
	case n == 0:
		p.hold(call("Get", func(m protoreflect.Map, _ int) reflectValue { return m.Get(key) }), nil)
	case n == 1:
		call("Clear", func(m protoreflect.Map, _ int) (_ reflectValue) { m.Clear(key); return })
	case n < 4 && t.field.MapValue().Message() != nil:
		p.hold(call("Mutable", func(m protoreflect.Map, _ int) reflectValue { return m.Mutable(key) }), nil)
	default:
		v := p.fresh(call("NewValue", func(m protoreflect.Map, _ int) reflectValue { return m.NewValue() }), t.field.MapValue())
		call("Set", func(m protoreflect.Map, side int) (_ reflectValue) { m.Set(key, v.side(side)); return })
	}
}

func playTwins(maker *sample.Maker, syntax string) error {
	// A write removes the unknown fields that have its field's number, and dynamicpb's does not.
	s := newSpecimen(readable(maker), syntax)
	start := decode(s.typ, s.data)
	b, want := start.ToBuilder(), start.Proto()
	p := twinPlayer{Maker: maker, shares: maker.OneIn(2)}
	p.hold(twins{ours: protoreflect.ValueOf(b.ProtoReflect()), theirs: protoreflect.ValueOf(want.ProtoReflect())}, nil)
	built := map[*dynamic.Message]*dynamicpb.Message{start: start.Proto()}
	for range 40 {
		p.step(sample.Pick(maker, p.held))
		for i, t := range p.held {
			if !t.theirs.Equal(t.ours) || !t.ours.Equal(t.theirs) {
				return errors.Join(fmt.Errorf("value %d differs after\n%s", i, strings.Join(p.log, "\n")), b.Err())
			}
		}
		if maker.OneIn(10) {
			built[must(b.BuildPartial())] = proto.CloneOf(want)
		}
	}
	built[decode(s.typ, must(proto.MarshalOptions{AllowPartial: true}.Marshal(b)))] = want
	for m, want := range built {
		if !proto.Equal(m.Proto(), want) {
			return fmt.Errorf("a built message is %v, want %v, after\n%s", m, want, strings.Join(p.log, "\n"))
		}
	}
	return nil
}

func TestProtoreflectAgreesWithDynamicpb(t *testing.T) { forSeeds(t, 80, playTwins) }
