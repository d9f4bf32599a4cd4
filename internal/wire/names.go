package wire

import (
	"maps"
	"math/bits"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// nameTable finds a field by its name, in about half the time of a Go map. It is a hash table
// with open addressing, at most a quarter full.
type nameTable []namedField

type namedField struct {
	name  string
	field *Field
}

func newNameTable(fields map[string]*Field) nameTable {
	t := make(nameTable, 1<<bits.Len(uint(4*len(fields))))
	for name, f := range fields {
		i := hash(name)
		for t[i&uint(len(t)-1)].field != nil {
			i++
		}
		t[i&uint(len(t)-1)] = namedField{name, f}
	}
	return t
}

func (t nameTable) find(name string) *Field {
	for i := hash(name); len(t) > 0; i++ {
		if e := &t[i&uint(len(t)-1)]; e.field == nil || e.name == name {
			return e.field
		}
	}
	return nil
}

// withoutSyntax deletes the JSON names that a path would read as something else, and returns names.
func withoutSyntax(names map[string]*Field) map[string]*Field {
	maps.DeleteFunc(names, func(name string, _ *Field) bool { return !protoreflect.Name(name).IsValid() })
	return names
}
