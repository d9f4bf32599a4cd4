// Package check finds what a message's schema does not explain, what it misses, and what it misreads.
package check

import (
	"fmt"
	"slices"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Message yields the problems of the message v, each with its path.
func Message(v *tree.Value, yield func(error) bool) {
	c := checker{from: v.Depth, yield: yield}
	for steps := range v.Missing {
		c.report(steps, errOfField(errs.ErrRequired, "missing required field %s", steps[len(steps)-1].Field))
	}
	v.Walk(c.visit)
}

// errOfField returns an error about f. The field's full name is the first argument of the format.
func errOfField(kind error, format string, f *wire.Field, args ...any) error {
	name := string(f.Desc.FullName())
	return errs.New(kind, format, append([]any{name}, args...)...).About(name)
}

type checker struct {
	from    wire.Depth
	yield   func(error) bool
	stopped bool
}

// report takes an error that quotes no secret.
func (c *checker) report(steps []tree.Step, err error) {
	if !c.stopped {
		at, _ := tree.PlaceOf(steps).Masked(c.from.Secret)
		c.stopped = !c.yield(errs.PrependPath(errs.Masked(err), at...))
	}
}

func (c *checker) visit(p *tree.Place) bool {
	switch f := p.Field; {
	case p.IsMessage() && len(p.Data) <= maxPlain && isPlain(p.Table(), p.Data):
		p.Skip()
	case p.IsMessage():
		c.message(p)
	case f.IsMap():
		c.entries(p)
	}
	if p.Field.Element().Class != wire.Message {
		p.Skip()
	}
	return !c.stopped
}

func (c *checker) message(p *tree.Place) {
	t, layout := p.Table(), p.Layout()
	if layout.Unknown {
		c.unknown(p.Steps, t, p.Data)
	}
	if layout.Shadowed {
		c.overridden(p.Steps, t, p.Data, layout)
	}
	for f, raw := range wideNumbers(t, p.Data) {
		c.report(below(p.Steps, f), errTooWide(f, raw, p.Depth.In(f)))
	}
	err := p.Unopened()
	if errs.LacksType(err) {
		url, _ := t.ReadAny(p.Data)
		err = errs.New(errs.ErrUnresolved, "unresolved Any of type %s", strs.Brief(url)).About(url)
	}
	if err != nil {
		c.report(p.Steps, p.Field.Conceal(err, p.Depth))
	}
}

// entries checks what lies in the entries of a map, apart from the insides of its values.
func (c *checker) entries(p *tree.Place) {
	f, cursor := p.Field, p.Run.Elements(p.Data)
	for cursor.Next() {
		entry := cursor.Data
		if !f.IsStray(entry) && !f.Key.IsNarrow() && !f.Value.IsNarrow() {
			continue
		}
		steps := append(slices.Clone(p.Steps[:len(p.Steps)-1]), tree.EntryStep(f, f.ReadKey(entry)))
		c.unknown(steps, f.Message, entry)
		for part, raw := range wideNumbers(f.Message, entry) {
			c.report(steps, errTooWide(part, raw, p.Depth.In(f)))
		}
	}
}

// unknown reports each record of the message b that its type does not explain.
func (c *checker) unknown(steps []tree.Step, t *wire.Table, b []byte) {
	records := t.AppendUnknown(nil, b)
	for r := range wire.Records(records) {
		err := encoding.KeptError(t, records[r.Start:r.End])
		if err == nil {
			err = errUnknown(t, r).About(fmt.Sprintf("%s.%d", t.Name(), r.Number()))
		}
		c.report(steps, err)
	}
}

func errUnknown(t *wire.Table, record *wire.Record) *errs.Error {
	const unknown = "unknown field %d in %s"
	switch f := t.Field(record.Number()); {
	case f == nil:
		return errs.New(errs.ErrUnknownField, unknown, record.Number(), t.Name())
	case f.Element().Enum != nil && record.Type() == f.Wire:
		return errs.New(errs.ErrUnknownField, unknown+", a value that the enum of %s does not have", f.Number, t.Name(), f.Name)
	default:
		return errs.New(errs.ErrUnknownField, unknown+", whose wire type does not fit %s", f.Number, t.Name(), f.Name)
	}
}
