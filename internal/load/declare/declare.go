// Package declare lists what a file declares, at any depth.
package declare

import (
	"iter"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// All yields a file and everything declared in it.
func All(file protoreflect.FileDescriptor) iter.Seq[protoreflect.Descriptor] {
	return func(yield func(protoreflect.Descriptor) bool) { visit(file, yield) }
}

func visit(d protoreflect.Descriptor, yield func(protoreflect.Descriptor) bool) bool {
	if !yield(d) {
		return false
	}
	switch d := d.(type) {
	case protoreflect.FileDescriptor:
		return visitAll(d.Messages(), yield) && visitAll(d.Enums(), yield) && visitAll(d.Extensions(), yield) &&
			visitAll(d.Services(), yield)
	case protoreflect.MessageDescriptor:
		return visitAll(d.Messages(), yield) && visitAll(d.Enums(), yield) && visitAll(d.Extensions(), yield) &&
			visitAll(d.Fields(), yield) && visitAll(d.Oneofs(), yield)
	case protoreflect.EnumDescriptor:
		return visitAll(d.Values(), yield)
	case protoreflect.ServiceDescriptor:
		return visitAll(d.Methods(), yield)
	}
	return true
}

func visitAll[D protoreflect.Descriptor](list interface {
	Len() int
	Get(int) D
}, yield func(protoreflect.Descriptor) bool) bool {
	for i := range list.Len() {
		if !visit(list.Get(i), yield) {
			return false
		}
	}
	return true
}

// Messages yields the messages of a file that is not linked, with their full names.
func Messages(file *descriptorpb.FileDescriptorProto) iter.Seq2[protoreflect.FullName, *descriptorpb.DescriptorProto] {
	return func(yield func(protoreflect.FullName, *descriptorpb.DescriptorProto) bool) {
		var walk func(protoreflect.FullName, []*descriptorpb.DescriptorProto) bool
		walk = func(scope protoreflect.FullName, messages []*descriptorpb.DescriptorProto) bool {
			for _, message := range messages {
				name := scope.Append(protoreflect.Name(message.GetName()))
				if !yield(name, message) || !walk(name, message.GetNestedType()) {
					return false
				}
			}
			return true
		}
		walk(protoreflect.FullName(file.GetPackage()), file.GetMessageType())
	}
}

// EachReference visits the names of types that a file uses, each with the scope that it stands in.
func EachReference(file *descriptorpb.FileDescriptorProto, visit func(scope protoreflect.FullName, reference *string)) {
	visitSet := func(scope protoreflect.FullName, references ...*string) {
		for _, reference := range references {
			if reference != nil {
				visit(scope, reference)
			}
		}
	}
	pkg := protoreflect.FullName(file.GetPackage())
	for _, field := range file.Extension {
		visitSet(pkg, field.TypeName, field.Extendee)
	}
	for name, message := range Messages(file) {
		for _, field := range slices.Concat(message.Field, message.Extension) {
			visitSet(name, field.TypeName, field.Extendee)
		}
	}
	for _, service := range file.Service {
		for _, method := range service.Method {
			visitSet(pkg, method.InputType, method.OutputType)
		}
	}
}

// Referenced returns the full names of the types that a compiled file uses, sorted and each once.
func Referenced(file *descriptorpb.FileDescriptorProto) (names []string) {
	EachReference(file, func(_ protoreflect.FullName, reference *string) {
		names = append(names, strings.TrimPrefix(*reference, "."))
	})
	slices.Sort(names)
	return slices.Compact(names)
}
