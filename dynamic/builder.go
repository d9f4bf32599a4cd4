package dynamic

import (
	"errors"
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
	anchor *tree.Anchor
	// err is the first error of the outermost builder and all below it.
	err     *error
	tracker *tracker
	// link is for protoreflect: see proto.go.
	link reflected.Link
}

func newBuilder(from *tree.Value) *Builder {
	root := &struct {
		Builder
		draft tree.Anchor
		first error
	}{draft: tree.Draft(from)}
	root.anchor, root.err = &root.draft, &root.first
	return &root.Builder
}

// failedBuilder returns a builder that has only an error.
func failedBuilder(err error) *Builder { return &Builder{err: &err} }

func (b *Builder) current() (tree.Value, error) {
	if b == nil || b.anchor == nil || *b.err != nil {
		return tree.Value{}, b.Err()
	}
	if b.link.IsView() {
		return b.link.Value(), nil
	}
	return b.anchor.Value()
}

// attach readies the builder for one write.
func (b *Builder) attach() error {
	if !b.link.IsView() {
		return b.anchor.Err()
	}
	anchor, first, err := b.link.Attach()
	if err == nil {
		b.anchor, b.err = anchor, first
	}
	return err
}

func (b *Builder) failed(op string, err error) error {
	if _, done := errors.AsType[*Error](err); done {
		return err
	}
	// An error in the text of a path keeps that text as its Path.
	if e, ok := errors.AsType[*errs.Error](err); ok && b != nil && b.anchor != nil && (e.Column == 0 || e.Line > 0) {
		e.Path = errs.JoinPath(b.anchor.Path(), e.Path)
		root := b.anchor.Root()
		err = root.Table.Self.Conceal(err, root.Depth)
	}
	return failed(op, err)
}

// Err returns the error of the first write that failed, or nil.
func (b *Builder) Err() error {
	if b == nil || b.err == nil {
		return failed("Builder", errNil("Builder"))
	}
	return *b.err
}

// Build returns the message as it is now, which later writes do not change. It
// fails if a write did, or if required fields are missing. On a child builder it
// gives the child's message, so a chain that has gone down to a child does not end
// in Build.
func (b *Builder) Build() (*Message, error) { return b.build("Build", false) }

// BuildPartial is [Builder.Build] that allows missing required fields.
func (b *Builder) BuildPartial() (*Message, error) { return b.build("BuildPartial", true) }

func (b *Builder) build(op string, partial bool) (*Message, error) {
	if err := b.Err(); err != nil {
		return nil, err
	}
	v, err := b.current()
	if err == nil && !partial {
		err = v.RequiredError()
	}
	if err != nil {
		return nil, b.failed(op, err)
	}
	v.Shrink()
	m := messageOf(v)
	m.origins, m.arrangement = b.origins(), b.anchor.Arrangement()
	return m, nil
}

// Clone returns an independent builder with the same content, or with the same error
// if a write has failed. The clone of a child builder has no parent.
func (b *Builder) Clone() *Builder {
	v, err := b.current()
	if err != nil {
		clone := b.Type().NewBuilder()
		*clone.err = b.failed("Clone", err)
		return clone
	}
	v.Freeze()
	clone := newBuilder(&v)
	clone.tracker = newTracker(b.origins())
	clone.anchor.Start = b.anchor.Arrangement()
	return clone
}

// Type returns the type of the message.
func (b *Builder) Type() *Type {
	if b == nil || b.anchor == nil {
		return nil
	}
	return typeOf(b.anchor.Table)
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
