package wire

import (
	"hash/maphash"
	"sync"
	"sync/atomic"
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
	head, tail uint64
	key        string
	item       any
}

var cacheSeed = maphash.MakeSeed()

// cell returns the cell that holds a key, or else the empty cell where the key belongs.
func cell(cells []atomic.Pointer[cached], key string) (*atomic.Pointer[cached], *cached) {
	head, tail := ends(key)
	i, isShort := mix(head, tail), len(key) <= shortName
	if !isShort {
		i = uint(maphash.String(cacheSeed, key))
	}
	for ; ; i++ {
		at := &cells[i&uint(len(cells)-1)]
		e := at.Load()
		if e == nil || e.head == head && e.tail == tail && len(e.key) == len(key) && (isShort || e.key == key) {
			return at, e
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
	head, tail := ends(key)
	c.put(cells, &cached{head, tail, key, item})
}

func (c *Cache) put(cells []atomic.Pointer[cached], entry *cached) {
	at, old := cell(cells, entry.key)
	if old == nil {
		c.size++
	}
	at.Store(entry)
}
