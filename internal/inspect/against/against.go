// Package against finds what becomes of a message's values when its bytes are read with another schema.
package against

import (
	"fmt"
	"slices"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Fate says what becomes of values. Package inspect documents the fates, and has the same values.
type Fate int

// The fates.
const (
	Renamed Fate = iota + 1
	Altered
	Lost
	Unreadable
)

// Effect is what becomes of some values at one place. inspect.Effect documents its fields.
type Effect struct {
	Fate           Fate
	Place          errs.Place
	Cause, Example string
	Count          int
}

// Compare yields the effects of reading the message v as the type to.
func Compare(v *tree.Value, to *wire.Table, yield func(Effect) bool) {
	c := comparer{root: to, yield: func(e Effect, steps []tree.Step, secret bool) bool {
		if e.Place = tree.PlaceOf(steps); secret {
			e.Place = e.Place.Starred()
		}
		return yield(e)
	}}
	whole := tree.Value{Field: v.Field, Data: v.Bytes(), Depth: v.Depth}
	whole.Walk(c.visit)
	// The new schema may also fail on records that the old one does not read.
	if _, err := to.Check(whole.Data, v.Depth); err != nil && !c.unreadable && !c.stopped {
		at := errs.PlaceOf(err).MaskedFrom(0) // either schema may have a key as secret
		yield(Effect{Fate: Unreadable, Place: at, Cause: "a record that is not read now is invalid there", Count: 1})
	}
}

type comparer struct {
	// yield gets an effect with no Place, the steps that lead to it, and whether those enter a secret.
	yield func(e Effect, steps []tree.Step, secret bool) bool
	root  *wire.Table
	// stack has the message at each step of the walk, as the new schema has it.
	stack               []newMessage
	stopped, unreadable bool
}

type newMessage struct {
	*wire.Table
	// secret is set in and below a field that is secret in either schema.
	secret bool
}

// holder is a message, or an entry of a map, that both schemas read as one.
type holder struct {
	newMessage
	from  *wire.Table
	data  []byte
	steps []tree.Step
	depth wire.Depth
}

// report yields an effect on the field f of h. It drops the example of a secret.
func (c *comparer) report(h *holder, f *wire.Field, e Effect) {
	steps := h.steps
	if f != nil && !h.from.Desc.IsMapEntry() {
		steps = append(slices.Clip(steps), tree.Step{Field: f})
	}
	secret := h.secret
	if f != nil {
		g := h.Field(f.Number)
		secret = secret || f.IsSecret() || g != nil && g.IsSecret()
		// What one schema takes for a message with a secret, the other may show as bytes or numbers.
		if g != nil && (f.CanHoldSecret() || g.CanHoldSecret()) {
			e.Example = ""
		}
	}
	if secret {
		e.Example = ""
	}
	c.unreadable = c.unreadable || e.Fate == Unreadable
	c.stopped = c.stopped || !c.yield(e, steps, secret)
}

func (c *comparer) visit(p *tree.Place) bool {
	level, next := len(p.Steps), newMessage{c.root, p.Depth.Secret}
	if level > 0 {
		next = c.stack[level-1].enter(&p.Steps[level-1])
	}
	if next.Table == nil {
		p.Skip()
	} else if p.Shape == tree.Single {
		c.stack = append(c.stack[:level], next)
		c.message(&holder{next, p.Table(), p.Data, p.Steps, p.Depth}, p.Layout())
	}
	return !c.stopped
}

// enter returns the message that a step leads to. It has no Table unless both schemas have a message there.
func (m newMessage) enter(step *tree.Step) newMessage {
	if step.Select == tree.Unpack {
		if m.WellKnown != wire.Any {
			return newMessage{}
		}
		inner, _ := m.Schema.Exact(step.As.Name())
		return newMessage{inner, m.secret}
	}
	f, g := step.Field, m.Field(step.Field.Number)
	if g == nil || !bothMessages(f, g) || !bothMessages(f.Element(), g.Element()) || isReused(f, g) {
		return newMessage{}
	}
	return newMessage{g.Element().Message, m.secret || f.IsSecret() || g.IsSecret()}
}

// bothMessages reports whether two fields hold messages, or are maps, whose fields can be compared.
func bothMessages(f, g *wire.Field) bool {
	if f.Class != wire.Message || g.Class != wire.Message || f.Wire != g.Wire || f.IsMap() != g.IsMap() {
		return false
	}
	return f.Message.WellKnown == g.Message.WellKnown || !f.Message.IsTime() || !g.Message.IsTime()
}

// isReused reports whether g has the number of f but is another field, and not f under a new name.
func isReused(f, g *wire.Field) bool {
	has := func(t *wire.Table, name string) bool { return t.Named(name) != nil && t.Named(name).Name == name }
	return f.Name != g.Name && (has(g.Parent, f.Name) || has(f.Parent, g.Name))
}

func (c *comparer) message(h *holder, layout *wire.Layout) {
	for i := range layout.Runs {
		c.field(h, layout, &layout.Runs[i])
	}
	for _, f := range h.from.Fields {
		if f.AlwaysValued && !f.Repeated {
			c.unset(h, layout, f)
		}
	}
	if h.RequiredFields > 0 {
		c.required(h)
	}
	if h.from.WellKnown == wire.Any && h.WellKnown == wire.Any {
		c.payloadType(h)
	}
}

// payloadType reports an Any whose type only one of the schemas has.
func (c *comparer) payloadType(h *holder) {
	url, payload := h.from.ReadAny(h.data)
	before, oldErr := h.from.Schema.ByURL(url)
	switch after, newErr := h.Schema.ByURL(url); {
	case oldErr != nil && !oldErr.LacksType, newErr != nil && !newErr.LacksType:
		c.report(h, nil, Effect{Fate: Unreadable, Cause: "the type of its payload did not load", Count: 1})
	case before != nil && after == nil:
		c.report(h, nil, Effect{Fate: Lost, Cause: fmt.Sprintf("the type %s is gone", before.Name()), Count: 1})
	case before == nil && after != nil && len(payload) > 0:
		c.report(h, nil, Effect{Fate: Altered, Cause: fmt.Sprintf("only the new schema has %s, so it may read other values", after.Name()), Count: 1})
	}
}

// unset compares the value that a field has where it is not set, if it is not.
func (c *comparer) unset(h *holder, layout *wire.Layout, f *wire.Field) {
	g := h.Field(f.Number)
	if g == nil || g.Repeated || g.Class != f.Class || g.Name != f.Name {
		return
	}
	before, after := item{f, f.DefaultBits, f.DefaultBytes}, item{g, g.DefaultBits, g.DefaultBytes}
	if fateOf(before, after) == Altered && layout.Run(f).Field == nil {
		c.report(h, f, Effect{Fate: Altered, Cause: "it is unset, and its default changes", Example: arrow(before.String(), after.String()), Count: 1})
	}
}

// required reports the fields that only the new schema requires, and that h lacks.
func (c *comparer) required(h *holder) {
	for _, g := range h.Fields {
		if !g.Required {
			continue
		}
		if f := h.from.Field(g.Number); f != nil && f.Required && f.Find(h.data).Field == nil {
			continue
		}
		if g.Find(h.data).Field == nil {
			c.report(h, g, Effect{Fate: Unreadable, Cause: "it is required, and not set", Count: 1})
		}
	}
}
