package mask

import (
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Project appends what the mask names of the message v. A message on the way to a named
// field stays set, and a list keeps its length.
func (m Mask) Project(w *wire.Buffer, v *tree.Value) (err error) {
	for _, f := range m.fields(v.Table()) {
		below := m.at(fieldKey(f))
		if below == nil {
			continue
		}
		switch p := placeAt(v, f); {
		case p.misread:
			err = errMisread(f)
		case !p.set:
		case below.IsWhole():
			p.EncodeField(w)
		case f.Repeated:
			err = below.projectItems(w, &p.Value)
		default:
			err = below.projectMessage(w, &p.Value, tree.Step{Field: f})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m Mask) projectMessage(w *wire.Buffer, v *tree.Value, at tree.Step) error {
	mark := w.Begin(v.Field)
	if err := m.Project(w, v); err != nil {
		return errs.PrependPath(err, at.Place()...)
	}
	w.End(v.Field, mark)
	return nil
}

func (m Mask) projectItems(w *wire.Buffer, whole *tree.Value) (err error) {
	f := whole.Field
	for at, item := range whole.Items {
		switch below := m.at(at.Key); {
		case below == nil:
		case f.IsList() && below.IsWhole():
			w.Field(f, 0, item.Bytes())
		case f.IsList():
			err = below.projectMessage(w, &item, at)
		case below.IsWhole():
			w.MapEntry(f, at.Key, item.Bits, item.Bytes())
		default:
			mark := w.BeginEntry(f, at.Key)
			if err = below.projectMessage(w, &item, at); err == nil {
				w.End(f, mark)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
