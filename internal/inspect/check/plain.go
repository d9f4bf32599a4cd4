package check

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/wire"
)

// maxPlain is the size of the largest message that is tried with isPlain. A larger one is walked, and
// its parts are tried, so that one problem does not cost a pass over the file for each level above it.
const maxPlain = 16 << 10

// isPlain reports whether a walk of the message b would find nothing, as it does in most data. It
// takes one pass over the bytes and keeps no paths. For what is rare it just returns false.
func isPlain(t *wire.Table, b []byte) bool {
	if t.WellKnown == wire.Any {
		return false
	}
	var seen uint64 // the fields that are no list, and their rivals in a oneof
	for r := range wire.Records(b) {
		f := t.FieldOf(b, r)
		if f == nil || !f.Repeated && (f.Wide || seen&f.Rivals != 0) {
			return false
		}
		seen |= f.Rivals
		body := b[r.Body:r.Stop]
		switch {
		case f.Message != nil && !isPlain(f.Message, body):
			return false
		case f.Message == nil && f.IsNarrow() && !allFit(f, body):
			return false
		}
	}
	return true
}

// allFit reports whether a narrow field keeps each of some varints whole, and its enum has them if it is closed.
func allFit(f *wire.Field, varints []byte) bool {
	for len(varints) > 0 {
		varint, size := protowire.ConsumeVarint(varints)
		if !f.Keeps(varint) || f.Enum != nil && !f.Enum.Allows(varint) {
			return false
		}
		varints = varints[size:]
	}
	return true
}
