package reflected

import (
	"fmt"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// A view is a mutable node under another type, which has the methods of protoreflect. So it is a
// pointer, as protoreflect's users expect: two views of one place are equal, and a view keeps its
// content when it is removed from its parent.
type (
	message tree.Node
	list    tree.Node
	entries tree.Node
)

func (m *message) node() *tree.Node { return (*tree.Node)(m) }
func (l *list) node() *tree.Node    { return (*tree.Node)(l) }
func (m *entries) node() *tree.Node { return (*tree.Node)(m) }

// Owner is the tree.Draft.Owner of a builder. It makes the public types, which this package cannot name.
type Owner interface {
	// NewRoot returns the node of a new builder that starts as the frozen message v.
	NewRoot(v *tree.Value) *tree.Node
	// Builder returns a builder for a node.
	Builder(n *tree.Node) proto.Message
	// Error returns the public form of an error that n has met.
	Error(n *tree.Node, op string, err error) error
	// Extensions returns where the builder keeps those that its schema lacks, or nil if there is no builder.
	Extensions() **Extensions
}

func ownerOf(n *tree.Node) Owner { return n.Draft().Owner.(Owner) }

// View returns a message's node as protoreflect has it.
func View(n *tree.Node) protoreflect.Message { return (*message)(n) }

// IsView reports whether m is a builder's message.
func IsView(m protoreflect.Message) bool {
	_, isView := m.(*message)
	return isView
}

// Unshadow drops the overridden records of the field with the number. Only a view has any.
func Unshadow(m protoreflect.Message, number protoreflect.FieldNumber) {
	if view, ok := m.(*message); ok && view.IsValid() && view.table().Field(number) != nil {
		view.node().Write(nil, &tree.Edit{At: tree.Step{Field: view.table().Field(number)}, Verb: tree.Unshadow})
	}
}

// EmptyTable is the type of a builder that has none, since protoreflect has no message without a type.
var EmptyTable = sync.OnceValue(func() *wire.Table {
	t, _ := wire.NewSchema(nil).Exact("google.protobuf.Empty")
	return t
})

// viewOf returns a node as a value, or for a stand-in the value that it shares.
func viewOf(n *tree.Node) protoreflect.Value {
	if shared, ok := n.Shared().(protoreflect.Value); ok {
		return shared
	}
	switch f := n.Field(); {
	case f == nil:
		return protoreflect.ValueOfMessage((*message)(n))
	case f.IsMap():
		return protoreflect.ValueOfMap((*entries)(n))
	}
	return protoreflect.ValueOfList((*list)(n))
}

// nodeOf returns the node of a view, or nil for any other value.
func nodeOf(value protoreflect.Value) *tree.Node {
	switch x := value.Interface().(type) {
	case *message:
		return x.node()
	case *list:
		return x.node()
	case *entries:
		return x.node()
	}
	return nil
}

func nodeOfShared(value any) *tree.Node { return nodeOf(value.(protoreflect.Value)) }

// errOf returns the error of the builder that n is in.
func errOf(n *tree.Node) error {
	if !n.IsMutable() {
		return nil
	}
	return n.Draft().Err
}

// fail records a write that protoreflect's contract allows, but whose result would
// not be a valid message. It cannot panic, since such values come from outside.
func fail(n *tree.Node, op string, err error) {
	if d := n.Draft(); d.Err == nil {
		d.Err = ownerOf(n).Error(n, op, err)
	}
}

// mustBeMutable panics on a write to the empty value of an unset field.
func mustBeMutable(n *tree.Node) {
	if !n.IsMutable() {
		panic(fmt.Sprintf("%s: modification of a read-only message", n.Table().Name()))
	}
}

// Current returns a node for reading by anything but protoreflect. The values that it shares
// are copied as they are now.
func Current(n *tree.Node) (tree.Value, error) { return current(n, 0) }

// current is Current for a node that is shared so many levels below its own depth.
func current(n *tree.Node, deeper int16) (v tree.Value, err error) {
	if v = n.Value(); n.IsVolatile() {
		v.Node, err = n.Resolved(ReadShared, deeper)
	}
	return v, err
}

// ReadShared is the tree.Reader of the values that views have been given.
func ReadShared(standIn *tree.Node, deeper int16) (data []byte, err error) {
	value, depth := standIn.Shared().(protoreflect.Value), limitOf(standIn)
	depth.Level += deeper
	if f := standIn.Field(); f != nil {
		return checkedRecords(f, value, depth)
	}
	data, err = checkedBytes(standIn.Table(), value.Message(), depth)
	if deeper == 0 {
		err = errs.PrependPath(err, standIn.Place()...)
	}
	return data, err
}

// limitOf returns the depth of n for a write through protoreflect. Unless the builder was given a
// limit of its own, that is the limit of protobuf-go.
func limitOf(n *tree.Node) wire.Depth {
	depth := n.Depth()
	if depth.Limit == wire.DefaultDepth {
		depth.Limit = wire.MaxDepth
	}
	return depth
}

// messageType makes builders, and the read-only message of their type.
type messageType struct {
	owner Owner
	table *wire.Table
	top   wire.Depth
}

// MessageType returns t as a type whose messages are builders.
func MessageType(owner Owner, t *wire.Table) protoreflect.MessageType {
	return messageType{owner, t, wire.Top}
}

func (t messageType) Descriptor() protoreflect.MessageDescriptor { return t.table.Desc }

func (t messageType) New() protoreflect.Message {
	return View(t.owner.NewRoot(new(tree.Root(t.table, nil, t.top))))
}

func (t messageType) Zero() protoreflect.Message {
	return View(tree.NewReadOnly(&tree.Draft{Owner: t.owner}, t.table, t.top))
}
