package mask

import (
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file builds the value that replaces a whole message. That value keeps the old message's output-only fields,
// and those of its immutable fields that the update leaves out.

func errImmutable(f *wire.Field) error {
	return errs.PrependPath(errs.New(errs.ErrValue, "the field is immutable, so an update cannot change it"), f.Step())
}

// isNew reports whether an update is creating the message old, and so may set its immutable fields.
func isNew(old *tree.Value) bool {
	for range old.Fields {
		return false
	}
	return true
}

// keep returns the message source with the fields of old that an update cannot change.
func keep(old, source *tree.Value) ([]byte, error) {
	t := source.Table()
	if !isGuarded(t) {
		return source.Bytes(), nil
	}
	var (
		edits     []Edit
		behaviors = behaviorsOf(t)
	)
	for _, f := range t.Fields {
		at, behavior := tree.Step{Field: f}, behaviors[f]
		if behavior == writable && !isGuarded(f.Message) {
			continue
		}
		to, from := placeAt(old, f), placeAt(source, f)
		displaced := isDisplaced(f, source)
		switch {
		case to.misread && behavior != writable, from.misread && behavior != outputOnly:
			return nil, errMisread(f)
		case behavior == immutable && to.set && displaced:
			return nil, errImmutable(f)
		case behavior == outputOnly && to.set && !displaced, behavior == immutable && to.set && !from.set:
			edits = append(edits, Edit{at: at, verb: set, value: to.Copied()})
		case behavior == outputOnly && (from.set || from.misread):
			edits = append(edits, Edit{at: at, verb: unset})
		case behavior != outputOnly && !displaced:
			value, isSet, err := replacement(at, &to, &from)
			if err == nil && isSet && behavior == immutable && !isNew(old) && !to.equals(&value) {
				err = errImmutable(f)
			}
			if err != nil {
				return nil, err
			}
			if isSet {
				edits = append(edits, Edit{at: at, verb: set, value: value})
			}
		}
	}
	n := tree.NewDraft(source)
	Apply(n, edits)
	v := n.Value()
	return v.Bytes(), nil
}

// isDisplaced reports whether source sets another member of f's oneof, and that member is not output-only.
func isDisplaced(f *wire.Field, source *tree.Value) bool {
	if f.Oneof == nil {
		return false
	}
	member := source.WhichOneof(f.Oneof)
	return member != nil && member != f && behaviorsOf(f.Parent)[member] != outputOnly
}

// replacement returns the new value of the place to when from replaces it, and whether the place is then set. A
// sub-message that the update lacks stays if it has a field that must be kept. An element or an entry that the
// update lacks is removed with all its fields.
func replacement(at tree.Step, to, from *place) (v tree.Value, isSet bool, err error) {
	switch guarded := isGuarded(from.Field.Element().Message); {
	case !from.set && (!guarded || !to.set || at.Field.Repeated):
		return v, false, nil
	case !guarded:
		return from.Copied(), true, nil
	case from.Shape == tree.Single:
		v.Data, err = keep(&to.Value, &from.Value)
		return v, from.set || len(v.Data) > 0, errs.PrependPath(err, at.Place()...)
	}
	var w wire.Buffer
	if from.Field.IsMap() {
		err = keepEntries(&w, &to.Value, &from.Value)
	} else {
		err = keepElements(&w, &to.Value, &from.Value)
	}
	return tree.Value{Data: w.Bytes(), Shape: tree.Whole}, true, err
}

// keepEntries writes the entries of source. Each keeps the protected fields of the old entry with the same key.
func keepEntries(w *wire.Buffer, old, source *tree.Value) error {
	f := source.Field
	for key, value := range source.Entries {
		before, _ := old.Lookup(key)
		data, err := keep(&before, &value)
		if err != nil {
			return errs.PrependPath(err, f.Step(), f.KeyStep(key))
		}
		w.MapEntry(f, key, 0, data)
	}
	return nil
}

// keepElements writes the elements of source. If an element equals an old one apart from output-only fields, it
// keeps those fields. Any other element counts as new, since there is no way to tell which old element it was made
// from.
func keepElements(w *wire.Buffer, old, source *tree.Value) error {
	f, t := source.Field, source.Field.Message
	empty, unchanged := tree.Root(t, nil, source.Depth), map[string][][]byte{}
	asNew := func(i int, element *tree.Value) (data []byte, key string, err error) {
		if data, err = keep(&empty, element); err != nil {
			return nil, "", errs.PrependPath(err, f.Step(), errs.Index(i))
		}
		return data, string(t.EqualityKey(data)), nil
	}
	for i, element := range old.Elements {
		_, key, err := asNew(i, &element)
		if err != nil {
			return err
		}
		unchanged[key] = append(unchanged[key], element.Bytes())
	}
	for i, element := range source.Elements {
		data, key, err := asNew(i, &element)
		if err != nil {
			return err
		}
		if len(unchanged[key]) > 0 {
			data, unchanged[key] = unchanged[key][0], unchanged[key][1:]
		}
		w.Field(f, 0, data)
	}
	return nil
}
