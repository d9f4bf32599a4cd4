package infer_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/internal/test/yard"
)

// kindOf is a field's kind, as far as the wire format can show it.
func kindOf(f protoreflect.FieldDescriptor) string {
	switch f.Kind() {
	case protoreflect.Int32Kind, protoreflect.Int64Kind, protoreflect.Uint32Kind, protoreflect.Uint64Kind, protoreflect.BoolKind, protoreflect.EnumKind:
		return "varint"
	case protoreflect.Sint32Kind:
		return "sint64"
	case protoreflect.Sfixed32Kind, protoreflect.Sfixed64Kind:
		return f.Kind().String()[1:]
	}
	return f.Kind().String()
}

// tally holds, for each true field that the data has, what it was wrongly taken for anywhere, or "".
type tally map[protoreflect.FieldDescriptor]string

// add goes through a message. inferred is nil if it was not found to be one.
func (found tally) add(truth, inferred protoreflect.MessageDescriptor, b []byte) {
	for len(b) > 0 {
		number, _, size := protowire.ConsumeField(b)
		contents, _ := protowire.ConsumeBytes(b[protowire.SizeTag(number):size])
		b = b[size:]
		f := truth.Fields().ByNumber(number)
		if f == nil {
			continue
		}
		var inner protoreflect.MessageDescriptor
		taken := "not reached"
		if inferred != nil {
			g := inferred.Fields().ByNumber(number)
			taken, inner = kindOf(g), g.Message()
		}
		if taken == kindOf(f) {
			taken = found[f]
		}
		found[f] = taken
		if f.Message() != nil {
			found.add(f.Message(), inner, contents)
		}
	}
}

// score sums up the tallies of files.
type score struct {
	fields   int
	mistakes map[string]int
}

func (s *score) add(truth, inferred *dynamic.Type, samples [][]byte) {
	found := tally{}
	for _, data := range samples {
		found.add(truth.Descriptor(), inferred.Descriptor(), data)
	}
	s.fields += len(found)
	for f, taken := range found {
		if taken != "" {
			s.mistakes[kindOf(f)+": "+taken]++
		}
	}
}

func (s *score) check(t *testing.T, title string, least int) {
	right := s.fields
	for _, mistake := range slices.Sorted(maps.Keys(s.mistakes)) {
		right -= s.mistakes[mistake]
		t.Logf("  %s, %d times", mistake, s.mistakes[mistake])
	}
	t.Logf("%s, %d of %d fields have the right kind: %.1f%%", title, right, s.fields, 100*float64(right)/float64(s.fields))
	if right*100 < s.fields*least || s.fields == 0 {
		t.Errorf("want at least %d%%", least)
	}
}

// tried returns the records to hold a schema to: all of them under -v, and otherwise the first.
func tried(samples [][]byte) [][]byte {
	if testing.Verbose() {
		return samples
	}
	return samples[:min(len(samples), 500)]
}

func TestInferOnTheCorpus(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "protoc-35")
	strict, reordering := score{mistakes: map[string]int{}}, score{mistakes: map[string]int{}}
	declared := map[string]bool{}
	for _, file := range testenv.Manifest(t) {
		if file.Format != "binary" {
			continue
		}
		t.Run(file.Name, func(t *testing.T) {
			truth, samples := must(yard.Root(file.Root).Type(file.Type)), yard.MessagesOf(file, math.MaxInt)
			losesNothing := func(given *dynamic.Type, name string, samples [][]byte) *dynamic.Type {
				text := must(infer(given, samples))
				checkProtocCompiles(t, text)
				typ := compiled(t, text, name)
				for _, data := range tried(samples) {
					checkSameAs(t, truth, data, throughJSON(t, typ, data))
				}
				return typ
			}
			strict.add(truth, losesNothing(rawType, "Message", samples), tried(samples))
			if !declared[file.Type] {
				losesNothing(truth, file.Type, samples[:1])
				declared[file.Type] = true
			}
			if testing.Verbose() {
				reordering.add(truth, compiled(t, must(infer(rawType, samples, inspect.AllowReordering())), "Message"), samples)
			}
		})
	}
	strict.check(t, "by default", 75)
	if testing.Verbose() {
		reordering.check(t, "with AllowReordering", 90)
	}
}
