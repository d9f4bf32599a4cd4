// Package opaque gives the public types of package dynamic their content. Each is
// defined as the type of the same name here, which has no exported fields. The
// module's other packages can therefore reach the machinery by a conversion, and
// users cannot. Those conversions stand in dynamic and in dynamic/inspect, and nowhere else.
package opaque

import (
	"errors"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Resolver is the compiled types of a load.
type Resolver = wire.Schema

// Type leads to a compiled type.
type Type = wire.Handle

// Path is a compiled path.
type Path = path.Program

// Filter is a compiled condition.
type Filter = path.Program

// Message hides a frozen message.
type Message struct {
	message  tree.Value
	document *encoding.Document
}

// NewMessage hides v, and readies it for many reads.
func NewMessage(v tree.Value) *Message {
	if !v.Indexable() {
		return &Message{message: v}
	}
	both := &struct {
		Message
		node tree.Node
	}{Message: Message{message: v}}
	both.message.KeepIn(&both.node)
	return &both.Message
}

// Document returns what the message was decoded from under KeepLayout, or nil.
func (m *Message) Document() *encoding.Document { return m.document }

// SetDocument is for a message that has not been handed out yet.
func (m *Message) SetDocument(document *encoding.Document) { m.document = document }

// Open returns the message, or nil for a nil or zero Message.
func (m *Message) Open() *tree.Value {
	if m == nil || m.message.Field == nil {
		return nil
	}
	return &m.message
}

// Value hides a frozen value.
type Value struct{ value tree.Value }

// NewValue hides v.
func NewValue(v tree.Value) Value { return Value{v} }

// Open returns the value, whose Field is nil for a zero Value.
func (v *Value) Open() *tree.Value { return &v.value }

// Error has the fields of dynamic.Error, which documents them.
type Error struct {
	Op, Path             string
	Offset, Line, Column int
	Err                  error
}

// NewError returns an error of the machinery, or of a writer, with its place.
func NewError(op string, err error) *Error {
	out := &Error{Op: op, Offset: -1, Err: err}
	if e, ok := errors.AsType[*errs.Error](err); ok {
		out.Offset, out.Line, out.Column = e.Offset, e.Line, e.Column
		if e.Path != "." {
			out.Path = e.Path
		}
	}
	return out
}
