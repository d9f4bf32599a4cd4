package printer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// maxWidth is how long a list of options or an option's value may be on one line.
const maxWidth = 80

// A setting is one option, as "name = value", or a comment on one that cannot be printed.
type setting struct {
	text      string
	number    int // of its field in the options
	isComment bool
}

func (p *Printer) optionStatements(scope protoreflect.FullName, at sourcePath, options proto.Message) {
	for _, s := range p.settings(scope, options) {
		if s.isComment {
			p.line(s.text)
		} else {
			p.statement(p.at(at.child(s.number)), "option %s", s.text)
		}
	}
}

// optionList returns the options in brackets that follow a declaration's number, or "".
func (p *Printer) optionList(scope protoreflect.FullName, list []string, options proto.Message) (text string) {
	for _, s := range p.settings(scope, options) {
		if s.isComment {
			text += " " + s.text
		} else {
			list = append(list, s.text)
		}
	}
	switch joined := strings.Join(list, ", "); {
	case len(list) == 0:
		return text
	case len(list) == 1 || fitsLine(joined):
		return " [" + joined + "]" + text
	}
	return " [\n" + indent(strings.Join(list, ",\n")) + "\n]" + text
}

func fitsLine(text string) bool { return len(text) <= maxWidth && !strings.Contains(text, "\n") }

func indent(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }

func (p *Printer) settings(scope protoreflect.FullName, options proto.Message) []setting {
	m := options.ProtoReflect()
	if !m.IsValid() {
		return nil
	}
	// Custom options are unknown fields until they are read with the schema's definitions.
	parsed := m.New()
	data, err := proto.MarshalOptions{AllowPartial: true}.Marshal(options)
	if err == nil && (proto.UnmarshalOptions{AllowPartial: true, Resolver: p.symbols.extensions}).Unmarshal(data, parsed.Interface()) == nil {
		m = parsed
	}
	return p.settingsBelow(scope, "", m)
}

// settingsBelow returns a setting for each value in m. Each name starts with prefix, such as "features.".
func (p *Printer) settingsBelow(scope protoreflect.FullName, prefix string, m protoreflect.Message) (all []setting) {
	for _, field := range setFields(m) {
		name := string(field.Name())
		if field.IsExtension() {
			name = p.symbols.optionName(scope, field.FullName())
		}
		isFeatures := field.Message() != nil && (field.Message().FullName() == featureSet || field.ContainingMessage().FullName() == featureSet)
		if isFeatures && !field.IsList() && proto.Size(m.Get(field).Message().Interface()) > 0 {
			for _, s := range p.settingsBelow(scope, prefix+name+".", m.Get(field).Message()) {
				s.number = int(field.Number())
				all = append(all, s)
			}
			continue
		}
		for _, value := range p.values(m, field) {
			all = append(all, setting{text: prefix + name + " = " + value, number: int(field.Number())})
		}
	}
	eachUnknown(m.GetUnknown(), func(number protowire.Number, value []byte) {
		if limits := limitsNames[string(value)]; m.Descriptor().FullName() == featureSet && number == limitsFeature && limits != "" {
			all = append(all, setting{text: prefix + "enforce_proto_limits = " + limits})
		} else if number != wire.LostOptionNumber {
			all = append(all, setting{text: leftOut(number), isComment: true})
		}
	})
	for _, lost := range wire.LostOptions(m.Interface()) {
		if protoreflect.FullName(strings.TrimPrefix(lost.Name, ".")).IsValid() { // one with only a number is named above
			all = append(all, setting{text: fmt.Sprintf("/* option (%s) did not load whole */", lost.Name), isComment: true})
		}
	}
	return all
}

// The Go runtime lacks the feature enforce_proto_limits, which came with edition 2026.
const featureSet, limitsFeature = "google.protobuf.FeatureSet", 9

var limitsNames = map[string]string{"\x01": "LEGACY_NO_EXPLICIT_LIMITS", "\x02": "PROTO_LIMITS2026"}

func leftOut(number protowire.Number) string {
	return fmt.Sprintf("/* option %d is left out, as no import defines it */", number)
}

// setFields returns the fields of m that are set, by number.
func setFields(m protoreflect.Message) (fields []protoreflect.FieldDescriptor) {
	for field := range m.Range {
		fields = append(fields, field)
	}
	slices.SortFunc(fields, func(a, b protoreflect.FieldDescriptor) int { return cmp.Compare(a.Number(), b.Number()) })
	return fields
}

// eachUnknown visits encoded fields, without their tags and lengths.
func eachUnknown(data []byte, visit func(protowire.Number, []byte)) {
	for len(data) > 0 {
		number, wireType, size := protowire.ConsumeField(data)
		if size < 0 {
			return
		}
		_, _, tag := protowire.ConsumeTag(data)
		value := data[tag:size]
		switch wireType {
		case protowire.BytesType:
			value, _ = protowire.ConsumeBytes(value)
		case protowire.StartGroupType:
			value, _ = protowire.ConsumeGroup(number, value)
		}
		visit(number, value)
		data = data[size:]
	}
}

// values returns each value of a field, in the text format.
func (p *Printer) values(m protoreflect.Message, field protoreflect.FieldDescriptor) (texts []string) {
	switch value := m.Get(field); {
	case field.IsList():
		for i := range value.List().Len() {
			texts = append(texts, p.value(field, value.List().Get(i)))
		}
	case field.IsMap():
		for key, element := range value.Map().Range {
			texts = append(texts, braces([]string{"key: " + p.value(field.MapKey(), key.Value()), "value: " + p.value(field.MapValue(), element)}))
		}
		slices.Sort(texts)
	default:
		texts = append(texts, p.value(field, value))
	}
	return texts
}

func (p *Printer) value(field protoreflect.FieldDescriptor, value protoreflect.Value) string {
	switch v := value.Interface().(type) {
	case protoreflect.Message:
		return p.messageValue(v)
	case protoreflect.EnumNumber:
		if named := field.Enum().Values().ByNumber(v); named != nil {
			return string(named.Name())
		}
	case string:
		return strs.Quote(v)
	case []byte:
		return strs.Quote(string(v))
	case float32:
		return floatValue(float64(v), 32)
	case float64:
		return floatValue(v, 64)
	}
	return value.String()
}

func (p *Printer) messageValue(m protoreflect.Message) string {
	var parts []string
	for _, field := range setFields(m) {
		name := field.TextName()
		if field.IsExtension() {
			name = "[" + string(field.FullName()) + "]"
		}
		for _, value := range p.values(m, field) {
			parts = append(parts, name+": "+value)
		}
	}
	eachUnknown(m.GetUnknown(), func(number protowire.Number, value []byte) {
		parts = append(parts, cmp.Or(p.messageSetItem(m, number, value), leftOut(number)))
	})
	return braces(parts)
}

// messageSetItem returns the extension in an unknown field of m if that is an item of a MessageSet, or "".
func (p *Printer) messageSetItem(m protoreflect.Message, number protowire.Number, item []byte) string {
	const itemField, typeID, payload = 1, 2, 3
	if number != itemField || m.Descriptor().Fields().Len() > 0 {
		return ""
	}
	parts := map[protowire.Number][]byte{}
	eachUnknown(item, func(number protowire.Number, value []byte) { parts[number] = value })
	id, _ := protowire.ConsumeVarint(parts[typeID])
	extension, err := p.symbols.extensions.FindExtensionByNumber(m.Descriptor().FullName(), protowire.Number(id))
	if err != nil {
		return ""
	}
	content, ok := extension.New().Interface().(protoreflect.Message)
	if !ok || (proto.UnmarshalOptions{AllowPartial: true, Resolver: p.symbols.extensions}).Unmarshal(parts[payload], content.Interface()) != nil {
		return ""
	}
	return "[" + string(extension.TypeDescriptor().FullName()) + "]: " + p.messageValue(content)
}

func braces(parts []string) string {
	switch joined := strings.Join(parts, " "); {
	case len(parts) == 0:
		return "{}"
	case fitsLine(joined):
		return "{ " + joined + " }"
	}
	return "{\n" + indent(strings.Join(parts, "\n")) + "\n}"
}

func floatValue(value float64, bits int) string {
	switch {
	case math.IsNaN(value):
		return "nan"
	case math.IsInf(value, 1):
		return "inf"
	case math.IsInf(value, -1):
		return "-inf"
	case value == 0 && math.Signbit(value):
		return "-0.0" // protoc reads -0 as an integer, which has no sign
	}
	return strconv.FormatFloat(value, 'g', -1, bits)
}
