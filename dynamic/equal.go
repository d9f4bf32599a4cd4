package dynamic

import (
	"bytes"
	"hash/fnv"
	"iter"
	"math"

	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Equal reports whether two messages have the same type name and mean the same.
// NaN equals NaN, and 0.0 differs from -0.0. The order of fields and of map
// entries does not matter, nor does packing, nor the encoding inside an Any of
// a known type. Unknown fields do.
//
// Messages from two loads are equal if each keeps its meaning in the other's load, and
// they are equal there.
func (m *Message) Equal(other *Message) bool {
	a, b := m.value(), other.value()
	switch {
	case a == nil || b == nil:
		return a == b
	case a.Table() == b.Table():
		return a.Table().Equal(a.Bytes(), b.Bytes())
	}
	return a.Table().Name() == b.Table().Name() && equalIn(a, b) && equalIn(b, a)
}

// equalIn reports whether other, which is of another load, is equal to own in own's load.
func equalIn(own, other *tree.Value) bool {
	t, data := own.Table(), other.Bytes()
	return t.Admit(other.Table(), data, other.Depth) == nil && t.Equal(own.Bytes(), data)
}

// Hash returns a number that is the same for [Message.Equal] messages of one
// Type. It may change between releases.
func (m *Message) Hash() uint64 {
	v := m.value()
	if v == nil {
		return 0
	}
	hash := fnv.New64a()
	_, _ = hash.Write(v.Table().EqualityKey(v.Bytes())) // a hash takes every write
	return hash.Sum64()
}

// Equal reports whether two values are of one kind and mean the same, by the rules of
// [Message.Equal]. They may be of different fields. go-cmp compares Values by it.
func (v Value) Equal(other Value) bool {
	a, b := new(v.open()), new(other.open())
	switch {
	case !v.IsValid() || !other.IsValid():
		return v.IsValid() == other.IsValid()
	case v.IsList() != other.IsList() || a.TypeName() != b.TypeName():
		return false
	case a.IsMessage():
		return messageOf(*a).Equal(messageOf(*b))
	case a.Shape == tree.Single && a.Field.Enum != nil:
		return a.Bits == b.Bits && a.Field.Enum.CheckMeaning(b.Field.Enum.Desc, b.Bits) == nil && b.Field.Enum.CheckMeaning(a.Field.Enum.Desc, a.Bits) == nil
	case a.Shape == tree.Single:
		bothNaN := a.Field.Class == wire.Float && math.IsNaN(a.Field.Float(a.Bits)) && math.IsNaN(b.Field.Float(b.Bits))
		return bothNaN || a.Bits == b.Bits && bytes.Equal(a.Bytes(), b.Bytes())
	case v.Len() != other.Len():
		return false
	}
	next, stop := iter.Pull2(other.All())
	defer stop()
	for key, value := range v.All() {
		if otherKey, otherValue, _ := next(); !key.Equal(otherKey) || !value.Equal(otherValue) {
			return false
		}
	}
	return true
}
