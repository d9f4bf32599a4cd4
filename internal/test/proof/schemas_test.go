package proof

import (
	"context"
	"sync"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/schema"
)

// syntaxes name the files in testdata. Each has a message All.
var syntaxes = []string{"proto2", "proto3", "edition"}

func loadSchemas() *schema.Set { return must(schema.Load(context.Background(), "testdata")) }

var schemas = sync.OnceValue(loadSchemas)

func allDesc(syntax string) protoreflect.MessageDescriptor {
	for _, file := range schemas().Files() {
		if string(file.Package()) == "proof."+syntax {
			return file.Messages().ByName("All")
		}
	}
	panic("no schema for " + syntax)
}

var resolver = sync.OnceValue(func() *dynamic.Resolver { return dynamic.NewResolver(schemas().Files()...) })

// typeOf returns a type of the test's schemas, or else of generated code.
func typeOf(desc protoreflect.MessageDescriptor) *dynamic.Type {
	if t, err := resolver().TypeOf(desc); err == nil {
		return t
	}
	return must(dynamic.Of(dynamicpb.NewMessage(desc))).Type()
}

func allType(syntax string) *dynamic.Type { return typeOf(allDesc(syntax)) }

func decode(typ *dynamic.Type, data []byte) *dynamic.Message {
	return must(typ.Decode(dynamic.Binary, data, dynamic.AllowPartial()))
}

func encode(m *dynamic.Message, options ...dynamic.Option) []byte {
	return must(m.Encode(dynamic.Binary, append(options, dynamic.AllowPartial())...))
}

func snapshot(r reader) *dynamic.Message {
	if b, ok := r.(*dynamic.Builder); ok {
		return must(b.BuildPartial())
	}
	return r.(*dynamic.Message)
}
