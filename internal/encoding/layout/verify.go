package layout

import (
	"bytes"
	"math"
	"slices"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/json"
	"github.com/dynpb/dynpb/internal/encoding/text"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

// verify reads the result of a change back, since it is about to replace someone's file.
func (s *splicer) verify(out []byte, shortened briefs, t *wire.Table, c change) error {
	got, err := s.read(t, out, c.depth)
	switch {
	case err != nil:
		return errs.New(errs.ErrValue, "the edited document would not read back: %v", err)
	case !shortened.sameMessage(t, got, c.after.data, c.depth):
		return errs.New(errs.ErrValue, "the edited document would not mean what the message does").Lifted("Canonical")
	}
	return nil
}

// read returns what some text means in the document's format.
func (s *splicer) read(t *wire.Table, src []byte, depth wire.Depth) ([]byte, error) {
	read := text.Read
	if s.JSON {
		read = json.Read
	}
	data, _, err := read(t, src, depth, encoding.ReadOptions{
		KeepLayout: true, Hex: s.Options.Hex, LooseEnums: s.Options.LooseEnums,
		AllowUnresolved: s.Options.AllowUnresolved || s.options.AllowUnresolved,
	})
	return data, err
}

// unshortened compares values that have all their fields in full.
var unshortened briefs

// sameValue reports whether two values of f are equal, but for unknown fields. a has the shortened fields of b in brief.
func (shortened briefs) sameValue(f *wire.Field, a, b value, depth wire.Depth) bool {
	return a.equal(b) || f.Message != nil && shortened.sameMessage(f.Message, a.data, b.data, depth)
}

// sameMessage is sameValue for messages. It descends only where their bytes differ, and so copies no part that an
// edit has left alone.
func (shortened briefs) sameMessage(t *wire.Table, a, b []byte, depth wire.Depth) bool {
	if bytes.Equal(a, b) {
		return true
	}
	if t.WellKnown == wire.Any {
		if inner, c := payload(t, change{before: value{data: a}, after: value{data: b}, depth: depth}); inner != nil {
			return shortened.sameMessage(inner, c.before.data, c.after.data, c.depth)
		}
	}
	xs, ys := t.Scan(a, nil).Runs, t.Scan(b, nil).Runs
	ys = slices.DeleteFunc(ys, func(y wire.Run) bool {
		brief, isShortened := shortened[&b[y.Start]]
		return isShortened && len(brief) == 0
	})
	if len(xs) != len(ys) {
		return false
	}
	for i, x := range xs {
		if x.Field != ys[i].Field || !shortened.sameField(x, ys[i], a, b, depth) {
			return false
		}
	}
	return true
}

// sameField compares the runs of one field in the messages a and b, which lie at the depth.
func (shortened briefs) sameField(x, y wire.Run, a, b []byte, depth wire.Depth) bool {
	f := x.Field
	same := func(f *wire.Field, v, w value, depth wire.Depth) bool {
		bothNaN := f.Class == wire.Float && math.IsNaN(f.Float(v.bits)) && math.IsNaN(f.Float(w.bits))
		return bothNaN || shortened.sameValue(f, v, w, depth.Below())
	}
	switch brief, isShortened := shortened[&b[y.Start]]; {
	case isShortened:
		return bytes.Equal(a[x.Start:x.End], brief)
	case bytes.Equal(a[x.Start:x.End], b[y.Start:y.End]):
		return true
	case f.IsMap():
		return slices.EqualFunc(x.Elements(a).Entries(nil), y.Elements(b).Entries(nil), func(v, w wire.Entry) bool {
			return v.Key == w.Key && same(f.Value, value{v.Bits, v.Data}, value{w.Bits, w.Data}, depth.Below())
		})
	case !f.Repeated:
		return same(f, valueOf(x, a), valueOf(y, b), depth)
	}
	v, w := x.Elements(a), y.Elements(b)
	for v.Next() {
		if !w.Next() || !same(f, value{v.Bits, v.Data}, value{w.Bits, w.Data}, depth) {
			return false
		}
	}
	return !w.Next()
}

// valueOf returns the value of a singular field of the message b, or nothing if it is unset.
func valueOf(run wire.Run, b []byte) (v value) {
	if run.Field != nil {
		v.bits, v.data = run.Value(b)
	}
	return v
}
