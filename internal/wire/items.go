package wire

import "iter"

// To visit all of a message, use the walker in package tree. Code that cannot, because it rewrites a message or
// compares two, calls Scan, then Items for each run, and Unpack for each Any.

// Items yields each single value of a field that is set in the message b: the
// entries of a map in key order, the elements of a list with their index in
// Key.Bits, or the one value of any other field.
func (run *Run) Items(b []byte) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		c := run.Elements(b)
		switch {
		case run.Field.IsMap():
			for _, e := range c.Entries(nil) {
				if !yield(e) {
					return
				}
			}
		case run.Field.Repeated:
			for i := uint64(0); c.Next(); i++ {
				if !yield(Entry{Key: Key{Bits: i}, Bits: c.Bits, Data: c.Data}) {
					return
				}
			}
		default:
			bits, data := run.Value(b)
			yield(Entry{Bits: bits, Data: data})
		}
	}
}
