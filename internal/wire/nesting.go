package wire

import "slices"

// IsShallow reports whether the schema alone limits the nesting of a message of this type. That is so if no type
// that the message can hold is recursive or has extension ranges.
func (t *Table) IsShallow() bool { return t.shallow }

// markShallow works upwards from the tables that hold no message, so it never marks a table that is in a cycle or
// leads to one.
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
