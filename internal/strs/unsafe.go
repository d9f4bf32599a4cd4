package strs

import "unsafe"

// This file holds the only use of unsafe in the module: views of bytes as a string,
// and back, without a copy, and Borrow.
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

// Borrow returns v, and hides that from the compiler's escape analysis. Nothing may keep
// the result once the caller of the function that borrows it goes on.
//
// To call a method of an interface counts as keeping it. So without this, a parameter that
// may be a descriptor would send all else that it may be to the heap.
func Borrow(v any) any {
	words := *(*struct{ kind, data uintptr })(unsafe.Pointer(&v))
	return *(*any)(unsafe.Pointer(&words))
}
