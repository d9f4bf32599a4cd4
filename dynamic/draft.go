package dynamic

import (
	"errors"

	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/internal/encoding/layout"
	"github.com/dynpb/dynpb/internal/encoding/reflected"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// draft is an outermost builder and its message, in one allocation. It is the reflected.Owner of that message.
type draft struct {
	tree.Draft
	builder    Builder
	extensions *reflected.Extensions
}

// newBuilder returns a builder that starts as the frozen message from.
func newBuilder(from *tree.Value) *Builder {
	d := new(draft)
	d.Owner, d.builder.node = d, d.Begin(from)
	return &d.builder
}

func (*draft) NewRoot(v *tree.Value) *tree.Node { return newBuilder(v).node }

func (d *draft) Builder(n *tree.Node) proto.Message {
	if d != nil && n == d.builder.node {
		return &d.builder
	}
	return &Builder{node: n, outlives: true}
}

func (d *draft) Extensions() **reflected.Extensions {
	if d == nil {
		return nil
	}
	return &d.extensions
}

func (*draft) Error(n *tree.Node, op string, err error) error { return failedAt(n, op, err) }

// failedAt is failed for an error whose path starts at the node n, which may be nil.
func failedAt(n *tree.Node, op string, err error) error {
	if n == nil || err == nil {
		return failed(op, err)
	}
	return failedBelow(n.Top().Table(), n.Top().Depth(), n.Place(), op, err)
}

// failedBelow is failed for an error whose path starts at a place in a message of the type t.
func failedBelow(t *wire.Table, depth wire.Depth, place errs.Place, op string, err error) error {
	if _, done := errors.AsType[*Error](err); done {
		return err
	}
	// An error in the text of a path keeps that text as its Path.
	if e, ok := errors.AsType[*errs.Error](err); ok && (e.Column == 0 || e.Line > 0) {
		e.Prepend(place...)
		err = t.Self.Conceal(err, depth)
	}
	return failed(op, err)
}

// tracker is the tree.Listener of a message that was decoded with [KeepLayout].
type tracker struct{ origins *layout.Origins }

var layoutVerbs = [...]layout.Verb{
	tree.Replace: layout.Set, tree.Clear: layout.Clear, tree.Insert: layout.Insert,
	tree.Append: layout.Change, tree.Patch: layout.Change, tree.Unshadow: layout.Search,
	tree.Merge: layout.Change, tree.MergeBytes: layout.Change, tree.ClearUnknown: layout.Change, tree.DropUnknown: layout.Change,
}

func (t *tracker) Hear(steps []tree.Step, e *tree.Edit) {
	switch last := len(steps) - 1; {
	case e.Verb == tree.Append:
		steps[last] = tree.Step{Field: steps[last].Field}
	case e.Verb == tree.Unshadow && last >= 0:
		return
	}
	t.origins = t.origins.After(steps, layoutVerbs[e.Verb])
}

// resume gives a new builder what a message has besides its content.
func (b *Builder) resume(origins *layout.Origins, arrangement tree.Arrangement) *Builder {
	d := b.node.Draft()
	if d.Start = arrangement; origins != nil {
		d.Listener = &tracker{origins}
	}
	return b
}

// origins returns those of the message that b holds now. A child builder holds only a
// part of the document, and has none.
func (b *Builder) origins() *layout.Origins {
	if b.host != nil {
		return nil
	}
	d := b.node.Draft()
	if t, ok := d.Listener.(*tracker); ok && b.node == d.Root() {
		return t.origins
	}
	return nil
}
