package dynamic

import (
	"bytes"
	"errors"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/json"
	"github.com/dynpb/dynpb/internal/encoding/text"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/opaque"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Type is a message type, compiled once for all its uses. A [Resolver] has one
// *Type for each type, so pointers can be compared. A type of the same name
// from another load is another type.
type Type opaque.Type

func typeOf(t *wire.Table) *Type { return (*Type)(&t.Handle) }

func (t *Type) table() *wire.Table { return (*wire.Handle)(t).Table() }

// Descriptor returns the type's descriptor, which gives its fields and their
// numbers, and any comments and options.
func (t *Type) Descriptor() protoreflect.MessageDescriptor {
	if t.table() == nil {
		return nil
	}
	return t.table().Desc
}

// Resolver returns the load that the type belongs to.
func (t *Type) Resolver() *Resolver {
	if t.table() == nil {
		return nil
	}
	return (*Resolver)(t.table().Schema)
}

// String returns the type's full name.
func (t *Type) String() string {
	if t.table() == nil {
		return "<nil>"
	}
	return t.table().Name()
}

// Default returns the message with no field set.
func (t *Type) Default() *Message {
	if t.table() == nil {
		return nil
	}
	return messageOf(tree.Root(t.table(), nil, wire.Top))
}

// NewBuilder returns a builder with no field set.
func (t *Type) NewBuilder() *Builder {
	if t.table() == nil {
		return failedBuilder(failed("NewBuilder", errNil("Type")))
	}
	empty := tree.Root(t.table(), nil, wire.Top)
	return newBuilder(&empty)
}

// Decode reads one message. It checks all of data, so no later read fails on
// it, except that a payload inside an Any or bytes is checked when it is opened.
// It keeps a copy of data, unless [Lend] is given.
//
// Missing required fields are an error, unless [AllowPartial] is given.
// [DiscardUnknown], [MaxDepth], [MaxSize], [Hex] and [Salvage] apply too.
func (t *Type) Decode(format Format, data []byte, options ...Option) (*Message, error) {
	if t.table() == nil {
		return nil, failed("Decode", errNil("Type"))
	}
	s := sumOptions(options)
	v, err := decode(t.table(), format, data, &s)
	switch {
	case err == nil:
		return messageOf(v), nil
	case s.has(salvage) && format == Binary && s.checkLimits(format, len(data)) == nil && !errors.Is(err, ErrRequired):
		return salvaged(t.table(), data, s), failed("Decode", err)
	}
	return nil, failed("Decode", err)
}

// salvaged returns what comes before the damage in data.
func salvaged(t *wire.Table, data []byte, s settings) *Message {
	s.flags |= allowPartial
	v, err := decode(t, Binary, wire.Salvage(t, data, wire.Depth{Limit: int16(s.depth)}), &s)
	if err != nil {
		return nil
	}
	return messageOf(v)
}

func decode(t *wire.Table, format Format, data []byte, s *settings) (v tree.Value, err error) {
	if err := s.checkLimits(format, len(data)); err != nil {
		return v, err
	}
	depth := wire.Depth{Limit: int16(s.depth)}
	var complete bool
	switch parsing := (encoding.ReadOptions{DiscardUnknown: s.has(discardUnknown), Hex: s.hex}); format {
	case Binary:
		if complete, err = t.Check(data, depth); err == nil && s.has(discardUnknown) {
			data = t.WithoutUnknown(data, depth)
		}
		if err == nil && !s.has(lend) {
			data = bytes.Clone(data)
		}
	case JSON:
		data, complete, err = json.Read(t, data, depth, parsing)
	case Text:
		data, complete, err = text.Read(t, data, depth, parsing)
	default:
		err = errFormat(format)
	}
	if err != nil {
		return v, err
	}
	if v = tree.Root(t, data, depth); complete {
		v.Complete()
	}
	if complete || s.has(allowPartial) {
		return v, nil
	}
	err = v.RequiredError()
	if e, ok := errors.AsType[*errs.Error](err); ok {
		e.Option = "AllowPartial"
	}
	return v, err
}

func (s *settings) checkLimits(format Format, size int) error {
	if s.depth < 0 || s.depth > wire.MaxDepth {
		return errs.New(ErrValue, "MaxDepth is from 0 to %d, not %d", wire.MaxDepth, s.depth)
	}
	limit := s.size
	switch {
	case s.has(maxSize):
	case format == Binary:
		return nil
	default:
		limit = encoding.MaxSize
	}
	if size > limit {
		const mib = 1 << 20
		amount, unit := limit, "bytes"
		if limit > 0 && limit%mib == 0 {
			amount, unit = limit/mib, "MiB"
		}
		return errs.New(ErrLimit, "%d bytes is over the size limit of %d %s", size, amount, unit).Lifted("MaxSize")
	}
	return nil
}

// From copies a generated or dynamicpb message whose type has the same full
// name. Fields that this type lacks become unknown fields. Required fields may
// be missing.
func (t *Type) From(m proto.Message) (*Message, error) {
	if t.table() == nil {
		return nil, failed("From", errNil("Type"))
	}
	data, err := converter.Message(t.table(), wire.Top, m)
	if err != nil {
		return nil, failed("From", err)
	}
	return messageOf(tree.Root(t.table(), data, wire.Top)), nil
}
