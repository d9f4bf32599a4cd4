package tree

import (
	"iter"

	"github.com/dynpb/dynpb/internal/wire"
)

// This file finds what a message's source holds that no read shows.

// Mentions reports whether the message holds f in any form: as a value, or as a
// shadowed or unknown record with its number.
func (v *Value) Mentions(f *wire.Field) bool {
	return v.Node.edited() || v.mentions(f)
}

func (v *Value) mentions(f *wire.Field) bool {
	for r := range wire.Records(v.source()) {
		if r.Number() == f.Number {
			return true
		}
	}
	return false
}

// Shadowed yields the records of the message's source that later ones override:
// where each starts, and the value that it has. For an entry of a map, that is
// the entry as a message.
func (v *Value) Shadowed() iter.Seq2[int, Value] {
	records := v.shadowed()
	return func(yield func(int, Value) bool) {
		for i := range records {
			if !yield(records[i].start, records[i].value) {
				return
			}
		}
	}
}

type shadowedRecord struct {
	start int
	value Value
}

func (v *Value) mayShadow() bool {
	if v.Edited() && v.Node.edits.appended.unordered {
		return false // encoding leaves out what was overridden
	}
	var scratch [8]wire.Run
	layout := v.sourceLayout(v.Table(), scratch[:])
	for i := range layout.Runs {
		if run := &layout.Runs[i]; run.Field.IsMap() && run.Several {
			return true
		}
	}
	return layout.Shadowed
}

func (v *Value) shadowed() (records []shadowedRecord) {
	if !v.mayShadow() {
		return nil
	}
	t, src := v.Table(), v.source()
	layout, live := v.sourceLayout(t, nil), map[int]bool{}
	for _, run := range layout.Runs {
		if run.Field.IsMap() && run.Several {
			for _, e := range v.sourceEntries(run.Field, nil) {
				live[e.Offset] = true
			}
		}
	}
	for r := range wire.Records(src) {
		f := t.FieldOf(src, r)
		if f == nil || f.IsList() {
			continue
		}
		if run := layout.Run(f); run.Holds(r) && (!f.IsMap() || !run.Several || live[r.Value]) {
			continue
		}
		bits, data := f.ReadValue(src, r.Value)
		records = append(records, shadowedRecord{r.Start, Value{Field: f, Bits: bits, Data: data, Depth: v.Depth.Below()}})
	}
	return records
}
