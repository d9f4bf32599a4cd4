package feed

import (
	"sync"

	"github.com/dynpb/dynpb/dynamic"
)

// PerType makes something once for each type, since the records of a Confluent
// stream, and the files of one run, need not share theirs.
type PerType[T any] struct {
	Make func(*dynamic.Type) (T, error)
	made sync.Map
}

// Get returns what Make has made for the type. It is safe for concurrent use.
func (p *PerType[T]) Get(typ *dynamic.Type) (T, error) {
	once, ok := p.made.Load(typ)
	if !ok {
		once, _ = p.made.LoadOrStore(typ, sync.OnceValues(func() (T, error) { return p.Make(typ) }))
	}
	return once.(func() (T, error))()
}

// Prepare finds the faults that Get would.
func (p *PerType[T]) Prepare(typ *dynamic.Type) error {
	_, err := p.Get(typ)
	return err
}
