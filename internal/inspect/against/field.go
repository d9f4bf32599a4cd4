package against

import (
	"bytes"
	"cmp"
	"fmt"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/inspect/show"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// field compares a field that is set in h, apart from the insides of its messages.
func (c *comparer) field(h *holder, layout *wire.Layout, run *wire.Run) {
	f, g := run.Field, h.Field(run.Field.Number)
	all := func(fate Fate, format string, args ...any) {
		old := valueOf(f, h.data, h.depth)
		e := Effect{Fate: fate, Cause: fmt.Sprintf(format, args...), Count: count(&old)}
		if fate != Renamed {
			e.Example = example(&old)
		}
		c.report(h, f, e)
	}
	switch rival := overrider(h, layout, run); {
	case g == nil && h.Named(f.Name) != nil:
		all(Lost, "its number changes from %d to %d", f.Number, h.Named(f.Name).Number)
	case g == nil:
		all(Lost, "field %d is gone", f.Number)
	case isReused(f, g):
		all(Altered, "field %d is read as %s", f.Number, g.Name)
	case rival != nil:
		all(Lost, "%s overrides it in the oneof %s", rival.Name, g.Oneof.Name)
	case bothMessages(f, g) && f.Repeated && !g.Repeated && run.Several:
		all(Altered, "%s, so the elements merge", retyped(f, g))
	default:
		kept := true
		if f.IsMap() && g.IsMap() {
			c.entries(h, run, g)
		} else if !bothMessages(f, g) && !readsAlike(f, g) {
			kept = c.values(h, f, g)
		}
		if kept && f.Name != g.Name {
			all(Renamed, "to %s", g.Name)
		}
	}
}

// overrider returns a field that is set later than that of the run, and shares a oneof with it in the new schema.
func overrider(h *holder, layout *wire.Layout, run *wire.Run) *wire.Field {
	g := h.Field(run.Field.Number)
	if g == nil || g.Oneof == nil {
		return nil
	}
	for _, rival := range g.Oneof.Fields {
		if f := h.from.Field(rival.Number); f != nil && f.Wire == rival.Wire && layout.Run(f).End > run.End {
			return rival
		}
	}
	return nil
}

// readsAlike reports whether no value of f can change, so that none need be read.
func readsAlike(f, g *wire.Field) bool {
	return f.Kind == g.Kind && f.Repeated == g.Repeated && f.Message == nil && f.Enum == nil && (f.UTF8 || !g.UTF8)
}

// entries compares the keys and the values of a map, as the two fields of each entry.
func (c *comparer) entries(h *holder, run *wire.Run, g *wire.Field) {
	f := run.Field
	if readsAlike(f.Key, g.Key) && (readsAlike(f.Value, g.Value) || bothMessages(f.Value, g.Value)) {
		return
	}
	entry := holder{newMessage: newMessage{g.Message, h.secret || f.IsSecret() || g.IsSecret()}, from: f.Message, depth: h.depth.Below()}
	elements := run.Elements(h.data)
	for elements.Next() && !c.stopped {
		entry.data = elements.Data
		entry.steps = append(append(entry.steps[:0], h.steps...), tree.EntryStep(f, f.ReadKey(entry.data)))
		layout := f.Message.Scan(entry.data, nil)
		for i := range layout.Runs {
			c.field(&entry, &layout, &layout.Runs[i])
		}
	}
}

// values reads the records of f as g, and reports whether every value stays what it is.
func (c *comparer) values(h *holder, f, g *wire.Field) bool {
	var records []byte
	for r := range wire.Records(h.data) {
		if r.Number() == f.Number {
			records = append(records, h.data[r.Start:r.End]...)
		}
	}
	before := valueOf(f, records, h.depth)
	e := Effect{Cause: retyped(f, g), Count: count(&before)}
	if _, err := h.Check(records, h.depth); err != nil {
		e.Fate, e.Example = Unreadable, example(&before)
		c.report(h, f, e)
		return false
	}
	after := valueOf(g, records, h.depth)
	switch misread := g.Misread(records); {
	case misread && g.Find(records).Field == nil:
		e.Fate, e.Example = Lost, example(&before)
	case e.Count == count(&after) && f.IsMap() != g.IsMap() && f.Class == g.Class:
		return c.entriesAsMessages(h, f, g, records)
	case e.Count != count(&after) || f.IsMap() || g.IsMap():
		e.Fate, e.Example = Altered, arrow(example(&before), example(&after))
		if misread || !g.Repeated {
			e.Fate, e.Count = Lost, e.Count-count(&after)
		}
		if e.Count <= 0 {
			e.Fate, e.Count = Altered, count(&before)
		}
	default:
		return c.pairs(h, &before, &after)
	}
	c.report(h, f, e)
	return false
}

// entriesAsMessages compares a map with a list of messages, each of which may well be a key and a value.
func (c *comparer) entriesAsMessages(h *holder, f, g *wire.Field, records []byte) (kept bool) {
	kept = true
	inner := comparer{root: g.Message, yield: func(e Effect, steps []tree.Step, _ bool) bool {
		kept, e.Cause = kept && e.Fate == Renamed, "in "+tree.PlaceOf(steps).Starred().String()+", "+e.Cause
		c.report(h, f, e)
		return !c.stopped
	}}
	elements := f.Elements(records)
	for !c.stopped && elements.Next() {
		element := tree.Value{Field: f.Message.Self, Data: elements.Data, Depth: h.depth.Below()}
		element.Walk(inner.visit)
	}
	return kept
}

// pairs compares two readings that have as many values.
func (c *comparer) pairs(h *holder, before, after *tree.Value) bool {
	f, g := before.Field, after.Field
	next := func(v *tree.Value, elements *wire.Cursor) item {
		if v.Shape == tree.Single {
			return item{v.Field, v.Bits, v.Data}
		}
		elements.Next()
		return item{v.Field, elements.Bits, elements.Data}
	}
	var effects [Altered + 1]Effect
	olds, news := f.Elements(before.Data), g.Elements(after.Data)
	for range count(before) {
		x, y := next(before, &olds), next(after, &news)
		fate := fateOf(x, y)
		if e := &effects[fate]; fate != 0 && e.Count == 0 {
			*e = Effect{Fate: fate, Cause: retyped(f, g), Example: arrow(x.String(), y.String())}
		}
		effects[fate].Count++
	}
	for _, e := range effects[Renamed:] {
		if e.Count > 0 {
			c.report(h, f, e)
		}
	}
	return effects[Altered].Count == 0
}

// retyped says how a field's type changes.
func retyped(f, g *wire.Field) string {
	switch before, after := f.WholeTypeName(), g.WholeTypeName(); {
	case f.Enum != nil && g.Enum != nil && f.Repeated == g.Repeated:
		return "the enum " + string(f.Enum.Desc.Name()) + " changes"
	case before != after:
		return before + " becomes " + after
	case f.Class == wire.String:
		return "it must be UTF-8"
	}
	return "its encoding changes"
}

// item is a single value.
type item struct {
	*wire.Field
	bits uint64
	data []byte
}

func (x item) String() string {
	return example(&tree.Value{Field: x.Field, Bits: x.bits, Data: x.data, Depth: wire.Top})
}

// fateOf returns Renamed or Altered, or 0 if y means what x does.
func fateOf(x, y item) Fate {
	same := x.bits == y.bits && bytes.Equal(x.data, y.data)
	switch {
	case x.Class.IsInteger() && y.Class.IsInteger():
		same = same && (x.Class == y.Class || int64(x.bits) >= 0)
	case x.Class == wire.Bytes || y.Class == wire.Bytes:
		// Bytes hold text or a message as it is. They are that message only if its type reads all of them.
		same = same && !x.Class.IsPackable() && !y.Class.IsPackable()
		if same && y.Class == wire.Message {
			same = len(y.Message.StripUnknown(y.data, wire.Top)) == len(y.data)
		}
	case x.Class == wire.Float && y.Class == wire.Float && x.Kind != y.Kind:
		same = x.Float(x.bits) == y.Float(y.bits)
	default:
		same = same && x.Class == y.Class && x.Class != wire.Message
	}
	if !same {
		return Altered
	}
	if x.Enum == nil || y.Enum == nil || x.Enum.Name(x.bits) == "" {
		return 0
	}
	before, after := x.Enum.Name(x.bits), y.Enum.Name(y.bits)
	kept := y.Enum.Desc.Values().ByName(protoreflect.Name(before))
	switch {
	case kept != nil && uint64(kept.Number()) == y.bits:
		return 0
	case kept != nil || after == "" || x.Enum.Desc.Values().ByName(protoreflect.Name(after)) != nil:
		return Altered
	}
	return Renamed
}

// valueOf reads a field of the message b.
func valueOf(f *wire.Field, b []byte, depth wire.Depth) tree.Value {
	holder := tree.Value{Data: b, Depth: depth}
	v, _ := holder.Get(f)
	return v
}

func count(v *tree.Value) int {
	if v.Shape == tree.Single {
		return 1
	}
	return v.Len()
}

// example writes a value briefly. Of a map, or of a list of messages, it writes the first item.
func example(v *tree.Value) (text string) {
	options := show.Options{Width: 40}
	if v.Shape == tree.Single || v.Field.Message == nil {
		return show.Brief(v, options)
	}
	for _, first := range v.Items {
		text = show.Brief(&first, options)
		break
	}
	return cmp.Or(text, "nothing")
}

func arrow(before, after string) string { return before + " → " + after }
