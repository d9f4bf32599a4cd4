package dynamic_test

import (
	"errors"
	"testing"
	"testing/fstest"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/schema"
)

func TestEqualAcrossLoads(t *testing.T) {
	version := func(fields string) *dynamic.Type {
		files := fstest.MapFS{"m.proto": {Data: []byte(`syntax = "proto3"; message M { int32 a = 1; ` + fields + ` }`)}}
		set := must((&schema.Loader{FS: files, Paths: []string{"m.proto"}}).Load(t.Context()))
		return must(dynamic.NewResolver(set.Files()...).Type("M"))
	}
	list := version("repeated int32 b = 2;")
	for _, c := range []struct {
		name, ours, theirs string
		other              *dynamic.Type
		want               bool
	}{
		{"packing, where both know the list", "0801 120107", "1007 0801", version("repeated int32 b = 2;"), true},
		{"another value", "0801 120107", "0801 120108", version("repeated int32 b = 2;"), false},
		{"order, where one lacks the list", "0801 120107", "120107 0801", version(""), true},
		{"packing, where one lacks the list", "0801 120107", "0801 1007", version(""), false},
		{"bytes that only one can read", "120107", "1201ff", version("bytes b = 2;"), false},
	} {
		a, b := must(list.Decode(dynamic.Binary, unhex(c.ours))), must(c.other.Decode(dynamic.Binary, unhex(c.theirs)))
		if a.Equal(b) != c.want || b.Equal(a) != c.want {
			t.Errorf("%s: got %v and %v, want %v", c.name, a.Equal(b), b.Equal(a), c.want)
		}
	}
}

func TestAValueFromAnotherLoadKeepsItsMeaning(t *testing.T) {
	version := func(fields string) *dynamic.Type {
		source := `syntax = "proto3"; import "google/protobuf/any.proto";
			message M { ` + fields + ` } message Outer { repeated M list = 1; google.protobuf.Any any = 2; }`
		set := must((&schema.Loader{FS: fstest.MapFS{"m.proto": {Data: []byte(source)}}, Paths: []string{"m.proto"}}).Load(t.Context()))
		return must(dynamic.NewResolver(set.Files()...).Type("M"))
	}
	const enum = "E e = 1; enum E { Z = 0; "
	for _, c := range []struct {
		from, to, value string
		keeps           bool
	}{
		{"int64 n = 1;", "int32 n = 1;", "n: -5", true},
		{"int64 n = 1;", "int32 n = 1;", "n: 5000000000", false},
		{"int64 n = 1;", "uint64 n = 1;", "n: -5", false},
		{"int32 n = 1;", "sint32 n = 1;", "n: 2", false},
		{"int32 n = 1;", "bool n = 1;", "n: 2", false},
		{"fixed32 n = 1;", "float n = 1;", "n: 2", false},
		{"string s = 1;", "bytes s = 1;", `s: "a"`, true},
		{"string email = 1;", "string phone = 1;", `email: "a"`, false},
		{"string email = 1; int32 n = 2;", "string phone = 1; int32 n = 2;", "n: 1", true},
		{"string email = 1;", "string email = 2;", `email: "a"`, false},
		{"string email = 1;", "", `email: "a"`, true},
		{"repeated string s = 1;", "string s = 1;", `s: ["a", "b"]`, false},
		{"map<int64, string> m = 1;", "map<int32, string> m = 1;", `m { key: 5000000000 }`, false},
		{"map<string, int64> m = 1;", "map<string, int32> m = 1;", `m { value: 5000000000 }`, false},
		{"int32 a = 1; int32 b = 2;", "oneof o { int32 a = 1; int32 b = 2; }", "a: 1 b: 2", false},
		{enum + "A = 1; }", enum + "B = 1; }", "e: A", false},
		{enum + "A = 1; }", enum + "A = 2; }", "e: A", false},
		{enum + "A = 1; }", enum + "}", "e: A", true},
	} {
		from, to := version(c.from), version(c.to)
		m := must(from.Decode(dynamic.Text, []byte(c.value)))
		outer := func(t *dynamic.Type) *dynamic.Builder { return must(t.Resolver().Type("Outer")).NewBuilder() }
		_, copied := to.From(m.Proto())
		_, compared := inspect.Diff(to.Default(), m)
		appended := func(element protoreflect.Message) error {
			b := outer(to)
			b.ProtoReflect().Mutable(b.Type().Descriptor().Fields().ByName("list")).List().Append(protoreflect.ValueOfMessage(element))
			_, err := b.Build()
			return err
		}
		for name, err := range map[string]error{
			"protoreflect": appended(m.Proto()), "protoreflect of a builder": appended(m.ToBuilder().ProtoReflect()),
			"MergeFrom": to.NewBuilder().MergeFrom(m).Err(), "From": copied, "Diff": compared,
			"an element": outer(to).AddRepeatedField("list", m).Err(), "packing": outer(to).SetField("any", m).Err(),
			"a payload": outer(to).MergeFrom(outer(from).SetField("any", m)).Err(),
		} {
			if c.keeps && err != nil || !c.keeps && !errors.Is(err, dynamic.ErrValue) {
				t.Errorf("%s from %s to %s: %s gives %v", c.value, c.from, c.to, name, err)
			}
		}
		if byNumber := must(to.Decode(dynamic.Binary, must(m.Encode(dynamic.Binary)))); m.Equal(byNumber) != c.keeps || byNumber.Equal(m) != c.keeps {
			t.Errorf("%s from %s to %s: Equal gives %v", c.value, c.from, c.to, m.Equal(byNumber))
		}
	}
}
