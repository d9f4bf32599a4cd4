package proof

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/model"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
)

// query is a random path that names many places, with its meaning on the model.
type query struct {
	path     string
	steps    []queryStep
	anywhere protoreflect.Name // if set, the path is this after ".."
}

type queryStep struct {
	fd   protoreflect.FieldDescriptor
	keep func(model.Value) bool // which elements; nil for a singular field
}

// hit is a place that a query names: value index of the field fd in a message.
type hit struct {
	in    *model.Message
	fd    protoreflect.FieldDescriptor
	index int
}

func newQuery(s *specimen) *query {
	for tries := 0; ; tries++ {
		q, desc, many := &query{}, s.want.Desc, false
		fd := sample.Pick(s.Maker, s.Fields(desc))
		// A fuzzer's choices can repeat for ever, and never come to a list.
		if tries == 100 {
			fd = desc.Fields().Get(0)
		}
		if !fd.IsExtension() && s.OneIn(4) || tries == 100 {
			return &query{path: ".." + string(fd.Name()), anywhere: fd.Name()}
		}
		for desc != nil && !model.IsAny(desc) && (len(q.steps) == 0 || !s.OneIn(4)) {
			step := queryStep{fd: sample.Pick(s.Maker, s.Fields(desc))}
			q.path += "." + model.Name(step.fd)
			if step.fd.Cardinality() == protoreflect.Repeated {
				var text string
				text, step.keep = newFilter(s.Maker, model.Element(step.fd))
				q.path, many = q.path+"["+text+"]", true
			}
			q.steps, desc = append(q.steps, step), model.Element(step.fd).Message()
		}
		if many {
			return q
		}
	}
}

// newFilter returns what goes between the brackets for values of fd.
func newFilter(maker *sample.Maker, fd protoreflect.FieldDescriptor) (string, func(model.Value) bool) {
	subject, pick := "@", func(v model.Value) model.Value { return v }
	// compares reports whether the subject has a value for a comparison, which may be one for equality.
	compares := func(model.Value, bool) bool { return true }
	if desc := fd.Message(); desc != nil {
		inner := sample.Pick(maker, maker.Fields(desc))
		subject = "@." + model.Name(inner)
		switch {
		case inner.Cardinality() == protoreflect.Repeated:
			return "len(" + subject + ") > 1", func(v model.Value) bool { return len(v.Message.Get(inner).Values) > 1 }
		case maker.OneIn(3):
			return "!has(" + subject + ")", func(v model.Value) bool { return !v.Message.Has(inner) }
		}
		fd, pick = inner, func(v model.Value) model.Value { return v.Message.Read(inner) }
		equalsZero := inner.Syntax() != protoreflect.Proto3 && inner.ContainingOneof() == nil
		compares = func(v model.Value, equality bool) bool {
			return v.Message.Has(inner) || alwaysHasValue(inner) || equality && equalsZero
		}
	}
	literal := maker.Value(fd, -1)
	var order func(model.Value) int
	switch literal.Go(fd).(type) {
	case int32, int64:
		order = func(v model.Value) int { return cmp.Compare(int64(v.Bits), int64(literal.Bits)) }
	case uint32, uint64:
		order = func(v model.Value) int { return cmp.Compare(v.Bits, literal.Bits) }
	case string, []byte:
		return subject + ` != "a"`, func(v model.Value) bool { return pick(v).Bytes != "a" }
	}
	if order == nil || fd.Message() != nil || maker.OneIn(3) {
		return "*", func(model.Value) bool { return true }
	}
	operator := sample.Pick(maker, []string{"==", "!=", "<", "<=", ">", ">="})
	return fmt.Sprint(subject, " ", operator, " ", literal.Go(fd)), func(v model.Value) bool {
		if !compares(v, operator == "==" || operator == "!=") {
			return operator == "!="
		}
		c := order(pick(v))
		return map[string]bool{"==": c == 0, "!=": c != 0, "<": c < 0, "<=": c <= 0, ">": c > 0, ">=": c >= 0}[operator]
	}
}

// alwaysHasValue reports whether a field has a value even when it is unset.
func alwaysHasValue(fd protoreflect.FieldDescriptor) bool {
	return !fd.HasPresence() || fd.HasDefault() && fd.ContainingOneof() == nil
}

// hits returns the places that q names in m, in order. Only the last step of a
// write may name a field that is unset.
func (q *query) hits(m *model.Message, write bool) (found []hit) {
	if q.anywhere != "" {
		m.Contains(func(sub *model.Message) bool {
			if fd := sub.Desc.Fields().ByName(q.anywhere); fd != nil && sub.Has(fd) {
				found = append(found, hit{sub, fd, -1})
			}
			return false
		})
		return found
	}
	messages := []*model.Message{m}
	for n, step := range q.steps {
		found = nil
		for _, in := range messages {
			f := in.Get(step.fd)
			if step.keep == nil && (in.Has(step.fd) || alwaysHasValue(step.fd) || write && n == len(q.steps)-1) {
				found = append(found, hit{in, step.fd, -1})
			}
			for _, i := range f.Order() {
				if step.keep != nil && step.keep(f.Values[i]) {
					found = append(found, hit{in, step.fd, i})
				}
			}
		}
		messages = nil
		for _, h := range found {
			if values := h.in.Get(h.fd).Values; len(values) > 0 {
				messages = append(messages, values[max(h.index, 0)].Message)
			}
		}
	}
	return found
}

// selects checks what q selects in r, whose content is m, and that the path of
// each match leads back to it.
func (q *query) selects(r reader, m *model.Message) error {
	var got, want []string
	for _, h := range q.hits(m, false) {
		if f := h.in.Get(h.fd); h.index < 0 {
			want = append(want, f.String())
		} else {
			want = append(want, f.Values[h.index].Dump(model.Element(h.fd)))
		}
	}
	dump := func(v dynamic.Value) string {
		if fd := v.Descriptor(); !v.IsList() && !v.IsMap() {
			return readValue(model.Element(fd), v).Dump(model.Element(fd))
		}
		return readField(v.Descriptor(), v).String()
	}
	for match, err := range r.Select(q.path) {
		if err != nil {
			return fmt.Errorf("%s: %w", q.path, err)
		}
		got = append(got, dump(match.Value))
		if again := dump(must(r.GetField(match.Path()))); again != dump(match.Value) {
			return fmt.Errorf("%s matches %s at %s, which reads as %s", q.path, dump(match.Value), match.Path(), again)
		}
	}
	if q.anywhere != "" {
		slices.Sort(got)
		slices.Sort(want)
	}
	if !slices.Equal(got, want) {
		return fmt.Errorf("%s selects %s\nwant %s", q.path, got, want)
	}
	return nil
}

func TestPathsSelectWhatTheModelDoes(t *testing.T) {
	forReadable(t, 200, func(s *specimen) error {
		queries := []*query{newQuery(s), newQuery(s), newQuery(s), newQuery(s)}
		for _, f := range forms {
			r := f.make(s)
			for _, q := range queries {
				if err := q.selects(r, s.want); err != nil {
					return fmt.Errorf("%s: %w", f.name, err)
				}
			}
		}
		return nil
	})
}

func TestPathsWriteWhatTheModelDoes(t *testing.T) {
	forReadable(t, irregularSamples, func(s *specimen) error {
		f, want := sample.Pick(s.Maker, forms), s.want.Clone()
		r := f.make(s)
		b, ok := r.(*dynamic.Builder)
		if !ok {
			b = snapshot(r).ToBuilder()
		}
		done := f.name
		for range 3 {
			done += ", " + newQuery(s).write(s.Maker, b, want)
		}
		if err := cmp.Or(b.Err(), try(func() error { return holds(b, want.String()) })); err != nil {
			return fmt.Errorf("%s: %w", done, err)
		}
		return nil
	})
}

// field returns q for a write to b, which leaves unknown fields as they are.
func (q *query) field(b *dynamic.Builder) *dynamic.Path {
	return must(b.Type().Path(q.path, dynamic.KeepUnknown()))
}

// discardsMessage reports whether to set a place would clear a message in the same oneof.
func (h hit) discardsMessage() bool {
	if h.fd.ContainingOneof() == nil {
		return false
	}
	other := h.in.Which(h.fd.ContainingOneof())
	return other != nil && other != h.fd && other.Message() != nil
}

// write sets or clears the places that q names, in b and in its model m. It
// returns what it did.
func (q *query) write(maker *sample.Maker, b *dynamic.Builder, m *model.Message) string {
	hits := q.hits(m, true)
	if len(hits) == 0 || slices.ContainsFunc(hits, hit.discardsMessage) || maker.OneIn(2) {
		b.ClearField(q.field(b))
		slices.SortStableFunc(hits, func(a, b hit) int { return b.index - a.index })
		for _, h := range hits {
			if h.index >= 0 {
				h.in.Remove(h.fd, h.index)
			} else {
				h.in.Clear(h.fd)
				h.in.DropUnknown(h.fd)
			}
		}
		return "clear " + q.path
	}
	fd := model.Element(hits[0].fd)
	v := maker.Value(fd, 0)
	if whole := hits[0].fd; hits[0].index < 0 && whole.Cardinality() == protoreflect.Repeated {
		part := model.New(whole.ContainingMessage())
		if whole.IsMap() {
			part.Put(whole, maker.Key(whole), v)
		} else {
			part.Add(whole, v)
		}
		b.SetField(q.field(b), goField(maker, part.Get(whole)))
		for _, h := range hits {
			h.in.Clear(whole)
			h.in.DropUnknown(whole)
			h.in.Merge(part)
		}
		return "set " + q.path + " to " + part.Get(whole).String()
	}
	b.SetField(q.field(b), goValue(maker, fd, v))
	for _, h := range hits {
		if h.index >= 0 {
			h.in.Get(h.fd).Values[h.index] = v.Clone()
		} else {
			h.in.Set(h.fd, v.Clone())
			h.in.DropUnknown(h.fd)
		}
	}
	return "set " + q.path + " to " + v.Dump(fd)
}
