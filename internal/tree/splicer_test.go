package tree

import (
	"bytes"
	"testing"

	"github.com/dynpb/dynpb/internal/wire"
)

// spliceField is the fast path of a write to many places. It sets Duration.nanos, which is field 2, in a
// message's bytes, and declines bytes that need the rules for duplicates. The expected bytes follow from the
// encoding's specification.
func TestSpliceFieldDeclinesIrregularBytes(t *testing.T) {
	const declined = "declined"
	nanos := draftOf("Duration", nil).table.Named("nanos")
	for _, c := range []struct {
		name, before string
		value        *Value
		after        string
	}{
		{"a value stays where it stood", "7801 1002 0801", &Value{Bits: 300}, "7801 10ac02 0801"},
		{"a padded tag stays", "9000 02", &Value{Bits: 3}, "9000 03"},
		{"a new field goes before the first higher number", "0801 7801 0802", &Value{Bits: 3}, "0801 1003 7801 0802"},
		{"nil clears the field", "0801 1002 7801", nil, "0801 7801"},
		{"the field occurs twice", "1001 1002", &Value{Bits: 3}, declined},
		{"a record has the wrong wire type", "1200", &Value{Bits: 3}, declined},
	} {
		var out wire.Buffer
		switch ok := spliceField(&out, unhex(c.before), nanos, c.value); {
		case c.after == declined && (ok || out.Len() > 0):
			t.Errorf("%s: got %v and %x, want it declined with nothing written", c.name, ok, out.Bytes())
		case c.after != declined && (!ok || !bytes.Equal(out.Bytes(), unhex(c.after))):
			t.Errorf("%s: got %v and %x, want %s", c.name, ok, out.Bytes(), c.after)
		}
	}
}
