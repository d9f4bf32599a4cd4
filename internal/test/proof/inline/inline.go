// Package inline makes types and messages from text that stands in a test.
package inline

import (
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/schema"
)

// Type loads a .proto file, and returns its message M. The file is in proto3 unless it names its
// syntax, and it imports the well-known types that have a JSON form of their own.
func Type(t testing.TB, source string) *dynamic.Type {
	t.Helper()
	if !strings.HasPrefix(source, "syntax") {
		source = `syntax = "proto3"; ` + source
	}
	for _, name := range []string{"any", "duration", "struct", "timestamp", "wrappers"} {
		source += ` import "google/protobuf/` + name + `.proto";`
	}
	loader := schema.Loader{Sources: map[string]string{"m.proto": source}, Paths: []string{"m.proto"}}
	set, err := loader.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	typ, err := dynamic.NewResolver(set.Files()...).Type("M")
	if err != nil {
		t.Fatal(err)
	}
	return typ
}

// Text decodes a message in text format.
func Text(t testing.TB, typ *dynamic.Type, text string) *dynamic.Message {
	t.Helper()
	return decode(t, typ, dynamic.Text, text)
}

// Binary decodes a message in binary format.
func Binary(t testing.TB, typ *dynamic.Type, data string) *dynamic.Message {
	t.Helper()
	return decode(t, typ, dynamic.Binary, data)
}

func decode(t testing.TB, typ *dynamic.Type, format dynamic.Format, data string) *dynamic.Message {
	t.Helper()
	m, err := typ.Decode(format, []byte(data), dynamic.AllowPartial())
	if err != nil {
		t.Fatal(err)
	}
	return m
}
