package sizes

import (
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/wire"
)

// A map whose few string keys come again and again, as the features of a
// training example do, is a message in all but name. Each key is then a part of
// its own. Any other map is summed over its entries, like a list.

// entry counts one entry of the map n, whose value lies at the depth.
func (t *Total) entry(n *node, e wire.Entry, size int, depth wire.Depth) {
	const longestKey = 100
	f, to := n.field, n.byKey[e.Key.Text]
	switch {
	case to != nil:
	case n.summed || f.Key.Class != wire.String || len(n.byKey) >= maxKeys || len(e.Key.Text) > longestKey ||
		t.nodes > maxParts/2 || depth.Secret:
		t.nodes -= n.sum()
		to = n
	default:
		to = &node{field: f}
		if n.byKey == nil {
			n.byKey = map[string]*node{}
		}
		n.byKey[strings.Clone(e.Key.Text)], t.nodes = to, t.nodes+1
	}
	to.bytes, to.count = to.bytes+int64(size), to.count+1
	if f.Value.Class == wire.Message {
		t.message(to, f.Value.Message, e.Data, depth)
	}
}

// recurs reports whether n is a map whose keys are met twice or more, on average.
func (n *node) recurs() bool {
	var count int64
	for _, entry := range n.byKey {
		count += entry.count
	}
	return count > 0 && count >= 2*int64(len(n.byKey))
}

// sum stops telling the keys of a map apart. It returns how many nodes that frees.
func (n *node) sum() (freed int) {
	entries := n.byKey
	n.byKey, n.summed = nil, true
	for _, entry := range entries {
		freed += n.absorb(entry)
	}
	return freed
}

// absorb adds another node of the same field to n, and returns how many that frees.
func (n *node) absorb(other *node) (freed int) {
	if n.summed || other.summed {
		freed = n.sum() + other.sum()
	}
	n.bytes, n.count = n.bytes+other.bytes, n.count+other.count
	n.opaque, n.overflow = n.opaque+other.opaque, n.overflow+other.overflow
	return 1 + freed + merge(&n.known, other.known) + merge(&n.unknown, other.unknown) + merge(&n.byKey, other.byKey)
}

func merge[K *wire.Field | protowire.Number | string](into *map[K]*node, from map[K]*node) (freed int) {
	if *into == nil {
		*into = from
		return 0
	}
	for key, child := range from {
		if have := (*into)[key]; have != nil {
			freed += have.absorb(child)
		} else {
			(*into)[key] = child
		}
	}
	return freed
}
