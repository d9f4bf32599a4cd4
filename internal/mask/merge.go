package mask

import (
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Overwritten returns the changes that come before a merge of the message spelt into old.
// They unset what protobuf's own merge would wrongly leave: a field for which spelt has the
// record of a zero, and a time or a wrapper, which is one value and not two to be blended.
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
