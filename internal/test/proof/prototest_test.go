package proof

import (
	"bytes"
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/testing/prototest"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/schema"
)

// extensionRanger is a load as prototest wants it.
type extensionRanger struct {
	*dynamic.Resolver
	extensions map[protoreflect.FullName][]protoreflect.FullName
}

func newExtensionRanger(files []protoreflect.FileDescriptor) extensionRanger {
	r := extensionRanger{dynamic.NewResolver(files...), map[protoreflect.FullName][]protoreflect.FullName{}}
	add := func(all protoreflect.ExtensionDescriptors) {
		for i := range all.Len() {
			extended := all.Get(i).ContainingMessage().FullName()
			r.extensions[extended] = append(r.extensions[extended], all.Get(i).FullName())
		}
	}
	for _, file := range files {
		add(file.Extensions())
	}
	for typ := range r.Types() {
		add(typ.Descriptor().Extensions())
	}
	return r
}

func (r extensionRanger) RangeExtensionsByMessage(message protoreflect.FullName, yield func(protoreflect.ExtensionType) bool) {
	for _, name := range r.extensions[message] {
		if x, err := r.FindExtensionByName(name); err == nil && !yield(x) {
			return
		}
	}
}

// populated estimates how many values prototest puts in a message of the type, up to
// a bound. It fills every field, gives a list four elements, and stops only at a cycle.
func populated(desc protoreflect.MessageDescriptor, above []protoreflect.MessageDescriptor, bound int) (n int) {
	if slices.Contains(above, desc) {
		return 0
	}
	for i := 0; i < desc.Fields().Len() && n <= bound; i++ {
		fd, copies := desc.Fields().Get(i), 1
		if fd.Cardinality() == protoreflect.Repeated {
			copies = 3
		}
		if fd.IsMap() {
			fd = fd.MapValue()
		}
		n += copies
		if fd.Message() != nil {
			n += copies * populated(fd.Message(), append(above, desc), (bound-n)/copies)
		}
	}
	return n
}

// withStandIns returns the schema with a small type in every field whose own would take
// more than a few values to fill. Otherwise what prototest builds, for any implementation,
// grows exponentially with a type's depth. Each type keeps its fields and their shapes.
func withStandIns(set *schema.Set) *schema.Set {
	const few = 6
	types, files := dynamic.NewResolver(set.Files()...), set.Descriptors()
	var replace func([]*descriptorpb.DescriptorProto)
	replace = func(messages []*descriptorpb.DescriptorProto) {
		for _, message := range messages {
			replace(message.GetNestedType())
			for _, field := range message.GetField() {
				if field.GetType() != descriptorpb.FieldDescriptorProto_TYPE_MESSAGE {
					continue
				}
				if desc := must(types.Type(field.GetTypeName())).Descriptor(); !desc.IsMapEntry() && populated(desc, nil, few) > few {
					field.TypeName = new(".google.protobuf.Duration")
				}
			}
		}
	}
	standIn := durationpb.File_google_protobuf_duration_proto
	files = proto.CloneOf(files)
	for _, file := range files.GetFile() {
		if file.GetPackage() == "google.protobuf" {
			continue
		}
		replace(file.GetMessageType())
		if !slices.Contains(file.GetDependency(), standIn.Path()) {
			file.Dependency = append(file.Dependency, standIn.Path())
		}
	}
	return must((&schema.Loader{Descriptors: files}).Load(context.Background()))
}

// runPrototest runs protobuf-go's own test of a message implementation on each type, but
// for protobuf's own. It has no goroutines, so the slow race detector gets a sample.
func runPrototest(t *testing.T, set *schema.Set) {
	types, n := newExtensionRanger(set.Files()), 0
	for typ := range types.Types() {
		if typ.Descriptor().ParentFile().Package() == "google.protobuf" {
			continue
		}
		n++
		if !racing() || n%20 == 2 {
			t.Run(typ.String(), func(t *testing.T) { prototest.Message{Resolver: types}.Test(t, typ.MessageType()) })
		}
	}
	t.Logf("%d types", n)
	if n == 0 {
		t.Error("the schema has no type")
	}
}

func racing() bool {
	info, _ := debug.ReadBuildInfo()
	return info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func TestPrototest(t *testing.T) {
	t.Parallel()
	runPrototest(t, schemas())
	runPrototest(t, must(schema.Load(context.Background(), testenv.Repo("dynamic", "testdata"))))
}

func TestPrototestOnTheCorpus(t *testing.T) {
	t.Parallel()
	var roots []string
	for _, row := range testenv.Table(t, "MANIFEST.tsv") {
		if root := row[5]; root != "-" && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	for _, root := range roots {
		t.Run(root, func(t *testing.T) {
			runPrototest(t, withStandIns(must(schema.Load(context.Background(), testenv.Corpus(t, root)))))
		})
	}
}

func TestProtoKeepsEveryByte(t *testing.T) {
	forSpecimens(t, 200, func(s *specimen) error {
		b, marshal := s.typ.NewBuilder(), proto.MarshalOptions{AllowPartial: true}
		lent := bytes.Clone(s.data)
		if err := (proto.UnmarshalOptions{AllowPartial: true}).Unmarshal(lent, b); err != nil {
			return err
		}
		clear(lent)
		for name, m := range map[string]proto.Message{"the message": b, "its clone": proto.Clone(b)} {
			if got := must(marshal.Marshal(m)); !bytes.Equal(got, s.data) || proto.Size(m) != len(got) {
				return fmt.Errorf("%s comes out as %x, with size %d", name, got, proto.Size(m))
			}
		}
		marshal.Deterministic = true
		if got, want := must(marshal.Marshal(b)), s.want.Encode(); !bytes.Equal(got, want) || marshal.Size(b) != len(want) {
			return fmt.Errorf("Deterministic gives %x, want %x", got, want)
		}
		return nil
	})
}
