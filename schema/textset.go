package schema

import (
	"bytes"
	"context"
	"fmt"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/internal/load/declare"
	"github.com/dynpb/dynpb/internal/load/protofile"
)

// setToBinary encodes a descriptor set that is in JSON or text. Custom options stand there
// by name, so it reads the set twice: for their definitions, and then with them.
func setToBinary(ctx context.Context, text []byte) ([]byte, error) {
	types := new(protoregistry.Types)
	set, err := parseSet(text, types)
	if err != nil {
		return nil, err
	}
	// What is wrong with the files is for the real load to say.
	if first, err := (&Loader{Descriptors: set, Lazy: true}).Load(ctx); err == nil {
		registerExtensions(types, first)
	}
	set, err = parseSet(text, types)
	if err != nil {
		return nil, err
	}
	return proto.MarshalOptions{AllowPartial: true, Deterministic: true}.Marshal(set)
}

func registerExtensions(types *protoregistry.Types, set *Set) {
	seen := map[string]bool{}
	for symbol := range set.Symbols() {
		if symbol.Kind != ExtensionSymbol || seen[symbol.File] {
			continue
		}
		seen[symbol.File] = true
		files, _ := set.Find("." + string(symbol.Name)) // only a FetchSymbol can fail
		for _, file := range files {
			for d := range declare.All(file) {
				if field, ok := d.(protoreflect.FieldDescriptor); ok && field.IsExtension() {
					_ = types.RegisterExtension(dynamicpb.NewExtensionType(field)) // of rivals, the first serves
				}
			}
		}
	}
}

// parseSet passes over unknown names, such as buf's notes on its image.
func parseSet(text []byte, types *protoregistry.Types) (*descriptorpb.FileDescriptorSet, error) {
	const depth = 2*protofile.MaxDepth + 10 // of the messages, and of an option in the deepest
	unmarshal := prototext.UnmarshalOptions{AllowPartial: true, DiscardUnknown: true, Resolver: types, RecursionLimit: depth}.Unmarshal
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		unmarshal = protojson.UnmarshalOptions{AllowPartial: true, DiscardUnknown: true, Resolver: types, RecursionLimit: depth}.Unmarshal
	}
	set := new(descriptorpb.FileDescriptorSet)
	if err := unmarshal(text, set); err != nil {
		return nil, fmt.Errorf("this is not a schema: it is no descriptor set in JSON or text (%w)", err)
	}
	return set, nil
}
