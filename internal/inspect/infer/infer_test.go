package infer_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/testing/protopack"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/internal/test/yard"
	"github.com/dynpb/dynpb/schema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var rawType = must(inspect.Raw(nil)).Type()

// infer reads the samples as typ.
func infer(typ *dynamic.Type, samples [][]byte, options ...inspect.Option) (string, error) {
	return inspect.Infer(func(yield func(*dynamic.Message) bool) {
		for _, data := range samples {
			yield(must(typ.Decode(dynamic.Binary, data, dynamic.AllowPartial())))
		}
	}, options...)
}

// compiled returns a type of the text of a .proto file.
func compiled(t testing.TB, file, name string) *dynamic.Type {
	t.Helper()
	loader := schema.Loader{FS: fstest.MapFS{"inferred.proto": {Data: []byte(file)}}, Paths: []string{"inferred.proto"}}
	set, err := loader.Load(t.Context())
	if err != nil {
		t.Fatalf("%v in\n%s", err, file)
	}
	return must(dynamic.NewResolver(set.Files()...).Type("." + name))
}

func checkProtocCompiles(t *testing.T, file string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "inferred.proto"), []byte(file), 0o666); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), testenv.Program(t, "protoc-35"), "-I", dir, "-o", filepath.Join(dir, "set"), "inferred.proto").CombinedOutput(); err != nil {
		t.Errorf("protoc: %v\n%s", err, out)
	}
}

// throughJSON returns what a sample is after a trip through JSON, which takes no unknown field.
func throughJSON(t testing.TB, typ *dynamic.Type, data []byte) []byte {
	t.Helper()
	m, err := typ.Decode(dynamic.Binary, data, dynamic.AllowPartial())
	if err != nil {
		t.Fatal(err)
	}
	document, err := m.Encode(dynamic.JSON)
	if err != nil {
		t.Fatal(err)
	}
	return must(must(typ.Decode(dynamic.JSON, document, dynamic.AllowPartial())).Encode(dynamic.Binary))
}

func checkSameAs(t testing.TB, truth *dynamic.Type, before, after []byte) {
	t.Helper()
	a, b := must(truth.Decode(dynamic.Binary, before, dynamic.AllowPartial())), must(truth.Decode(dynamic.Binary, after, dynamic.AllowPartial()))
	if !a.Equal(b) {
		t.Fatalf("the trip through JSON has changed %.1000s", fmt.Sprint(must(inspect.Diff(a, b))))
	}
}

type pack = protopack.Message

func series(n int, sample func(i int) pack) (samples []pack) {
	for i := range n {
		samples = append(samples, sample(i))
	}
	return samples
}

func marshal(samples []pack) (all [][]byte) {
	for _, s := range samples {
		all = append(all, s.Marshal())
	}
	return all
}

var comments = regexp.MustCompile(`\s*//.*|\bsyntax.*`)

func declarations(file string) string {
	return strings.Join(strings.Fields(comments.ReplaceAllString(file, "")), " ")
}

func TestInfer(t *testing.T) {
	fixed32, random := yard.Tag(1, protowire.Fixed32Type), rand.New(rand.NewPCG(1, 2))
	var node func(depth int) pack
	node = func(depth int) pack {
		if depth == 0 {
			return pack{yard.Str(1, "leaf"), yard.Integer(3, 700)}
		}
		return pack{yard.Str(1, "node"), yard.Nested(2, node(depth-1)), yard.Nested(2, node(0))}
	}
	for name, c := range map[string]struct {
		samples      []pack
		want, remark string
	}{
		"one sample makes a field repeated": {[]pack{yard.Str(1, "Oban"), {yard.Str(1, "Uig"), yard.Str(1, "Coll")}, {}}, "repeated string field1 = 1;", `in 2 of 3, up to 2 times; e.g. "Oban"`},
		"one sample rules out text":         {[]pack{yard.Str(1, "Oban"), yard.Str(1, "\xff")}, "optional bytes field1 = 1;", "e.g. 0x4f62616e"},
		"text that parses":                  {[]pack{yard.Str(1, "hi")}, "optional string field1 = 1;", "also reads as a message"},
		"nothing but empty values":          {[]pack{yard.Str(1, "")}, "optional bytes field1 = 1;", "always empty"},
		"a zero is kept":                    {[]pack{yard.Integer(1, 0)}, "optional int64 field1 = 1;", "may be a bool"},
		"a negative number":                 {[]pack{yard.Integer(1, -5)}, "optional int64 field1 = 1;", "e.g. -5"},
		"a time":                            {[]pack{yard.Integer(1, 1700000000)}, "optional int64 field1 = 1;", "(2023-11-14T22:13:20Z)"},
		"zigzag":                            {series(60, func(i int) pack { return pack{yard.Tag(1, protowire.VarintType), protopack.Svarint(i - 15)} }), "optional sint64 field1 = 1;", "e.g. -15"},
		"round numbers are no zigzag":       {series(60, func(i int) pack { return yard.Integer(1, int64(i)*100) }), "optional int64 field1 = 1;", ""},
		"nor are half minutes":              {series(60, func(i int) pack { return yard.Integer(1, int64(i)*30) }), "optional int64 field1 = 1;", ""},
		"a float":                           {[]pack{{fixed32, protopack.Float32(1.5)}}, "optional float field1 = 1;", "e.g. 1.5"},
		"a small fixed number":              {[]pack{{fixed32, protopack.Uint32(7)}}, "optional fixed32 field1 = 1;", "e.g. 7"},
		"JSON would lose a NaN's bits":      {[]pack{{fixed32, protopack.Float32(1.5)}, {fixed32, protopack.Uint32(0x7fc00123)}}, "optional fixed32 field1 = 1;", "NaN"},
		"a negative zero":                   {[]pack{{fixed32, protopack.Float32(math.Copysign(0, -1))}}, "optional float field1 = 1;", ""},
		"packed integers":                   {[]pack{yard.Nested(1, protopack.Varint(3), protopack.Varint(224), protopack.Varint(224))}, "repeated int64 field1 = 1;", "e.g. [3, 224, 224]"},
		"packed floats":                     {[]pack{yard.Nested(1, protopack.Float32(0.1), protopack.Float32(2))}, "repeated float field1 = 1;", "e.g. [0.1, 2]"},
		"packed doubles":                    {[]pack{yard.Nested(1, protopack.Float64(1), protopack.Float64(2.5))}, "repeated double field1 = 1;", "e.g. [1, 2.5]"},
		"a list would join two values":      {[]pack{{yard.Str(1, "\x03\x04"), yard.Str(1, "\x05")}}, "repeated bytes field1 = 1;", ""},
		"random ids": {
			series(50, func(int) pack { return yard.Nested(1, protopack.Uint64(random.Uint64())) }), "optional bytes field1 = 1;", "",
		},
		"a message": {[]pack{yard.Nested(4, yard.Integer(1, 99))}, "Message_4 field4 = 4; } message Message_4 { optional int64 field1 = 1;", ""},
		"bytes that JSON would put in order": {
			[]pack{yard.Nested(4, yard.Str(2, "Oban"), yard.Integer(1, 99))}, "optional bytes field4 = 4; } message Message_4 { optional int64 field1 = 1; optional string field2 = 2;", "reads as Message_4",
		},
		"a long varint in bytes": {
			[]pack{yard.Nested(4, yard.Tag(1, protowire.VarintType), protopack.Denormalized{Count: 1, Value: protopack.Varint(9)})}, "optional bytes field4 = 4; } message Message_4 { optional int64 field1 = 1;", "",
		},
		"a tree": {[]pack{node(4)}, "optional string field1 = 1; repeated Message field2 = 2; optional int64 field3 = 3;", "seen 9 times; recursive"},
		"like numbers with unlike types are no tree": {
			[]pack{yard.Nested(1, yard.Nested(1, yard.Str(1, "deep")))}, "Message_1 field1 = 1; } message Message_1 { Message_1_1 field1 = 1; } message Message_1_1 { optional string field1 = 1;", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			samples := marshal(c.samples)
			file := must(infer(rawType, samples))
			if got := declarations(file); got != "message Message { "+c.want+" }" || !strings.Contains(file, c.remark) {
				t.Errorf("got\n%swant %s and the remark %q", file, c.want, c.remark)
			}
			typ := compiled(t, file, "Message")
			for _, data := range samples {
				if got := throughJSON(t, typ, data); !bytes.Equal(got, data) {
					t.Errorf("%x comes back as %x", data, got)
				}
			}
		})
	}
}

func TestInferAllowsReorderingIfAsked(t *testing.T) {
	partlyPacked := yard.Nested(4, yard.Str(2, "Oban"), yard.Integer(3, 99), yard.Nested(3, protopack.Varint(1), protopack.Varint(2)))
	const want = "message Message { Message_4 field4 = 4; } message Message_4 { optional string field2 = 2; repeated int64 field3 = 3; }"
	if got := declarations(must(infer(rawType, marshal([]pack{partlyPacked}), inspect.AllowReordering()))); got != want {
		t.Errorf("got %s", got)
	}
}

func TestInferSaysWhatNoSchemaExplains(t *testing.T) {
	for want, samples := range map[string][]pack{
		"field 1 of Message has several wire types": {yard.Integer(1, 5), {yard.Tag(1, protowire.Fixed32Type), protopack.Uint32(5)}},
		"field 19000, whose number protobuf":        {yard.Integer(19000, 5)},
		"too many different fields":                 series(2000, func(i int) pack { return yard.Integer(protowire.Number(i+1), 1) }),
	} {
		file, err := infer(rawType, marshal(samples))
		if !errors.Is(err, dynamic.ErrUnknownField) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		compiled(t, file, "Message")
	}
	if _, err := inspect.Infer(nil); !errors.Is(err, dynamic.ErrValue) {
		t.Errorf("with no samples, got %v", err)
	}
}

func TestInferAddsToASchema(t *testing.T) {
	old := compiled(t, `syntax = "proto2"; package a.b; import "google/protobuf/any.proto";
		message Trip {
		  enum Phase { OUT = 1; }
		  optional Phase phase = 1;
		  optional Leg secret = 2 [debug_redact = true];
		  optional google.protobuf.Any extra = 3;
		  optional string field9 = 4 [default = "a\"\xff", json_name = "nine"];
		  extensions 5 to max;
		}
		message Leg {}
		extend Trip { repeated double depth = 6; }`, "a.b.Trip")
	data := pack{
		yard.Integer(1, 7), yard.Nested(2, yard.Str(1, "hunter2")), yard.Nested(3, yard.Str(1, "x/google.other.Tide"), yard.Nested(2, yard.Integer(1, 99))), yard.Integer(9, 99),
	}.Marshal()
	file := must(infer(old, [][]byte{data}))
	for _, want := range []string{
		"PHASE_VALUE_7 = 7;", "optional int64 field9x = 9;", `[json_name = "nine", default = "a\"\377"]`, "repeated double a_b_depth = 6;",
		"message Leg { optional string field1 = 1; }", "message Tide { optional int64 field1 = 1; }", "debug_redact = true",
	} {
		if !strings.Contains(declarations(file), want) || strings.Contains(file, "hunter2") {
			t.Fatalf("want %s and no secret in\n%s", want, file)
		}
	}
	compiled(t, file, "a.b.Trip")
	checkProtocCompiles(t, file)
}

// A decoder checks every entry of a map, even one whose key comes again.
func TestInferExplainsShadowedRecords(t *testing.T) {
	typ := compiled(t, `syntax = "proto3"; message M { map<string, V> m = 1; } message V {}`, "M")
	entry := func(contents string) string { return "\x0a\x09\x0a\x01k\x12\x04\x0a\x02" + contents }
	data := []byte(entry("\xff\xff") + entry("ab"))
	file := must(infer(typ, [][]byte{data}))
	if _, err := compiled(t, file, "M").Decode(dynamic.Binary, data); err != nil {
		t.Errorf("%v under\n%s", err, file)
	}
}

// TestInferredSchemasLoseNothing draws messages with a field of each kind. It infers
// with no schema, with their own, and with one that has none of their fields.
func TestInferredSchemasLoseNothing(t *testing.T) {
	t.Parallel()
	bare, whole := compiled(t, `syntax = "proto3"; package p; message Bare {}`, "p.Bare"), 0
	const rounds = 27
	for seed := range rounds {
		truth := must(yard.Everything().Type("proof." + []string{"proto2", "proto3", "edition"}[seed%3] + ".All"))
		maker := sample.Seeded(seed)
		var samples [][]byte
		for range 1 + seed%5 {
			m := must(truth.Decode(dynamic.Binary, maker.Bytes(maker.Message(truth.Descriptor(), 3)), dynamic.AllowPartial()))
			samples = append(samples, must(m.Encode(dynamic.Binary, dynamic.Canonical(), dynamic.DiscardUnknown())))
		}
		given, name := rawType, "Message"
		if seed/3%3 > 0 {
			given = []*dynamic.Type{bare, truth}[seed/3%3-1]
			name = given.String()
		}
		file, err := infer(given, samples)
		typ := compiled(t, file, name)
		if err != nil {
			t.Logf("seed %d: %v", seed, err)
			continue
		}
		whole++
		for _, data := range samples {
			if given != truth {
				checkSameAs(t, truth, data, throughJSON(t, typ, data))
			} else if problems := slices.Collect(inspect.Check(must(typ.Decode(dynamic.Binary, data, dynamic.AllowPartial())))); slices.ContainsFunc(problems, func(e *dynamic.Error) bool { return !errors.Is(e, dynamic.ErrRequired) }) {
				t.Errorf("seed %d: %v", seed, problems)
			}
		}
		if seed < 9 {
			t.Run("protoc", func(t *testing.T) { checkProtocCompiles(t, file) })
		}
	}
	if whole < rounds*3/4 {
		t.Errorf("only %d of %d sets of samples are explained", whole, rounds)
	}
}

func TestInferKeepsNothingOfAStream(t *testing.T) {
	var heap [2]uint64
	must(inspect.Infer(func(yield func(*dynamic.Message) bool) {
		for round := range heap {
			for i := range 20_000 {
				yield(must(inspect.Raw(yard.Nested(1, yard.Str(1, fmt.Sprint("record ", round, i)), yard.Integer(2, int64(i))).Marshal())))
			}
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heap[round] = stats.HeapAlloc
		}
	}))
	if heap[1] > heap[0]+64<<10 {
		t.Errorf("20,000 more records take the heap from %d to %d bytes", heap[0], heap[1])
	}
}

// FuzzInfer holds the contents of a field to coming back byte for byte, whatever they are taken for.
func FuzzInfer(f *testing.F) {
	f.Add([]byte("\x0a\x04\x0a\x02\x08\x01\x10\x02"), []byte("\x0a\x00\x1b\x08\x01\x1c"))
	f.Add([]byte("\x00\x00\x80\x3f"), []byte("hi"))
	f.Fuzz(func(t *testing.T, x, y []byte) {
		samples := marshal([]pack{yard.Nested(1, protopack.Raw(x)), yard.Nested(1, protopack.Raw(y))})
		typ := compiled(t, must(infer(rawType, samples)), "Message")
		for _, data := range samples {
			if got := throughJSON(t, typ, data); !bytes.Equal(got, data) {
				t.Errorf("%x comes back as %x", data, got)
			}
		}
	})
}
