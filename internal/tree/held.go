package tree

import "sync/atomic"

// Held is a frozen message that a user holds. Most small messages are read a few times and dropped, so it starts
// without the Node that would keep an index, and gains one when it has been searched often. Goroutines may share it.
type Held struct {
	first Value
	// current points to first, or to a copy that has a Node.
	current  atomic.Pointer[Value]
	searches atomic.Uint32
}

// Put gives a zero Held its message.
func (h *Held) Put(v *Value) {
	h.first = *v
	h.current.Store(&h.first)
}

// Value returns the message.
func (h *Held) Value() *Value { return h.current.Load() }

// ToSearch is Value for a caller that looks for a field.
func (h *Held) ToSearch() *Value {
	v := h.current.Load()
	if v.Node == nil {
		h.count()
	}
	return v
}

func (h *Held) count() {
	if len(h.first.Data) >= minIndexedSize && h.searches.Add(1) == maxScans {
		indexed := h.first
		indexed.Node = newNode(indexed.Table(), indexed.Data)
		indexed.Node.needIndex()
		h.current.Store(&indexed)
	}
}
