package infer

// Samples from a schema registry may be of several versions of a type. The widest is declared.

import (
	"slices"

	"github.com/dynpb/dynpb/internal/wire"
)

const oneVersion = "Infer from one version at a time"

// meet takes note of another version of n's type. Either is nil if its schema lacks the type.
func (s *Samples) meet(n *named, t *wire.Table) {
	n.met[t], n.met[n.table] = true, true
	switch {
	case covers(n.table, t):
	case covers(t, n.table):
		n.table = t
	default:
		s.cannot("they have versions of %s that disagree. %s", n.name, oneVersion)
	}
}

// covers reports whether the version t declares all that other does, and in the same way.
func covers(t, other *wire.Table) bool {
	return t != nil && other != nil && !slices.ContainsFunc(other.Fields, func(f *wire.Field) bool {
		g := t.Field(f.Number)
		if g == nil || g.Name != f.Name || g.WholeTypeName() != f.WholeTypeName() || f.IsSecret() && !g.IsSecret() {
			return true
		}
		return f.Element().Enum != nil && !coversEnum(g.Element().Enum, f.Element().Enum)
	})
}

func coversEnum(e, other *wire.Enum) bool {
	values := other.Desc.Values()
	for i := range values.Len() {
		if e == nil || e.Desc.Values().ByNumber(values.Get(i).Number()) == nil {
			return false
		}
	}
	return true
}

// dropDeclared removes the fields that were unknown in their own version, if the widest has their numbers.
func (s *Samples) dropDeclared(n *named) {
	n.shape.fields = slices.DeleteFunc(n.shape.fields, func(f *field) bool {
		declared := n.table.Field(f.number) != nil
		if declared {
			s.cannot("field %d of %s is unknown in one version and declared in another. %s", f.number, n.name, oneVersion)
		}
		return declared
	})
}
