package mask

import (
	"bytes"

	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Project appends what the mask names of the message v. A message on the way to a named
// field stays set, and a list keeps its length.
func (m Mask) Project(w *wire.Buffer, v *tree.Value) {
	for value := range v.Fields {
		switch below := m.at(fieldKey(value.Field)); {
		case below == nil:
		case below.IsWhole():
			value.EncodeField(w)
		case value.Field.Repeated:
			below.projectItems(w, &value)
		default:
			below.projectMessage(w, &value)
		}
	}
}

func (m Mask) projectMessage(w *wire.Buffer, v *tree.Value) {
	mark := w.Begin(v.Field)
	m.Project(w, v)
	w.End(v.Field, mark)
}

func (m Mask) projectItems(w *wire.Buffer, whole *tree.Value) {
	f := whole.Field
	for at, item := range whole.Items {
		switch below := m.at(at.Key); {
		case below == nil:
		case f.IsList() && below.IsWhole():
			w.Field(f, 0, item.Bytes())
		case f.IsList():
			below.projectMessage(w, &item)
		case below.IsWhole():
			w.MapEntry(f, at.Key, item.Bits, item.Bytes())
		default:
			mark := w.BeginEntry(f, at.Key)
			below.projectMessage(w, &item)
			w.End(f, mark)
		}
	}
}

// Changed returns the paths of the fields in which two messages of the type t differ.
func Changed(t *wire.Table, a, b []byte) []string {
	// In this form, equal values have equal bytes.
	x, y := tree.Root(t, t.EqualityKey(a), wire.Top), tree.Root(t, t.EqualityKey(b), wire.Top)
	paths, ok := changed(&x, &y, "")
	if !ok {
		return []string{"*"}
	}
	return paths
}

// changed fails if the messages differ in what no path can name.
func changed(a, b *tree.Value, prefix string) (paths []string, ok bool) {
	unknown := b.Unknown()
	if !bytes.Equal(a.Unknown(), unknown) {
		return nil, false
	}
	for _, f := range a.Table().Fields {
		x, inA := a.Get(f)
		y, inB := b.Get(f)
		if inA == inB && x.Bits == y.Bits && bytes.Equal(x.Copied().Data, y.Copied().Data) {
			continue
		}
		// To replace a field would also remove the unknown ones with its number.
		if f.Desc.IsExtension() || hasNumber(unknown, f) {
			return nil, false
		}
		if inA && inB && isTraversed(f) {
			if inner, ok := changed(&x, &y, prefix+f.Name+"."); ok {
				paths = append(paths, inner...)
				continue
			}
		}
		paths = append(paths, prefix+f.Name)
	}
	return paths, true
}

func hasNumber(records []byte, f *wire.Field) bool {
	for r := range wire.Records(records) {
		if r.Number() == f.Number {
			return true
		}
	}
	return false
}

// isTraversed reports whether a mask that is made for f names its parts. A well-known
// type is one value.
func isTraversed(f *wire.Field) bool {
	return !f.Repeated && f.Message != nil && f.Message.WellKnown == wire.Ordinary
}
