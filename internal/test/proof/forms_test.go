package proof

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/model"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
)

// form is one of the states in which dynpb can hold the same content. Each is
// read by different shortcuts, or by none.
type form struct {
	name string
	make func(*specimen) reader
}

var forms = []form{
	{"regular and unopened", func(s *specimen) reader { return decode(s.typ, s.want.Encode()) }},
	{"irregular and unopened", func(s *specimen) reader { return decode(s.typ, s.data) }},
	{"large", func(s *specimen) reader { return decode(s.typ, inflate(s.want.Desc, s.data, 1)) }},
	{"large and read before", func(s *specimen) reader {
		m := decode(s.typ, inflate(s.want.Desc, s.data, 0))
		read(m)
		return m
	}},
	{"opened by a builder", func(s *specimen) reader {
		b := decode(s.typ, s.data).ToBuilder()
		openAll(b, s.want)
		return b
	}},
	{"built from nothing", func(s *specimen) reader {
		b := s.typ.NewBuilder()
		fill(b, s.want)
		return b
	}},
}

// inflatedSize is past the size up to which JSON is printed by a shortcut, and so
// past sample.LargeSize too.
const inflatedSize = 4200

// inflate makes a message large, and its sub-messages down to some depth, with
// records that mean nothing: empty packed runs.
func inflate(desc protoreflect.MessageDescriptor, data []byte, depth int) (out []byte) {
	list := desc.Fields().ByName("many_int32")
	if list == nil {
		return data
	}
	for _, r := range must(model.Split(data)) {
		if fd := desc.Fields().ByNumber(r.Number); depth > 0 && fd != nil && fd.Message() != nil && model.Accepts(fd, r.Type) {
			r.Body = inflate(fd.Message(), r.Body, depth-1)
			r.Raw = r.Append(nil)
		}
		out = append(out, r.Raw...)
	}
	empty := append(protowire.AppendTag(nil, list.Number(), protowire.BytesType), 0x80, 0x80, 0x80, 0x80, 0)
	return append(out, bytes.Repeat(empty, inflatedSize/len(empty))...)
}

// fill writes m into b one scalar at a time, so that no part has source bytes.
func fill(b *dynamic.Builder, m *model.Message) {
	for _, f := range m.Fields {
		for i, v := range f.Values {
			switch {
			case v.Message != nil && f.Desc.IsList():
				fill(b.AddFieldBuilder(f.Desc), v.Message)
			case v.Message != nil:
				fill(b.FieldBuilder(f.Step(i)), v.Message)
			case f.Desc.IsList():
				b.AddRepeatedField(f.Desc, v.Go(f.Desc))
			default:
				b.SetField(f.Step(i), v.Go(model.Element(f.Desc)))
			}
		}
	}
	b.MergeUnknownFields(m.Unknown)
}

// observe returns all that r prints, and what else is derived from its content.
func observe(r reader) string {
	var out strings.Builder
	m := snapshot(r)
	lenient := []dynamic.Option{dynamic.AllowPartial(), dynamic.DiscardUnknown()}
	for _, options := range [][]dynamic.Option{nil, {dynamic.EmitDefaults(), dynamic.ProtoNames(), dynamic.Pretty()}} {
		out.Write(must(m.Encode(dynamic.JSON, slices.Concat(lenient, options)...)))
	}
	err := m.EncodeTo(&out, dynamic.Text, lenient...)
	canonical := must(model.Decode(m.Type().Descriptor(), encode(m, dynamic.Canonical())))
	fmt.Fprintln(&out, err, m.Hash(), r.MissingRequired(), read(r), canonical)
	return out.String()
}

func TestEveryFormReadsTheSame(t *testing.T) {
	forSpecimens(t, 150, func(s *specimen) error {
		first := forms[0].make(s)
		want := observe(first)
		for _, f := range forms[1:] {
			r := f.make(s)
			if got := observe(r); got != want {
				return fmt.Errorf("%s: %s\n%s: %s", f.name, got, forms[0].name, want)
			}
			if !snapshot(r).Equal(snapshot(first)) {
				return fmt.Errorf("%s is not Equal to %s", f.name, forms[0].name)
			}
		}
		return nil
	})
}

// TestConcurrentUse has goroutines race to be the first to read, print and edit
// one message, which each must see as a lone reader does.
func TestConcurrentUse(t *testing.T) {
	forReadable(t, 30, func(s *specimen) error {
		f := sample.Pick(s.Maker, forms)
		want, shared := observe(f.make(s)), snapshot(f.make(s))
		queries := []*query{newQuery(s), newQuery(s), newQuery(s)}
		return together(4, func(i int) error {
			b := shared.ToBuilder()
			openAll(b, s.want)
			for _, q := range queries {
				if err := q.selects(shared, s.want); err != nil {
					return err
				}
				b.ClearField(q.field(b))
			}
			b.MergeFrom(shared).AddRepeatedField("many_int32", i).MergeUnknownFields([]byte{0xe8, 0x01, byte(i)})
			encode(snapshot(b))
			if got := observe(shared); got != want {
				return fmt.Errorf("%s: %s\nbut alone: %s", f.name, got, want)
			}
			return nil
		})
	})
}

// TestConcurrentFirstUse races on the tables that a resolver builds lazily.
func TestConcurrentFirstUse(t *testing.T) {
	forReadable(t, 10, func(s *specimen) error {
		fresh, q := dynamic.NewResolver(schemas().Files()...), newQuery(s)
		want := observe(decode(s.typ, s.data))
		return together(4, func(int) error {
			m := decode(must(fresh.Type(string(s.want.Desc.FullName()))), s.data)
			if got := observe(m); got != want {
				return fmt.Errorf("%s\nbut alone: %s", got, want)
			}
			return q.selects(m, s.want)
		})
	})
}

// together runs f in n goroutines, and returns the first error.
func together(n int, f func(i int) error) error {
	errs := make([]error, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { errs[i] = try(func() error { return f(i) }) })
	}
	group.Wait()
	return cmp.Or(errs...)
}

// TestNothingChangesAMessage takes a message and its values out of a builder,
// and then abuses all that they came from or gave out. The scripts of the other
// tests also check every message that they build, at their end.
func TestNothingChangesAMessage(t *testing.T) {
	forSpecimens(t, 200, func(s *specimen) error {
		input := bytes.Clone(s.data)
		b := decode(s.typ, input).ToBuilder()
		scribble(input)
		if s.OneIn(2) {
			b = s.typ.NewBuilder()
			fill(b, s.want)
		}
		values := map[protoreflect.FieldDescriptor]dynamic.Value{}
		for fd, v := range b.Fields() {
			values[fd] = v
		}
		if s.OneIn(2) {
			deface(b, s.want)
			for fd, v := range values {
				if got := readField(fd, v).String(); got != s.want.Get(fd).String() {
					return fmt.Errorf("a Value of %s became %s", fd.Name(), got)
				}
			}
			return b.Err()
		}
		m := snapshot(b)
		before := bytes.Clone(encode(m))
		scribble(encode(m))
		scribble(m.UnknownFields())
		defaceProto(m.Proto())
		deface(b, s.want)
		deface(m.ToBuilder(), s.want)
		deface(s.typ.NewBuilder().MergeFrom(m), s.want)
		deface(s.typ.NewBuilder().SetField("one_all", m).FieldBuilder("one_all"), s.want)
		if !bytes.Equal(encode(m), before) {
			return fmt.Errorf("its bytes became %x", encode(m))
		}
		return holds(m, s.want.String())
	})
}

// deface changes every message in b, whose content is m, from the inside out.
func deface(b *dynamic.Builder, m *model.Message) {
	for _, f := range m.Fields {
		for i, v := range slices.Backward(f.Values) {
			if v.Message != nil {
				deface(b.FieldBuilder(f.Step(i)), v.Message)
			}
			b.ClearField(f.Step(i))
		}
	}
	if err := b.SetUnknownFields([]byte{0xe8, 0x01, 0x01}).Err(); err != nil {
		panic(err)
	}
}

func defaceProto(m protoreflect.Message) {
	scribble(m.GetUnknown())
	var visit func(protoreflect.Value)
	visit = func(value protoreflect.Value) {
		switch v := value.Interface().(type) {
		case []byte:
			scribble(v)
		case protoreflect.Message:
			defaceProto(v)
		case protoreflect.List:
			for i := range v.Len() {
				visit(v.Get(i))
			}
			v.Truncate(0)
		case protoreflect.Map:
			for key, element := range v.Range {
				visit(element)
				v.Clear(key)
			}
		}
	}
	for fd, v := range m.Range {
		visit(v)
		m.Clear(fd)
	}
}
