package proof

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/model"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
)

// The tests here say one thing in two ways, and compare the results.

// newWildcardPath returns a path of fields, indexes and wildcards that begins with a
// wildcard, and its last field. It mostly follows fields that are set. The path
// is empty if m has no list.
func newWildcardPath(maker *sample.Maker, m *model.Message) (path string, last protoreflect.FieldDescriptor) {
	lists := slices.DeleteFunc(slices.Clone(m.Fields), func(f *model.Field) bool { return !f.Desc.IsList() })
	if len(lists) == 0 {
		return "", nil
	}
	for f := sample.Pick(maker, lists); ; {
		path += "." + model.Name(f.Desc)
		switch {
		case last != nil && f.Desc.IsList() && maker.OneIn(2):
			path += sample.Pick(maker, []string{"[0]", "[1]", "[-1]"})
		case f.Desc.Cardinality() == protoreflect.Repeated:
			path += "[*]"
		}
		last = model.Element(f.Desc)
		if last.Message() == nil || model.IsAny(last.Message()) || maker.OneIn(5) {
			return path, last
		}
		m = model.New(last.Message())
		if len(f.Values) > 0 {
			m = sample.Pick(maker, f.Values).Message
		}
		f = m.Get(sample.Pick(maker, maker.Fields(m.Desc)))
		if len(m.Fields) > 0 && !maker.OneIn(3) {
			f = sample.Pick(maker, m.Fields)
		}
	}
}

func TestAWildcardEqualsAFilterThatKeepsAll(t *testing.T) {
	forReadable(t, irregularSamples, func(s *specimen) error {
		quick, last := newWildcardPath(s.Maker, s.want)
		if quick == "" {
			return nil
		}
		general := strings.ReplaceAll(quick, "[*]", "[has(@) || !has(@)]")
		value := goValue(s.Maker, last, s.Value(last, 0))
		long := form{"with long lists", func(s *specimen) reader { return decode(s.typ, bytes.Repeat(s.data, 1+min(10, 8000/len(s.data)))) }}
		for _, f := range append(forms[:3:3], long) {
			outcome := func(path string) (out string) {
				m := snapshot(f.make(s))
				for match, err := range m.Select(path) {
					out += fmt.Sprintln(must(match, err).Path(), readValue(last, match.Value).Dump(last))
				}
				var report dynamic.Report
				b := m.ToBuilder().SetField(must(s.typ.Path(path)).WithReport(&report), value)
				if errors.Is(b.Err(), dynamic.ErrValue) { // it would discard a message in a oneof
					return out + b.Err().Error()
				}
				set := snapshot(b)
				cleared := snapshot(m.ToBuilder().ClearField(path))
				return fmt.Sprintf("%s%d matches\nset: %+v %x\n%s\ncleared: %x", out, must(m.Count(path)), report, encode(set), read(set), encode(cleared))
			}
			if got, want := outcome(quick), outcome(general); got != want {
				return fmt.Errorf("%s, %s with %v:\n%s\nbut with a filter:\n%s", f.name, quick, value, got, want)
			}
		}
		return nil
	})
}

func TestSettingOnePlaceEqualsUpdatingIt(t *testing.T) {
	forReadable(t, irregularSamples, func(s *specimen) error {
		wildcard, last := newWildcardPath(s.Maker, s.want)
		if wildcard == "" {
			return nil
		}
		for _, f := range forms {
			m := snapshot(f.make(s))
			direct, general := m.ToBuilder(), m.ToBuilder()
			for match, err := range m.Select(wildcard) {
				path, value := must(match, err).Path(), goValue(s.Maker, last, s.Value(last, 0))
				update := func(dynamic.Match) (any, error) { return value, nil }
				got, want := encode(snapshot(m.ToBuilder().SetField(path, value))), encode(snapshot(m.ToBuilder().Update(path, update)))
				// After several writes, only one way may still have a padded length that has come to hold again.
				if !bytes.Equal(got, want) || !snapshot(direct.SetField(path, value)).Equal(snapshot(general.Update(path, update))) {
					return fmt.Errorf("%s, %s with %v: got\n%.600x, want\n%.600x", f.name, path, value, got, want)
				}
			}
		}
		return nil
	})
}

// TestBuildingInAnyOrder sets fields by number and at random, and looks at the
// builder on the way. Every look must stay as it was when taken.
func TestBuildingInAnyOrder(t *testing.T) {
	forSeeds(t, 300, func(maker *sample.Maker, syntax string) error {
		whole := maker.Message(allDesc(syntax), 2)
		fields := slices.Clone(whole.Fields)
		if maker.OneIn(3) {
			maker.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
		}
		b, done, looks := typeOf(whole.Desc).NewBuilder(), model.New(whole.Desc), map[reader][]byte{}
		for _, f := range fields {
			part := &model.Message{Desc: whole.Desc, Fields: []*model.Field{f}}
			done.Merge(part)
			if maker.OneIn(2) {
				b.SetField(f.Desc, goField(maker, f))
			} else {
				fill(b, part)
			}
			switch maker.IntN(8) {
			case 0:
				looks[snapshot(b)] = done.Encode()
			case 1:
				looks[must(dynamic.Get[*dynamic.Message](b, "."))] = done.Encode()
			case 2:
				clone := b.Clone().SetField("last", 1)
				want := done.Clone()
				want.Set(whole.Desc.Fields().ByName("last"), model.Value{Bits: 1})
				looks[clone] = want.Encode()
			}
		}
		looks[b] = whole.Encode()
		for r, want := range looks {
			if got := encode(snapshot(r)); !bytes.Equal(got, want) {
				return fmt.Errorf("building %s, a %T has\n%x, want\n%x", whole, r, got, want)
			}
		}
		return nil
	})
}
