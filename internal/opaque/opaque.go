// Package opaque lets the module's other public packages reach the unexported content
// of package dynamic's types, which users cannot.
package opaque

import (
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Dynamic is the [Access] to package dynamic, which sets it as it is initialized. It has no
// static type because that package imports this one.
var Dynamic any

// WriteOptions is likewise the function of package dynamic that sums a slice of its options
// for encoding, and returns an encoding.WriteOptions and an error.
var WriteOptions any

// Access converts between the machinery and the types of package dynamic, for which its
// type parameters stand.
type Access[Resolver, Type, Message, Value, Error any] struct {
	// These take a nil or zero argument too. Table and Message then return nil.
	Schema  func(*Resolver) *wire.Schema
	Table   func(*Type) *wire.Table
	Message func(*Message) *tree.Value
	// Value returns content whose Field is nil for the zero Value.
	Value func(*Value) *tree.Value

	ResolverOf func(*wire.Schema) *Resolver
	TypeOf     func(*wire.Table) *Type
	ValueOf    func(tree.Value) Value
	ErrorOf    func(op string, err error) *Error
}
