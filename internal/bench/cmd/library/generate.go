package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/pluginpb"

	"github.com/dynpb/dynpb/internal/bench/library"
)

type goFile = *pluginpb.CodeGeneratorResponse_File

// generate returns the code for a sample's whole schema, as the one package
// generated/NAME. The files are named from the root of the module.
func generate(ctx context.Context, sample library.Sample, corpus string) ([]goFile, error) {
	set, err := sample.Schema(ctx, corpus)
	if err != nil {
		return nil, err
	}
	request := &pluginpb.CodeGeneratorRequest{ProtoFile: set.Descriptors().GetFile()}
	options := "module=" + module
	for _, file := range request.GetProtoFile() {
		if !strings.HasPrefix(file.GetName(), "google/protobuf/") {
			request.FileToGenerate = append(request.FileToGenerate, file.GetName())
			options += fmt.Sprintf(",M%s=%s/generated/%s;%[3]s", file.GetName(), module, sample.Name)
		}
	}
	standard, err := runPlugin(ctx, "protoc-gen-go", options, request)
	if err != nil {
		return nil, err
	}
	for _, file := range request.GetProtoFile() {
		hideExtensions(&file.Extension, file.GetMessageType())
	}
	vt, err := runPlugin(ctx, "protoc-gen-go-vtproto", options+",features=marshal+unmarshal_unsafe+size", request)
	return slices.Concat(standard, vt), err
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
