package examples_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// reader is what a message and a builder share, as Java's OrBuilder interfaces.
type reader interface {
	dynamic.MessageOrBuilder
	HasField(field any) (bool, error)
	Len(field any) (int, error)
}

// onBoth runs check on a message that protoc encoded, and on a builder of it.
func onBoth(t *testing.T, name, text string, check func(*testing.T, reader)) {
	typ := exampleType(t, name)
	msg := ok(typ.Decode(dynamic.Binary, protoc(t, "--encode", typ, []byte(text))))(t)
	t.Run("message", func(t *testing.T) { check(t, msg) })
	t.Run("builder", func(t *testing.T) { check(t, msg.ToBuilder()) })
}

func TestBinSummaryGetters(t *testing.T) {
	const text = `bin: -1 total_bytes_in_use: 4294967296 total_bytes_in_bin: 3 total_chunks_in_use: 4`
	onBoth(t, "BinSummary", text, func(t *testing.T, r reader) {
		same(t, "getBin", get[int32](t, r, "bin"), -1)
		same(t, "getTotalBytesInUse", get[int64](t, r, "total_bytes_in_use"), 1<<32)
		same(t, "getTotalBytesInBin", get[int64](t, r, "total_bytes_in_bin"), 3)
		same(t, "getTotalChunksInUse", get[int64](t, r, "total_chunks_in_use"), 4)
		same(t, "getTotalChunksInBin", get[int64](t, r, "total_chunks_in_bin"), 0)
		same(t, "getField", get[any](t, r, 1), any(int32(-1)))
		same(t, "hasField", ok(r.HasField("bin"))(t), true)
		same(t, "hasField of a zero", ok(r.HasField("total_chunks_in_bin"))(t), false)
	})
}

func TestSourceFileGetters(t *testing.T) {
	onBoth(t, "SourceFile", file+lines, func(t *testing.T, r reader) {
		same(t, "getFilePath", get[string](t, r, "file_path"), "a.py")
		same(t, "getFilePathBytes", get[[]byte](t, r, "file_path"), []byte("a.py"))
		same(t, "getHostName", get[string](t, r, "host_name"), "h")
		same(t, "getHostNameBytes", get[[]byte](t, r, "host_name"), []byte("h"))
		same(t, "getLinesList", get[[]string](t, r, "lines"), []string{"x", "y"})
		same(t, "getLinesCount", ok(r.Len("lines"))(t), 2)
		same(t, "getLines", get[string](t, r, "lines[1]"), "y")
		same(t, "getLinesBytes", get[[]byte](t, r, "lines[0]"), []byte("x"))
	})
}

func TestOperatorSetIdProtoGetters(t *testing.T) {
	onBoth(t, "OperatorSetIdProto", `domain: ""`, func(t *testing.T, r reader) {
		same(t, "hasDomain", ok(r.HasField("domain"))(t), true)
		same(t, "getDomain", get[string](t, r, "domain"), "")
		same(t, "hasVersion", ok(r.HasField("version"))(t), false)
		same(t, "getVersion", get[int64](t, r, "version"), 0)
	})
	onBoth(t, "OperatorSetIdProto", opset, func(t *testing.T, r reader) {
		same(t, "getDomainBytes", get[[]byte](t, r, "domain"), []byte("ai.onnx.ml"))
		same(t, "getVersion", get[int64](t, r, "version"), 3)
	})
}

func TestCondContextDefGetters(t *testing.T) {
	const names = `context_name: "c" pred_name: "p" pivot_name: "v" branch: 1 `
	onBoth(t, "CondContextDef", names+defs+loopA+loopB, func(t *testing.T, r reader) {
		for name, want := range map[string]string{"context_name": "c", "pred_name": "p", "pivot_name": "v"} {
			same(t, "the getter of "+name, get[string](t, r, name), want)
			same(t, "the Bytes getter of "+name, get[[]byte](t, r, name), []byte(want))
		}
		same(t, "getBranch", get[int32](t, r, "branch"), 1)
		same(t, "hasValuesDef", ok(r.HasField("values_def"))(t), true)
		values := get[*dynamic.Message](t, r, "values_def")
		same(t, "getValuesDef", get[[]string](t, values, "values"), []string{"x"})
		same(t, "getExternalValuesMap", get[map[string]string](t, values, "external_values"), map[string]string{"k": "v"})
		same(t, "containsExternalValues", ok(values.HasField(`external_values["l"]`))(t), false)
		same(t, "getNestedContextsCount", ok(r.Len("nested_contexts"))(t), 2)
		same(t, "getNestedContexts", get[string](t, r, "nested_contexts[1].while_ctxt.context_name"), "b")
		list := get[[]*dynamic.Message](t, r, "nested_contexts")
		same(t, "getNestedContextsList", get[string](t, list[0], "while_ctxt.context_name"), "a")
		same(t, "getOneofFieldDescriptor", ok(list[0].WhichOneof("ctxt"))(t).Name(), "while_ctxt")
	})
	onBoth(t, "CondContextDef", `nested_contexts {}`, func(t *testing.T, r reader) {
		same(t, "hasValuesDef", ok(r.HasField("values_def"))(t), false)
		same(t, "getValuesDef", get[*dynamic.Message](t, r, "values_def").Size(), 0)
		same(t, "hasOneof", ok(get[*dynamic.Message](t, r, "nested_contexts[0]").WhichOneof("ctxt"))(t), nil)
	})
}

// The methods that every generated class has, whatever its fields.
func TestWholeMessages(t *testing.T) {
	for _, c := range []struct {
		name, text string
		set        []protoreflect.FieldNumber
	}{
		{"tensorflow.BinSummary", `bin: 2 total_chunks_in_bin: 300`, []protoreflect.FieldNumber{1, 5}},
		{"tensorflow.SourceFile", file + lines, []protoreflect.FieldNumber{1, 2, 3}},
		{"tensorflow.CondContextDef", `branch: 1 ` + defs + loopA, []protoreflect.FieldNumber{4, 5, 6}},
		{"onnx.OperatorSetIdProto", opset, []protoreflect.FieldNumber{1, 2}},
	} {
		t.Run(c.name, func(t *testing.T) {
			typ := exampleType(t, c.name)
			data := protoc(t, "--encode", typ, []byte(c.text))
			msg := ok(typ.Decode(dynamic.Binary, data))(t)

			same(t, "getDescriptor", string(typ.Descriptor().FullName()), c.name)
			same(t, "getParserForType", msg.Type() == typ, true)
			same(t, "getDefaultInstance", typ.Default().Size(), 0)
			same(t, "newBuilder", ok(typ.NewBuilder().Build())(t).Equal(typ.Default()), true)
			same(t, "findInitializationErrors", len(msg.MissingRequired()), 0)
			same(t, "toString", msg.String(), string(protoc(t, "--decode", typ, data)))
			same(t, "getSerializedSize", msg.Size(), len(data))
			var written bytes.Buffer
			ok(msg.WriteTo(&written))(t)
			same(t, "writeTo", written.Bytes(), data)

			copied := typ.NewBuilder()
			var numbers []protoreflect.FieldNumber
			for field, value := range msg.Fields() {
				numbers = append(numbers, field.Number())
				copied.SetField(field, value)
			}
			same(t, "getAllFields", numbers, c.set)
			twin := ok(copied.BuildPartial())(t)
			same(t, "toByteArray", ok(twin.Encode(dynamic.Binary))(t), data)
			same(t, "equals", []bool{twin.Equal(msg), twin.Equal(typ.Default())}, []bool{true, false})
			same(t, "hashCode", twin.Hash(), msg.Hash())

			cleared := copied.Clone().Clear()
			same(t, "clone", []int{ok(copied.Build())(t).Size(), ok(cleared.Build())(t).Size()}, []int{len(data), 0})

			checkUnknownFields(t, msg, data)
			checkDelimited(t, msg, data)
		})
	}
}

func checkUnknownFields(t *testing.T, msg *dynamic.Message, data []byte) {
	first, second := []byte{15 << 3, 1}, []byte{14 << 3, 2} // varints in fields 15 and 14
	parsed := ok(msg.Type().Decode(dynamic.Binary, slices.Concat(data, first)))(t)
	same(t, "getUnknownFields", parsed.UnknownFields(), first)
	merged := ok(parsed.ToBuilder().MergeUnknownFields(second).Build())(t)
	same(t, "mergeUnknownFields", ok(merged.Encode(dynamic.Binary))(t), slices.Concat(data, first, second))
	replaced := ok(parsed.ToBuilder().SetUnknownFields(second).Build())(t)
	same(t, "setUnknownFields", ok(replaced.Encode(dynamic.Binary))(t), slices.Concat(data, second))
}

func checkDelimited(t *testing.T, msg *dynamic.Message, data []byte) {
	var stream bytes.Buffer
	if err := record.NewWriter(&stream, record.Delimited).Write(record.Record{Data: data}); err != nil {
		t.Fatal(err)
	}
	same(t, "writeDelimitedTo", stream.Bytes(), append([]byte{byte(len(data))}, data...))
	records := record.NewReader(&stream, record.Delimited)
	rec := ok(records.Next())(t)
	same(t, "parseDelimitedFrom", ok(msg.Type().Decode(dynamic.Binary, rec.Data))(t).Equal(msg), true)
	same(t, "mergeDelimitedFrom", ok(msg.Type().NewBuilder().MergeBytes(rec.Data).Build())(t).Equal(msg), true)
	_, err := records.Next()
	same(t, "parseDelimitedFrom at the end", errors.Is(err, io.EOF), true)
}

func TestNewBuilderForField(t *testing.T) {
	cond := exampleType(t, "CondContextDef")
	valuesDef := ok(cond.Resolver().TypeOf(cond.Descriptor().Fields().ByNumber(5).Message()))(t)
	built := ok(cond.NewBuilder().SetField(5, valuesDef.NewBuilder().AddRepeatedField(1, "x")).Build())(t)
	same(t, "newBuilderForField", ok(built.Encode(dynamic.Binary))(t), protoc(t, "--encode", cond, []byte(`values_def { values: "x" }`)))
}
