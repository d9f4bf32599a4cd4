package dynamic

import (
	"iter"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding/reflected"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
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
	// err is the error of a builder that has no mutable node. Any other's is in its draft.
	err error
	// outlives is set for a builder from protoreflect, which goes on when its message is removed.
	outlives bool
}

// failedBuilder returns a builder that has only an error.
func failedBuilder(err error) *Builder { return &Builder{err: err} }

// ready returns the builder's node and draft if they can be used just as they are, and otherwise nils.
func (b *Builder) ready() (*tree.Node, *tree.Draft) {
	if b != nil && b.node != nil {
		if d := b.node.Ready(); d != nil {
			return b.node, d
		}
	}
	return nil, nil
}

func (b *Builder) current() (tree.Value, error) {
	if err := b.usable(); err != nil {
		return tree.Value{}, err
	}
	return reflected.Current(b.node)
}

// usable fails if a write has, or if the builder has lost its message.
func (b *Builder) usable() error {
	if err := b.Err(); err != nil {
		return err
	}
	if _, attached := b.node.Attached(); !attached && !b.outlives {
		return errs.New(ErrDetached, "the builder's %s was cleared, replaced or removed. Ask its parent for a new builder", b.node.Table().Name())
	}
	return nil
}

func (b *Builder) failed(op string, err error) error {
	if b == nil {
		return failed(op, err)
	}
	return failedAt(b.node, op, err)
}

// Err returns the error of the first write that failed, or nil.
func (b *Builder) Err() error {
	switch {
	case b == nil || b.node == nil && b.err == nil:
		return failed("Builder", errNil("Builder"))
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
		v.Freeze()
	}
	if err == nil && !partial {
		err = v.RequiredError()
	}
	if err != nil {
		return nil, b.failed(op, err)
	}
	v.Shrink()
	m, d := messageOf(v), b.node.Draft()
	if b.node == d.Root() {
		d.Learn()
	}
	m.origins, m.arrangement = b.origins(), d.Arrangement()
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
	return newBuilder(&v).resume(b.origins(), b.node.Draft().Arrangement())
}

// Type returns the type of the message.
func (b *Builder) Type() *Type {
	if b == nil || b.node == nil {
		return nil
	}
	return typeOf(b.node.Table())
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
