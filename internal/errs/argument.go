package errs

import "reflect"

// This file asks what a caller has passed, where its type leaves that open.

// IsNil reports whether a value is nil or a nil pointer.
func IsNil(value any) bool {
	x := reflect.ValueOf(value)
	return !x.IsValid() || x.Kind() == reflect.Pointer && x.IsNil()
}

// IsBytes reports whether t is a slice of bytes, under any name. t may be nil.
func IsBytes(t reflect.Type) bool {
	return t != nil && t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}
