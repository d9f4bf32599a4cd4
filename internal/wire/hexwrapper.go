package wire

import "cmp"

// WrapsBytes reports whether f holds a google.protobuf.BytesValue.
func (f *Field) WrapsBytes() bool {
	return f.Message != nil && f.Message.WellKnown == Wrapper && f.Message.Fields[0].Class == Bytes
}

// WrapsHex is IsHex for a field that WrapsBytes, which goes by its own name.
func (f *Field) WrapsHex(names []string) bool {
	return f.WrapsBytes() && (&Field{Class: Bytes, Desc: cmp.Or(f.valueOf, f).Desc}).IsHex(names)
}
