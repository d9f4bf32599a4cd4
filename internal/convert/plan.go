// Package convert moves a message to another type by the names of its fields. It goes from bytes to
// bytes, by a plan that is compiled once for each pair of types.
package convert

import (
	"slices"
	"strings"
	"sync"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Converter has the plans that lead from one type to another. It is safe for concurrent use.
type Converter struct {
	root *plan

	// mu guards the rest, since the payload of an Any is planned when it is first met.
	mu      sync.Mutex
	renames []rename
	plans   map[[2]*wire.Table]*plan
}

// plan says where each field of one type goes in another.
type plan struct {
	from, to *wire.Table
	// moves has an item for each of from.Fields.
	moves []move
	// zeros has the fields without presence whose zero has to be converted, though it has no record.
	zeros []*wire.Field
	// err is set if two fields would go to the same place.
	err *errs.Error
	// keepsUnknown is set for two versions of one type, in which a number means the same.
	keepsUnknown bool
	// identical is set if the bytes of any message are already those of the result.
	identical bool
}

// move says where one field goes.
type move struct {
	// to is nil if the target lacks the field, or if a rename has dropped it.
	to      *wire.Field
	dropped bool
	// number is that of to, or 0.
	number uint64
	// key is for the keys of a map, and value for each single value.
	key, value rule
	// copies is set if the contents of the records stay as they are.
	copies bool
	// missesRename is set if the field goes through JSON, where a rename inside it could not be made.
	missesRename bool
}

// New returns the converter between two types. renames holds old and new names in turn.
func New(from, to *wire.Table, renames []string) (*Converter, error) {
	// Only the latest few are remembered, since each keeps a whole load alive.
	const remembered = 16
	key := "\x00convert"
	if len(renames) > 0 {
		key += "\x00" + strings.Join(renames, "\x00")
	}
	known, _ := to.Cache.Load(key).([]*Converter)
	for _, c := range known {
		if c.root.from == from {
			return c, nil
		}
	}
	c := &Converter{renames: parseRenames(from, renames), plans: map[[2]*wire.Table]*plan{}}
	c.root = c.planFor(from, to)
	if err := c.checkRenames(); err != nil {
		return nil, err
	}
	to.Cache.Store(key, append([]*Converter{c}, known[:min(len(known), remembered-1)]...))
	return c, nil
}

// planFor returns the finished plan for two types.
func (c *Converter) planFor(from, to *wire.Table) *plan {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := len(c.plans)
	root := c.compile(from, to)
	// Types may hold each other, so a plan counts as identical until one that it uses is found not to be.
	usesOther := func(m move) bool { return m.value.inner != nil && !m.value.inner.identical }
	for changed := len(c.plans) > before; changed; {
		changed = false
		for _, p := range c.plans {
			if p.identical && slices.ContainsFunc(p.moves, usesOther) {
				p.identical, changed = false, true
			}
		}
	}
	return root
}

func (c *Converter) compile(from, to *wire.Table) *plan {
	if p := c.plans[[2]*wire.Table{from, to}]; p != nil {
		return p
	}
	p := &plan{from: from, to: to, moves: make([]move, len(from.Fields)), keepsUnknown: from.Desc.Name() == to.Desc.Name()}
	c.plans[[2]*wire.Table{from, to}] = p
	p.identical = p.keepsUnknown && len(from.Fields) == len(to.Fields)
	if from.WellKnown == wire.Any {
		p.identical = from.Schema == to.Schema && len(c.renames) == 0
	}
	sources := map[*wire.Field]*wire.Field{}
	for i, f := range from.Fields {
		m := &p.moves[i]
		m.to, m.dropped = c.counterpart(f, to)
		if m.to == nil {
			p.identical = false
			continue
		}
		if other := sources[m.to]; other != nil {
			p.err = errs.New(errs.ErrAmbiguous, "both %s and %s of %s would become %s", other.Name, f.Name, from.Name(), m.to.Name)
			p.err.Advice = "Rename one of them"
		}
		sources[m.to] = f
		m.key, m.value = c.rules(f, m.to)
		m.missesRename = m.value.method == throughJSON && len(c.renames) > 0 && c.renamesIn(f, map[*wire.Table]bool{})
		if !f.Presence && !f.Repeated && !m.to.Repeated && m.value.changesZero() {
			p.zeros = append(p.zeros, f)
		}
		same := sameLayout(f, m.to) && m.key.keepsBytes() && m.value.keepsBytes()
		m.number, m.copies = uint64(m.to.Number), same && f.Message == nil && !f.IsClosed()
		p.identical = p.identical && same && f.Number == m.to.Number && oneofName(f) == oneofName(m.to)
	}
	return p
}

// counterpart finds a field as JSON would: by its name, or else by its name in JSON.
func (c *Converter) counterpart(f *wire.Field, to *wire.Table) (g *wire.Field, dropped bool) {
	name, renamed := c.renamed(f.Desc, func(name string) bool { return to.Named(name) != nil })
	switch {
	case renamed && name == "":
		return nil, true
	case renamed:
		return to.Named(name), false
	case f.Extension:
		if i := slices.IndexFunc(to.Fields, func(g *wire.Field) bool { return g.Name == f.Name }); i >= 0 {
			return to.Fields[i], false
		}
		return nil, false
	}
	if g = to.Named(f.Name); g == nil {
		g = to.Named(f.Desc.JSONName())
	}
	return g, false
}

// sameLayout reports whether two fields lay their values out in records alike.
func sameLayout(f, g *wire.Field) bool {
	return f.Repeated == g.Repeated && f.Packed == g.Packed && f.Presence == g.Presence
}

func oneofName(f *wire.Field) string {
	if f.Oneof == nil {
		return ""
	}
	return f.Oneof.Name
}
