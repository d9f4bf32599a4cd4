package wire

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/dynpb/dynpb/internal/strs"
)

// Cache is a bounded map from a path's text to its compiled form, whose type this package
// cannot name. Every read by name looks into it, so Load takes no lock and writes nothing.
type Cache struct {
	// cells is a hash table with open addressing, never more than half full.
	cells atomic.Pointer[[]atomic.Pointer[cached]]

	mu   sync.Mutex
	size int
}

type cached struct {
	key  string
	item any
}

var cacheSeed = maphash.MakeSeed()

// hash is quick on the short keys that most are, and then takes in every byte.
func hash(key string) uint {
	const golden = 0x9e3779b97f4a7c15
	b, n := strs.UnsafeBytes(key), len(key)
	var head, tail uint64
	switch {
	case n > 16 || n == 0:
		return uint(maphash.String(cacheSeed, key))
	case n >= 8:
		head, tail = binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[n-8:])
	case n >= 4:
		head, tail = uint64(binary.LittleEndian.Uint32(b)), uint64(binary.LittleEndian.Uint32(b[n-4:]))
	default:
		head = uint64(b[0]) | uint64(b[n/2])<<8 | uint64(b[n-1])<<16
	}
	high, low := bits.Mul64(head*golden+tail, golden)
	return uint((high ^ low) >> 32)
}

// cell returns the cell of a key, or the empty one where it belongs.
func cell(cells []atomic.Pointer[cached], key string) (*atomic.Pointer[cached], *cached) {
	for i := hash(key); ; i++ {
		at := &cells[i&uint(len(cells)-1)]
		if entry := at.Load(); entry == nil || entry.key == key {
			return at, entry
		}
	}
}

// Load returns what was stored under key, or nil.
func (c *Cache) Load(key string) any {
	if cells := c.cells.Load(); cells != nil {
		if _, entry := cell(*cells, key); entry != nil {
			return entry.item
		}
	}
	return nil
}

// Store keeps item under key. A full cache starts afresh, so that paths made
// from data, such as one for each index, cannot grow it without end.
func (c *Cache) Store(key string, item any) {
	const minCells, maxItems, longestKey = 32, 1024, 1024
	if len(key) > longestKey {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	var cells []atomic.Pointer[cached]
	if old := c.cells.Load(); old != nil && c.size < maxItems {
		cells = *old
	}
	if 2*c.size >= len(cells) {
		grown := make([]atomic.Pointer[cached], max(minCells, 2*len(cells)))
		c.size = 0
		for i := range cells {
			if entry := cells[i].Load(); entry != nil {
				c.put(grown, entry)
			}
		}
		cells = grown
		c.cells.Store(&grown)
	}
	c.put(cells, &cached{key, item})
}

func (c *Cache) put(cells []atomic.Pointer[cached], entry *cached) {
	at, old := cell(cells, entry.key)
	if old == nil {
		c.size++
	}
	at.Store(entry)
}
