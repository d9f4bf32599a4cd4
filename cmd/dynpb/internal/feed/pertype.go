package feed

import (
	"sync"
	"sync/atomic"

	"github.com/dynpb/dynpb/dynamic"
)

// PerType gives something that depends on a type, since the records of a Confluent
// stream, and the files of one run, need not share theirs.
type PerType[T any] func(*dynamic.Type) (T, error)

// OncePerType calls compute once for each type. The result is safe for concurrent use.
func OncePerType[T any](compute PerType[T]) PerType[T] {
	type entry struct {
		typ    *dynamic.Type
		result func() (T, error)
	}
	var (
		all  sync.Map
		last atomic.Pointer[entry] // which mostly spares the map
	)
	return func(typ *dynamic.Type) (T, error) {
		e := last.Load()
		if e == nil || e.typ != typ {
			found, ok := all.Load(typ)
			if !ok {
				found, _ = all.LoadOrStore(typ, &entry{typ, sync.OnceValues(func() (T, error) { return compute(typ) })})
			}
			e = found.(*entry)
			last.Store(e)
		}
		return e.result()
	}
}

// Prepare finds the faults that a call would.
func (p PerType[T]) Prepare(typ *dynamic.Type) error {
	_, err := p(typ)
	return err
}
