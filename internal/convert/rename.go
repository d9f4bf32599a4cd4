package convert

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/load/declare"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// rename gives a field or an enum's value another name, or drops it if that name is "".
type rename struct {
	old, name string
	// field is set if old is a path from the outermost message. Otherwise old is the end of a full name.
	field protoreflect.Descriptor
	// found is set once old has matched, and used once the target has had the new name too.
	found, used bool
}

func parseRenames(root *wire.Table, pairs []string) (renames []rename) {
	for i := 0; i < len(pairs); i += 2 {
		old, name := pairs[i], pairs[i+1]
		renames = append(renames, rename{old: old, name: name[strings.LastIndex(name, ".")+1:], field: fieldAt(root, old)})
	}
	return renames
}

// fieldAt returns the field that a path of names leads to, or nil.
func fieldAt(t *wire.Table, path string) protoreflect.Descriptor {
	var f *wire.Field
	for name := range strings.SplitSeq(strings.ReplaceAll(path, "[*]", ""), ".") {
		if t == nil {
			return nil
		}
		if f = t.Named(name); f == nil {
			return nil
		}
		t = f.Element().Message
	}
	return f.Desc
}

func (r *rename) matches(d protoreflect.Descriptor) bool {
	if r.field != nil {
		return d == r.field
	}
	// The full name of an enum's value leaves out the enum, but people write it.
	return strs.IsNameSuffix(r.old, string(d.FullName())) || strs.IsNameSuffix(r.old, string(d.Parent().FullName().Append(d.Name())))
}

func (r *rename) contradicts(other rename) bool {
	isSame := r.old == other.old || r.field != nil && other.matches(r.field) || other.field != nil && r.matches(other.field)
	return isSame && r.name != other.name
}

// renamed returns the new name of a field or an enum's value. A rename applies only where the target has that name.
func (c *Converter) renamed(d protoreflect.Descriptor, targetHas func(name string) bool) (name string, ok bool) {
	for i := range c.renames {
		if r := &c.renames[i]; r.matches(d) {
			r.found = true
			if r.name == "" || targetHas(r.name) {
				r.used = true
				return r.name, true
			}
		}
	}
	return "", false
}

// checkRenames fails if a rename applies nowhere, unless it may yet apply to the payload of an Any.
func (c *Converter) checkRenames() error {
	holdsAny := false
	for _, p := range c.plans {
		holdsAny = holdsAny || p.from.WellKnown == wire.Any
	}
	for i, r := range c.renames {
		switch {
		case slices.ContainsFunc(c.renames[:i], r.contradicts):
			return errs.New(errs.ErrAmbiguous, "%s is renamed in two ways", strs.Brief(r.old))
		case r.found && !r.used:
			return errs.New(errs.ErrName, "cannot rename %s, since the new type has no %s in its place", strs.Brief(r.old), strs.Brief(r.name))
		case r.found, holdsAny && r.isDeclared(c.root.from.Schema):
		default:
			err := errs.New(errs.ErrName, "cannot rename %s, since no field or enum value that is converted from %s has that name", strs.Brief(r.old), c.root.from.Name())
			if holdsAny {
				err.Advice = "If it lies in the payload of an Any, name it after its type, as in Item.sku."
			}
			return err
		}
	}
	return nil
}

// isDeclared reports whether old is the name of a type in the schema, and then of a field or a value of that type.
func (r *rename) isDeclared(s *wire.Schema) bool {
	for _, file := range s.FilesWith(string(protoreflect.FullName(r.old).Parent())) {
		for d := range declare.All(file) {
			if d != file && r.matches(d) {
				return true
			}
		}
	}
	return false
}
