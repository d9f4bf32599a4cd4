package mask

import (
	"bytes"
	"sync"

	"github.com/dynpb/dynpb/internal/wire"
)

// Changed returns the paths of the fields in which two messages of the type t differ.
func Changed(t *wire.Table, a, b []byte) []string {
	paths, ok := appendChanged(nil, "", t, a, b, wire.Top)
	if !ok {
		return []string{"*"}
	}
	return paths
}

// scratches has memory for the layouts of two messages, which would be slow to allocate for a type with many fields.
var scratches = sync.Pool{New: func() any { return new([2][]wire.Run) }}

// appendChanged appends the paths in which a and b differ. It returns false if no path can name a difference, as
// with unknown fields and extensions.
func appendChanged(paths []string, prefix string, t *wire.Table, a, b []byte, depth wire.Depth) ([]string, bool) {
	if bytes.Equal(a, b) || t.WellKnown == wire.Any && t.Equal(a, b) {
		return paths, true
	}
	scratch := scratches.Get().(*[2][]wire.Run)
	defer scratches.Put(scratch)
	before, after := t.Scan(a, scratch[0]), t.Scan(b, scratch[1])
	scratch[0], scratch[1] = before.Runs, after.Runs
	var unknown []byte
	if before.Unknown || after.Unknown {
		if !t.EqualUnknown(a, b) {
			return nil, false
		}
		unknown = t.AppendUnknown(nil, b)
	}
	for xs, ys := before.Runs, after.Runs; len(xs)+len(ys) > 0; {
		var (
			f       *wire.Field
			differs = true
			// inner holds the paths inside a sub-message that is set in both.
			inner []string
		)
		switch {
		case len(ys) == 0 || len(xs) > 0 && xs[0].Field.Number < ys[0].Field.Number:
			f, xs = xs[0].Field, xs[1:]
		case len(xs) == 0 || xs[0].Field != ys[0].Field:
			f, ys = ys[0].Field, ys[1:]
		default:
			f = xs[0].Field
			inner, differs = compare(prefix, &xs[0], a, &ys[0], b, depth)
			xs, ys = xs[1:], ys[1:]
		}
		switch {
		case !differs:
		case f.Desc.IsExtension() || hasNumber(unknown, f): // to replace a field also removes the unknown ones with its number
			return nil, false
		case inner != nil:
			paths = append(paths, inner...)
		default:
			paths = append(paths, prefix+f.Name)
		}
	}
	return paths, true
}

// compare reports whether a field that is set in both messages differs. If the field is a message, and paths inside
// it can name the differences, compare returns those paths too.
func compare(prefix string, x *wire.Run, a []byte, y *wire.Run, b []byte, depth wire.Depth) (inner []string, differs bool) {
	f := x.Field
	if !isTraversed(f) {
		return nil, !x.Equal(a, y, b, depth)
	}
	_, before := x.Value(a)
	_, after := y.Value(b)
	if bytes.Equal(before, after) {
		return nil, false
	}
	inner, ok := appendChanged(nil, prefix+f.Name+".", f.Message, before, after, depth.Below())
	return inner, !ok || len(inner) > 0
}

func hasNumber(records []byte, f *wire.Field) bool {
	for r := range wire.Records(records) {
		if r.Number() == f.Number {
			return true
		}
	}
	return false
}

// isTraversed reports whether a computed mask names the fields inside f, rather than f as a whole. A well-known
// type such as Timestamp is always named as a whole.
func isTraversed(f *wire.Field) bool {
	return !f.Repeated && f.Message != nil && f.Message.WellKnown == wire.Ordinary
}
