package locate

import (
	"errors"
	"fmt"
	"hash/maphash"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/protofile"
	"github.com/dynpb/dynpb/internal/strs"
)

// The numbers of the fields of descriptor.proto that an outline is made from.
const (
	setFile  = 1
	anyName  = 1 // of a file, a message, an enum, a service and a field alike
	extendee = 2

	filePackage, fileImport, fileOptionImport         = 2, 3, 15
	fileMessage, fileEnum, fileService, fileExtension = 4, 5, 6, 7
	nestedMessage, nestedEnum, nestedExtension        = 3, 4, 6
	messageOptions, mapEntry                          = 7, 7
)

var errTooDeep = fmt.Errorf("the messages exceed the recursion depth of %d", protofile.MaxDepth)

// An outliner reads the names in encoded descriptors, which costs far less than to unmarshal them.
type outliner struct {
	protofile.Outline
	err error
}

// setEncoded makes file the descriptor in data, under the name that it has there.
func (file *File) setEncoded(data []byte) error {
	var o outliner
	pkg := o.text(data, filePackage)
	var optionImports []protofile.Import
	o.each(data, func(number protowire.Number, value []byte) {
		switch number {
		case anyName:
			file.Name = string(value)
		case fileImport:
			o.Imports = append(o.Imports, protofile.Import{Name: string(value)})
		case fileOptionImport:
			optionImports = append(optionImports, protofile.Import{Name: string(value)})
		case fileMessage:
			o.message(pkg, value, 1)
		case fileEnum:
			o.Enums = append(o.Enums, o.name(pkg, value))
		case fileService:
			o.Services = append(o.Services, o.name(pkg, value))
		case fileExtension:
			o.extension(pkg, value)
		}
	})
	if o.err == nil && file.Name == "" {
		return errors.New("a file has no name")
	}
	o.Imports = append(o.Imports, optionImports...)
	o.Package = strings.Clone(pkg)
	file.setOutline(o.Outline)
	file.encoded, file.Size, file.Sum, file.imported = data, len(data), maphash.Bytes(seed, data), true
	return o.err
}

func (o *outliner) message(scope string, data []byte, depth int) {
	if depth > protofile.MaxDepth+1 { // the deepest message may hold the entry of a map
		o.err = errTooDeep
		return
	}
	name, at, isEntry := o.name(scope, data), len(o.Messages), false
	o.Messages = append(o.Messages, name)
	o.each(data, func(number protowire.Number, value []byte) {
		switch number {
		case nestedMessage:
			o.message(name, value, depth+1)
		case nestedEnum:
			o.Enums = append(o.Enums, o.name(name, value))
		case nestedExtension:
			o.extension(name, value)
		case messageOptions:
			isEntry = o.text(value, mapEntry) == "\x01"
		}
	})
	if isEntry {
		o.Messages = o.Messages[:at]
	}
}

func (o *outliner) extension(scope string, data []byte) {
	o.Extensions = append(o.Extensions, o.name(scope, data))
	o.Extendees = append(o.Extendees, strings.Clone(o.text(data, extendee)))
}

// name returns the full name of a declaration.
func (o *outliner) name(scope string, data []byte) string {
	name := o.text(data, anyName)
	if len(name) > maxName || len(scope) > maxName*protofile.MaxDepth {
		o.err = fmt.Errorf("a name is longer than the limit of %d characters", maxName)
		return ""
	}
	if scope == "" {
		return strings.Clone(name)
	}
	return scope + "." + name
}

const maxName = 1000

// text returns the last value of a field, in the memory of data.
func (o *outliner) text(data []byte, field protowire.Number) (text string) {
	o.each(data, func(number protowire.Number, value []byte) {
		if number == field {
			text = strs.UnsafeString(value)
		}
	})
	return text
}

// each visits the fields of a message, without their tags and lengths.
func (o *outliner) each(data []byte, visit func(protowire.Number, []byte)) {
	for len(data) > 0 && o.err == nil {
		number, wireType, tag := protowire.ConsumeTag(data)
		if tag < 0 {
			o.err = protowire.ParseError(tag)
			return
		}
		size := protowire.ConsumeFieldValue(number, wireType, data[tag:])
		if size < 0 {
			o.err = protowire.ParseError(size)
			return
		}
		value := data[tag : tag+size]
		if wireType == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		visit(number, value)
		data = data[tag+size:]
	}
}

func parseFile(data []byte) (*descriptorpb.FileDescriptorProto, error) {
	file := new(descriptorpb.FileDescriptorProto)
	if err := protofile.Unmarshal(data, file); err != nil {
		return nil, fmt.Errorf("the descriptor is damaged: %w", err)
	}
	file.ProtoReflect().SetUnknown(nil) // buf's notes on its image
	return file, nil
}
