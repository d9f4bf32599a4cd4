package dynamic

import (
	"sync/atomic"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/opaque"
)

func init() {
	opaque.Dynamic = opaque.Access[Resolver, Type, Message, Value, Error]{
		Schema: (*Resolver).schema, Table: (*Type).table, Message: (*Message).value, Value: (*Value).open,
		ResolverOf: resolverOf, TypeOf: typeOf, ValueOf: valueOf, ErrorOf: errorOf,
	}
	opaque.WriteOptions = func(options []Option) (encoding.WriteOptions, error) {
		s := sumOptions(options)
		return s.printing(), s.only(encodeOptions, "encoding")
	}
}

// onlyOne returns the *T in slot, which is a copy of first unless another was there before.
func onlyOne[T any](slot *atomic.Value, first T) *T {
	if slot.Load() == nil {
		slot.CompareAndSwap(nil, new(first))
	}
	return slot.Load().(*T)
}
