package dynamic_test

import (
	"testing"
	"testing/fstest"

	"github.com/dynpb/dynpb/dynamic"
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
