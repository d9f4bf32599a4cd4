package schema

// The compiler does not know edition 2026. That edition has the grammar of 2024 and the same
// defaults for every feature that affects data, so its files are compiled as 2024. This file
// checks the extra rules of 2026. To break them changes no message, so a lenient load only warns.

import (
	"cmp"
	"fmt"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/declare"
	"github.com/dynpb/dynpb/internal/load/protofile"
)

const edition2026 = "2026"

// asEdition2024 returns a source's text for the compiler.
func asEdition2024(file *protofile.File) string {
	if file.Edition.Value != edition2026 {
		return file.Text
	}
	text := []byte(file.Text)
	overwrite(text[file.Edition.Start:file.Edition.End], `"2024"`)
	return string(text)
}

// asWritten undoes asEdition2024 in an excerpt of the source.
func asWritten(excerpt string, file *protofile.File) string {
	if file == nil || file.Edition.Value != edition2026 {
		return excerpt
	}
	return strings.Replace(excerpt, `"2024"`, `"2026"`, 1)
}

// These define the feature enforce_proto_limits, which neither the compiler nor the runtime has.
const (
	limitsFeature, noLimits = 9, 1

	limitsSource = `enum EnforceProtoLimits { PROTO_LIMITS_UNKNOWN = 0; LEGACY_NO_EXPLICIT_LIMITS = 1; PROTO_LIMITS2026 = 2; }` +
		`optional EnforceProtoLimits enforce_proto_limits = 9 [feature_support.edition_introduced = EDITION_2024,` +
		`edition_defaults = {edition: EDITION_LEGACY, value: "LEGACY_NO_EXPLICIT_LIMITS"}];`
)

// withLimitsFeature adds enforce_proto_limits to the text of descriptor.proto.
func withLimitsFeature(text string) string {
	const opening = "message FeatureSet {"
	return strings.Replace(text, opening, opening+limitsSource, 1)
}

// checkEdition warns where a linked source of edition 2026 breaks its rules, and where any
// source uses a type that a file of that edition does not export.
func (l *linker) checkEdition(u *unit) {
	if u.proto.GetEdition() == descriptorpb.Edition_EDITION_2026 {
		l.in2026[u.linked] = true
	}
	if u.Source == nil || len(l.in2026) == 0 {
		return
	}
	for d := range declare.All(u.linked) {
		breaches := []string{l.usesLocal(d)}
		if l.in2026[u.linked] {
			breaches = append(breaches, misnamed(d), oversized(d), wronglyExported(d), removedOption(d))
		}
		for _, breach := range breaches {
			if breach != "" && len(u.warnings) < maxErrors {
				u.warnings = append(u.warnings, u.errorAt(u.offsetOf(d), fmt.Errorf("by the rules of edition 2026, %s", breach)))
			}
		}
	}
}

// feature returns the value that a declaration gives a feature or inherits, or zero if nothing sets it.
func feature[T ~int32](d protoreflect.Descriptor, get func(*descriptorpb.FeatureSet) T) T {
	for d != nil {
		if options, ok := d.Options().(interface {
			GetFeatures() *descriptorpb.FeatureSet
		}); ok && get(options.GetFeatures()) != 0 {
			return get(options.GetFeatures())
		}
		if field, ok := d.(protoreflect.FieldDescriptor); ok && field.ContainingOneof() != nil {
			d = field.ContainingOneof()
		} else {
			d = d.Parent()
		}
	}
	return 0
}

func misnamed(d protoreflect.Descriptor) string {
	var message protoreflect.MessageDescriptor
	switch d := d.(type) {
	case protoreflect.FieldDescriptor:
		message = d.ContainingMessage()
	case protoreflect.OneofDescriptor:
		message = d.Parent().(protoreflect.MessageDescriptor)
	default:
		return ""
	}
	style := feature(d, (*descriptorpb.FeatureSet).GetEnforceNamingStyle)
	hasOlderStyle := style != 0 && style != descriptorpb.FeatureSet_STYLE2026
	if hasOlderStyle || !mayCollide(string(d.Name()), message) {
		return ""
	}
	return fmt.Sprintf("%s is a name that generated code needs (unless features.enforce_naming_style = STYLE2024)", d.Name())
}

// mayCollide reports whether the name of a field or a oneof is that of an accessor in its message.
func mayCollide(name string, message protoreflect.MessageDescriptor) bool {
	isMember := func(other string, isCut bool) bool {
		return isCut && (message.Fields().ByName(protoreflect.Name(other)) != nil || message.Oneofs().ByName(protoreflect.Name(other)) != nil)
	}
	for _, prefix := range []string{"has_", "get_", "set_", "clear_"} {
		if isMember(strings.CutPrefix(name, prefix)) {
			return true
		}
	}
	return name == "descriptor" || isMember(strings.CutSuffix(name, "_value"))
}

func oversized(d protoreflect.Descriptor) string {
	over := func(count, limit int, what string) string {
		if count <= limit || feature(d, limitsOf) == noLimits {
			return ""
		}
		return fmt.Sprintf("%s may have at most %d %s (unless features.enforce_proto_limits = LEGACY_NO_EXPLICIT_LIMITS)", d.Name(), limit, what)
	}
	switch d := d.(type) {
	case protoreflect.MessageDescriptor:
		return cmp.Or(over(d.Fields().Len(), 1500, "fields"), over(d.Oneofs().Len(), 1000, "oneofs"))
	case protoreflect.OneofDescriptor:
		return over(d.Fields().Len(), 1200, "fields")
	case protoreflect.EnumDescriptor:
		return over(d.Values().Len(), 1700, "values")
	}
	return ""
}

func limitsOf(features *descriptorpb.FeatureSet) (value int32) {
	for raw := features.ProtoReflect().GetUnknown(); len(raw) > 0; {
		number, wireType, size := protowire.ConsumeField(raw)
		if size < 0 {
			break
		}
		if number == limitsFeature && wireType == protowire.VarintType {
			value = int32(raw[size-1])
		}
		raw = raw[size:]
	}
	return value
}

// isStrict reports whether a declaration's file leaves visibility to the default of 2026.
// Where a file chooses, the compiler checks it.
func isStrict(d protoreflect.Descriptor) bool {
	return feature(d.ParentFile(), (*descriptorpb.FeatureSet).GetDefaultSymbolVisibility) == 0
}

func isExported(d protoreflect.Descriptor) bool {
	typ, ok := d.(interface{ Visibility() int32 })
	return ok && typ.Visibility() == int32(descriptorpb.SymbolVisibility_VISIBILITY_EXPORT)
}

func wronglyExported(d protoreflect.Descriptor) string {
	outer, isNested := d.Parent().(protoreflect.MessageDescriptor)
	if !isNested || !isExported(d) || !isStrict(d) {
		return ""
	}
	// A local message that can have no fields is only a namespace for its enums.
	_, isEnum := d.(protoreflect.EnumDescriptor)
	reserved := outer.ReservedRanges()
	if isEnum && outer.Parent() == outer.ParentFile() && !isExported(outer) &&
		reserved.Len() == 1 && reserved.Has(protowire.MinValidNumber) && reserved.Has(protowire.MaxValidNumber) {
		return ""
	}
	return fmt.Sprintf("%s is nested, and so cannot be exported", d.FullName())
}

func (l *linker) usesLocal(d protoreflect.Descriptor) string {
	var used []protoreflect.Descriptor
	switch d := d.(type) {
	case protoreflect.FieldDescriptor:
		used = []protoreflect.Descriptor{d.Message(), d.Enum(), d.ContainingMessage()}
	case protoreflect.MethodDescriptor:
		used = []protoreflect.Descriptor{d.Input(), d.Output()}
	}
	for _, typ := range used {
		if typ != nil && typ.ParentFile() != d.ParentFile() && l.in2026[typ.ParentFile()] && isStrict(typ) && !isExported(typ) {
			return fmt.Sprintf("%s is local to %s, which does not say `export` before it", typ.FullName(), typ.ParentFile().Path())
		}
	}
	return ""
}

func removedOption(d protoreflect.Descriptor) string {
	if options, ok := d.Options().(*descriptorpb.FileOptions); ok && options != nil && options.CcEnableArenas != nil {
		return "there is no option cc_enable_arenas"
	}
	return ""
}
