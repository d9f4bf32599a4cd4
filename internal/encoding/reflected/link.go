package reflected

import (
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file is where views meet the builders of package dynamic.

// Facade makes the public types, which this package cannot name.
type Facade interface {
	// NewBuilder returns an ordinary builder that starts as the frozen message v.
	NewBuilder(v *tree.Value) proto.Message
	// Builder returns a builder that stands for the view in link.
	Builder(link Link, anchor *tree.Anchor, err *error) proto.Message
	// Error returns the public form of err.
	Error(op string, err error) error
}

// Link is what a builder keeps for the sake of its views.
type Link struct {
	// message is set in a builder that a view has handed out.
	message *message
	// history is set in any other, once a view has stored a message in it.
	history *history
}

// Draft is a builder, as its views know it.
type Draft struct {
	Facade  Facade
	Builder proto.Message
	// Anchor is nil for a builder that has no type, and only an error.
	Anchor *tree.Anchor
	Err    *error
	Link   *Link
}

var emptyTable = sync.OnceValue(func() *wire.Table {
	t, _ := wire.NewSchema(nil).Exact("google.protobuf.Empty")
	return t
})

// View returns the builder's message as protoreflect has it. protoreflect has no
// message without a type, so there an Empty carries the error.
func View(d Draft) protoreflect.Message {
	if d.Link == nil {
		m := newMessageType(d.Facade, emptyTable(), wire.Top).zero()
		m.seen.draft = &Draft{Facade: d.Facade, Builder: d.Builder, Err: d.Err}
		return m
	}
	if d.Link.IsView() {
		return d.Link.message
	}
	if d.Anchor == nil {
		d.Anchor = newAnchor(new(tree.Root(emptyTable(), nil, wire.Top)))
	}
	both := &struct {
		message
		draft Draft
	}{draft: d}
	both.table, both.seen.draft = d.Anchor.Table, &both.draft
	return &both.message
}

func newAnchor(v *tree.Value) *tree.Anchor {
	anchor := tree.Draft(v)
	return &anchor
}

// newDraft returns a draft that no builder holds, and that starts as the message v.
func newDraft(facade Facade, v *tree.Value) *Draft {
	return &Draft{Facade: facade, Anchor: newAnchor(v), Err: new(error), Link: new(Link)}
}

// IsView reports whether the builder was handed out by a view. Its own anchor
// then gives only its type.
func (l *Link) IsView() bool { return l.message != nil }

// Value returns the message of a builder that IsView.
func (l *Link) Value() tree.Value {
	v := l.message.now().value
	v.Field = v.Table().Self
	return v
}

// Attach returns the anchor and the error of a builder that IsView, for one write.
func (l *Link) Attach() (*tree.Anchor, *error, error) {
	m := l.message
	if m.readOnly {
		return nil, nil, errs.New(errs.ErrDetached, "the %s is unset, and so read-only. Ask its parent for it with Mutable or FieldBuilder", m.table.Name())
	}
	m.edit()
	anchor := m.anchor()
	m.refresh()
	return anchor, m.seen.draft.Err, nil
}

// anchor opens the way to the message, or to the one that holds the list or map.
func (v *view) anchor() *tree.Anchor {
	switch {
	case v.up == nil:
		return v.seen.draft.Anchor
	case v.isWhole():
		return v.up.anchor()
	}
	child := new(tree.Anchor)
	v.up.anchor().Child(child, v.step)
	return child
}

// messageType makes builders, and the read-only message of their type.
type messageType struct {
	facade Facade
	table  *wire.Table
	top    wire.Depth
}

// MessageType returns t as a type whose messages are builders.
func MessageType(facade Facade, t *wire.Table) protoreflect.MessageType {
	return newMessageType(facade, t, wire.Top)
}

func newMessageType(facade Facade, t *wire.Table, depth wire.Depth) messageType {
	return messageType{facade, t, wire.Depth{Limit: depth.Limit}}
}

func (t messageType) Descriptor() protoreflect.MessageDescriptor { return t.table.Desc }

func (t messageType) New() protoreflect.Message {
	return t.facade.NewBuilder(new(tree.Root(t.table, nil, t.top))).ProtoReflect()
}

func (t messageType) Zero() protoreflect.Message { return t.zero() }

func (t messageType) zero() *message {
	m := &message{table: t.table}
	m.seen, m.readOnly = state{value: tree.Root(t.table, nil, t.top), draft: &Draft{Facade: t.facade}}, true
	return m
}

// loose returns an empty message that no builder holds.
func (t messageType) loose() *message {
	m := &message{table: t.table}
	m.seen.draft, m.loose = newDraft(t.facade, new(tree.Root(t.table, nil, t.top))), true
	return m
}
