package dynamic

import (
	"iter"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding/reflected"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inplace"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Builder is a message being written. Its writes return the builder, so that
// they chain, and each either happens whole or not at all. After the first
// write that fails, the builder ignores writes and gives no content, since that
// may be what a redaction failed to remove. [Builder.Err], Build and the reads that
// return an error all return that one, and the other reads find nothing.
//
// A child builder, from [Builder.FieldBuilder], writes to a message inside its
// parent and shares its parent's error. It stays attached through Build, merges
// and changes to its siblings, until its own message is cleared, replaced or
// removed. After that, its writes fail with [ErrDetached], and so do those reads
// that return an error; the other reads find nothing.
//
// Goroutines may read a builder that nobody writes. While one writes to it, or to
// its parent or a child, no other may use any of them.
type Builder struct {
	node *tree.Node
	// host takes the place of node in a builder from [Edit].
	host *inplace.Host
	// err is the error of a builder that has neither. Any other's is in its draft or its host's family.
	err error
	// outlives is set for a builder from protoreflect, which goes on when its message is removed.
	outlives bool
}

// failedBuilder returns a builder that has only an error.
func failedBuilder(err error) *Builder { return &Builder{err: err} }

// ready returns the builder's node if that can be used just as it is, and otherwise nil.
func (b *Builder) ready() *tree.Node {
	if b != nil && b.node != nil && b.node.IsReady() {
		return b.node
	}
	return nil
}

// isZero reports whether b is nil or a zero value.
func (b *Builder) isZero() bool { return b == nil || b.node == nil && b.host == nil && b.err == nil }

// table returns the builder's type, or nil if it has only an error.
func (b *Builder) table() *wire.Table {
	switch {
	case b == nil || b.node == nil && b.host == nil:
		return nil
	case b.host != nil:
		return b.host.Table
	}
	return b.node.Table()
}

// tracked returns the node whose draft knows how the builder's elements have moved.
func (b *Builder) tracked() *tree.Node {
	if b.host != nil {
		return b.host.Shadow()
	}
	return b.node
}

func (b *Builder) current() (tree.Value, error) { return b.currentFor(nil) }

// currentFor is current for a caller that looks at only some fields, unless only is nil.
func (b *Builder) currentFor(only []*wire.Field) (tree.Value, error) {
	if err := b.usable(); err != nil {
		return tree.Value{}, err
	}
	if b.host != nil {
		return b.host.Read(only)
	}
	return reflected.Current(b.node)
}

// usable fails if a write has, or if the builder has lost its message.
func (b *Builder) usable() error {
	if err := b.Err(); err != nil {
		return err
	}
	if !b.isAttached() {
		return errs.New(ErrDetached, "the builder's %s was cleared, replaced or removed. Ask its parent for a new builder", b.table().Name())
	}
	return nil
}

func (b *Builder) isAttached() bool {
	if b.host != nil {
		return b.host.IsAttached()
	}
	_, attached := b.node.Attached()
	return attached || b.outlives
}

func (b *Builder) failed(op string, err error) error {
	switch {
	case b == nil || err == nil:
		return failed(op, err)
	case b.host == nil:
		return failedAt(b.node, op, err)
	}
	return failedBelow(b.host.Family().Table, inplace.Top, tree.PlaceOf(b.host.Steps()), op, err)
}

// Err returns the error of the first write that failed, or nil.
func (b *Builder) Err() error {
	switch {
	case b.isZero():
		return failed("Builder", errNil("Builder"))
	case b.host != nil:
		return b.host.Family().Err
	case b.node == nil || !b.node.IsMutable():
		return b.err
	}
	return b.node.Draft().Err
}

// Build returns the message as it is now, which later writes do not change. It
// fails if a write did, or if required fields are missing. On a child builder it
// gives the child's message, so a chain that has gone down to a child does not end
// in Build.
func (b *Builder) Build() (*Message, error) { return b.build("Build", false) }

// BuildPartial is [Builder.Build] that allows missing required fields.
func (b *Builder) BuildPartial() (*Message, error) { return b.build("BuildPartial", true) }

func (b *Builder) build(op string, partial bool) (*Message, error) {
	v, err := b.current()
	if err == nil {
		v.Build()
	}
	if err == nil && !partial {
		err = v.RequiredError()
	}
	if err != nil {
		return nil, b.failed(op, err)
	}
	m, d := messageOf(v), b.tracked().Draft()
	if b.node == d.Root() {
		d.Learn()
	}
	m.history().Origins, m.history().Arrangement = b.origins(), d.Arrangement()
	return m, nil
}

// Clone returns an independent builder with the same content, or with the same error
// if a write has failed. The clone of a child builder has no parent.
func (b *Builder) Clone() *Builder {
	v, err := b.current()
	if err != nil {
		clone := b.Type().NewBuilder()
		clone.fail(b.failed("Clone", err))
		return clone
	}
	v.Freeze()
	return newBuilder(&v).resume(b.origins(), b.tracked().Draft().Arrangement())
}

// Type returns the type of the message.
func (b *Builder) Type() *Type {
	if t := b.table(); t != nil {
		return typeOf(t)
	}
	return nil
}

// Equal is [Message.Equal] of the two messages as they are now. A builder that has an error
// equals only itself. go-cmp compares builders by it.
func (b *Builder) Equal(other *Builder) bool {
	x, _ := b.BuildPartial()
	y, _ := other.BuildPartial()
	return b == other || x != nil && x.Equal(y)
}

// String is [Message.String] of the message as it is now.
func (b *Builder) String() string {
	v, err := b.current()
	if err != nil {
		return "<" + err.Error() + ">"
	}
	return describe(&v)
}

// GetField is [Message.GetField]. Later writes do not change the value.
func (b *Builder) GetField(field any) (Value, error) { return getField(b, field) }

// HasField is [Message.HasField].
func (b *Builder) HasField(field any) (bool, error) { return hasField(b, field) }

// Len is [Message.Len].
func (b *Builder) Len(field any) (int, error) { return length(b, field) }

// Count is [Message.Count].
func (b *Builder) Count(field any) (int, error) { return count(b, field) }

// Fields is [Message.Fields], of the message as it is when the loop starts.
func (b *Builder) Fields() iter.Seq2[protoreflect.FieldDescriptor, Value] { return fields(b) }

// WhichOneof is [Message.WhichOneof].
func (b *Builder) WhichOneof(name string) (protoreflect.FieldDescriptor, error) {
	return whichOneof(b, name)
}

// UnknownFields is [Message.UnknownFields].
func (b *Builder) UnknownFields() []byte { return unknownFields(b) }

// MissingRequired is [Message.MissingRequired].
func (b *Builder) MissingRequired() []string { return missingRequired(b) }
