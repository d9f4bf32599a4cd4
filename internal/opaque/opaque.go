// Package opaque has the content of package dynamic's types, which are defined as these. So the module's
// other public packages can convert to them and reach inside, and users cannot. Each definition goes by
// way of an unexported alias, so that the documentation shows no internal name.
package opaque

import (
	"sync/atomic"

	"github.com/dynpb/dynpb/internal/encoding/layout"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Resolver is a dynamic.Resolver.
type Resolver struct{ schema *wire.Schema }

// ResolverOf returns the one Resolver that stands for s.
func ResolverOf(s *wire.Schema) *Resolver { return onlyOne(&s.Public, Resolver{s}) }

// Schema returns r's types. A nil or zero Resolver has none.
func (r *Resolver) Schema() *wire.Schema {
	if r == nil || r.schema == nil {
		return new(wire.Schema)
	}
	return r.schema
}

// Type is a dynamic.Type.
type Type struct{ table *wire.Table }

// TypeOf returns the one Type that stands for t.
func TypeOf(t *wire.Table) *Type { return onlyOne(&t.Public, Type{t}) }

// Table is nil for a nil or zero Type.
func (t *Type) Table() *wire.Table {
	if t == nil {
		return nil
	}
	return t.table
}

// onlyOne returns the *T in slot, which is a copy of first unless another was there before.
func onlyOne[T any](slot *atomic.Value, first T) *T {
	if slot.Load() == nil {
		slot.CompareAndSwap(nil, new(first))
	}
	return slot.Load().(*T)
}

// Path is a dynamic.Path or a dynamic.Filter.
type Path struct{ program *path.Program }

// PathOf returns the Path that has been compiled to p.
func PathOf(p *path.Program) *Path { return &Path{p} }

// uncompiled is the program of a nil or zero Path.
var uncompiled = new(path.Program)

// Program returns the compiled path.
func (p *Path) Program() *path.Program {
	if p == nil || p.program == nil {
		return uncompiled
	}
	return p.program
}

// Value is a dynamic.Value.
type Value struct{ packed tree.Packed }

// ValueOf returns the Value that has the content.
func ValueOf(packed tree.Packed) Value { return Value{packed} }

// Content has no Field for the zero Value.
func (v Value) Content() tree.Packed { return v.packed }

// Message is a dynamic.Message.
type Message struct {
	// root is a pointer, since its atomic operations would otherwise send each value that may be a Message to the heap.
	root    *tree.Held
	history History
}

// History is what a message has besides its content.
type History struct {
	// Origins has the document that the message was decoded from under KeepLayout, or nil.
	Origins     *layout.Origins
	Arrangement tree.Arrangement
}

// MessageOf freezes the message v, and returns it as one that no field holds.
func MessageOf(v tree.Value) *Message {
	v.Freeze()
	v.Keep()
	v.Field = v.Table().Self
	both := new(struct { // one allocation
		Message
		held tree.Held
	})
	both.root, both.held.First = &both.held, v
	return &both.Message
}

// Held is nil for a nil or zero Message.
func (m *Message) Held() *tree.Held {
	if m == nil {
		return nil
	}
	return m.root
}

// Content is nil for a nil or zero Message.
func (m *Message) Content() *tree.Value {
	if held := m.Held(); held != nil {
		return held.Value()
	}
	return nil
}

// History may be changed only before anything else has seen the message.
func (m *Message) History() *History { return &m.history }
