package tree

import "github.com/dynpb/dynpb/internal/wire"

// ItemStep names the value of f that wire.Run.Items yields with the key.
func ItemStep(f *wire.Field, key wire.Key) Step {
	switch {
	case f.IsMap():
		return EntryStep(f, key)
	case f.Repeated:
		return ElementStep(f, int(key.Bits))
	}
	return Step{Field: f}
}

// SourceRecords returns the stretch of the source that holds a whole list or map,
// unless a write has touched that.
func (v *Value) SourceRecords() (records []byte, ok bool) {
	if v.Node.slot(v.Field) != nil {
		return nil, false
	}
	run := v.sourceRun(v.Field)
	return v.source()[run.Start:run.End], true
}
