package convert

import (
	"iter"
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
	isSame := strs.IsNameSuffix(r.old, other.old) || strs.IsNameSuffix(other.old, r.old)
	isSame = isSame && r.field == nil && other.field == nil || r.field != nil && other.matches(r.field) || other.field != nil && r.matches(other.field)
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
		if !r.found && holdsAny {
			c.findInPayloads(&r)
		}
		switch {
		case slices.ContainsFunc(c.renames[:i], r.contradicts):
			return errs.New(errs.ErrAmbiguous, "%s is renamed in two ways", strs.Brief(r.old))
		case r.found && !r.used:
			return errs.New(errs.ErrName, "cannot rename %s, since the new type has no %s in its place", strs.Brief(r.old), strs.Brief(r.name))
		case !r.found:
			err := errs.New(errs.ErrName, "cannot rename %s, since no field or enum value that is converted from %s has that name", strs.Brief(r.old), c.root.from.Name())
			if holdsAny {
				err.Advice = "If it lies in the payload of an Any, name it after its type, as in Item.sku."
			}
			return err
		}
	}
	return nil
}

// findInPayloads looks for a rename's field or value in all of the old schema, and for its new name in the new one.
func (c *Converter) findInPayloads(r *rename) {
	for old := range declared(c.root.from.Schema, string(protoreflect.FullName(r.old).Parent())) {
		if !r.matches(old) {
			continue
		}
		holder := old.Parent().FullName()
		r.found, r.used = true, r.used || r.name == ""
		for d := range declared(c.root.to.Schema, "."+string(holder)) {
			r.used = r.used || d.Parent().FullName() == holder && string(d.Name()) == r.name
		}
	}
}

// declared yields what lies in a type with the name, among other things that the schema's files declare.
func declared(s *wire.Schema, name string) iter.Seq[protoreflect.Descriptor] {
	return func(yield func(protoreflect.Descriptor) bool) {
		for _, file := range s.FilesWith(name) {
			for d := range declare.All(file) {
				if d != file && !yield(d) {
					return
				}
			}
		}
	}
}

// renamesIn reports whether a rename may apply to a value of f, or to anything inside it.
func (c *Converter) renamesIn(f *wire.Field, seen map[*wire.Table]bool) bool {
	isRenamed := func(d protoreflect.Descriptor) bool {
		return slices.ContainsFunc(c.renames, func(r rename) bool { return r.matches(d) })
	}
	for i := 0; f.Enum != nil && i < f.Enum.Desc.Values().Len(); i++ {
		if isRenamed(f.Enum.Desc.Values().Get(i)) {
			return true
		}
	}
	t := f.Message
	if t == nil || seen[t] {
		return false
	}
	seen[t] = true
	return t.WellKnown == wire.Any || slices.ContainsFunc(t.Fields, func(g *wire.Field) bool { return isRenamed(g.Desc) || c.renamesIn(g, seen) })
}
