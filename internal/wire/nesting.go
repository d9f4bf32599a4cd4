package wire

import "slices"

// IsShallow reports whether the schema alone limits how deep a message of the type can be:
// no type in it holds itself, or can be extended.
func (t *Table) IsShallow() bool { return t.shallow }

// markShallow starts from the tables that hold no message, so it never reaches a cycle.
func (c *compiler) markShallow() {
	mayBeDeep := func(f *Field) bool { return f.Message != nil && !f.Message.shallow }
	for changed := true; changed; {
		changed = false
		for _, t := range slices.Backward(c.fresh) {
			if !t.shallow && t.Desc.ExtensionRanges().Len() == 0 && !slices.ContainsFunc(t.Fields, mayBeDeep) {
				t.shallow, changed = true, true
			}
		}
	}
}
