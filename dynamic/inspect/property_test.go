package inspect_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
	"github.com/dynpb/dynpb/internal/test/yard"
)

// forSamples calls check with two messages in irregular bytes, which are the
// same by meaning, near each other, or unrelated.
func forSamples(t *testing.T, check func(t *testing.T, a, b *dynamic.Message)) {
	t.Parallel()
	rounds := 600
	if testing.Short() {
		rounds /= 10
	}
	for seed := range rounds {
		typ := must(yard.Everything().Type("proof." + []string{"proto2", "proto3", "edition"}[seed%3] + ".All"))
		maker := sample.Seeded(seed)
		first := maker.Message(typ.Descriptor(), 3)
		a, b := maker.Bytes(first), maker.Bytes(first)
		switch other := maker.Bytes(maker.Message(typ.Descriptor(), 3)); seed / 3 % 4 {
		case 1:
			b = other
		case 2:
			b = append(b, other...)
		case 3:
			a, b = append(other, a...), append(b, maker.Bytes(maker.Message(typ.Descriptor(), 1))...)
		}
		decode := func(data []byte) *dynamic.Message {
			return must(typ.Decode(dynamic.Binary, data, dynamic.AllowPartial()))
		}
		check(t, decode(a), decode(b))
		if t.Failed() {
			t.Fatalf("seed %d: %x and %x", seed, a, b)
		}
	}
}

func TestDiffIsEmptyExactlyForEqualMessagesAndLeadsFromOneToTheOther(t *testing.T) {
	kinds, equal := map[inspect.Kind]int{}, 0
	forSamples(t, func(t *testing.T, a, b *dynamic.Message) {
		changes := must(inspect.Diff(a, b))
		if (len(changes) == 0) != a.Equal(b) {
			t.Errorf("Equal is %v, but the changes are %v", a.Equal(b), changes)
		}
		if len(changes) == 0 {
			equal++
		}
		for _, c := range changes {
			kinds[c.Kind]++
			checkClean(t, c.String())
			if c.Kind != inspect.UnknownFields {
				checkPath(t, a, c.OldPath, c.Old)
				checkPath(t, b, c.NewPath, c.New)
			}
		}
		if got, err := apply(a, changes); err != nil || !got.Equal(b) {
			t.Errorf("applying %v gives %v, %v\nwant %v", changes, got, err, b)
		}
	})
	if equal < 5 || len(kinds) < 4 {
		t.Errorf("the samples have only %d equal pairs, and the changes %v", equal, kinds)
	}
}

// lastStep splits a path into a message, a field of it, and an index or key.
var lastStep = regexp.MustCompile(`^(.*?)\.?(\w+|\([\w.]+\))(?:\[([-\w]+|"(?:\\.|[^"\\])*")\])?$`)

// apply makes the changes through package dynamic: those in place, then the
// removals from the back, and then the additions from the front.
func apply(m *dynamic.Message, changes []inspect.Change) (*dynamic.Message, error) {
	b := m.ToBuilder()
	at := func(path string) *dynamic.Builder {
		if path == "" || path == "." {
			return b
		}
		return b.FieldBuilder(path)
	}
	// A write also removes the unknown records that have its field's number.
	keepingUnknown := func(path string, write func()) {
		parent := lastStep.FindStringSubmatch(path)[1]
		if strings.HasSuffix(parent, "as") {
			write()
			return
		}
		unknown := at(parent).UnknownFields()
		write()
		at(parent).SetUnknownFields(unknown)
	}
	for _, c := range changes {
		switch c.Kind {
		case inspect.Changed:
			keepingUnknown(c.OldPath, func() { b.SetField(c.OldPath, c.New) })
		case inspect.UnknownFields:
			at(c.OldPath).SetUnknownFields(must(dynamic.As[[]byte](c.New)))
		}
	}
	for _, c := range slices.Backward(changes) {
		if c.Kind == inspect.Removed {
			keepingUnknown(c.OldPath, func() { b.ClearField(c.OldPath) })
		}
	}
	for _, c := range changes {
		switch step := lastStep.FindStringSubmatch(c.NewPath); {
		case c.Kind != inspect.Added:
		case c.New.Descriptor().IsList():
			keepingUnknown(c.NewPath, func() { at(step[1]).InsertRepeatedField(step[2], must(strconv.Atoi(step[3])), c.New) })
		default:
			keepingUnknown(c.NewPath, func() { b.SetField(c.NewPath, c.New) })
		}
	}
	return b.BuildPartial()
}

// checkPath checks that a path leads to the value.
func checkPath(t *testing.T, m *dynamic.Message, path string, want dynamic.Value) {
	t.Helper()
	if path == "" {
		return
	}
	if got, err := m.GetField(path); err != nil || got.String() != want.String() {
		t.Errorf("%s is %v, %v; want %v", path, got, err, want)
	}
}

func checkClean(t *testing.T, line string) {
	t.Helper()
	if !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		t.Errorf("%q is not safe on a terminal", line)
	}
}

// listed walks through package dynamic alone.
func listed(path string, v dynamic.Value, out *[]string) {
	*out = append(*out, path)
	if v.IsList() || v.IsMap() {
		for key, item := range v.All() {
			listed(fmt.Sprintf("%s[%v]", path, key), item, out)
		}
		return
	}
	if v.Kind() != protoreflect.MessageKind && v.Kind() != protoreflect.GroupKind {
		return
	}
	m, prefix := must(dynamic.As[*dynamic.Message](v)), strings.TrimPrefix(path+".", "..")
	if m.Type().String() == "google.protobuf.Any" {
		url := must(dynamic.Get[string](m, "type_url"))
		step := "as(" + url[strings.LastIndex(url, "/")+1:] + ")"
		if payload, err := m.GetField(step); err == nil {
			listed(prefix+step, payload, out)
			return
		}
	}
	for field, value := range m.Fields() {
		name := string(field.Name())
		if field.IsExtension() {
			name = "(" + string(field.FullName()) + ")"
		}
		listed(prefix+name, value, out)
	}
}

func TestWalkVisitsWhatIsSet(t *testing.T) {
	forSamples(t, func(t *testing.T, _, m *dynamic.Message) {
		var got, want []string
		listed(".", must(m.GetField(".")), &want)
		for place := range inspect.Walk(m) {
			got = append(got, place.Path())
			checkPath(t, m, place.Path(), place.Value())
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q\nwant %q", got, want)
		}
	})
}

func checkSums(t *testing.T, typ *dynamic.Type, s inspect.Size) {
	t.Helper()
	var sum int64
	for i, part := range s.Parts {
		sum += part.Bytes
		if part.Bytes <= 0 || i > 0 && part.Bytes > s.Parts[i-1].Bytes {
			t.Errorf("%s has %d bytes, out of order", part.Name, part.Bytes)
		}
		checkSums(t, typ, part)
	}
	if len(s.Parts) > 0 && sum != s.Bytes {
		t.Errorf("the parts of %s add up to %d, not %d", s.Name, sum, s.Bytes)
	}
	if _, err := typ.Path(s.Path); s.Path != "" && err != nil {
		t.Error(err)
	}
}

func TestSizesAddUp(t *testing.T) {
	forSamples(t, func(t *testing.T, a, b *dynamic.Message) {
		untyped := must(inspect.Raw(must(a.Encode(dynamic.Binary))))
		for _, messages := range [][]*dynamic.Message{{a, b}, {untyped, untyped}} {
			sizes := inspect.Sizes(messages...)
			if want := messages[0].Size() + messages[1].Size(); sizes.Bytes != int64(want) {
				t.Errorf("the total is %d, want %d", sizes.Bytes, want)
			}
			checkSums(t, a.Type(), sizes)
		}
	})
}

func TestShowIsSafeOnATerminal(t *testing.T) {
	forSamples(t, func(t *testing.T, _, m *dynamic.Message) {
		untyped := must(inspect.Raw(must(m.Encode(dynamic.Binary))))
		all := yard.Shown(t, m) + yard.Shown(t, m, inspect.Full()) + yard.Shown(t, untyped) + yard.Shown(t, untyped, inspect.Full())
		checkClean(t, strings.ReplaceAll(all, "\n", ""))
	})
}

func FuzzInspect(f *testing.F) {
	typ := must(yard.Everything().Type("proof.proto2.All"))
	for seed := range 20 {
		maker := sample.Seeded(seed)
		f.Add(maker.Bytes(maker.Message(typ.Descriptor(), 3)), maker.Bytes(maker.Message(typ.Descriptor(), 3)))
	}
	f.Fuzz(func(t *testing.T, x, y []byte) {
		inspect.Guess(typ.Resolver(), x)
		inspect.Guess(typ.Resolver(), x, y)
		if untyped, err := inspect.Raw(x); err == nil {
			checkClean(t, strings.ReplaceAll(yard.Shown(t, untyped), "\n", ""))
			checkSums(t, typ, inspect.Sizes(untyped))
		}
		a, errA := typ.Decode(dynamic.Binary, x, dynamic.AllowPartial())
		b, errB := typ.Decode(dynamic.Binary, y, dynamic.AllowPartial())
		if errA != nil || errB != nil {
			return
		}
		checkClean(t, strings.ReplaceAll(yard.Shown(t, a), "\n", ""))
		checkSums(t, typ, inspect.Sizes(a, b))
		changes := must(inspect.Diff(a, b))
		checkClean(t, fmt.Sprint(changes))
		if (len(changes) == 0) != a.Equal(b) {
			t.Errorf("Equal is %v, but the changes are %v", a.Equal(b), changes)
		}
	})
}
