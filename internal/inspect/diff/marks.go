package diff

import (
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// marks is the places in one message that the rules match, as a tree. Below a
// nil marks there are none.
type marks struct {
	ignored bool
	// keyed is set on a list that has a key, which is nil for the element itself.
	keyed bool
	key   *path.Program
	// opened is the type that a path has read these bytes or this Any as.
	opened *wire.Table
	// link leads here. Most places have only a few below them, and need no map.
	link link
	few  []*marks
	more map[link]*marks
}

// link is a field, a payload (by its type's Self), or with no field an index or key.
type link struct {
	field *wire.Field
	key   wire.Key
}

func (r *Rules) mark(v *tree.Value) (*marks, error) {
	if len(r.rules) == 0 {
		return nil, nil
	}
	var (
		root   = new(marks)
		failed error
	)
	for _, rule := range r.rules {
		err := rule.path.Select(v, func(match *path.Match) bool {
			if m := root.reach(match.Location.Steps()); rule.key == "" {
				m.ignored = true
			} else if v := &match.Value; v.Shape == tree.Whole && v.Field.IsList() {
				m.keyed = true
				m.key, failed = r.compileKey(rule.path, v.Field, true, rule.key)
			}
			return failed == nil
		})
		if err != nil {
			return nil, err
		}
		if failed != nil {
			return nil, failed
		}
	}
	return root, nil
}

func (m *marks) reach(steps []tree.Step) *marks {
	for _, step := range steps {
		if step.Select != tree.Unpack {
			m = m.make(link{field: step.Field})
		}
		if step.Select == tree.Element || step.Select == tree.Entry {
			m = m.make(link{key: step.Key})
		}
		if step.As != nil {
			m.opened = step.As
			m = m.make(link{field: step.As.Self})
		}
	}
	return m
}

func (m *marks) make(l link) *marks {
	const few = 8
	next := m.follow(l)
	if next != nil {
		return next
	}
	if next = (&marks{link: l}); len(m.few) < few {
		m.few = append(m.few, next)
	} else if m.more == nil {
		m.more = map[link]*marks{l: next}
	} else {
		m.more[l] = next
	}
	return next
}

func (m *marks) follow(l link) *marks {
	if m == nil {
		return nil
	}
	for _, next := range m.few {
		if next.link == l {
			return next
		}
	}
	return m.more[l]
}

func (m *marks) at(f *wire.Field) *marks  { return m.follow(link{field: f}) }
func (m *marks) in(t *wire.Table) *marks  { return m.at(t.Self) }
func (m *marks) item(key wire.Key) *marks { return m.follow(link{key: key}) }
func (m *marks) isIgnored() bool          { return m != nil && m.ignored }

func (m *marks) payload() *wire.Table {
	if m == nil {
		return nil
	}
	return m.opened
}
