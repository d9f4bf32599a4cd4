package feed

import (
	"sync"

	"github.com/dynpb/dynpb/dynamic"
)

// PerType gives something that depends on a type, since the records of a Confluent
// stream, and the files of one run, need not share theirs.
type PerType[T any] func(*dynamic.Type) (T, error)

// OncePerType calls compute once for each type. The result is safe for concurrent use.
func OncePerType[T any](compute PerType[T]) PerType[T] {
	var results sync.Map
	return func(typ *dynamic.Type) (T, error) {
		once, ok := results.Load(typ)
		if !ok {
			once, _ = results.LoadOrStore(typ, sync.OnceValues(func() (T, error) { return compute(typ) }))
		}
		return once.(func() (T, error))()
	}
}

// Prepare finds the faults that a call would.
func (p PerType[T]) Prepare(typ *dynamic.Type) error {
	_, err := p(typ)
	return err
}
