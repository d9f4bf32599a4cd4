package reflected

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// entries is a view that is a protoreflect.Map.
type entries struct{ view }

func (m *entries) IsValid() bool { return !m.readOnly }

func (m *entries) Len() int {
	s := m.now()
	return s.value.Len()
}

// at returns the step to an entry. A key that no entry can have is an error.
func (m *entries) at(key protoreflect.MapKey) (tree.Step, error) {
	k, err := convertKey(m.step.Field, key)
	return tree.EntryStep(m.step.Field, k), errs.PrependPath(err, m.step.Field.Name)
}

func (m *entries) Has(key protoreflect.MapKey) bool {
	at, _ := m.at(key)
	s := m.now()
	_, found := s.value.Lookup(at.Key)
	return found
}

func (m *entries) Get(key protoreflect.MapKey) protoreflect.Value {
	at, _ := m.at(key)
	s := m.now()
	value, found := s.value.Lookup(at.Key)
	if !found {
		return protoreflect.Value{}
	}
	return m.valueAt(&s, at, &value)
}

func (m *entries) Range(yield func(protoreflect.MapKey, protoreflect.Value) bool) {
	type entry struct {
		key   wire.Key
		value tree.Value
	}
	// The loop may write, so the entries are found first.
	var scratch [4]entry
	f, s, all := m.step.Field, m.now(), scratch[:0]
	for key, value := range s.value.Entries {
		all = append(all, entry{key, value})
	}
	for i := range all {
		e := &all[i]
		key := f.Key.ToReflect(e.key.Bits, strs.UnsafeBytes(e.key.Text)).MapKey()
		if !yield(key, m.valueAt(&s, tree.EntryStep(f, e.key), &e.value)) {
			return
		}
	}
}

func (m *entries) Set(key protoreflect.MapKey, value protoreflect.Value) {
	at, err := m.at(key)
	if err != nil {
		m.fail("Set", err)
		return
	}
	m.store("Set", at, value, func(n *tree.Node, v tree.Value) { n.Set(at, v) })
}

func (m *entries) Mutable(key protoreflect.MapKey) protoreflect.Value {
	at, err := m.at(key)
	if err != nil {
		m.fail("Mutable", err)
		return m.NewValue()
	}
	if at.Table() != nil && m.Has(key) {
		return m.Get(key)
	}
	return m.create("Mutable", at, func(n *tree.Node, v tree.Value) { n.Set(at, v) })
}

func (m *entries) Clear(key protoreflect.MapKey) {
	if !m.Has(key) {
		return
	}
	at, _ := m.at(key)
	m.edit().Delete(at.Field, at.Key)
	m.refresh()
	m.seen.history.forget(at)
}

func (m *entries) NewValue() protoreflect.Value { return m.newValue(m.step.Field) }
