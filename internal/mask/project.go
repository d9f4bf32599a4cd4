package mask

import (
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Project appends what the mask names of the message v. A message on the way to a named
// field stays set, and a list keeps its length.
func (m Mask) Project(w *wire.Buffer, v *tree.Value) {
	for _, f := range m.fields(v.Table()) {
		value, set := v.Get(f)
		switch below := m.at(fieldKey(f)); {
		case below == nil || !set:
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
