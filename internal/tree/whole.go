package tree

import "github.com/dynpb/dynpb/internal/wire"

// EncodeField appends the value of a field as that field's records, in regular form but
// for the insides of messages.
func (v *Value) EncodeField(w *wire.Buffer) {
	f := v.Field
	list := wire.NewListWriter(w, f)
	for at, item := range v.Items {
		if f.IsMap() {
			w.MapEntry(f, at.Key, item.Bits, item.Bytes())
		} else {
			list.Add(item.Bits, item.Bytes())
		}
	}
	list.Close()
}

// Copied returns a value that was read, in the form that a write takes.
func (v *Value) Copied() Value {
	if v.Shape == Single {
		return Value{Bits: v.Bits, Data: v.Bytes()}
	}
	var w wire.Buffer
	v.EncodeField(&w)
	return Value{Data: w.Bytes(), Shape: Whole}
}
