package proof

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/testing/prototest"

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

// runPrototest runs protobuf-go's own test of a message implementation on each type.
// What that builds grows exponentially with a type's depth, so types past a bound are
// left out, unless $DYNPB_PROTOTEST_VALUES raises it.
func runPrototest(t *testing.T, set *schema.Set, bound int) {
	if _, err := fmt.Sscan(os.Getenv("DYNPB_PROTOTEST_VALUES"), &bound); err != nil && testing.Short() {
		bound /= 10
	}
	types, ran, all := newExtensionRanger(set.Files()), 0, 0
	for typ := range types.Types() {
		all++
		if populated(typ.Descriptor(), nil, bound) <= bound {
			ran++
			t.Run(typ.String(), func(t *testing.T) { prototest.Message{Resolver: types}.Test(t, typ.MessageType()) })
		}
	}
	t.Logf("%d of %d types", ran, all)
	if ran == 0 {
		t.Error("no type was tested")
	}
}

func TestPrototest(t *testing.T) {
	t.Parallel()
	runPrototest(t, schemas(), 100_000)
	runPrototest(t, must(schema.Load(context.Background(), testenv.Repo("dynamic", "testdata"))), 100_000)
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
			runPrototest(t, must(schema.Load(context.Background(), testenv.Corpus(t, root))), 100)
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
