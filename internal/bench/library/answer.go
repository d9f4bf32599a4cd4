package library

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"math"
	"reflect"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
)

// An answer is what one side made of the work: bytes, or a digest of the values that
// it read. The digest ignores their order, since dynamicpb's is random.
type answer struct {
	output []byte
	values int
	sum    uint64
	// thorough is whether to digest the content of strings as well as their length.
	// It is for checking, since it would add the same time to both sides.
	thorough bool
}

var seed = maphash.MakeSeed()

func (a *answer) number(n uint64) {
	a.values++
	if a.thorough {
		n = maphash.Comparable(seed, n)
	}
	a.sum += n
}

func (a *answer) text(s string) {
	if a.thorough {
		a.sum += maphash.String(seed, s)
	}
	a.number(uint64(len(s)))
}

func (a *answer) bytes(b []byte) {
	if a.thorough {
		a.sum += maphash.Bytes(seed, b)
	}
	a.number(uint64(len(b)))
}

func (a *answer) truth(b bool) {
	if b {
		a.number(1)
	} else {
		a.number(0)
	}
}

// message takes a result that is encoded only when the answers are compared.
func (a *answer) message(m *dynamic.Message, err error) error {
	if err == nil && a.thorough {
		a.output, err = m.Encode(dynamic.Binary)
	}
	return err
}

// reflected is message for the peer.
func (a *answer) reflected(m proto.Message) (err error) {
	if a.thorough {
		a.output, err = proto.MarshalOptions{AllowPartial: true}.Marshal(m)
	}
	return err
}

// ours takes a scalar out of a dynpb value.
func (a *answer) ours(v dynamic.Value) error {
	switch v.Kind() {
	case protoreflect.StringKind, protoreflect.BytesKind:
		s, err := dynamic.As[string](v)
		a.text(s)
		return err
	case protoreflect.BoolKind:
		b, err := dynamic.As[bool](v)
		a.truth(b)
		return err
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		f, err := dynamic.As[float64](v)
		a.number(math.Float64bits(f))
		return err
	case protoreflect.Uint32Kind, protoreflect.Uint64Kind, protoreflect.Fixed32Kind, protoreflect.Fixed64Kind:
		n, err := dynamic.As[uint64](v)
		a.number(n)
		return err
	default:
		n, err := dynamic.As[int64](v)
		a.number(uint64(n))
		return err
	}
}

// theirs takes a scalar out of a protoreflect value.
func (a *answer) theirs(kind protoreflect.Kind, v protoreflect.Value) {
	switch kind {
	case protoreflect.StringKind:
		a.text(v.String())
	case protoreflect.BytesKind:
		a.bytes(v.Bytes())
	case protoreflect.BoolKind:
		a.truth(v.Bool())
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		a.number(math.Float64bits(v.Float()))
	case protoreflect.Uint32Kind, protoreflect.Uint64Kind, protoreflect.Fixed32Kind, protoreflect.Fixed64Kind:
		a.number(v.Uint())
	case protoreflect.EnumKind:
		a.number(uint64(v.Enum()))
	default:
		a.number(uint64(v.Int()))
	}
}

// A judge says why two answers are not the same, or why they prove nothing.
type judge func(ours, theirs *answer) error

func sameValues(ours, theirs *answer) error {
	if ours.values == 0 || ours.values != theirs.values || ours.sum != theirs.sum {
		return fmt.Errorf("dynpb read %d values with digest %x, and the peer %d with %x", ours.values, ours.sum, theirs.values, theirs.sum)
	}
	return nil
}

func sameJSON(ours, theirs *answer) error {
	var a, b any
	if err := errors.Join(json.Unmarshal(ours.output, &a), json.Unmarshal(theirs.output, &b)); err != nil {
		return err
	}
	if !reflect.DeepEqual(a, b) {
		return errors.New("the two sides wrote different JSON")
	}
	return nil
}

// sameMessage has dynamicpb read both outputs, which must be equal, and unlike the
// bytes that the work started from.
func (in *input) sameMessage(desc protoreflect.MessageDescriptor, start []byte) judge {
	return func(ours, theirs *answer) error {
		a, ourErr := in.unmarshal(desc, ours.output)
		b, theirErr := in.unmarshal(desc, theirs.output)
		before := a.New().Interface()
		startErr := proto.UnmarshalOptions{Resolver: in.types, AllowPartial: true}.Unmarshal(start, before)
		switch err := errors.Join(ourErr, theirErr, startErr); {
		case err != nil:
			return err
		case !proto.Equal(a, b):
			return fmt.Errorf("the two sides wrote different messages, of %d and %d bytes", len(ours.output), len(theirs.output))
		case proto.Equal(a, before):
			return errors.New("neither side changed the message")
		}
		return nil
	}
}
