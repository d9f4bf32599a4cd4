package compiled

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/protofile"
)

const (
	nameTag     = 0x0a // field 1, with a length: how every descriptor starts
	maxFileName = 1000
)

// fileName returns the name that a descriptor starts with, and the bytes that it takes, or 0.
func fileName(data []byte) (name string, size int) {
	if len(data) == 0 || data[0] != nameTag {
		return "", 0
	}
	text, n := protowire.ConsumeBytes(data[1:])
	if n < 0 || len(text) > maxFileName || !isFileName(string(text)) {
		return "", 0
	}
	return string(text), 1 + n
}

func isFileName(name string) bool {
	return name != "" && utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl)
}

// wholeDescriptor reports whether data is a descriptor and no more.
func wholeDescriptor(data []byte) (id fileID, ok bool) {
	id, size, _ := leadingDescriptor(data)
	return id, size > 0 && size == len(data)
}

// leadingDescriptor measures the descriptor that data starts with; size is 0 if
// there is none. In a program nothing marks its end, but generators write fields
// in the order of their numbers, so it ends before the first that is out of order
// or makes no sense. read is how many bytes were examined.
func leadingDescriptor(data []byte) (id fileID, size, read int) {
	name, start := fileName(data)
	if start == 0 {
		return id, 0, 0
	}
	var (
		file   descriptorpb.FileDescriptorProto // without its declarations
		fields = file.ProtoReflect().Descriptor().Fields()
		last   = protowire.Number(1)
	)
	for size, read = start, start; size < len(data); size = read {
		number, wireType, tag := protowire.ConsumeTag(data[size:])
		field := fields.ByNumber(number)
		if field == nil || number < last || wireType != wireTypeOf(field) {
			break
		}
		if number == last && !field.IsList() {
			break
		}
		n := protowire.ConsumeFieldValue(number, wireType, data[size+tag:])
		if n < 0 {
			break
		}
		read = size + tag + n
		var part descriptorpb.FileDescriptorProto
		if protofile.Unmarshal(data[size:read], &part) != nil || !follows(&part, &file) {
			break
		}
		last, file.Dependency = number, append(file.Dependency, part.Dependency...)
		file.Package, file.Syntax = cmp.Or(part.Package, file.Package), cmp.Or(part.Syntax, file.Syntax)
	}
	if size == start {
		return id, 0, read // a name alone is only a string
	}
	return fileID{name, file.GetPackage()}, size, read
}

func wireTypeOf(field protoreflect.FieldDescriptor) protowire.Type {
	if field.Kind() == protoreflect.StringKind || field.Kind() == protoreflect.MessageKind {
		return protowire.BytesType
	}
	return protowire.VarintType
}

// follows reports whether part, which has one field, makes sense as the next field of file.
func follows(part, file *descriptorpb.FileDescriptorProto) bool {
	isName := func(name string) bool { return protoreflect.Name(name).IsValid() }
	switch indexes := slices.Concat(part.PublicDependency, part.WeakDependency); {
	case part.Package != nil:
		return protoreflect.FullName(part.GetPackage()).IsValid() || part.GetPackage() == ""
	case len(part.Dependency) > 0:
		return isFileName(part.Dependency[0])
	case len(part.MessageType) > 0:
		return isName(part.MessageType[0].GetName())
	case len(part.EnumType) > 0:
		return isName(part.EnumType[0].GetName())
	case len(part.Service) > 0:
		return isName(part.Service[0].GetName())
	case len(part.Extension) > 0:
		return isName(part.Extension[0].GetName())
	case part.SourceCodeInfo != nil:
		return len(part.SourceCodeInfo.Location) > 0
	case len(indexes) > 0:
		return 0 <= indexes[0] && int(indexes[0]) < len(file.Dependency)
	case part.Syntax != nil:
		return slices.Contains([]string{"proto2", "proto3", "editions"}, part.GetSyntax())
	case part.Edition != nil:
		return file.GetSyntax() == "editions"
	case len(part.OptionDependency) > 0:
		return file.GetSyntax() == "editions" && strings.HasSuffix(part.OptionDependency[0], ".proto")
	}
	return part.Options != nil
}
