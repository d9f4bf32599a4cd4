package schema

import (
	"fmt"
	"path"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/declare"
	"github.com/dynpb/dynpb/internal/load/locate"
)

// A linker turns descriptor protos into descriptors, each against its own imports.
type linker struct {
	types        map[protoreflect.FullName][]protoreflect.Descriptor
	extensions   map[extensionKey][]protoreflect.ExtensionType
	similar      map[similarity][]*unit
	in2026       map[protoreflect.FileDescriptor]bool // the files of that edition, which are linked as 2024
	hasDelimited bool                                 // some field so far has the message_encoding DELIMITED
}

// similarity is what two files must share before they are compared as copies.
type similarity struct{ base, pkg string }

func newLinker() *linker {
	return &linker{
		types:      map[protoreflect.FullName][]protoreflect.Descriptor{},
		extensions: map[extensionKey][]protoreflect.ExtensionType{},
		similar:    map[similarity][]*unit{},
		in2026:     map[protoreflect.FileDescriptor]bool{},
	}
}

// link sets u.linked. If that fails, it sets u.errs, or u.needs where an absent import may be the cause.
func (l *linker) link(u *unit) {
	// What a file has lost is known only once it is linked.
	if !u.mayLoseOptions() && l.takeOriginal(u) {
		return
	}

	s := newScope(l, u)
	file, err := s.newFile(u)
	switch {
	case err != nil && len(u.absent) > 0 && s.notFound != "":
		u.needs = missingType{name: string(s.notFound)}
	case err != nil:
		u.fail(err)
	default:
		s.files[u.Name] = file
		for d := range declare.All(file) {
			l.register(d)
		}
		if l.hasDelimited && u.Source != nil {
			s.regroupOptions(u.proto.ProtoReflect())
			for d := range declare.All(file) {
				s.regroupOptions(d.Options().ProtoReflect())
			}
		}
		for d := range declare.All(file) {
			s.parseOptions(d.Options().ProtoReflect())
			u.noteLostOptions(d)
		}
		u.linked = file
		if u.mayLoseOptions() && l.takeOriginal(u) {
			return
		}
		l.checkEdition(u)
		l.similar[u.similarity()] = append(l.similar[u.similarity()], u)
	}
}

func (u *unit) similarity() similarity { return similarity{path.Base(u.Name), u.proto.GetPackage()} }

// takeOriginal reports whether u is a copy of a file that is linked, and then puts that one in its place.
func (l *linker) takeOriginal(u *unit) bool {
	for _, other := range l.similar[u.similarity()] {
		if l.areCopies(u, other) {
			u.original, u.linked = other, other.linked
			return true
		}
	}
	return false
}

func (l *linker) register(d protoreflect.Descriptor) {
	switch d := d.(type) {
	case protoreflect.MessageDescriptor, protoreflect.EnumDescriptor:
		l.types[d.FullName()] = append(l.types[d.FullName()], d)
	case protoreflect.FieldDescriptor:
		if d.Kind() == protoreflect.GroupKind && d.Syntax() == protoreflect.Editions {
			l.hasDelimited = true
		}
		if d.IsExtension() {
			l.registerExtension(d)
		}
	}
}

// areCopies reports whether u defines the same things in the same way as other, which is linked.
// Files that define nothing are never copies: one file may import them both.
func (l *linker) areCopies(u, other *unit) bool {
	file := u.proto
	if len(file.MessageType)+len(file.EnumType)+len(file.Extension)+len(file.Service) == 0 {
		return false
	}
	s := newScope(l, other)
	for _, to := range u.present {
		if s.files[to.Name] != to.linked {
			return false
		}
	}
	s.files[other.Name] = other.linked
	return proto.Equal(s.meaning(u.withLostOptions()), s.meaning(other.withLostOptions()))
}

// meaning returns a file without what differs from compiler to compiler: its name, its comments, and its
// custom options. Those that a field has at run time stay, parsed or lost, since they may say what is secret.
func (s *scope) meaning(file *descriptorpb.FileDescriptorProto) *descriptorpb.FileDescriptorProto {
	file = proto.CloneOf(file)
	file.Name, file.SourceCodeInfo = nil, nil
	if file.GetSyntax() == "proto2" {
		file.Syntax = nil
	}
	s.settleUnknown(file.ProtoReflect())
	return file
}

func (s *scope) settleUnknown(m protoreflect.Message) {
	if options, ofField := m.Interface().(*descriptorpb.FieldOptions); ofField {
		s.parseOptions(m)
		keepOnlyPrivateLosses(options)
	} else {
		m.SetUnknown(nil)
	}
	eachChild(m, s.settleUnknown)
	for field, value := range m.Range {
		options, _ := field.Options().(*descriptorpb.FieldOptions)
		isStripped := options.GetRetention() == descriptorpb.FieldOptions_RETENTION_SOURCE // protoc leaves it out of a set
		holdsOptions := field.Name() == "options" && field.Message() != nil && field.Cardinality() != protoreflect.Repeated
		if isStripped || holdsOptions && proto.Size(value.Message().Interface()) == 0 {
			m.Clear(field)
		}
	}
}

// eachChild visits the messages that a part of a descriptor proto holds.
func eachChild(m protoreflect.Message, visit func(protoreflect.Message)) {
	m.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil || field.IsMap():
		case field.IsList():
			for i := range value.List().Len() {
				visit(value.List().Get(i).Message())
			}
		default:
			visit(value.Message())
		}
		return true
	})
}

// A scope is what one file can refer to: its imports, and what they import publicly.
type scope struct {
	*linker
	files    map[string]protoreflect.FileDescriptor
	notFound protoreflect.FullName // the name of the last lookup, if that lookup failed
}

func newScope(l *linker, u *unit) *scope {
	s := &scope{linker: l, files: map[string]protoreflect.FileDescriptor{}}
	for _, imp := range u.imports {
		if to := imp.target(); to != nil {
			s.add(to.linked)
		}
	}
	return s
}

func (s *scope) add(file protoreflect.FileDescriptor) {
	if s.files[file.Path()] != nil {
		return
	}
	s.files[file.Path()] = file
	for i := range file.Imports().Len() {
		if imp := file.Imports().Get(i); imp.IsPublic {
			s.add(imp.FileDescriptor)
		}
	}
}

func (s *scope) sees(d protoreflect.Descriptor) bool {
	return s.files[d.ParentFile().Path()] == d.ParentFile()
}

func (s *scope) newFile(u *unit) (protoreflect.FileDescriptor, error) {
	if u.Name == locate.DescriptorProto {
		// proto.GetExtension only reads an option that extends the runtime's own messages.
		return descriptorpb.File_google_protobuf_descriptor_proto, nil
	}
	// For some file names protodesc does not check the edition, and an unknown one then ends the process.
	if edition := u.proto.GetEdition(); u.proto.GetSyntax() == "editions" &&
		(edition < descriptorpb.Edition_EDITION_2023 || edition > descriptorpb.Edition_EDITION_2026) {
		return nil, fmt.Errorf("edition %v is not supported, only 2023, 2024 and 2026", edition)
	}
	return protodesc.NewFile(linkable(u.withRoomForLostOptions()), s)
}

// FindFileByPath implements [protodesc.Resolver].
func (s *scope) FindFileByPath(name string) (protoreflect.FileDescriptor, error) {
	if file := s.files[name]; file != nil {
		return file, nil
	}
	return nil, protoregistry.NotFound
}

// FindDescriptorByName implements [protodesc.Resolver].
func (s *scope) FindDescriptorByName(name protoreflect.FullName) (protoreflect.Descriptor, error) {
	if i := slices.IndexFunc(s.types[name], s.sees); i >= 0 {
		s.notFound = ""
		return s.types[name][i], nil
	}
	s.notFound = name
	return nil, protoregistry.NotFound
}
