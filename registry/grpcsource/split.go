package grpcsource

// Two packages may use each other's types, but two files may not import each other. If a server
// has merged each package into one file, this file splits them until no import cycle is left.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/declare"
)

// maxRounds stops assignLevels if declarations of different files use each other.
const maxRounds = 1000

// inCycles returns the files that import themselves by way of others.
func inCycles(files []*fileProto) []*fileProto {
	imports := map[string][]string{}
	for _, file := range files {
		imports[file.GetName()] = file.Dependency
	}
	return slices.DeleteFunc(slices.Clone(files), func(file *fileProto) bool {
		reached := map[string]bool{}
		for queue := slices.Clone(file.Dependency); len(queue) > 0; queue = queue[1:] {
			if !reached[queue[0]] {
				reached[queue[0]] = true
				queue = append(queue, imports[queue[0]]...)
			}
		}
		return !reached[file.GetName()]
	})
}

// A declaration is a top-level message, enum, extension or service.
type declaration struct {
	from  *fileProto
	alone *fileProto // a file that holds only this declaration
	uses  []*declaration
	// level is no lower than the level of any declaration that this one uses, and is higher
	// if that declaration is in another file.
	level int
}

// split returns a file for each level of each of the files, with no imports. Their references
// must be absolute. If declarations of different files use each other, it returns nil.
func split(files []*fileProto) []*fileProto {
	all := declarations(files)
	if !assignLevels(all) {
		return nil
	}
	parts := map[string]*fileProto{}
	for _, d := range all {
		name := d.from.GetName()
		if d.level > 0 {
			name = fmt.Sprintf("%s.%d.proto", strings.TrimSuffix(name, ".proto"), d.level)
		}
		if parts[name] == nil {
			parts[name] = &fileProto{Name: &name, Package: d.from.Package, Syntax: d.from.Syntax, Edition: d.from.Edition, Options: d.from.Options}
		}
		part := parts[name]
		part.MessageType = append(part.MessageType, d.alone.MessageType...)
		part.EnumType = append(part.EnumType, d.alone.EnumType...)
		part.Extension = append(part.Extension, d.alone.Extension...)
		part.Service = append(part.Service, d.alone.Service...)
	}
	return slices.Collect(maps.Values(parts))
}

func declarations(files []*fileProto) (all []*declaration) {
	holders := map[protoreflect.FullName]*declaration{}
	for _, file := range files {
		add := func(alone *fileProto) {
			alone.Package = file.Package
			d := &declaration{from: file, alone: alone}
			all = append(all, d)
			for name := range homesOf(alone) {
				holders[name] = d
			}
		}
		for _, message := range file.MessageType {
			add(&fileProto{MessageType: []*messageProto{message}})
		}
		for _, enum := range file.EnumType {
			add(&fileProto{EnumType: []*descriptorpb.EnumDescriptorProto{enum}})
		}
		for _, extension := range file.Extension {
			add(&fileProto{Extension: []*fieldProto{extension}})
		}
		for _, service := range file.Service {
			add(&fileProto{Service: []*descriptorpb.ServiceDescriptorProto{service}})
		}
	}
	for _, d := range all {
		declare.EachReference(d.alone, func(_ protoreflect.FullName, reference *string) {
			if used := holders[protoreflect.FullName(strings.TrimPrefix(*reference, "."))]; used != nil {
				d.uses = append(d.uses, used)
			}
		})
	}
	return all
}

func assignLevels(all []*declaration) (ok bool) {
	for range maxRounds {
		raised := false
		for _, d := range all {
			for _, used := range d.uses {
				least := used.level
				if used.from != d.from {
					least++
				}
				if d.level < least {
					d.level, raised = least, true
				}
			}
		}
		if !raised {
			return true
		}
	}
	return false
}
