package documents

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/model"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
)

// A judge reads a document with none of dynpb's code.
type judge func(typ *dynamic.Type, format dynamic.Format, document []byte) (*dynamic.Message, error)

// spliced makes an edit with the layout kept. It checks that the judge reads the result
// as what the same edit gives in binary. It returns "" if the edit cannot be made, or
// the format cannot hold its result.
func spliced(read judge, typ *dynamic.Type, format dynamic.Format, document string, edit func(*dynamic.Builder)) (string, error) {
	kept, err := typ.Decode(format, []byte(document), dynamic.AllowPartial(), dynamic.KeepLayout())
	if err != nil {
		return "", err
	}
	if same := must(kept.Encode(format)); string(same) != document {
		return "", fmt.Errorf("with no edit it becomes\n%s", same)
	}
	original, err := read(typ, format, []byte(document))
	if err != nil {
		return "", fmt.Errorf("the judge refuses it: %w", err)
	}
	inBinary, inPlace := decode(typ, encode(original)).ToBuilder(), kept.ToBuilder()
	edit(inBinary)
	edit(inPlace)
	if inBinary.Err() != nil {
		return "", nil //nolint:nilerr // a random edit need not fit
	}
	want := snapshot(inBinary)
	out, err := snapshot(inPlace).Encode(format)
	if _, unfit := want.Encode(format); unfit != nil {
		if err == nil && !snapshot(inPlace).Equal(kept) {
			return "", fmt.Errorf("it becomes\n%s\nbut: %w", out, unfit)
		}
		return "", nil
	}
	if err != nil {
		return "", err
	}
	got, err := read(typ, format, out)
	if err != nil || !got.Equal(want) {
		return "", errors.Join(err, fmt.Errorf("it becomes\n%s\nwhich is not\n%s", out, want))
	}
	return string(out), nil
}

// valueFor returns one value for a field, as a builder takes it.
func valueFor(maker *sample.Maker, fd protoreflect.FieldDescriptor) any {
	fd = model.Element(fd)
	v := maker.Value(fd, 1)
	if v.Message != nil {
		return WithoutUnknown(decode(must(resolver().TypeOf(fd.Message())), v.Message.Encode()))
	}
	return v.Go(fd)
}

var (
	numberedComment = regexp.MustCompile(`# c\d+ `)
	commentsAbove   = regexp.MustCompile(`(?:^|\n)((?: *#.*\n)+) *$`)
	// filling is what may change beside an item that is removed.
	filling = strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "", ",", "", ";", "")
)

// isSubsequence reports whether short is long with some bytes left out.
func isSubsequence(short, long string) bool {
	for i := 0; i < len(long) && short != ""; i++ {
		if long[i] == short[0] {
			short = short[1:]
		}
	}
	return short == ""
}

// oneEdit returns a random edit of one place, and a check of the text outside it.
func oneEdit(maker *sample.Maker, y *typist) (name string, edit func(*dynamic.Builder), keeps func(out string) bool) {
	document, at := y.out.String(), sample.Pick(maker, y.places)
	value := valueFor(maker, at.field)
	list := listOf(at.path)
	onlyAdds := func(out string) bool { return isSubsequence(document, out) }
	switch n := maker.IntN(5); {
	case n == 4 && at.field.IsList():
		return "shuffle " + list, shuffling(list, maker.Uint64()), func(out string) bool {
			return slices.Equal(slices.Sorted(slices.Values([]byte(out))), slices.Sorted(slices.Values([]byte(document))))
		}
	case n == 0 && at.field.IsList():
		return "add to " + list, func(b *dynamic.Builder) { b.AddRepeatedField(list, value) }, onlyAdds
	case n == 1 && at.field.IsList():
		var index int
		_ = must(fmt.Sscanf(at.path[len(list):], "[%d]", &index))
		return "insert at " + at.path, func(b *dynamic.Builder) { b.InsertRepeatedField(list, index, value) }, onlyAdds
	case maker.OneIn(2):
		return "set " + at.path, func(b *dynamic.Builder) { b.SetField(at.path, value) }, func(out string) bool {
			return strings.HasPrefix(out, document[:at.value]) && strings.HasSuffix(out, document[at.end:])
		}
	}
	return "clear " + at.path, func(b *dynamic.Builder) { b.ClearField(at.path) }, func(out string) bool {
		rest := document[:at.start] + document[at.tail:]
		// A list goes with its last element, and a comment after several items is no one's.
		emptied := regexp.MustCompile(`[\[{]\s*(#.*\s*)*$`).MatchString(document[:at.start]) && regexp.MustCompile(`^\s*(#.*\s*)*[\]}]`).MatchString(document[at.tail:])
		if emptied && (at.field.IsList() || at.field.IsMap()) {
			return isSubsequence(out, document)
		}
		// The comments right above an element may go with it.
		if above := commentsAbove.FindStringSubmatchIndex(document[:at.start]); above != nil && (at.field.IsList() || at.field.IsMap()) {
			if own := document[above[2]:at.start]; !strings.Contains(out, numberedComment.FindString(own)) {
				document, at.end, at.tail = document[:above[2]]+document[at.start:], at.end-len(own), at.tail-len(own)
				at.start = above[2]
				rest = document[:at.start] + document[at.tail:]
			}
		}
		comments := numberedComment.FindAllString(document[at.end:at.tail], -1)
		for _, comment := range numberedComment.FindAllString(rest, -1) {
			if !strings.Contains(out, comment) {
				return false
			}
		}
		return filling.Replace(out) == filling.Replace(rest) ||
			len(comments) > 0 && filling.Replace(out) == filling.Replace(document[:at.start]+document[at.end:])
	}
}

// shuffling returns an edit that only puts a list's elements in another order.
func shuffling(list string, seed uint64) func(*dynamic.Builder) {
	return func(b *dynamic.Builder) {
		whole, _ := b.GetField(list) // the write reports an error
		var values []dynamic.Value
		for _, v := range whole.All() {
			values = append(values, v)
		}
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
		b.SetField(list, values)
	}
}

// listOf returns a path up to its last brackets.
func listOf(path string) string {
	if i := strings.LastIndex(path, "["); i >= 0 {
		return path[:i]
	}
	return path
}

// manyEdits returns a few random edits, each of which is made if it fits.
func manyEdits(maker *sample.Maker, y *typist, typ *dynamic.Type) (names []string, all func(*dynamic.Builder)) {
	var edits []func(*dynamic.Builder)
	for range 1 + maker.IntN(5) {
		name, edit, _ := oneEdit(maker, y)
		switch at := sample.Pick(maker, y.places); maker.IntN(6) {
		case 0:
			other := randomMessage(maker, typ, 1)
			name, edit = "merge", func(b *dynamic.Builder) { b.MergeFrom(other) }
		case 1:
			name, edit = "clear .."+string(at.field.Name()), func(b *dynamic.Builder) { b.ClearField(".." + string(at.field.Name())) }
		}
		names, edits = append(names, name), append(edits, edit)
	}
	return names, func(b *dynamic.Builder) {
		for _, edit := range edits {
			trial := b.Clone()
			edit(trial)
			if trial.Err() == nil {
				edit(b)
			}
		}
	}
}

// mayRefuse reports whether err is the refusal of an edit that replaces a list which has comments.
func mayRefuse(name, document string, err error) bool {
	replacesAList := strings.HasPrefix(name, "shuffle ") || strings.HasPrefix(name, "set ") || name == "merge"
	return replacesAList && refusesForComments(document, err)
}

func refusesForComments(document string, err error) bool {
	return strings.Contains(document, "#") && errors.Is(err, dynamic.ErrValue) && strings.Contains(err.Error(), "the comments of element")
}

func editsKeepTheLayout(read judge, maker *sample.Maker, typ *dynamic.Type) error {
	format := sample.Pick(maker, documentFormats)
	y := typeSpecimen(maker, typ, format)
	if y == nil || len(y.places) == 0 {
		return nil
	}
	document := y.out.String()
	for range 3 {
		name, edit, keeps := oneEdit(maker, y)
		out, err := spliced(read, typ, format, document, edit)
		if err == nil && out != "" && !keeps(out) {
			err = fmt.Errorf("other text changes too:\n%s", out)
		}
		if err != nil && !mayRefuse(name, document, err) {
			return fmt.Errorf("%s\n%s: %w", document, name, err)
		}
	}
	names, edits := manyEdits(maker, y, typ)
	if _, err := spliced(read, typ, format, document, edits); err != nil && !slices.ContainsFunc(names, func(name string) bool { return mayRefuse(name, document, err) }) {
		return fmt.Errorf("%s\n%q: %w", document, names, err)
	}
	return nil
}

func TestEditsKeepTheLayout(t *testing.T) {
	forSeeds(t, 100, func(maker *sample.Maker, typ *dynamic.Type) error {
		return editsKeepTheLayout(readByProtobufGo, maker, typ)
	})
}

func TestPythonReadsEditsAsInBinary(t *testing.T) {
	python := StartPython(t)
	python.Load(descriptors())
	forSeeds(t, 60, func(maker *sample.Maker, typ *dynamic.Type) error {
		maker.Python = true
		return editsKeepTheLayout(python.Read, maker, typ)
	})
}
