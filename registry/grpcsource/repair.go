package grpcsource

// Node's @grpc/reflection makes its descriptors with protobuf.js, which does not keep the
// original files. It sends one file for each package, with no imports and with relative type
// names. It names a map's entry after the field alone, and sends its own copy of google.protobuf.
// This file turns such descriptors into valid ones.

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	// The files that stand in for a server's own google.protobuf.
	_ "google.golang.org/protobuf/types/known/anypb"
	_ "google.golang.org/protobuf/types/known/apipb"
	_ "google.golang.org/protobuf/types/known/durationpb"
	_ "google.golang.org/protobuf/types/known/emptypb"
	_ "google.golang.org/protobuf/types/known/fieldmaskpb"
	_ "google.golang.org/protobuf/types/known/structpb"
	_ "google.golang.org/protobuf/types/known/timestamppb"
	_ "google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/dynpb/dynpb/internal/load/declare"
)

type (
	fileProto    = descriptorpb.FileDescriptorProto
	messageProto = descriptorpb.DescriptorProto
	fieldProto   = descriptorpb.FieldDescriptorProto
)

// homes maps each message and enum to the name of the file that defines it.
type homes map[protoreflect.FullName]string

// repair mends the files that have no imports, in place. A valid file stays as it is.
func repair(files []*fileProto) []*fileProto {
	var sound, mended []*fileProto
	for _, file := range files {
		switch {
		case file.GetName() == "google_protobuf.proto":
		case len(file.Dependency) > 0:
			sound = append(sound, file)
		default:
			mend(file)
			mended = append(mended, file)
		}
	}
	homesOf(slices.Concat(sound, mended)...).resolve(mended)
	cyclic := inCycles(mended)
	if parts := split(cyclic); parts != nil {
		mended = append(slices.DeleteFunc(mended, func(file *fileProto) bool { return slices.Contains(cyclic, file) }), parts...)
		homesOf(slices.Concat(sound, mended)...).resolve(mended)
	}
	return append(sound, mended...)
}

func mend(file *fileProto) {
	restoreProto2(file)
	for name, message := range declare.Messages(file) {
		// protobuf.js also lists an extension as a field of the extended message, under its full name.
		message.Field = slices.DeleteFunc(message.Field, func(field *fieldProto) bool { return strings.HasPrefix(field.GetName(), ".") })
		renameEntries(name, message)
		if file.GetSyntax() == "proto3" {
			markOptionals(message)
		}
	}
}

func homesOf(files ...*fileProto) homes {
	h := homes{}
	for _, file := range files {
		h.add(file)
	}
	return h
}

func (h homes) add(file *fileProto) {
	addEnums := func(scope protoreflect.FullName, enums []*descriptorpb.EnumDescriptorProto) {
		for _, enum := range enums {
			h[scope.Append(protoreflect.Name(enum.GetName()))] = file.GetName()
		}
	}
	addEnums(protoreflect.FullName(file.GetPackage()), file.EnumType)
	for name, message := range declare.Messages(file) {
		addEnums(name, message.EnumType)
		if !message.GetOptions().GetMapEntry() { // a misnamed entry could hide the type of its own values
			h[name] = file.GetName()
		}
	}
}

func (h homes) of(name protoreflect.FullName) string {
	if file := h[name]; file != "" || !strings.HasPrefix(string(name), "google.protobuf.") {
		return file
	}
	known, err := protoregistry.GlobalFiles.FindDescriptorByName(name)
	if err != nil {
		return ""
	}
	if message, ok := known.(protoreflect.MessageDescriptor); ok && message.IsMapEntry() {
		return "" // add leaves map entries out too
	}
	return known.ParentFile().Path()
}

// resolve makes the files' references absolute, and gives them the imports that those need.
func (h homes) resolve(files []*fileProto) {
	for _, file := range files {
		own := homesOf(file)
		file.Dependency = nil
		declare.EachReference(file, func(scope protoreflect.FullName, reference *string) {
			name, home := h.lookUp(scope, *reference)
			if home == "" {
				return
			}
			*reference = "." + string(name)
			if own[name] == "" && !slices.Contains(file.Dependency, home) {
				file.Dependency = append(file.Dependency, home)
			}
		})
	}
}

// restoreProto2 corrects a file that says proto3, as all of protobuf.js's do, and has what only
// proto2 allows. protobuf.js marks every field of such a file as not packed, even a singular one.
func restoreProto2(file *fileProto) {
	isProto2 := false
	for _, message := range declare.Messages(file) {
		isProto2 = isProto2 || len(message.ExtensionRange) > 0 || slices.ContainsFunc(message.Field, func(field *fieldProto) bool {
			singular := field.GetLabel() != descriptorpb.FieldDescriptorProto_LABEL_REPEATED
			isMarkedByProtobufJS := singular && field.JsonName == nil && field.Options != nil && field.Options.Packed != nil
			return field.DefaultValue != nil || isMarkedByProtobufJS
		})
	}
	if file.GetSyntax() != "proto3" || !isProto2 {
		return
	}
	file.Syntax = nil
	for _, message := range declare.Messages(file) {
		for _, r := range message.ExtensionRange {
			r.End = new(r.GetEnd() + 1) // protobuf.js gives an inclusive end, and a descriptor's is exclusive
		}
	}
}

// lookUp finds what a name means in a scope, and its file.
func (h homes) lookUp(scope protoreflect.FullName, written string) (name protoreflect.FullName, home string) {
	if absolute, ok := strings.CutPrefix(written, "."); ok {
		scope, written = "", absolute
	}
	for ; ; scope = scope.Parent() {
		name = scope.Append(protoreflect.Name(written))
		if h.of(name) != "" || scope == "" {
			return name, h.of(name)
		}
	}
}

// renameEntries gives the entry of each map the name that protoc would.
func renameEntries(name protoreflect.FullName, message *messageProto) {
	for _, entry := range message.NestedType {
		if !entry.GetOptions().GetMapEntry() {
			continue
		}
		for _, field := range message.Field {
			// Another field may be of a message that has the entry's wrong name.
			if field.GetTypeName() == entry.GetName() && camelCase(field.GetName()) == camelCase(entry.GetName()) {
				entry.Name = new(camelCase(field.GetName()) + "Entry")
				field.TypeName = new("." + string(name) + "." + entry.GetName())
				break
			}
		}
	}
}

func camelCase(name string) string {
	var out strings.Builder
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' }) {
		out.WriteString(strings.ToUpper(part[:1]) + part[1:])
	}
	return out.String()
}

// isSynthetic reports whether a oneof only stands for a proto3 `optional`.
func isSynthetic(oneof *descriptorpb.OneofDescriptorProto, fields []*fieldProto) bool {
	if len(fields) != 1 {
		return false
	}
	return fields[0].GetProto3Optional() || oneof.GetName() == "_"+fields[0].GetName()
}

// markOptionals marks each field that is alone in the oneof of a proto3 `optional`,
// and moves those oneofs behind the real ones, where they must be.
func markOptionals(message *messageProto) {
	members := make([][]*fieldProto, len(message.OneofDecl))
	for _, field := range message.Field {
		if i := int(field.GetOneofIndex()); field.OneofIndex != nil && 0 <= i && i < len(members) {
			members[i] = append(members[i], field)
		}
	}
	var ordered []*descriptorpb.OneofDescriptorProto
	for _, synthetic := range []bool{false, true} {
		for i, oneof := range message.OneofDecl {
			fields := members[i]
			if synthetic != isSynthetic(oneof, fields) {
				continue
			}
			for _, field := range fields {
				field.OneofIndex = new(int32(len(ordered)))
				if synthetic {
					field.Proto3Optional = new(true)
				}
			}
			ordered = append(ordered, oneof)
		}
	}
	message.OneofDecl = ordered
}
