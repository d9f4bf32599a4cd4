package examples_test

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/registry"
)

func TestExampleFieldsAreTheRealOnes(t *testing.T) {
	actual := ok(registry.Load(t.Context(), testenv.Corpus(t, "tensorflow/proto"), testenv.Corpus(t, "onnx/proto")))(t)
	whole := map[string]bool{"BinSummary": true, "SourceFile": true, "CondContextDef": true, "OperatorSetIdProto": true}
	for typ := range ok(registry.Load(t.Context(), "protos"))(t).Resolver().Types() {
		ours, theirs := typ.Descriptor().Fields(), ok(actual.Type(typ.String()))(t).Descriptor().Fields()
		for i := range ours.Len() {
			same(t, typ.String(), declaration(ours.Get(i)), declaration(theirs.ByNumber(ours.Get(i).Number())))
		}
		if name := string(typ.Descriptor().Name()); whole[name] {
			same(t, "the number of fields in "+name, ours.Len(), theirs.Len())
			delete(whole, name)
		}
	}
	same(t, "the types that were not found", whole, map[string]bool{})
}

func declaration(f protoreflect.FieldDescriptor) string {
	if f == nil {
		return "no such field"
	}
	kind := f.Kind().String()
	if f.Message() != nil {
		kind = string(f.Message().FullName())
	}
	return fmt.Sprintf("%v %s %s = %d, presence %t, packed %t", f.Cardinality(), kind, f.Name(), f.Number(), f.HasPresence(), f.IsPacked())
}

// TensorFlow moved BinSummary, and left a file that only imports the new one publicly.
func TestBinSummaryThroughImportPublic(t *testing.T) {
	reg := ok(registry.Load(t.Context(), testenv.Corpus(t, "tensorflow/proto/tensorflow/core/protobuf/bfc_memory_map.proto")))(t)
	same(t, "messages in the stub", reg.Schema().Requested()[0].Messages().Len(), 0)
	binSummary := ok(reg.Type("BinSummary"))(t)
	same(t, "its file", binSummary.Descriptor().ParentFile().Path(), "xla/tsl/protobuf/bfc_memory_map.proto")

	data := ok(os.ReadFile(testenv.Corpus(t, "tensorflow/data/bfc_memory_dump.pb")))(t)
	dump := ok(ok(reg.Type("MemoryDump"))(t).Decode(dynamic.Binary, data))(t)
	bins := get[[]*dynamic.Message](t, dump, "bin_summary")
	var inUse int64
	for _, bin := range bins {
		same(t, "an element's type", bin.Type() == binSummary, true)
		inUse += get[int64](t, bin, "total_bytes_in_use")
	}
	same(t, "bins", len(bins), 21) // this and the next are Python's answers
	same(t, "bytes in use", inUse, 33068800)
}

func TestTwoSourceFilesSideBySide(t *testing.T) {
	google, scala := testenv.Corpus(t, "tensorflow/proto"), testenv.Corpus(t, "tensorflow/proto-platanios")
	both := ok(registry.Load(t.Context(), google, scala))(t)
	if _, err := both.Type("SourceFile"); !errors.Is(err, dynamic.ErrAmbiguous) {
		t.Errorf("the bare name gave %v, want ErrAmbiguous", err)
	}
	stream := ok(os.ReadFile(testenv.Corpus(t, "tensorflow/data/tfdbg_events.source_files")))(t)

	for name, regs := range map[string][2]*registry.Registry{
		"one load":  {both, both},
		"two loads": {ok(registry.Load(t.Context(), google))(t), ok(registry.Load(t.Context(), scala))(t)},
	} {
		t.Run(name, func(t *testing.T) {
			var files [2]*dynamic.Message
			for i, pkg := range []string{"tensorflow", "org.platanios.tensorflow.proto"} {
				events := readRecords(t, ok(regs[i].Type(pkg+".DebugEvent"))(t), stream, record.TFRecord)
				files[i] = get[*dynamic.Message](t, events[1], "source_file")
				same(t, "the type", files[i].Type() == ok(regs[i].Type(pkg+".SourceFile"))(t), true)
				same(t, "the path", get[string](t, files[i], "file_path"), "/home/user/demo/train.py") // Python's answers
				same(t, "the lines", ok(files[i].Len("lines"))(t), 21)
			}
			same(t, "Equal across the two types", files[0].Equal(files[1]), false)
			if err := files[0].ToBuilder().MergeFrom(files[1]).Err(); !errors.Is(err, dynamic.ErrValue) {
				t.Errorf("merging one type into the other gave %v, want ErrValue", err)
			}
			crossed := ok(files[0].Type().Decode(dynamic.Binary, ok(files[1].Encode(dynamic.Binary))(t)))(t)
			same(t, "Equal after crossing as bytes", crossed.Equal(files[0]), true)
		})
	}
}
