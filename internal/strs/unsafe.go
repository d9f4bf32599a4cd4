package strs

import (
	"math"
	"unsafe"
)

// This file holds the only use of unsafe in the module: views of bytes as a string and back, a Union, and two ways
// to look at an interface.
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

// Union is a number, some bytes or a *T in two words, in the way of a slog.Value. The zero Union is the number 0.
type Union[T any] struct {
	// pointer is nil for a number, which is in word. For bytes, word is their length, and for a *T it is isPointer.
	pointer unsafe.Pointer
	word    uint64
}

const isPointer = math.MaxUint64

// UnionOf returns p if that is not nil. Otherwise it returns number or data, of which at most one may be other than zero
// or empty.
func UnionOf[T any](p *T, data []byte, number uint64) Union[T] {
	switch {
	case p != nil:
		return Union[T]{unsafe.Pointer(p), isPointer}
	case data != nil && number == 0:
		return Union[T]{unsafe.Pointer(unsafe.SliceData(data)), uint64(len(data))}
	}
	return Union[T]{nil, number}
}

// Open is the inverse of UnionOf.
func (u Union[T]) Open() (p *T, data []byte, number uint64) {
	switch {
	case u.pointer == nil:
		return nil, nil, u.word
	case u.word == isPointer:
		return (*T)(u.pointer), nil, 0
	}
	return nil, unsafe.Slice((*byte)(u.pointer), u.word), 0
}

// Pointer is the first result of Open.
func (u Union[T]) Pointer() *T {
	if u.word != isPointer {
		return nil
	}
	return (*T)(u.pointer)
}

type interfaceWords struct{ kind, data uintptr }

// Identity returns the two words of v. They are the same for every copy of v, and while v is on the heap and alive,
// for nothing else.
func Identity(v any) (kind, data uint64) {
	words := (*interfaceWords)(unsafe.Pointer(&v))
	return uint64(words.kind), uint64(words.data)
}

// Borrow returns v, and hides that from the compiler's escape analysis. Nothing may keep
// the result once the caller of the function that borrows it goes on.
//
// To call a method of an interface counts as keeping it. So without this, a parameter that
// may be a descriptor would send all else that it may be to the heap.
func Borrow(v any) any {
	words := *(*interfaceWords)(unsafe.Pointer(&v))
	return *(*any)(unsafe.Pointer(&words))
}
