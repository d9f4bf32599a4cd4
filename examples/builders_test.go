package examples_test

import (
	"bytes"
	"errors"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/registry"
)

type builder = *dynamic.Builder

// A write is one method of a generated Java builder, done here.
type write struct {
	java  string
	start string // in text format, as is want
	do    func(builder)
	want  string
}

func set(field, value any) func(builder) {
	return func(b builder) { b.SetField(field, value) }
}

func unset(field any) func(builder) {
	return func(b builder) { b.ClearField(field) }
}

func add(field any, values ...any) func(builder) {
	return func(b builder) { b.AddRepeatedField(field, values...) }
}

func field(b builder, name protoreflect.Name) protoreflect.FieldDescriptor {
	return b.Type().Descriptor().Fields().ByName(name)
}

// loop is a ControlFlowContextDef that holds a WhileContextDef.
func loop(name string) map[string]any {
	return map[string]any{"while_ctxt": map[string]any{"context_name": name}}
}

const (
	file  = `file_path: "a.py" host_name: "h" `
	lines = `lines: ["x", "y"] `
	opset = `domain: "ai.onnx.ml" version: 3 `
	defs  = `values_def { values: "x" external_values { key: "k" value: "v" } } `
	loopA = `nested_contexts { while_ctxt { context_name: "a" } } `
	loopB = `nested_contexts { while_ctxt { context_name: "b" } } `
	loopC = `nested_contexts { while_ctxt { context_name: "c" } } `
)

var writes = map[string][]write{
	"BinSummary": {
		{"setBin", ``, set("bin", -1), `bin: -1`},
		{"setBin to zero", `bin: 3`, set("bin", 0), ``},
		{"setTotalBytesInUse", `bin: 3`, set("total_bytes_in_use", int64(1)<<40), `bin: 3 total_bytes_in_use: 1099511627776`},
		{"setTotalBytesInBin", ``, set("totalBytesInBin", 512), `total_bytes_in_bin: 512`},
		{"setTotalChunksInUse", `total_chunks_in_use: 1`, set(4, 2), `total_chunks_in_use: 2`},
		{"setTotalChunksInBin", ``, set("total_chunks_in_bin", uint8(9)), `total_chunks_in_bin: 9`},
		{"clearBin", `bin: 3 total_bytes_in_use: 1`, unset("bin"), `total_bytes_in_use: 1`},
		{"clearTotalBytesInUse", `bin: 3 total_bytes_in_use: 1`, unset("total_bytes_in_use"), `bin: 3`},
		{"clearTotalBytesInBin", `bin: 3 total_bytes_in_bin: 1`, unset("total_bytes_in_bin"), `bin: 3`},
		{"clearTotalChunksInUse", `bin: 3 total_chunks_in_use: 1`, unset("total_chunks_in_use"), `bin: 3`},
		{"clearTotalChunksInBin", `bin: 3 total_chunks_in_bin: 1`, unset("total_chunks_in_bin"), `bin: 3`},
		{"setField", `total_bytes_in_use: 1`, func(b builder) { b.SetField(field(b, "bin"), 7) }, `bin: 7 total_bytes_in_use: 1`},
		{"clearField", `bin: 7`, func(b builder) { b.ClearField(field(b, "bin")) }, ``},
		{"clear", `bin: 7 total_bytes_in_use: 1`, func(b builder) { b.Clear() }, ``},
		{
			"mergeFrom(message) passes over zeros", `bin: 7 total_bytes_in_use: 1`,
			func(b builder) { b.MergeFrom(b.Type().NewBuilder().SetField("bin", 0).SetField(2, 5)) },
			`bin: 7 total_bytes_in_use: 5`,
		},
		{
			"mergeFrom(bytes) takes a written zero", `bin: 7 total_bytes_in_use: 1`,
			func(b builder) { b.MergeBytes([]byte{1 << 3, 0, 2 << 3, 5}) },
			`total_bytes_in_use: 5`,
		},
	},
	"SourceFile": {
		{"setFilePath", file, set("file_path", "η.py"), `file_path: "η.py" host_name: "h"`},
		{"setFilePathBytes", ``, set("file_path", []byte("b.py")), `file_path: "b.py"`},
		{"clearFilePath", file, unset("file_path"), `host_name: "h"`},
		{"setHostName", lines, set("host_name", "g"), `host_name: "g"` + lines},
		{"setHostNameBytes", ``, set("host_name", []byte("g")), `host_name: "g"`},
		{"clearHostName", file, unset("host_name"), `file_path: "a.py"`},
		{"addLines", lines, add("lines", ""), `lines: ["x", "y", ""]`},
		{"addLinesBytes", lines, add("lines", []byte("z")), `lines: ["x", "y", "z"]`},
		{"addAllLines", file, add("lines", []string{"x", "y"}), file + lines},
		{"setLines", lines, set("lines[1]", "z"), `lines: ["x", "z"]`},
		{"clearLines", file + lines, unset("lines"), file},
		{"setField on a list", lines, set("lines", []string{"z"}), `lines: "z"`},
		{"addRepeatedField", lines, func(b builder) { b.AddRepeatedField(field(b, "lines"), "z") }, `lines: ["x", "y", "z"]`},
		{"setRepeatedField", lines, func(b builder) { b.SetRepeatedField(field(b, "lines"), 0, "z") }, `lines: ["z", "y"]`},
		{"clear", file + lines, func(b builder) { b.Clear() }, ``},
		{
			"mergeFrom(message)", file + lines,
			func(b builder) { b.MergeFrom(map[string]any{"host_name": "g", "lines": []string{"z"}}) },
			`file_path: "a.py" host_name: "g" lines: ["x", "y", "z"]`,
		},
		{"mergeFrom(bytes)", lines, func(b builder) { b.MergeBytes([]byte("\x1a\x01z")) }, `lines: ["x", "y", "z"]`},
	},
	"OperatorSetIdProto": {
		{"setDomain keeps an empty string", opset, set("domain", ""), `domain: "" version: 3`},
		{"setDomainBytes takes any bytes in proto2", ``, set("domain", []byte{0xff}), `domain: "\xff"`},
		{"clearDomain", opset, unset("domain"), `version: 3`},
		{"setVersion keeps a zero", ``, set("version", 0), `version: 0`},
		{"clearVersion", opset, unset("version"), `domain: "ai.onnx.ml"`},
		{"setField", opset, func(b builder) { b.SetField(field(b, "version"), 4) }, `domain: "ai.onnx.ml" version: 4`},
		{"clearField", opset, func(b builder) { b.ClearField(field(b, "domain")) }, `version: 3`},
		{"clear", opset, func(b builder) { b.Clear() }, ``},
		{
			"mergeFrom(message) takes a set zero", opset,
			func(b builder) { b.MergeFrom(map[string]any{"version": 0}) },
			`domain: "ai.onnx.ml" version: 0`,
		},
		{"mergeFrom(bytes)", opset, func(b builder) { b.MergeBytes([]byte("\x0a\x00")) }, `domain: "" version: 3`},
	},
	"CondContextDef": {
		{"setContextName", ``, set("context_name", "c"), `context_name: "c"`},
		{"setContextNameBytes", ``, set("context_name", []byte("c")), `context_name: "c"`},
		{"clearContextName", `context_name: "c" branch: 1`, unset("context_name"), `branch: 1`},
		{"setPredName", ``, set("pred_name", "p"), `pred_name: "p"`},
		{"setPredNameBytes", ``, set("pred_name", []byte("p")), `pred_name: "p"`},
		{"clearPredName", `pred_name: "p" branch: 1`, unset("pred_name"), `branch: 1`},
		{"setPivotName", ``, set("pivot_name", "v"), `pivot_name: "v"`},
		{"setPivotNameBytes", ``, set("pivot_name", []byte("v")), `pivot_name: "v"`},
		{"clearPivotName", `pivot_name: "v" branch: 1`, unset("pivot_name"), `branch: 1`},
		{"setBranch", defs, set("branch", 1), `branch: 1 ` + defs},
		{"clearBranch", `branch: 1 ` + defs, unset("branch"), defs},
		{"setValuesDef", defs, set("values_def", map[string]any{"values": []string{"y"}}), `values_def { values: "y" }`},
		{
			"setValuesDef(builder) takes a snapshot", ``,
			func(b builder) {
				other := b.Clone().FieldBuilder("values_def").AddRepeatedField("values", "y")
				b.SetField("values_def", other)
				other.AddRepeatedField("values", "late")
			},
			`values_def { values: "y" }`,
		},
		{
			"mergeValuesDef", defs,
			func(b builder) {
				b.FieldBuilder("values_def").MergeFrom(map[string]any{
					"values": []string{"y"}, "external_values": map[string]string{"k": "w"},
				})
			},
			`values_def { values: ["x", "y"] external_values { key: "k" value: "w" } }`,
		},
		{"clearValuesDef", defs + loopA, unset("values_def"), loopA},
		{"getValuesDefBuilder sets the field", ``, func(b builder) { b.FieldBuilder("values_def") }, `values_def {}`},
		{
			"putExternalValues", ``, set(`values_def.external_values["k"]`, "v"),
			`values_def { external_values { key: "k" value: "v" } }`,
		},
		{
			"putAllExternalValues", defs, add("values_def.external_values", map[string]string{"k": "w", "l": "u"}),
			`values_def { values: "x" external_values { key: "k" value: "w" } external_values { key: "l" value: "u" } }`,
		},
		{"removeExternalValues", defs, unset(`values_def.external_values["k"]`), `values_def { values: "x" }`},
		{"addNestedContexts", loopA, add("nested_contexts", loop("b")), loopA + loopB},
		{
			"addNestedContexts(index)", loopA + loopC,
			func(b builder) { b.InsertRepeatedField("nested_contexts", 1, loop("b")) },
			loopA + loopB + loopC,
		},
		{"addAllNestedContexts", loopA, add("nested_contexts", loop("b"), loop("c")), loopA + loopB + loopC},
		{"setNestedContexts", loopA + loopB, set("nested_contexts[0]", loop("c")), loopC + loopB},
		{"removeNestedContexts", loopA + loopB + loopC, unset("nested_contexts[1]"), loopA + loopC},
		{"clearNestedContexts", defs + loopA + loopB, unset("nested_contexts"), defs},
		{
			"getNestedContextsBuilder outlives a sibling", loopA + loopB,
			func(b builder) {
				second := b.FieldBuilder("nested_contexts[1]")
				b.ClearField("nested_contexts[0]")
				second.SetField("while_ctxt.context_name", "c")
			},
			loopC,
		},
		{
			"addNestedContextsBuilder", loopA,
			func(b builder) { b.AddFieldBuilder("nested_contexts").SetField("while_ctxt.context_name", "b") },
			loopA + loopB,
		},
		{
			"addNestedContextsBuilder(index)", loopB,
			func(b builder) {
				b.InsertRepeatedField("nested_contexts", 0, map[string]any{}).
					FieldBuilder("nested_contexts[0]").SetField("while_ctxt.context_name", "a")
			},
			loopA + loopB,
		},
		{"getNestedContextsBuilderList", loopA + loopB, set("nested_contexts[*].while_ctxt.context_name", "c"), loopC + loopC},
		{"setCondCtxt clears its sibling", loopA, set("nested_contexts[0].cond_ctxt.branch", 1), `nested_contexts { cond_ctxt { branch: 1 } }`},
		{"clearOneof", loopA, func(b builder) { b.FieldBuilder("nested_contexts[0]").ClearOneof("ctxt") }, `nested_contexts {}`},
		{"clear", `branch: 1 ` + defs + loopA, func(b builder) { b.Clear() }, ``},
		{
			"mergeFrom(message)", `values_def { values: "x" }` + loopA,
			func(b builder) {
				b.MergeFrom(b.Type().NewBuilder().AddRepeatedField("values_def.values", "y").AddRepeatedField("nested_contexts", loop("b")))
			},
			`values_def { values: ["x", "y"] }` + loopA + loopB,
		},
		{"mergeFrom(bytes)", `values_def { values: "x" }`, func(b builder) { b.MergeBytes([]byte("\x2a\x03\x0a\x01y")) }, `values_def { values: ["x", "y"] }`},
	},
}

// Each write starts from protoc's bytes, and must end at protoc's bytes.
func TestWrites(t *testing.T) {
	reg := ok(registry.Load(t.Context(), "protos"))(t)
	for name, cases := range writes {
		typ := ok(reg.Type(name))(t)
		for _, c := range cases {
			t.Run(name+"/"+c.java, func(t *testing.T) {
				before, want := protoc(t, "--encode", typ, []byte(c.start)), protoc(t, "--encode", typ, []byte(c.want))
				start := ok(typ.Decode(dynamic.Binary, before))(t)
				b := start.ToBuilder()
				c.do(b)
				built := ok(b.Build())(t)
				if got := ok(built.Encode(dynamic.Binary))(t); !bytes.Equal(got, want) {
					t.Errorf("got %x, want %x:\n%v", got, want, built)
				}
				if got := ok(start.Encode(dynamic.Binary))(t); !bytes.Equal(got, before) {
					t.Errorf("the message that the builder came from changed to %x", got)
				}
			})
		}
	}
}

// Where Java throws, or would not compile, the builder keeps an error and its content.
func TestRefusedWrites(t *testing.T) {
	reg := ok(registry.Load(t.Context(), "protos"))(t)
	for _, c := range []struct {
		typ, what, start string
		do               func(builder)
		want             error
	}{
		{"BinSummary", "a long for an int", `bin: 1`, set("bin", int64(1)<<31), dynamic.ErrValue},
		{"BinSummary", "a string for an int", `bin: 1`, set("bin", "2"), dynamic.ErrValue},
		{"BinSummary", "adding to a scalar", `bin: 1`, add("bin", 2), dynamic.ErrPath},
		{"SourceFile", "null", file, set("file_path", nil), dynamic.ErrValue},
		{"SourceFile", "bytes that are not UTF-8", file, set("file_path", []byte{0xff}), dynamic.ErrValue},
		{"SourceFile", "null among many", lines, add("lines", "z", nil), dynamic.ErrValue},
		{"SourceFile", "an index out of range", lines, set("lines[2]", "z"), dynamic.ErrNotFound},
		{"OperatorSetIdProto", "a misspelt name", opset, set("versions", 1), dynamic.ErrName},
		{"OperatorSetIdProto", "damaged bytes", opset, func(b builder) { b.MergeBytes([]byte("\x10\x04\x0a\x05a")) }, dynamic.ErrMalformed},
		{"CondContextDef", "a message of another type", defs, func(b builder) { b.SetField("values_def", b.Clone()) }, dynamic.ErrValue},
	} {
		t.Run(c.typ+"/"+c.what, func(t *testing.T) {
			start := ok(ok(reg.Type(c.typ))(t).Decode(dynamic.Text, []byte(c.start)))(t)
			b := start.ToBuilder()
			c.do(b)
			if _, err := b.Build(); !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
			if left, err := b.GetField("."); !errors.Is(err, c.want) {
				t.Errorf("the builder still gives\n%v", left)
			}
		})
	}
}
