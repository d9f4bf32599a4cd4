package schema

import (
	"math"
	"slices"
	"strconv"

	"github.com/bufbuild/protocompile/experimental/ir"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/declare"
)

// respellDefaults writes the defaults of a compiled file as protoc does.
func (u *unit) respellDefaults(file *descriptorpb.FileDescriptorProto) {
	respell := func(scope protoreflect.FullName, fields []*descriptorpb.FieldDescriptorProto) {
		for _, field := range fields {
			if field.DefaultValue == nil {
				continue
			}
			switch field.GetType() {
			case descriptorpb.FieldDescriptorProto_TYPE_FLOAT:
				*field.DefaultValue = floatAsProtoc(field.GetDefaultValue(), 32, 6, 9)
			case descriptorpb.FieldDescriptorProto_TYPE_DOUBLE:
				*field.DefaultValue = floatAsProtoc(field.GetDefaultValue(), 64, 15, 17)
			case descriptorpb.FieldDescriptorProto_TYPE_ENUM: // the compiler gives the first of a value's aliases
				member := u.syntax.lowered.FindSymbol(ir.FullName(scope.Append(protoreflect.Name(field.GetName())))).AsMember()
				*field.DefaultValue = member.PseudoOptions().Default.ValueAST().Span().Text()
			}
		}
	}
	respell(protoreflect.FullName(file.GetPackage()), file.Extension)
	for name, message := range declare.Messages(file) {
		respell(name, slices.Concat(message.Field, message.Extension))
	}
}

// floatAsProtoc writes a number as protoc does: with few significant digits if that keeps its
// value, and otherwise with all of them.
func floatAsProtoc(text string, bits, few, all int) string {
	value, err := strconv.ParseFloat(text, bits)
	if err != nil || math.IsInf(value, 0) || math.IsNaN(value) {
		return text
	}
	short := strconv.FormatFloat(value, 'g', few, 64)
	if again, _ := strconv.ParseFloat(short, bits); again == value {
		return short
	}
	return strconv.FormatFloat(value, 'g', all, 64)
}
