package encoding

import (
	"encoding/binary"
	"math/bits"

	"github.com/dynpb/dynpb/internal/strs"
)

// Index maps a schema's names to values. A reader looks up every name in a
// document, and a Go map would take twice as long over it.
type Index[T any] struct{ slots []indexSlot[T] }

type indexSlot[T any] struct {
	name  string
	value T
	used  bool
}

func newIndex[T any](names int) Index[T] {
	return Index[T]{make([]indexSlot[T], 2<<bits.Len(uint(names)))}
}

// add keeps the first value for a name.
func (x Index[T]) add(name string, value T) {
	if slot := x.slot(strs.UnsafeBytes(name)); !slot.used {
		*slot = indexSlot[T]{name, value, true}
	}
}

// Get returns the value for a name, and whether there is one.
func (x Index[T]) Get(name []byte) (T, bool) {
	slot := x.slot(name)
	return slot.value, slot.used
}

func (x Index[T]) slot(name []byte) *indexSlot[T] {
	const odd = 0x9e3779b97f4a7c15
	n := len(name)
	hash := uint64(n)
	switch {
	case n >= 8:
		for rest := name; len(rest) > 8; rest = rest[8:] {
			hash = bits.RotateLeft64((hash^binary.LittleEndian.Uint64(rest))*odd, 29)
		}
		hash ^= binary.LittleEndian.Uint64(name[n-8:])
	case n >= 4:
		hash ^= uint64(binary.LittleEndian.Uint32(name)) ^ uint64(binary.LittleEndian.Uint32(name[n-4:]))<<28
	case n > 0:
		hash ^= uint64(name[0])<<8 | uint64(name[n/2])<<16 | uint64(name[n-1])<<24
	}
	for i := uint((hash ^ hash>>32) * odd >> 40); ; i++ {
		if slot := &x.slots[i&uint(len(x.slots)-1)]; slot.name == string(name) || !slot.used {
			return slot
		}
	}
}
