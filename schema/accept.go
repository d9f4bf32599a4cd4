package schema

// The compiler refuses some sources that protoc accepts, and this file closes that gap. Where
// the compiler's result is right despite its error, the error is ignored. Elsewhere the source
// is respelt: the refused word is overwritten in place, so that offsets do not move, and the
// file is compiled again. Afterwards restore puts the user's values back into the descriptor.

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bufbuild/protocompile/experimental/ast"
	"github.com/bufbuild/protocompile/experimental/ir"
	"github.com/bufbuild/protocompile/experimental/report"
	"github.com/bufbuild/protocompile/experimental/seq"
	"github.com/bufbuild/protocompile/experimental/source"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/declare"
)

// overwrite fills a span with a word and spaces, unless the word is too long.
func overwrite(span []byte, word string) {
	if len(word) <= len(span) {
		copy(span, word+strings.Repeat(" ", len(span)-len(word)))
	}
}

// protocAccepts reports whether an error can be ignored, because some version of protoc
// accepts the construct and it does not affect how data is read.
func (u *unit) protocAccepts(d *report.Diagnostic) bool {
	at := d.Primary()
	if at.IsZero() {
		return false
	}
	switch message := d.Message(); {
	case slices.Contains(harmless, message):
		return true
	case u.Source.Edition.Value == edition2026 && slices.Contains(newIn2026, message):
		return true
	case message == outOfRange:
		r, _, found := u.rangeAt(at)
		number := u.numberAt(at)
		if !found {
			return false
		}
		isReservedRange := !r.ForExtensions() && number > 0
		return isReservedRange || isReservedByProtobuf(number)
	case message == "extension declaration must specify `full_name`", message == "extension declaration must specify `type`":
		return hasSetting(at.Text(), "reserved:true")
	case strings.HasPrefix(message, "expected 64-bit integer type"):
		statement, _, _ := strings.Cut(at.File.Text()[at.Start:], ";")
		return hasSetting(statement, "jstype=JS_NORMAL")
	case strings.Contains(message, "may not be used in an option: it uses 'message set wire format'"):
		return true // the value is encoded as an ordinary extension, which a reader of MessageSets takes too
	case message == "message fields have the same JSON name":
		return u.inLegacyJSONMessage(at)
	}
	return false
}

const outOfRange = "field number out of range"

var (
	harmless = []string{
		"`map_entry` cannot be set explicitly", // Confluent's registry spells maps out so
		"reserved message field name is not a valid identifier",
		"reserved enum value name is not a valid identifier",
		"cannot find message field `php_generic_services` in `google.protobuf.FileOptions`",
		"cannot find message field `javanano_use_deprecated_package` in `google.protobuf.FileOptions`",
	}
	newIn2026 = []string{
		"cannot find message field `nullable_reference_types` in `pb.CSharpFeatures`",
	}
)

func hasSetting(text, setting string) bool {
	return strings.Contains(strings.Join(strings.Fields(text), ""), setting)
}

func contains(outer, inner source.Span) bool {
	return outer.Start <= inner.Start && inner.End <= outer.End
}

func (u *unit) types(yield func(ir.Type) bool) {
	if u.syntax.lowered != nil {
		seq.Values(u.syntax.lowered.AllTypes())(yield)
	}
}

// inLegacyJSONMessage reports whether the innermost message around a span allows JSON names to clash.
func (u *unit) inLegacyJSONMessage(at source.Span) bool {
	var inner ir.Type
	for t := range u.types {
		span := t.AST().Span()
		isDeeper := inner.IsZero() || contains(inner.AST().Span(), span)
		if isDeeper && contains(span, at) {
			inner = t
		}
	}
	return !inner.IsZero() && hasSetting(inner.AST().Span().Text(), "deprecated_legacy_json_field_conflicts=true")
}

// isReservedByProtobuf reports whether no field may have a number, though a range may end with it.
func isReservedByProtobuf(number int32) bool {
	return int32(protowire.FirstReservedNumber) <= number && number <= int32(protowire.LastReservedNumber)
}

// rangeAt returns the range of a message's numbers that a span is a bound of.
func (u *unit) rangeAt(at source.Span) (r ir.ReservedRange, isEnd, found bool) {
	for t := range u.types {
		if !t.IsMessage() || !contains(t.AST().Span(), at) {
			continue
		}
		for r := range seq.Values(t.AllRanges()) {
			if span := r.AST().Span(); contains(span, at) {
				return r, span.Start != at.Start, true
			}
		}
	}
	return r, false, false
}

// numberAt returns the field number that the user wrote at a span, or 0.
func (u *unit) numberAt(at source.Span) int32 {
	text := u.Source.Text[at.Start:at.End]
	if text == "max" {
		return int32(protowire.MaxValidNumber)
	}
	number, err := strconv.ParseInt(text, 0, 32)
	if err != nil || number == math.MaxInt32 {
		return 0
	}
	return int32(number)
}

// bounds returns the range that the user wrote. As in a descriptor, end is exclusive.
func (u *unit) bounds(r ir.ReservedRange) (start, end *int32) {
	first, last := r.AST(), r.AST()
	if r.AST().Kind() == ast.ExprKindRange {
		first, last = r.AST().AsRange().Bounds()
	}
	return new(u.numberAt(first.Span())), new(u.numberAt(last.Span()) + 1)
}

// respell returns the source with a replacement for each word that only protoc understands.
func (u *unit) respell(found *report.Report) (text string, changed bool) {
	var edited []byte
	for i := range found.Diagnostics[:min(len(found.Diagnostics), maxErrors)] {
		d := &found.Diagnostics[i]
		at := d.Primary()
		if !isError(d) || at.IsZero() || at.File != u.syntax.text {
			continue
		}
		if word := u.otherWord(d); word != "" {
			if edited == nil {
				edited = []byte(at.File.Text())
			}
			overwrite(edited[at.Start:at.End], word)
		}
	}
	return string(edited), edited != nil
}

// otherWord returns what the compiler would take in place of the subject of an error, or "".
func (u *unit) otherWord(d *report.Diagnostic) string {
	if field := u.groupNamedAt(d.Primary()); field != "" {
		return field
	}
	switch at := d.Primary(); d.Message() {
	case "unsupported base for floating-point literal":
		digits, negative := strings.CutPrefix(at.Text(), "-")
		number, err := strconv.ParseUint(digits, 0, 64)
		switch {
		case err != nil:
		case negative:
			return "-" + strconv.FormatUint(number, 10)
		default:
			return strconv.FormatUint(number, 10)
		}
	case "mismatched types": // the text format's other ways to write a bool
		inText := !strings.HasSuffix(strings.TrimSpace(at.File.Text()[:at.Start]), "=")
		if inText && slices.ContainsFunc(d.Notes(), func(note string) bool { return strings.HasPrefix(note, "expected: scalar type `bool`") }) {
			return map[string]string{"0": "f", "1": "t"}[at.Text()]
		}
	case outOfRange: // the compiler must know the rest of the range, to check extensions against it
		r, isEnd, found := u.rangeAt(at)
		if !found || !r.ForExtensions() || !isReservedByProtobuf(u.numberAt(at)) {
			break
		}
		switch start, end := u.bounds(r); {
		case isEnd && !isReservedByProtobuf(*start):
			return strconv.Itoa(int(protowire.FirstReservedNumber) - 1)
		case !isEnd && !isReservedByProtobuf(*end-1):
			return strconv.Itoa(int(protowire.LastReservedNumber) + 1)
		}
	}
	return ""
}

// typeAsKey matches the start of an entry in an option's value whose key looks like a type's name.
var typeAsKey = regexp.MustCompile(`^[A-Z]\w*`)

// groupNamedAt respells a span that starts with the type name of a group, such as "Item { ... }",
// with the field's name, "item". The text format uses the former, and the compiler wants the
// latter. For any other span it returns "".
func (u *unit) groupNamedAt(at source.Span) string {
	key := typeAsKey.FindString(at.Text())
	if key == "" || !u.Source.InCustomOption(at.Start) {
		return ""
	}
	files := []*ir.File{u.syntax.lowered}
	for imp := range seq.Values(u.syntax.lowered.TransitiveImports()) {
		files = append(files, imp.File)
	}
	for _, file := range files {
		for member := range file.AllMembers() {
			if member.Name() == strings.ToLower(key) && member.Element().Name() == key {
				return member.Name() + at.Text()[len(key):]
			}
		}
	}
	return ""
}

// restore gives a compiled file the edition and the ranges that the user wrote.
func (u *unit) restore(file *descriptorpb.FileDescriptorProto) {
	if u.Source.Edition.Value == edition2026 {
		file.Edition = descriptorpb.Edition_EDITION_2026.Enum()
	}
	ranged := map[string]ir.Type{}
	for t := range u.types {
		if t.IsMessage() && !t.IsMessageSet() && t.AllRanges().Len() > 0 {
			ranged[string(t.FullName())] = t
		}
	}
	for name, message := range declare.Messages(file) {
		t, ok := ranged[string(name)]
		if !ok {
			continue
		}
		for i, r := range message.ReservedRange {
			r.Start, r.End = u.bounds(t.ReservedRanges().At(i))
		}
		for i, r := range message.ExtensionRange {
			r.Start, r.End = u.bounds(t.ExtensionRanges().At(i))
		}
	}
}
