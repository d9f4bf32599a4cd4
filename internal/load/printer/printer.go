// Package printer turns a descriptor back into .proto source, which protoc compiles to the
// same descriptor. It works from the descriptor proto, since a linked descriptor lacks what
// the Go runtime cannot use, such as MessageSets and option imports.
package printer

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/strs"
)

// A Printer prints one file, or a part of it. It is not safe for concurrent use.
type Printer struct {
	file      *descriptorpb.FileDescriptorProto
	symbols   *symbols
	locations map[string][]*location // by their paths

	out   strings.Builder
	depth int
	gap   gap
}

// New returns a printer of a file. visible is the file as linked, and all that it can refer to.
func New(file *descriptorpb.FileDescriptorProto, visible []protoreflect.FileDescriptor) *Printer {
	p := &Printer{file: file, symbols: newSymbols(protoreflect.FullName(file.GetPackage()), visible), locations: map[string][]*location{}, gap: never}
	for _, at := range file.GetSourceCodeInfo().GetLocation() {
		key := sourcePath(at.Path).key()
		p.locations[key] = append(p.locations[key], at)
	}
	return p
}

// The numbers of the fields of descriptor.proto, which make up the path of a comment.
const (
	filePackage, fileImport, fileMessage, fileEnum, fileService, fileExtension = 2, 3, 4, 5, 6, 7
	fileOptions, fileSyntax, fileOptionImport                                  = 8, 12, 15

	messageField, messageNested, messageEnum, messageRange, messageExtension = 2, 3, 4, 5, 6
	messageOptions, messageOneof, messageReserved, messageReservedName       = 7, 8, 9, 10

	enumValue, enumOptions, enumReserved, enumReservedName = 2, 3, 4, 5
	serviceMethod, serviceOptions                          = 2, 3
	methodOptions, oneofOptions                            = 4, 2
)

// File returns the whole file.
func (p *Printer) File() string {
	file, top := p.file, p.topScope()
	switch syntax := file.GetSyntax(); syntax {
	case "editions":
		p.statement(p.at(sourcePath{fileSyntax}), "edition = %q", strings.TrimPrefix(file.GetEdition().String(), "EDITION_"))
	case "":
		p.statement(p.at(sourcePath{fileSyntax}), `syntax = "proto2"`)
	default:
		p.statement(p.at(sourcePath{fileSyntax}), "syntax = %q", syntax)
	}
	p.separate()
	if file.GetPackage() != "" {
		p.statement(p.at(sourcePath{filePackage}), "package %s", file.GetPackage())
		p.separate()
	}
	p.imports()
	p.separate()
	p.optionStatements(top.name, sourcePath{fileOptions}, file.Options)
	p.separate()
	p.inOrder(p.messages(top), p.enums(top), p.extensions(top), p.services(top))
	return p.out.String()
}

func (p *Printer) imports() {
	for i, name := range p.file.Dependency {
		kind := ""
		if slices.Contains(p.file.PublicDependency, int32(i)) {
			kind = "public "
		} else if slices.Contains(p.file.WeakDependency, int32(i)) {
			kind = "weak "
		}
		p.statement(p.at(sourcePath{fileImport, int32(i)}), "import %s%s", kind, strs.Quote(name))
	}
	for i, name := range p.file.OptionDependency {
		p.statement(p.at(sourcePath{fileOptionImport, int32(i)}), "import option %s", strs.Quote(name))
	}
}

// Declaration returns a message, an enum, a service, a method or an extension, or "" if the
// file has none of that name. Type names are spelt as they would be in the whole file.
func (p *Printer) Declaration(name protoreflect.FullName) string {
	p.declarationIn(p.topScope(), name)
	for i, service := range p.file.Service {
		at, serviceName := sourcePath{fileService, int32(i)}, p.topScope().nameOf(service)
		if serviceName == name {
			p.service(serviceName, at, service)
		}
		for j, method := range service.Method {
			if serviceName.Append(protoreflect.Name(method.GetName())) == name {
				p.method(serviceName, at.child(serviceMethod, j), method)
			}
		}
	}
	return p.out.String()
}

func (p *Printer) declarationIn(s scope, name protoreflect.FullName) {
	for i, enum := range s.enums {
		if s.nameOf(enum) == name {
			p.enum(s, i)
		}
	}
	for i, extension := range s.extensions {
		if s.nameOf(extension) == name {
			p.extend(s, nil, i, i+1)
		}
	}
	for i, message := range s.messages {
		if s.nameOf(message) == name {
			p.message(s, i)
		} else if strings.HasPrefix(string(name), string(s.nameOf(message))+".") {
			p.declarationIn(s.enter(i), name)
		}
	}
}

func (p *Printer) services(top scope) (items []item) {
	for i, service := range p.file.Service {
		at := sourcePath{fileService, int32(i)}
		items = append(items, item{at: p.at(at), print: func() { p.service(top.nameOf(service), at, service) }})
	}
	return items
}

func (p *Printer) service(name protoreflect.FullName, at sourcePath, service *descriptorpb.ServiceDescriptorProto) {
	p.block(p.at(at), "service "+service.GetName(), func() {
		p.optionStatements(name, at.child(serviceOptions), service.Options)
		for i, method := range service.Method {
			p.method(name, at.child(serviceMethod, i), method)
		}
	})
}

func (p *Printer) method(service protoreflect.FullName, at sourcePath, method *descriptorpb.MethodDescriptorProto) {
	side := func(typeName string, streams bool) string {
		if streams {
			return "stream " + p.symbols.typeName(service, typeName)
		}
		return p.symbols.typeName(service, typeName)
	}
	head := fmt.Sprintf("rpc %s(%s) returns (%s)", method.GetName(),
		side(method.GetInputType(), method.GetClientStreaming()), side(method.GetOutputType(), method.GetServerStreaming()))
	if method.Options == nil {
		p.statement(p.at(at), "%s", head)
		return
	}
	p.block(p.at(at), head, func() { p.optionStatements(service, at.child(methodOptions), method.Options) })
}
