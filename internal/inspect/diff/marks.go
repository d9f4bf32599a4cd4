package diff

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// marks is the places in one message that the rules match, as a tree. Below a
// nil marks there are none.
//
// A path such as ..name marks most elements of a list alike, so marks with few
// children never change, and are shared. Those with many belong to one place.
type marks struct {
	mark
	few  []child
	many *children
}

// mark is what the rules say of one place.
type mark struct {
	ignored, unordered bool
	// keyed is set on a list that has a key, which is nil for the element itself.
	keyed bool
	key   *path.Program
	// as is what a path has read these bytes or this Any as: a type's Self, or a view.
	as *wire.Field
	// hidesSecret is set on plain bytes that a path has read as a type that can hold a secret.
	hidesSecret bool
}

// link is a field's number, the type of a payload, or an index or a key.
type link struct {
	number     protowire.Number
	undeclared bool
	item       bool
	key        wire.Key
	payload    *wire.Table
}

func linkTo(f *wire.Field) link { return link{number: f.Number, undeclared: f.Undeclared} }

type child struct {
	link
	*marks
}

type children struct {
	byIndex []*marks
	byLink  map[link]*marks
}

func (m *marks) follow(l link) *marks {
	switch {
	case m == nil:
		return nil
	case m.many == nil:
		for _, c := range m.few {
			if c.link == l {
				return c.marks
			}
		}
		return nil
	case l.isBelow(len(m.many.byIndex)) && m.many.byIndex[l.key.Bits] != nil:
		return m.many.byIndex[l.key.Bits]
	}
	return m.many.byLink[l]
}

func (l link) isBelow(index int) bool {
	return l.item && l.key.Text == "" && l.key.Bits < uint64(index)
}

func (c *children) set(l link, m *marks) {
	const gap = 8
	if !l.isBelow(len(c.byIndex) + gap) {
		c.byLink[l] = m
		return
	}
	for !l.isBelow(len(c.byIndex)) {
		c.byIndex = append(c.byIndex, nil)
	}
	c.byIndex[l.key.Bits] = m
}

func (m *marks) at(f *wire.Field) *marks  { return m.follow(linkTo(f)) }
func (m *marks) item(key wire.Key) *marks { return m.follow(link{item: true, key: key}) }
func (m *marks) in(t *wire.Table) *marks  { return m.follow(link{payload: t}) }
func (m *marks) isIgnored() bool          { return m != nil && m.ignored }

// hideSecret reports whether a rule has read bytes in or below the place as a type that can
// hold a secret. A value that is shown whole would show those bytes unmasked.
func (m *marks) hideSecret() bool {
	if m == nil {
		return false
	}
	if m.hidesSecret {
		return true
	}
	if m.many != nil {
		below := slices.AppendSeq(slices.Clone(m.many.byIndex), maps.Values(m.many.byLink))
		return slices.ContainsFunc(below, (*marks).hideSecret)
	}
	return slices.ContainsFunc(m.few, child.hideSecret)
}

// here returns the mark of the place itself.
func (m *marks) here() mark {
	if m == nil {
		return mark{}
	}
	return m.mark
}

// or returns all that either mark says.
func (m mark) or(other mark) mark {
	return mark{
		ignored: m.ignored || other.ignored, unordered: m.unordered || other.unordered,
		keyed: m.keyed || other.keyed, key: cmp.Or(m.key, other.key), as: cmp.Or(m.as, other.as),
		hidesSecret: m.hidesSecret || other.hidesSecret,
	}
}

func (m mark) keyText() string {
	if m.key == nil {
		return "."
	}
	return m.key.Spelling()
}

// marker makes marks. It remembers what each addition has made, which is how they
// come to be shared.
type marker map[addition]*marks

// addition is a mark, and perhaps a child, added to base.
type addition struct {
	base *marks
	mark mark
	child
}

// stop is a place on the way to a match: its mark, and the link that leads on.
type stop struct {
	mark mark
	next link
}

// add returns m with the marks along the way.
func (k marker) add(m *marks, way []stop) *marks {
	const few, remembered = 8, 1 << 14
	a := addition{base: m, mark: way[0].mark}
	if len(way) > 1 {
		old := m.follow(way[0].next)
		a.child = child{way[0].next, k.add(old, way[1:])}
		if a.marks == old && a.mark == (mark{}) {
			return m
		}
	}
	if m == nil || m.many == nil {
		if made := k[a]; made != nil {
			return made
		}
		m = new(*cmp.Or(m, new(marks)))
	}
	m.mark = a.mark.or(m.mark)
	if m.many == nil && len(m.few) == few {
		m.many = &children{byLink: map[link]*marks{}}
		for _, c := range m.few {
			m.many.set(c.link, c.marks)
		}
	}
	switch {
	case a.marks == nil:
	case m.many != nil:
		m.many.set(a.link, a.marks)
	default:
		m.few = append(slices.DeleteFunc(slices.Clone(m.few), func(c child) bool { return c.link == a.link }), a.child)
	}
	if len(k) == remembered {
		clear(k)
	}
	if m.many == nil {
		k[a] = m
	}
	return m
}

// mark finds the places of the message v that the rules match.
func (r *Rules) mark(v *tree.Value) (root *marks, err error) {
	var (
		k   = marker{}
		way []stop
	)
	for _, rule := range r.rules {
		var failed error
		err := rule.path.Select(v, func(match tree.Packed, at path.Location) bool {
			way = appendWay(way[:0], at.Steps())
			end := &way[len(way)-1].mark
			switch v := match.Value(); {
			case rule.mark.ignored:
				end.ignored = true
			case rule.mark.hidesSecret:
				end.hidesSecret = true
			case r.untyped && v.Field.Undeclared: // an element stands for its list
				way[len(way)-2].mark = rule.mark
			case v.Shape == tree.Whole && v.Field.IsList():
				*end = rule.mark
				if end.keyed {
					end.key, failed = r.compileKey(rule.path, v.Field, true, rule.key)
				}
			}
			failed = cmp.Or(failed, root.checkKey(rule.path, way))
			root = k.add(root, way)
			return failed == nil
		})
		if err := cmp.Or(err, failed); err != nil {
			return nil, err
		}
	}
	return root, nil
}

// checkKey fails if the way to a match of the path gives a list a key, and m has another for it.
func (m *marks) checkKey(p *path.Program, way []stop) error {
	for _, at := range way {
		if old := m.here(); at.mark.keyed && old.keyed && at.mark.keyText() != old.keyText() {
			return errs.PrependPath(errs.New(errs.ErrAmbiguous, "the list has another key already, and can have only one"), p.Place()...)
		}
		m = m.follow(at.next)
	}
	return nil
}

func appendWay(way []stop, steps []tree.Step) []stop {
	for _, step := range steps {
		switch {
		case isView(step.Field):
			way = append(way, stop{mark: mark{as: step.Field}})
		case step.Select != tree.Unpack:
			way = append(way, stop{next: linkTo(step.Field)})
		}
		if step.Select == tree.Element || step.Select == tree.Entry || step.Field.Undeclared {
			hidesSecret := step.Field.Undeclared && step.Field.Message != nil && step.Field.Message.CanHoldSecret()
			way = append(way, stop{mark{hidesSecret: hidesSecret}, link{item: true, key: step.Key}})
		}
		if step.As != nil {
			hidesSecret := step.Select != tree.Unpack && step.As.CanHoldSecret()
			way = append(way, stop{mark{as: step.As.Self, hidesSecret: hidesSecret}, link{payload: step.As}})
		}
	}
	return append(way, stop{})
}

// isView reports whether f reads bytes as text or as numbers.
func isView(f *wire.Field) bool { return f.Number == 0 && f.Message == nil }
