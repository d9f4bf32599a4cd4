package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/pluginpb"

	"github.com/dynpb/dynpb/internal/bench/library"
)

type goFile = *pluginpb.CodeGeneratorResponse_File

// generate returns the code for a sample's whole schema, as the one package generated/NAME, and with
// lazy also as generated/lazyNAME. The files are named from the root of the module.
func generate(ctx context.Context, sample library.Sample, corpus string, lazy bool) ([]goFile, error) {
	set, err := sample.Schema(ctx, corpus)
	if err != nil {
		return nil, err
	}
	request, options := requestFor(set.Descriptors(), sample.Package())
	standard, err := runPlugin(ctx, "protoc-gen-go", options, request)
	if err != nil {
		return nil, err
	}
	for _, file := range request.GetProtoFile() {
		hideExtensions(&file.Extension, file.GetMessageType())
	}
	vt, err := runPlugin(ctx, "protoc-gen-go-vtproto", options+",features=marshal+unmarshal_unsafe+size", request)
	if err != nil || !lazy {
		return slices.Concat(standard, vt), err
	}
	request, options = requestFor(lazyTwin(set.Descriptors()), "lazy"+sample.Package())
	opaque, err := runPlugin(ctx, "protoc-gen-go", options+",default_api_level=API_OPAQUE", request)
	return slices.Concat(standard, vt, opaque), err
}

// requestFor returns the request and the options that put a set's code into one package.
func requestFor(set *descriptorpb.FileDescriptorSet, name string) (request *pluginpb.CodeGeneratorRequest, options string) {
	request, options = &pluginpb.CodeGeneratorRequest{ProtoFile: proto.CloneOf(set).GetFile()}, "module="+module
	var own []*descriptorpb.FileDescriptorProto
	renamed := map[string]string{}
	for _, file := range request.GetProtoFile() {
		// In one folder, files need names of their own.
		if !strings.HasPrefix(file.GetName(), "google/protobuf/") {
			own, renamed[file.GetName()] = append(own, file), name+"/"+strings.ReplaceAll(file.GetName(), "/", "_")
		}
	}
	taken := map[string]bool{}
	for i, file := range slices.Backward(own) {
		// An import that has a message of the same name as a later file gets a package of its own.
		goPackage := name
		for _, message := range file.GetMessageType() {
			if taken[message.GetName()] {
				goPackage = name + strconv.Itoa(i)
			}
			taken[message.GetName()] = true
		}
		file.Name = new(renamed[file.GetName()])
		for i, path := range file.GetDependency() {
			file.Dependency[i] = cmp.Or(renamed[path], path)
		}
		request.FileToGenerate = append(request.FileToGenerate, file.GetName())
		options += fmt.Sprintf(",M%s=%s/generated/%s;%[3]s", file.GetName(), module, goPackage)
	}
	return request, options
}

// lazyTwin returns the set with every field of a message type marked lazy. Its packages have other
// names, since one program registers both.
func lazyTwin(set *descriptorpb.FileDescriptorSet) *descriptorpb.FileDescriptorSet {
	set = proto.CloneOf(set)
	var mark func(messages []*descriptorpb.DescriptorProto)
	mark = func(messages []*descriptorpb.DescriptorProto) {
		for _, message := range messages {
			mark(message.GetNestedType())
			for _, field := range message.GetField() {
				if field.TypeName != nil && !strings.HasPrefix(field.GetTypeName(), ".google.protobuf.") {
					field.TypeName = new(".lazy" + field.GetTypeName())
				}
				isMap := message.GetOptions().GetMapEntry() || strings.HasSuffix(field.GetTypeName(), "Entry")
				if field.GetType() == descriptorpb.FieldDescriptorProto_TYPE_MESSAGE && !isMap && field.OneofIndex == nil {
					field.Options = cmp.Or(field.Options, new(descriptorpb.FieldOptions))
					field.Options.Lazy = new(true)
				}
			}
		}
	}
	for _, file := range set.GetFile() {
		if file.GetPackage() != "google.protobuf" {
			file.Package = new("lazy." + file.GetPackage())
			mark(file.GetMessageType())
		}
	}
	return set
}

// hideExtensions removes every extension and extension range. vtprotobuf loses data in
// a message that has extensions. Without them it keeps their bytes as unknown fields,
// which gives the right answer and spares it their decoding.
func hideExtensions(extensions *[]*descriptorpb.FieldDescriptorProto, messages []*descriptorpb.DescriptorProto) {
	*extensions = nil
	for _, message := range messages {
		message.ExtensionRange = nil
		hideExtensions(&message.Extension, message.GetNestedType())
	}
}

// runPlugin runs a protoc plugin, at the version that go.mod names.
func runPlugin(ctx context.Context, plugin, options string, request *pluginpb.CodeGeneratorRequest) ([]goFile, error) {
	request.Parameter = &options
	input, err := proto.Marshal(request)
	if err != nil {
		return nil, err
	}
	cmd := command(ctx, "go", "tool", plugin)
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", plugin, err)
	}
	response := new(pluginpb.CodeGeneratorResponse)
	if err := proto.Unmarshal(output, response); err != nil {
		return nil, err
	}
	if response.Error != nil {
		return nil, errors.New(plugin + ": " + response.GetError())
	}
	return response.GetFile(), nil
}
