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

// setToBinary encodes a descriptor set that is in JSON or text. Those formats give custom options
// by name, so the set is read twice: first to find their definitions, and then to encode them.
func setToBinary(ctx context.Context, text []byte) ([]byte, error) {
	types := new(protoregistry.Types)
	set, err := parseSet(text, types)
	if err != nil {
		return nil, err
	}
	// An error is ignored here, because the real load reports it.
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
					_ = types.RegisterExtension(dynamicpb.NewExtensionType(field)) // if two extensions clash, the first is kept
				}
			}
		}
	}
}

// parseSet passes over unknown names, such as buf's notes on its image.
func parseSet(text []byte, types *protoregistry.Types) (*descriptorpb.FileDescriptorSet, error) {
	const depth = 2*protofile.MaxDepth + 10 // nested messages, and an option's value in the deepest of them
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
