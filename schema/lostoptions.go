package schema

// A lenient load drops a custom option if its import is missing or its value does not fit. This
// file marks the fields that lost an option, so that a redaction by that option fails rather
// than miss them.

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/bufbuild/protocompile/experimental/ir"
	"github.com/bufbuild/protocompile/experimental/seq"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/declare"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

func (u *unit) mayLoseOptions() bool { return u.partial || len(u.misfits) > 0 }

// withRoomForLostOptions returns u's descriptor. If options may have been lost, it gives every
// field an Options message to hold the marks, since one cannot be added after linking.
func (u *unit) withRoomForLostOptions() *descriptorpb.FileDescriptorProto {
	if !u.mayLoseOptions() || u.Source == nil {
		return u.proto
	}
	file := proto.CloneOf(u.proto)
	for _, field := range fieldsOf(file) {
		if field.Options == nil {
			field.Options = new(descriptorpb.FieldOptions)
		}
	}
	return file
}

// withLostOptions returns the descriptor of u, which is linked, with the marks of its lost options.
func (u *unit) withLostOptions() *descriptorpb.FileDescriptorProto {
	if !u.mayLoseOptions() {
		return u.proto
	}
	file := proto.CloneOf(u.proto)
	fields := fieldsOf(file)
	for d := range declare.All(u.linked) {
		field := fields[d.FullName()]
		if field == nil {
			continue
		}
		for _, lost := range wire.LostOptions(d.Options()) {
			field.Options = cmp.Or(field.Options, new(descriptorpb.FieldOptions))
			lost.AddTo(field.Options)
		}
	}
	return file
}

// fieldsOf returns the fields and the extensions of a file, by their full names.
func fieldsOf(file *descriptorpb.FileDescriptorProto) map[protoreflect.FullName]*descriptorpb.FieldDescriptorProto {
	fields := map[protoreflect.FullName]*descriptorpb.FieldDescriptorProto{}
	add := func(scope protoreflect.FullName, list []*descriptorpb.FieldDescriptorProto) {
		for _, field := range list {
			fields[scope.Append(protoreflect.Name(field.GetName()))] = field
		}
	}
	add(protoreflect.FullName(file.GetPackage()), file.Extension)
	for name, message := range declare.Messages(file) {
		add(name, slices.Concat(message.Field, message.Extension))
	}
	return fields
}

// noteLostOptions records in a field the custom options that it has lost with a missing
// import, so that a redaction does not mistake it for a field without them. It changes the
// options in place, so d must not be shared yet.
func (u *unit) noteLostOptions(d protoreflect.Descriptor) {
	options, _ := d.Options().(*descriptorpb.FieldOptions)
	if options == nil || !u.mayLoseOptions() {
		return
	}
	lost := lostInSet(options)
	if u.Source != nil {
		lost = u.lostInSource(d, options)
	}
	for _, option := range lost {
		option.Imports = strings.Join(u.missingImports(map[*unit]bool{}), ", ")
		option.AddTo(options)
	}
}

// lostInSource returns the custom options that the source gives the field d, and that are wholly or
// partly missing from the compiled options.
func (u *unit) lostInSource(d protoreflect.Descriptor, options *descriptorpb.FieldOptions) (lost []wire.LostOption) {
	var kept []string
	for field := range options.ProtoReflect().Range {
		kept = append(kept, string(field.FullName()))
	}
	member := u.syntax.lowered.FindSymbol(ir.FullName(d.FullName())).AsMember()
	for option := range seq.Values(member.AST().Options().Entries()) {
		inner, isCustom := strings.CutPrefix(option.Path.Span().Text(), "(")
		name, _, _ := strings.Cut(inner, ")")
		name = strings.TrimSpace(name)
		isKept := slices.ContainsFunc(kept, func(full string) bool { return strs.IsNameSuffix(name, full) })
		isMisfit := slices.ContainsFunc(u.misfits, func(at int) bool { return option.Span().Start <= at && at < option.Span().End })
		if isCustom && (!isKept || isMisfit) {
			lost = append(lost, wire.LostOption{Name: name, Value: option.Value.Span().Text()})
		}
	}
	return lost
}

// keepOnlyPrivateLosses drops the unknown fields of options, but for the names and values of a team's own lost options.
func keepOnlyPrivateLosses(options *descriptorpb.FieldOptions) {
	lost := wire.LostOptions(options)
	options.ProtoReflect().SetUnknown(nil)
	for _, option := range slices.DeleteFunc(lost, wire.LostOption.IsPublic) {
		option.Imports = ""
		option.AddTo(options)
	}
}

// firstPrivateOption is the lowest number that protobuf leaves to an organization's own options.
const firstPrivateOption = 50000

// lostInSet returns the private options of a descriptor's field that no import defines and that
// may hold an enum value, since such a value could mark the field as secret. Other unknown
// options do not count as lost, because their bytes can still be read by number.
func lostInSet(options *descriptorpb.FieldOptions) (lost []wire.LostOption) {
	unknown := options.ProtoReflect().GetUnknown()
	if !wire.IsMessage(unknown, wire.Top) {
		return nil
	}
	for r := range wire.Records(unknown) {
		value := unknown[r.Body:r.Stop]
		isEnum := r.Type() == protowire.VarintType && value[0] != 0
		isMessage := r.Type() == protowire.BytesType && len(value) > 0 && wire.IsMessage(value, wire.Top)
		if r.Number() >= firstPrivateOption && (isEnum || isMessage) {
			lost = append(lost, wire.LostOption{Name: strconv.Itoa(int(r.Number())), Value: wire.UnreadValue})
		}
	}
	return lost
}

// missingImports returns the imports that u lacks, or else those that its imports lack.
func (u *unit) missingImports(seen map[*unit]bool) (names []string) {
	for _, imp := range u.absent {
		names = append(names, imp.Name)
	}
	if len(names) > 0 {
		return names
	}
	for _, imp := range u.imports {
		if to := imp.target(); to != nil && to.partial && !seen[to] {
			seen[to] = true
			names = append(names, to.missingImports(seen)...)
		}
	}
	return names
}
