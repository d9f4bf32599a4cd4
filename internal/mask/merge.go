package mask

import (
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Overwritable returns the fields of t that Overwritten reads. It is not nil.
func Overwritable(t *wire.Table, spelt []byte) []*wire.Field {
	fields := []*wire.Field{}
	for r := range wire.Records(spelt) {
		if f := t.FieldOf(spelt, r); f != nil && !f.Repeated {
			fields = append(fields, f)
		}
	}
	return fields
}

// Overwritten returns the edits to make before the message spelt is merged into old. They unset two kinds of value
// that protobuf's own merge would wrongly keep. One is a field for which spelt has an explicit zero. The other is a
// time or a wrapper, which is a single value, so its old and new fields must not be mixed.
func Overwritten(old *tree.Value, spelt []byte) (edits []Edit) {
	t := old.Table()
	if t.IsTime() || t.WellKnown == wire.Wrapper {
		return []Edit{{verb: reset}}
	}
	for r := range wire.Records(spelt) {
		f := t.FieldOf(spelt, r)
		if f == nil || f.Repeated {
			continue
		}
		switch value, set := old.Get(f); {
		case !set:
		case f.Class == wire.Message:
			if below := Overwritten(&value, spelt[r.Body:r.Stop]); len(below) > 0 {
				edits = append(edits, Edit{at: tree.Step{Field: f}, verb: open, below: below})
			}
		case !f.IsPlain(spelt, r):
			edits = append(edits, Edit{at: tree.Step{Field: f}, verb: unset})
		}
	}
	return edits
}
