package tree

import "sync/atomic"

// Held is a frozen message that a user holds. Most small messages are read a few times and dropped, so it starts
// without the Node that would keep an index, and gains one when it has been searched often. Goroutines may share it.
type Held struct {
	// First is the message as it was given. Only its maker may set it.
	First Value
	// indexed is nil, or a copy of First that has a Node.
	indexed  atomic.Pointer[Value]
	searches atomic.Uint32
}

// Value returns the message.
func (h *Held) Value() *Value {
	if v := h.indexed.Load(); v != nil {
		return v
	}
	return &h.First
}

// ToSearch is Value for a caller that looks for a field.
func (h *Held) ToSearch() *Value {
	if v := h.indexed.Load(); v != nil {
		return v
	}
	return h.counted()
}

func (h *Held) counted() *Value {
	if h.First.Node == nil && len(h.First.Data) >= minIndexedSize && h.searches.Add(1) == maxScans {
		v := h.First
		v.Node = newNode(v.Table(), v.Data)
		v.Node.needIndex()
		h.indexed.Store(&v)
	}
	return &h.First
}
