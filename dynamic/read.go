package dynamic

import (
	"iter"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/tree"
)

// MessageOrBuilder is what [Get] reads from: a [*Message] or a [*Builder].
type MessageOrBuilder interface {
	// current returns the message as it is now. What is read from it must be
	// frozen before it is handed out.
	current() (tree.Value, error)
	// failed is the package's failed, with the path from the outermost message.
	failed(op string, err error) error
}

// The functions below are the reads that messages and builders share.

func locate(r MessageOrBuilder, field any) (tree.Value, *path.Program, error) {
	v, err := r.current()
	if err != nil {
		return v, nil, err
	}
	var h holder
	switch r := r.(type) {
	case *Builder:
		h.anchor = r.anchor
	case *Message:
		h.arrangement = r.arrangement
	}
	p, err := resolve(v.Table(), h, field, forReading)
	if err != nil {
		p, err = resolveAfterFetching(v, field, err)
	}
	return v, p, err
}

func getField(r MessageOrBuilder, field any) (Value, error) {
	var v tree.Value
	if peek(r, field, &v).Found() {
		return valueOf(v), nil
	}
	root, p, err := locate(r, field)
	if err == nil {
		v, err = p.Get(&root)
	}
	if err != nil {
		return Value{}, r.failed("GetField", err)
	}
	return valueOf(v), nil
}

func has(r MessageOrBuilder, field any) (bool, error) {
	var v tree.Value
	if found := peek(r, field, &v); found != path.Undecided {
		return found == path.Set && (v.Shape == tree.Single || v.Len() > 0), nil
	}
	root, p, err := locate(r, field)
	if err != nil {
		return false, err
	}
	return p.Has(&root)
}

func hasField(r MessageOrBuilder, field any) (bool, error) {
	set, err := has(r, field)
	if err != nil {
		return false, r.failed("HasField", err)
	}
	return set, nil
}

func length(r MessageOrBuilder, field any) (n int, err error) {
	v, p, err := locate(r, field)
	if err == nil {
		n, err = p.Len(&v)
	}
	return n, r.failed("Len", err)
}

func count(r MessageOrBuilder, field any) (int, error) {
	v, p, err := locate(r, field)
	if err != nil {
		return 0, r.failed("Count", err)
	}
	n, err := p.Count(&v)
	if err != nil {
		return 0, r.failed("Count", err)
	}
	return n, nil
}

func fields(r MessageOrBuilder) iter.Seq2[protoreflect.FieldDescriptor, Value] {
	return func(yield func(protoreflect.FieldDescriptor, Value) bool) {
		if v, err := r.current(); err == nil {
			v.Freeze()
			v.Fields(func(value tree.Value) bool { return yield(value.Field.Desc, valueOf(value)) })
		}
	}
}

func whichOneof(r MessageOrBuilder, name string) (protoreflect.FieldDescriptor, error) {
	v, err := r.current()
	if err != nil {
		return nil, r.failed("WhichOneof", err)
	}
	o, err := v.Table().Oneof(name)
	if err != nil {
		return nil, r.failed("WhichOneof", err)
	}
	if f := v.WhichOneof(o); f != nil {
		return f.Desc, nil
	}
	return nil, nil
}

func unknownFields(r MessageOrBuilder) []byte {
	v, err := r.current()
	if err != nil {
		return nil
	}
	return encoding.WithoutKept(v.Table(), v.Unknown(), v.Depth)
}

func missingRequired(r MessageOrBuilder) []string {
	v, err := r.current()
	if err != nil || !v.Table().HasRequired {
		return nil
	}
	return collectMissing(v)
}

// collectMissing is apart so that only types with required fields pay for it.
func collectMissing(v tree.Value) []string {
	return slices.Collect(v.MissingRequired)
}
