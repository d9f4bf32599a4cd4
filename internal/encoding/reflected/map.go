package reflected

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

func (m *entries) IsValid() bool { return true }

func (m *entries) Len() int {
	v := m.node().Value()
	return v.Len()
}

// at returns the step to an entry. A key that no entry can have is an error.
func (m *entries) at(key protoreflect.MapKey) (tree.Step, error) {
	f := m.node().Field()
	k, err := convertKey(f, key)
	if err != nil {
		err = errs.PrependPath(err, f.Step())
	}
	return tree.EntryStep(f, k), err
}

func (m *entries) Has(key protoreflect.MapKey) bool {
	at, _ := m.at(key)
	v := m.node().Value()
	return v.EnterEntry(at.Key)
}

func (m *entries) Get(key protoreflect.MapKey) protoreflect.Value {
	at, _ := m.at(key)
	return m.get(&at)
}

func (m *entries) get(at *tree.Step) protoreflect.Value {
	v := m.node().Value()
	if !v.EnterEntry(at.Key) {
		return protoreflect.Value{}
	}
	return valueAt(m.node(), at, &v)
}

func (m *entries) Range(yield func(protoreflect.MapKey, protoreflect.Value) bool) {
	// The loop may write, so the keys are found first.
	var scratch [8]wire.Key
	v, keys := m.node().Value(), scratch[:0]
	for key := range v.Entries {
		keys = append(keys, key)
	}
	for _, key := range keys {
		value := m.get(new(tree.EntryStep(v.Field, key)))
		if value.IsValid() && !yield(v.Field.Key.ToReflect(key.Bits, strs.UnsafeBytes(key.Text)).MapKey(), value) {
			return
		}
	}
}

func (m *entries) Set(key protoreflect.MapKey, value protoreflect.Value) {
	if at, err := m.at(key); err != nil {
		fail(m.node(), "Set", err)
	} else {
		store(m.node(), "Set", &tree.Edit{At: at}, value)
	}
}

func (m *entries) Mutable(key protoreflect.MapKey) protoreflect.Value {
	at, err := m.at(key)
	if err != nil {
		fail(m.node(), "Mutable", err)
		return m.NewValue()
	}
	if old := m.get(&at); old.IsValid() && at.Table() != nil {
		return old
	}
	return create(m.node(), "Mutable", &tree.Edit{At: at})
}

func (m *entries) Clear(key protoreflect.MapKey) {
	at, _ := m.at(key)
	m.node().Write(nil, &tree.Edit{At: at, Verb: tree.Clear})
}

func (m *entries) NewValue() protoreflect.Value { return newValue(m.node(), m.node().Field()) }
