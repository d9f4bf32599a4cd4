package dynamic

import (
	"iter"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/opaque"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// MessageOrBuilder is what [Get] reads from: a [*Message], a [*Builder], or a [Value] that is a message.
type MessageOrBuilder interface {
	// current returns the message as it is now. What is read from it must be
	// frozen before it is handed out.
	current() (tree.Value, error)
}

// The functions below are the reads that messages and builders share. They call no method of the
// interface, since that would move a child builder to the heap.

func currentOf(r MessageOrBuilder) (tree.Value, error) { return currentPartOf(r, nil) }

// currentPartOf may leave out all but the unknown fields and those in only, unless that is nil.
func currentPartOf(r MessageOrBuilder, only []*wire.Field) (tree.Value, error) {
	switch r := r.(type) {
	case *Builder:
		return r.currentFor(only)
	case *Message:
		return r.current()
	case Value:
		return r.current()
	}
	return tree.Value{}, errNil("Message")
}

func (v Value) current() (tree.Value, error) {
	x := v.open()
	switch {
	case !v.IsValid():
		return tree.Value{}, errNil("Value")
	case !x.IsMessage():
		return tree.Value{}, errs.New(ErrValue, "a value of type %s has no fields", x.TypeName())
	}
	x.Field = x.Table().Self
	return x, nil
}

func failedIn(r MessageOrBuilder, op string, err error) error {
	if b, ok := r.(*Builder); ok {
		return b.failed(op, err)
	}
	if v, noContent := currentOf(r); err != nil && noContent == nil {
		err = concealed(&v, err)
	}
	return failed(op, err)
}

// holderOf is for a message or a builder that has content.
func holderOf(r MessageOrBuilder) holder {
	switch r := r.(type) {
	case *Builder:
		return holder{node: r.node, host: r.host}
	case *Message:
		return holder{arrangement: r.history().Arrangement}
	}
	return holder{}
}

// peek is the fast path for reading one place. It puts the value in the zero Value v, unfrozen.
func peek(r MessageOrBuilder, field any, v *tree.Value) path.Peeked {
	switch r := r.(type) {
	case *Message:
		held := (*opaque.Message)(r).Held()
		if held == nil {
			return path.Undecided
		}
		*v = *held.ToSearch()
	case *Builder:
		n := r.ready()
		if n == nil && r != nil && r.host != nil {
			return peekInPlace(r.host, field, v)
		}
		if n == nil {
			return path.Undecided
		}
		n.ReadInto(v)
	case Value:
		if r.content().Into(v); v.Field == nil || !v.IsMessage() {
			return path.Undecided
		}
	default:
		return path.Undecided
	}
	if name, ok := field.(string); ok {
		if f := v.Table().Step(name); f != nil {
			return path.Entered(v, v.Enter(f))
		}
		return path.Peek(v, path.Cached(v.Table(), name).Direct(v.Table()))
	}
	switch field := field.(type) {
	case *Path:
		return path.Peek(v, field.program().Direct(v.Table()))
	case Subscript:
		if !peek(r, field.field, v).Found() {
			return path.Undecided // even if it is missing, since the key may be an error
		}
		return field.key.Peek(v)
	case Match:
		return peekMatch(v, holderOf(r), field)
	}
	if f := numberedField(v.Table(), field); f != nil {
		return path.Entered(v, v.Enter(f))
	}
	return path.Undecided
}

func peekMatch(v *tree.Value, h holder, m Match) path.Peeked {
	var scratch directScratch
	return path.Peek(v, scratch.ofMatch(v.Table(), h, &m, forReading))
}

// locate puts the message in the zero Value v, and returns the path that field names there.
func locate(r MessageOrBuilder, field any, v *tree.Value) (p *path.Program, err error) {
	m, _ := r.(*Message)
	b, _ := r.(*Builder)
	switch {
	case m.value() != nil:
		*v = *m.valueToSearch()
	case b != nil && b.host != nil && b.usable() == nil:
		x, err := excerptFor(b.host, field, forReading)
		*v = x.copied
		return x.rest, err
	default:
		*v, err = currentOf(r)
	}
	if err != nil {
		return nil, err
	}
	if p, err = resolve(v.Table(), holderOf(r), field, forReading); err != nil && mayNeedFetching(v.Table(), field, err) {
		return resolveAfterFetching(*v, field)
	}
	return p, err
}

func getField(r MessageOrBuilder, field any) (Value, error) {
	var v tree.Value
	if peek(r, field, &v).Found() {
		return valueOf(&v), nil
	}
	var root tree.Value
	p, err := locate(r, field, &root)
	if err == nil {
		v, err = p.Get(&root)
	}
	if err != nil {
		return Value{}, failedIn(r, "GetField", err)
	}
	return valueOf(&v), nil
}

func has(r MessageOrBuilder, field any) (bool, error) {
	if n, _, ok := countInPlace(r, field); ok {
		return n > 0, nil
	}
	var v tree.Value
	if found := peek(r, field, &v); found != path.Undecided {
		return found == path.Set && (v.Shape == tree.Single || !v.IsEmptyWhole()), nil
	}
	var root tree.Value
	p, err := locate(r, field, &root)
	if err != nil {
		return false, err
	}
	return p.Has(&root)
}

func hasField(r MessageOrBuilder, field any) (bool, error) {
	set, err := has(r, field)
	if err != nil {
		return false, failedIn(r, "HasField", err)
	}
	return set, nil
}

func length(r MessageOrBuilder, field any) (n int, err error) {
	if n, isWhole, _ := countInPlace(r, field); isWhole {
		return n, nil
	}
	var peeked tree.Value
	if peek(r, field, &peeked).Found() {
		if n, ok := peeked.Length(); ok {
			return n, nil
		}
	}
	var v tree.Value
	p, err := locate(r, field, &v)
	if err == nil {
		n, err = p.Len(&v)
	}
	return n, failedIn(r, "Len", err)
}

func count(r MessageOrBuilder, field any) (int, error) {
	var v tree.Value
	p, err := locate(r, field, &v)
	if err != nil {
		return 0, failedIn(r, "Count", err)
	}
	n, err := p.Count(&v)
	if err != nil {
		return 0, failedIn(r, "Count", err)
	}
	return n, nil
}

func fields(r MessageOrBuilder) iter.Seq2[protoreflect.FieldDescriptor, Value] {
	return func(yield func(protoreflect.FieldDescriptor, Value) bool) {
		if v, err := currentOf(r); err == nil {
			v.Freeze()
			v.Fields(func(value tree.Value) bool { return yield(value.Field.Desc, valueOf(&value)) })
		}
	}
}

func whichOneof(r MessageOrBuilder, name string) (protoreflect.FieldDescriptor, error) {
	var members []*wire.Field
	if b, _ := r.(*Builder); b != nil && b.host != nil {
		if o, err := b.host.Table.Oneof(name); err == nil {
			members = o.Fields
		}
	}
	v, err := currentPartOf(r, members)
	if err != nil {
		return nil, failedIn(r, "WhichOneof", err)
	}
	o, err := v.Table().Oneof(name)
	if err != nil {
		return nil, failedIn(r, "WhichOneof", err)
	}
	if f := v.WhichOneof(o); f != nil {
		return f.Desc, nil
	}
	return nil, nil
}

func unknownFields(r MessageOrBuilder) []byte {
	v, err := currentPartOf(r, []*wire.Field{})
	if err != nil {
		return nil
	}
	return encoding.WithoutKept(v.Table(), v.Unknown(), v.Depth)
}

func missingRequired(r MessageOrBuilder) []string {
	if b, _ := r.(*Builder); b.table() != nil && !b.table().HasRequired {
		return nil // which spares a builder from Edit its copy
	}
	v, err := currentOf(r)
	if err != nil || !v.Table().HasRequired {
		return nil
	}
	return collectMissing(v)
}

// collectMissing is apart so that only types with required fields pay for it.
func collectMissing(v tree.Value) []string {
	return slices.Collect(v.MissingRequired)
}
