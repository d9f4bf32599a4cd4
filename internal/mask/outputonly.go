package mask

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// outputOnly keeps the fields that google.api.field_behavior marks OUTPUT_ONLY from
// being changed by an update. It remembers what it has found out about each type.
type outputOnly map[*wire.Table]*marks

type marks struct {
	fields []*wire.Field
	// below is set if the type, or any that it can hold, has such a field.
	below, belowKnown bool
}

func (o outputOnly) of(t *wire.Table) *marks {
	if o[t] != nil {
		return o[t]
	}
	const outputOnlyValue = 3
	o[t] = new(marks)
	if behavior := t.Schema.Extension("google.api.field_behavior"); behavior != nil && behavior.Wire == protowire.VarintType {
		for _, f := range t.Fields {
			// Options that a descriptor holds can always be written.
			options, _ := proto.MarshalOptions{AllowPartial: true}.Marshal(f.Desc.Options())
			if _, err := behavior.Parent.Check(options, wire.Top); err != nil {
				continue
			}
			for c := behavior.Elements(options); c.Next(); {
				if c.Bits == outputOnlyValue {
					o[t].fields = append(o[t].fields, f)
				}
			}
		}
	}
	return o[t]
}

func (o outputOnly) has(f *wire.Field) bool { return slices.Contains(o.of(f.Parent).fields, f) }

// reaches reports whether a message of the type t can hold such a field. t may be nil.
func (o outputOnly) reaches(t *wire.Table) bool {
	if t == nil || t.Schema.Extension("google.api.field_behavior") == nil {
		return false
	}
	m := o.of(t)
	seen := map[*wire.Table]bool{t: true}
	for queue := []*wire.Table{t}; !m.belowKnown && len(queue) > 0 && !m.below; queue = queue[1:] {
		m.below = o.of(queue[0]).fields != nil
		for _, f := range queue[0].Fields {
			if f.Message != nil && !seen[f.Message] {
				seen[f.Message], queue = true, append(queue, f.Message)
			}
		}
	}
	m.belowKnown = true
	return m.below
}

// keep returns the message source with the output-only fields of old.
func (o outputOnly) keep(old, source *tree.Value) []byte {
	t := source.Table()
	if !o.reaches(t) {
		return source.Bytes()
	}
	var edits []Edit
	for _, f := range t.Fields {
		at := tree.Step{Field: f}
		switch to, from := placeAt(old, at), placeAt(source, at); {
		case o.has(f) && to.set && !o.isDisplaced(f, source):
			edits = append(edits, Edit{at: at, verb: set, value: to.Copied()})
		case o.has(f) && from.set:
			edits = append(edits, Edit{at: at, verb: unset})
		case from.set && o.reaches(f.Message):
			edits = append(edits, Edit{at: at, verb: set, value: o.replacement(&to.Value, &from.Value)})
		}
	}
	draft := tree.Draft(source)
	Apply(draft.Edit(), edits)
	v, _ := draft.Value()
	return v.Bytes()
}

// isDisplaced reports whether source sets another member of f's oneof, which a client may set.
func (o outputOnly) isDisplaced(f *wire.Field, source *tree.Value) bool {
	if f.Oneof == nil {
		return false
	}
	member := source.WhichOneof(f.Oneof)
	return member != nil && !o.has(member)
}

// replacement returns the value source for a write, with the output-only fields of old.
// Entries are paired by their keys. An element has those of an old one that it equals in
// all else, and otherwise none, since nothing tells which it was made from.
func (o outputOnly) replacement(old, source *tree.Value) tree.Value {
	f := source.Field
	t := f.Element().Message
	switch {
	case !o.reaches(t):
		return source.Copied()
	case source.Shape == tree.Single:
		return tree.Value{Data: o.keep(old, source)}
	}
	var w wire.Buffer
	if f.IsMap() {
		for key, value := range source.Entries {
			before, _ := old.Lookup(key)
			w.MapEntry(f, key, 0, o.keep(&before, &value))
		}
		return tree.Value{Data: w.Bytes(), Shape: tree.Whole}
	}
	empty, unchanged := tree.Root(t, nil, source.Depth), map[string][][]byte{}
	for _, element := range old.Elements {
		key := string(t.EqualityKey(o.keep(&empty, &element)))
		unchanged[key] = append(unchanged[key], element.Bytes())
	}
	for _, element := range source.Elements {
		data := o.keep(&empty, &element)
		if key := string(t.EqualityKey(data)); len(unchanged[key]) > 0 {
			data, unchanged[key] = unchanged[key][0], unchanged[key][1:]
		}
		w.Field(f, 0, data)
	}
	return tree.Value{Data: w.Bytes(), Shape: tree.Whole}
}
