package grpcsource

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	reflection "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/declare"
	"github.com/dynpb/dynpb/internal/load/locate"
	"github.com/dynpb/dynpb/internal/load/protofile"
)

type (
	request  = reflection.ServerReflectionRequest
	response = reflection.ServerReflectionResponse
)

// A collector fetches files from a server, over one stream if the server keeps it open.
type collector struct {
	open   func() (grpc.ClientStream, error)
	stream grpc.ClientStream // nil until it is needed
	files  []*descriptorpb.FileDescriptorProto
	known  map[string]bool // the names of files
	homes  homes
	size   int

	notFound bool // the server has answered a request with that code
}

// newCollector returns a collector that lasts as long as ctx.
func (s *Source) newCollector(ctx context.Context, method string) *collector {
	outgoing, _ := metadata.FromOutgoingContext(ctx)
	ctx = metadata.NewOutgoingContext(ctx, metadata.Join(outgoing, s.Header))
	return &collector{known: map[string]bool{}, homes: homes{}, open: func() (grpc.ClientStream, error) {
		kind := &grpc.StreamDesc{ServerStreams: true, ClientStreams: true}
		return s.Conn.NewStream(ctx, kind, method, grpc.MaxCallRecvMsgSize(locate.MaxSetSize))
	}}
}

// fetchAll fetches the files of every service and of the Symbols.
func (s *Source) fetchAll(ctx context.Context, method string) (*descriptorpb.FileDescriptorSet, error) {
	c := s.newCollector(ctx, method)
	listing, err := c.exchange(&request{MessageRequest: &reflection.ServerReflectionRequest_ListServices{ListServices: "*"}})
	if err != nil {
		return nil, err
	}
	if refused := listing.GetErrorResponse(); refused != nil {
		return nil, status.Error(codes.Code(refused.GetErrorCode()), refused.GetErrorMessage())
	}
	symbols := slices.Clone(s.Symbols)
	for _, service := range listing.GetListServicesResponse().GetService() {
		symbols = append(symbols, service.GetName())
	}
	files, err := c.fetch(symbols)
	if err == nil && len(files.File) == 0 {
		return nil, status.Error(codes.NotFound, "the server describes none of its services")
	}
	return files, err
}

// fetch fetches the files of the symbols that the server has, with their imports and extensions.
func (c *collector) fetch(symbols []string) (*descriptorpb.FileDescriptorSet, error) {
	for _, symbol := range symbols {
		if err := c.askForSymbol(symbol); err != nil {
			return nil, err
		}
	}
	for i := 0; i < len(c.files); i++ { // the list grows on the way
		if err := c.complete(c.files[i]); err != nil {
			return nil, err
		}
	}
	c.files = repair(c.files)
	// In a fixed order, an unchanged server gives an equal schema.
	slices.SortFunc(c.files, func(a, b *descriptorpb.FileDescriptorProto) int { return strings.Compare(a.GetName(), b.GetName()) })
	return &descriptorpb.FileDescriptorSet{File: c.files}, nil
}

// complete fetches a file's imports, and the files that extend its messages.
// If the server lacks a file, the loader decides later whether that is an error.
func (c *collector) complete(file *descriptorpb.FileDescriptorProto) error {
	for _, name := range slices.Concat(file.Dependency, file.OptionDependency) {
		if c.known[name] {
			continue
		}
		if _, err := c.ask(&request{MessageRequest: &reflection.ServerReflectionRequest_FileByFilename{FileByFilename: name}}); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(file.Dependency, func(name string) bool { return !c.known[name] }) {
		if err := c.missingTypes(file); err != nil {
			return err
		}
	}
	if file.GetName() == locate.DescriptorProto {
		return nil // its extensions are options, and a file imports those that it uses
	}
	for name, message := range declare.Messages(file) {
		if len(message.ExtensionRange) == 0 {
			continue
		}
		if err := c.extensionsOf(string(name)); err != nil {
			return err
		}
	}
	return nil
}

// missingTypes fetches the types that a file uses and no file has yet. A server may know a
// file by another path than the one that it is imported by.
func (c *collector) missingTypes(file *descriptorpb.FileDescriptorProto) error {
	for _, name := range declare.Referenced(file) {
		if c.homes[protoreflect.FullName(name)] != "" {
			continue
		}
		if err := c.askForSymbol(name); err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) askForSymbol(name string) error {
	_, err := c.ask(&request{MessageRequest: &reflection.ServerReflectionRequest_FileContainingSymbol{
		FileContainingSymbol: strings.TrimPrefix(name, "."),
	}})
	return err
}

func (c *collector) extensionsOf(message string) error {
	reply, err := c.ask(&request{MessageRequest: &reflection.ServerReflectionRequest_AllExtensionNumbersOfType{
		AllExtensionNumbersOfType: message,
	}})
	if err != nil {
		return err
	}
	for _, number := range reply.GetAllExtensionNumbersResponse().GetExtensionNumber() {
		_, err := c.ask(&request{MessageRequest: &reflection.ServerReflectionRequest_FileContainingExtension{
			FileContainingExtension: &reflection.ExtensionRequest{ContainingType: message, ExtensionNumber: number},
		}})
		if err != nil {
			return err
		}
	}
	return nil
}

// ask sends a request and keeps the files in its answer. It is not an error if the
// server answers NotFound or Unimplemented.
func (c *collector) ask(question *request) (*response, error) {
	reply, err := c.exchange(question)
	if code := status.Code(err); code == codes.NotFound || code == codes.Unimplemented {
		// Rust's tonic ends the stream with that status, so the next request opens a new one.
		c.stream, c.notFound = nil, c.notFound || code == codes.NotFound
		return new(response), nil
	}
	if err != nil {
		return nil, err
	}
	switch code := codes.Code(reply.GetErrorResponse().GetErrorCode()); code {
	case codes.OK, codes.Unimplemented:
	case codes.NotFound:
		c.notFound = true
	default:
		return nil, status.Error(code, reply.GetErrorResponse().GetErrorMessage())
	}
	for _, data := range reply.GetFileDescriptorResponse().GetFileDescriptorProto() {
		if err := c.keep(data); err != nil {
			return nil, err
		}
	}
	return reply, nil
}

func (c *collector) exchange(question *request) (*response, error) {
	if c.stream == nil {
		stream, err := c.open()
		if err != nil {
			return nil, err
		}
		c.stream = stream
	}
	// Sending on a failed stream gives io.EOF, and receiving then gives the reason.
	if err := c.stream.SendMsg(question); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	reply := new(response)
	err := c.stream.RecvMsg(reply)
	if errors.Is(err, io.EOF) {
		return nil, status.Error(codes.Internal, "the server ended the stream without an answer")
	}
	return reply, err
}

func (c *collector) keep(data []byte) error {
	file := new(descriptorpb.FileDescriptorProto)
	if err := protofile.Unmarshal(data, file); err != nil {
		return fmt.Errorf("the server sent a damaged descriptor: %w", err)
	}
	if c.known[file.GetName()] {
		return nil
	}
	c.size += len(data)
	if c.size > locate.MaxSetSize {
		return locate.ErrSetTooLarge
	}
	c.known[file.GetName()] = true
	c.homes.add(file)
	c.files = append(c.files, file)
	return nil
}
