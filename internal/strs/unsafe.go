package strs

import "unsafe"

// This file holds the only use of unsafe in the module: views of bytes as a string,
// and back, without a copy.
//
// The views are sound because a message's bytes are never written once the
// message exists. They let a read of a string cost no allocation, and a string
// be stored without a copy.

// UnsafeString returns b as a string. Nothing may write to b afterwards.
func UnsafeString(b []byte) string {
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// UnsafeBytes returns s as bytes, which must only be read.
func UnsafeBytes(s string) []byte {
	return unsafe.Slice(unsafe.StringData(s), len(s))
}
