package schema_test

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/schema"
)

func comment(d protoreflect.Descriptor) string {
	return d.ParentFile().SourceLocations().ByDescriptor(d).LeadingComments
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "// A header.\n\nsyntax = \"proto2\";\n\n// A crate.\nmessage Crate {\n  optional string label = 1;\n}\n"
	utf16LE := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(clean)) {
		utf16LE = binary.LittleEndian.AppendUint16(utf16LE, unit)
	}
	for name, text := range map[string]string{
		"BOM":             "\uFEFF" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"Latin-1":         strings.Replace(clean, "header", "h\xe9ader /* \xa9", 1) + "/* \xfc */",
		"BOM and Latin-1": "\uFEFF" + strings.Replace(clean, "header", "h\xe9ader", 1),
		"UTF-16":          string(utf16LE),
		"no last newline": clean + "// the end",
	} {
		t.Run(name, func(t *testing.T) {
			fsys := tree{"a.proto": ""}.fs()
			fsys["a.proto"].Data = []byte(text)
			crate := message(t, load(t, &schema.Loader{FS: fsys, Paths: []string{"."}}), "Crate")
			equal(t, "comment", comment(crate), " A crate.\n")
			equal(t, "field", crate.Fields().Get(0).Name(), "label")
		})
	}
}

func TestLatin1InAStringKeepsItsBytes(t *testing.T) {
	fsys := tree{"a.proto": "syntax = \"proto2\"; message A { optional bytes b = 1 [default = \"\xe91\xc3\xa9\"]; }"}.fs()
	field := message(t, load(t, &schema.Loader{FS: fsys, Paths: []string{"."}}), "A").Fields().Get(0)
	equal(t, "default", field.Default().Bytes(), []byte("\xe91\xc3\xa9"))
}

func TestDiscardComments(t *testing.T) {
	fsys := tree{"a.proto": "\n// Kept?\nmessage A {}"}.fs()
	equal(t, "comment", comment(message(t, load(t, &schema.Loader{FS: fsys, Paths: []string{"."}, DiscardComments: true}), "A")), "")
}

func TestEdition2024Case(t *testing.T) {
	set, err := schema.Load(t.Context(), testenv.Repo("testdata/cases/edition-2024/proto"))
	check(t, err)
	fields := message(t, set, "Crate").Fields()
	equal(t, "mass has presence", fields.ByName("mass").HasPresence(), true)
	equal(t, "the kind of lid", fields.ByName("lid").Kind(), protoreflect.GroupKind)
}

func TestMessageSet(t *testing.T) {
	fsys := tree{
		"set.proto": `syntax = "proto2"; message Bag { option message_set_wire_format = true; extensions 4 to max; }`,
		"item.proto": `syntax = "proto2"; import "set.proto";
			message Item { extend Bag { optional Item far = 2000000000; optional Item near = 5; } optional int32 n = 1; }`,
	}.fs()
	set := load(t, &schema.Loader{FS: fsys, Paths: []string{"."}})
	for _, set := range []*schema.Set{set, load(t, &schema.Loader{Descriptors: set.Descriptors()})} {
		item := []byte{0x0b, 0x10, 0x05, 0x1a, 0x02, 0x08, 0x07, 0x0c} // type_id 5, message {n: 7}
		bag := dynamicpb.NewMessage(message(t, set, "Bag"))
		check(t, proto.Unmarshal(item, bag))
		equal(t, "unknown fields", []byte(bag.GetUnknown()), item)

		written := set.Descriptors().File
		equal(t, "the option as written", written[0].MessageType[0].GetOptions().GetMessageSetWireFormat(), true)
		equal(t, "the extensions as written", len(written[1].MessageType[0].Extension), 2)
	}
}

func TestCustomOptions(t *testing.T) {
	fsys := tree{
		"rule.proto": `import "google/protobuf/descriptor.proto";
			message Rule { int32 longest = 1; } extend google.protobuf.FieldOptions { Rule rule = 50000; }`,
		"rival.proto": `import "google/protobuf/descriptor.proto"; extend google.protobuf.FieldOptions { string other = 50000; }`,
		"a.proto": `import "rule.proto"; import "google/protobuf/descriptor.proto";
			extend google.protobuf.MessageOptions { string table = 50000; }
			message A { option (table) = "crates"; string label = 1 [(rule).longest = 20, deprecated = true]; }`,
	}.fs()
	set := load(t, &schema.Loader{FS: fsys, Paths: []string{"rival.proto", "a.proto"}})
	for _, set := range []*schema.Set{set, load(t, &schema.Loader{Descriptors: set.Descriptors()})} {
		a := message(t, set, "A")
		table := dynamicpb.NewExtensionType(a.ParentFile().Extensions().Get(0))
		equal(t, "(table)", proto.GetExtension(a.Options(), table), any("crates"))

		options := a.Fields().Get(0).Options().(*descriptorpb.FieldOptions)
		rule := dynamicpb.NewExtensionType(message(t, set, "Rule").ParentFile().Extensions().Get(0))
		if !proto.HasExtension(options, rule) {
			t.Fatal("(rule) is not set")
		}
		value := proto.GetExtension(options, rule).(proto.Message).ProtoReflect()
		equal(t, "(rule).longest", value.Get(value.Descriptor().Fields().Get(0)).Int(), 20)
		equal(t, "deprecated", options.GetDeprecated(), true)
	}
}

// depot is a schema with something of everything that one file can take from another.
var depot = tree{
	"base/rule.proto": `syntax = "proto2"; package base; import "google/protobuf/descriptor.proto";
		message Rule { optional int32 longest = 1; } extend google.protobuf.FieldOptions { optional Rule rule = 50000; }`,
	"base/crate.proto": `syntax = "proto2"; package base; import public "base/rule.proto"; import "google/protobuf/timestamp.proto";
		message Crate {
			enum Grade { FINE = 1; POOR = 2; }
			optional string label = 1 [(rule).longest = 20]; optional google.protobuf.Timestamp at = 2;
			map<string, int32> counts = 3; optional group Lid = 4 { optional int32 nails = 1; }
			extensions 100 to 199;
		}`,
	"base/shelf.proto": `edition = "2024"; package base; message Shelf { export enum Side { SIDE_LEFT = 0; } }`,
	"load.proto": `syntax = "proto2"; import "base/crate.proto"; import "base/shelf.proto";
		message Load {
			repeated base.Crate crates = 1 [(base.rule).longest = 3];
			optional base.Crate.Grade grade = 2 [default = POOR]; optional base.Crate.Lid lid = 3; optional base.Shelf.Side side = 4;
		}
		extend base.Crate { optional int32 row = 100; }`,
}

// setOf returns the bytes of a descriptor set of depot, with the files whose names start with one of keep.
func setOf(t *testing.T, keep ...string) string {
	set := load(t, &schema.Loader{FS: depot.fs(), Paths: []string{"load.proto"}}).Descriptors()
	set.File = slices.DeleteFunc(set.File, func(file *descriptorpb.FileDescriptorProto) bool {
		return !slices.ContainsFunc(keep, func(prefix string) bool { return strings.HasPrefix(file.GetName(), prefix) })
	})
	slices.Reverse(set.File)
	data, err := proto.Marshal(set)
	check(t, err)
	return string(data)
}

func TestDescriptorSets(t *testing.T) {
	files := tree{
		"all.binpb": setOf(t, ""), "twice.binpb": setOf(t, "") + setOf(t, ""),
		"base.pb": setOf(t, "base/"), "load.desc": setOf(t, "load"), "alone/load.proto": depot["load.proto"],
	}
	for name, text := range depot {
		files["src/"+name] = text
	}
	for _, given := range []string{
		"all.binpb", "all.binpb all.binpb", "twice.binpb", "load.desc base.pb", "all.binpb base.pb",
		"alone base.pb", "load.desc src/base", "all.binpb src", "src all.binpb",
	} {
		t.Run(given, func(t *testing.T) {
			set := load(t, &schema.Loader{FS: files.fs(), Paths: strings.Fields(given)})
			equal(t, "files", sorted(paths(set.Files())), []string{
				"base/crate.proto", "base/rule.proto", "base/shelf.proto",
				"google/protobuf/descriptor.proto", "google/protobuf/timestamp.proto", "load.proto",
			})
			fields := message(t, set, "Load").Fields()
			if fields.Get(0).Message() != message(t, set, "Crate") {
				t.Error("Load.crates is not the set's Crate")
			}
			equal(t, "the default grade", fields.Get(1).Default().Enum(), 2)
		})
	}

	set := load(t, &schema.Loader{FS: files.fs(), Paths: []string{"all.binpb"}})
	equal(t, "named", paths(set.Requested()), []string{"load.proto"})

	_, err := (&schema.Loader{FS: files.fs(), Paths: []string{"load.desc"}, Lenient: true}).Load(t.Context())
	wantError(t, err, `load.desc(load.proto): import "base/crate.proto" was not found, so base.Crate is not defined`)
}

func TestSetWithoutAnImportOfOptions(t *testing.T) {
	loader := &schema.Loader{FS: tree{"a.binpb": setOf(t, "base/crate")}.fs(), Paths: []string{"a.binpb"}}
	_, err := loader.Load(t.Context())
	wantError(t, err, `import "base/rule.proto" was not found`)

	loader.Lenient = true
	set := load(t, loader)
	equal(t, "warnings", len(set.Warnings()), 1)
	load(t, &schema.Loader{Descriptors: set.Descriptors()})
}

func TestBadDescriptors(t *testing.T) {
	type file = descriptorpb.FileDescriptorProto
	deep := &descriptorpb.DescriptorProto{Name: new("A")}
	for range 200 {
		deep = &descriptorpb.DescriptorProto{Name: new("A"), NestedType: []*descriptorpb.DescriptorProto{deep}}
	}
	for want, bad := range map[string]*file{
		"not a schema":    nil,
		"cycle":           {Name: new("a"), Dependency: []string{"a"}},
		"invalid package": {Name: new("a"), Package: new("1 2")},
		"recursion depth": {Name: new("a"), MessageType: []*descriptorpb.DescriptorProto{deep}},
		"not supported": {
			Name: new("cmd/protoc-gen-go/testdata/a"), Syntax: new("editions"), Edition: descriptorpb.Edition_EDITION_1_TEST_ONLY.Enum(),
		},
	} {
		_, err := (&schema.Loader{Descriptors: &descriptorpb.FileDescriptorSet{File: []*file{bad}}}).Load(t.Context())
		wantError(t, err, want)
	}
}

func TestSetCannotBeChanged(t *testing.T) {
	set := load(t, &schema.Loader{FS: tree{"a.proto": `import "gone.proto";`}.fs(), Paths: []string{"."}, Lenient: true})
	set.Files()[0], set.Requested()[0], set.Descriptors().File[0].Name, set.Warnings()[0].Line = nil, nil, nil, 0
	equal(t, "names", []string{set.Files()[0].Path(), set.Requested()[0].Path(), set.Descriptors().File[0].GetName()},
		[]string{"a.proto", "a.proto", "a.proto"})
	equal(t, "line", set.Warnings()[0].Line, 1)
}

func TestLoadAgainAndConcurrently(t *testing.T) {
	fsys := tree{"r/a.proto": `import "b.proto";`, "b.proto": "message B {}"}.fs()
	loader := &schema.Loader{FS: fsys, Paths: []string{"r"}}
	last := load(t, loader)

	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if set, err := loader.Load(t.Context()); set != last {
				t.Errorf("unchanged files gave another Set (error %v)", err)
			}
		})
	}
	group.Wait()

	for what, change := range map[string]tree{"an import edited": {"b.proto": "message C {}"}, "a file added": {"r/new.proto": ""}} {
		for name, file := range change.fs() {
			fsys[name] = file
		}
		if set := load(t, loader); set == last {
			t.Errorf("%s gave the same Set", what)
		} else {
			last = set
		}
	}
}

// Loads share the compiler's table of names, which must not keep them all.
func TestLoadsLeaveNothingBehind(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	heap() // a pool outlasts one collection
	before := heap()
	for i := range 500 { // 20 MB of different names
		var text strings.Builder
		for j := range 40 {
			fmt.Fprintf(&text, "message M%d_%d%s {}", i, j, strings.Repeat("x", 980))
		}
		load(t, &schema.Loader{Sources: map[string]string{"a.proto": text.String()}, DiscardComments: true})
	}
	if grown := heap() - before; grown > 8<<20 {
		t.Errorf("the heap has grown by %d bytes", grown)
	}
	if kept := heap() - before; kept > 200<<10 {
		t.Errorf("%d bytes are still kept after a second collection", kept)
	}
}
