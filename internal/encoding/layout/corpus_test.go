package layout_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/documents"
	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/schema"
)

// A leaf is a scalar that is set, with the list that it is an element of, if any.
type leaf struct {
	path, list string
	field      protoreflect.FieldDescriptor
	value      dynamic.Value
}

// leavesOf finds the scalars of m that JSON too has as tokens of their own.
func leavesOf(m *dynamic.Message, prefix string) (leaves []leaf) {
	if m.Type().Descriptor().FullName().Parent() == "google.protobuf" {
		url, _ := dynamic.Get[string](m, "type_url")
		step := "as(" + url[strings.LastIndexByte(url, '/')+1:] + ")"
		if payload, err := dynamic.Get[*dynamic.Message](m, step); err == nil {
			return leavesOf(payload, prefix+step+".")
		}
		return nil
	}
	for fd := range m.Fields() {
		field, list := string(fd.Name()), ""
		if fd.IsList() {
			list = prefix + field
		}
		if fd.IsList() || fd.IsMap() {
			field += "[*]"
		}
		for match, err := range m.Select(field) {
			must(match, err)
			if inner, err := dynamic.Get[*dynamic.Message](m, match.Path()); err == nil {
				leaves = append(leaves, leavesOf(inner, prefix+match.Path()+".")...)
			} else {
				leaves = append(leaves, leaf{prefix + match.Path(), list, fd, match.Value})
			}
		}
	}
	return leaves
}

// difference returns what each of two texts has between their common start and end.
func difference(a, b []byte) (was, is []byte) {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}

// judged reads text with protoc, and JSON with Python.
func judged(t *testing.T, python *documents.Python, file testenv.File, typ *dynamic.Type, document []byte) *dynamic.Message {
	if file.Format == "json" {
		return must(python.Read(typ, dynamic.JSON, document))
	}
	protoc := exec.CommandContext(t.Context(), testenv.Program(t, "protoc-35"), append([]string{"-I" + file.Root, "--encode=" + file.Type}, file.Entries...)...)
	protoc.Stdin = bytes.NewReader(document)
	return must(typ.Decode(dynamic.Binary, must(protoc.Output()), dynamic.AllowPartial()))
}

func TestCorpusEditsKeepTheLayout(t *testing.T) {
	var (
		python   = documents.StartPython(t)
		loaded   []string
		resolver *dynamic.Resolver
	)
	for _, file := range testenv.Manifest(t) {
		format, isDocument := map[string]dynamic.Format{"json": dynamic.JSON, "text": dynamic.Text}[file.Format]
		if !isDocument {
			continue
		}
		if !slices.Equal(loaded, file.Entries) {
			set := must((&schema.Loader{Paths: file.Entries, ImportPaths: []string{file.Root}}).Load(t.Context()))
			loaded, resolver = file.Entries, dynamic.NewResolver(set.Files()...)
			python.Load(set.Descriptors())
		}
		t.Run(file.Name, func(t *testing.T) {
			typ, document := must(resolver.Type(file.Type)), must(os.ReadFile(file.Path))
			kept, inBinary := must(typ.Decode(format, document, dynamic.KeepLayout())), judged(t, python, file, typ, document)
			leaves, random := leavesOf(kept, ""), rand.New(rand.NewPCG(1, 1))
			for round := range 12 {
				at := leaves[random.IntN(len(leaves))]
				alike := slices.DeleteFunc(slices.Clone(leaves), func(l leaf) bool { return l.field != at.field })
				value := alike[random.IntN(len(alike))].value
				edit := func(b *dynamic.Builder) *dynamic.Builder { return b.SetField(at.path, value) }
				// Each edit may add or remove so many line breaks, and nothing outside one stretch.
				added, removed := 0, 0
				switch {
				case round%3 == 1:
					edit, removed = func(b *dynamic.Builder) *dynamic.Builder { return b.ClearField(at.path) }, 5
				case round%3 == 2 && at.list != "":
					edit, added = func(b *dynamic.Builder) *dynamic.Builder { return b.AddRepeatedField(at.list, value) }, 1
				}
				kept, inBinary = must(edit(kept.ToBuilder()).BuildPartial()), must(edit(inBinary.ToBuilder()).BuildPartial())
				out := must(kept.Encode(format))
				was, is := difference(document, out)
				if bytes.Count(was, []byte{'\n'}) > removed || bytes.Count(is, []byte{'\n'}) > added || added > 0 && len(was) > 0 || removed > 0 && len(is) > 0 {
					t.Fatalf("an edit of %s turns %q into %q", at.path, was, is)
				}
				document, kept = out, must(typ.Decode(format, out, dynamic.KeepLayout(), dynamic.AllowPartial()))
				leaves = slices.DeleteFunc(leaves, func(l leaf) bool { return removed > 0 && l.field == at.field })
				if len(leaves) == 0 {
					break
				}
			}
			if !judged(t, python, file, typ, document).Equal(inBinary) {
				t.Error("the edited file does not mean what the same edits give in binary")
			}
		})
	}
}
