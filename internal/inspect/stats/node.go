package stats

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/wire"
)

// These bound the memory. A recursive type has no end of paths, and noise none of keys and numbers.
const (
	MaxPaths   = 1 << 14
	maxKeys    = 1 << 10
	longestKey = 100
	maxUnknown = 64
)

// Kind says what a Node stands for.
type Kind uint8

const (
	// Field is a field, the payload of an Any, or the values that were given.
	Field Kind = iota
	// Keyed is the values of a map for one key.
	Keyed
	// Pooled is the values of a map for all its keys.
	Pooled
)

// Node sums up what lies at one path.
type Node struct {
	// These four never change, so any goroutine may read them.
	Kind   Kind
	Field  *wire.Field
	Key    wire.Key
	parent *Node

	// Set counts the messages in which the field is set, or the maps that have the key. Count counts the values.
	Set, Count int64
	// Secret is set if the values are only counted.
	Secret bool
	// Lengths is for a list or a map.
	Lengths Range
	// Values is for values that are no messages, for times, and for the keys of a map that is pooled.
	Values Column
	// Unknown counts a message's unknown records by number. Those that found no room have the number 0.
	Unknown map[protowire.Number]int64
	// Omitted counts the values below this node whose paths found no room.
	Omitted  int64
	Children []*Node

	// These find a child quickly.
	byIndex []*Node
	byKey   map[wire.Key]*Node
	// length is that of the list or the map that is being walked.
	length int64
	// misread counts the messages in which the field is unset only because its records do not fit it.
	misread int64
}

// profile is a tree of nodes, whose root stands for no path.
type profile struct {
	root  Node
	nodes int
	// stack has the node for each step of the walk.
	stack []*Node
}

// newChild returns nil if there is no room.
func (p *profile) newChild(n *Node, kind Kind, f *wire.Field, key wire.Key) *Node {
	if p.nodes >= MaxPaths {
		n.Omitted++
		return nil
	}
	key.Text = strings.Clone(key.Text)
	child := &Node{Kind: kind, Field: f, Key: key, parent: n}
	n.Children, p.nodes = append(n.Children, child), p.nodes+1
	return child
}

// child returns the node of a field or a payload of the message n, or nil if there is no room.
func (p *profile) child(n *Node, f *wire.Field) *Node {
	if i := int(f.Index); i < len(n.byIndex) && n.byIndex[i] != nil && n.byIndex[i].Field == f {
		return n.byIndex[i]
	}
	if i := slices.IndexFunc(n.Children, func(child *Node) bool { return child.Field == f }); i >= 0 {
		return n.Children[i]
	}
	if missing := int(f.Index) + 1 - len(n.byIndex); missing > 0 {
		n.byIndex = append(n.byIndex, make([]*Node, missing)...)
	}
	n.byIndex[f.Index] = p.newChild(n, Field, f, wire.Key{})
	return n.byIndex[f.Index]
}

func (n *Node) isPooled() bool { return len(n.Children) > 0 && n.Children[0].Kind == Pooled }

// entry returns the node for a key of the map n, or nil if there is no room.
func (p *profile) entry(n *Node, key wire.Key) *Node {
	// Most maps that recur have the same keys each time, so the entry is the one at the same position.
	if i := n.length - 1; i >= 0 && i < int64(len(n.byKey)) && n.Children[i].Key == key {
		return n.Children[i]
	}
	if child := n.byKey[key]; child != nil {
		return child
	}
	if n.isPooled() || len(n.byKey) == maxKeys || len(key.Text) > longestKey || p.nodes > MaxPaths/2 {
		return p.pool(n)
	}
	if n.byKey == nil {
		n.byKey = map[wire.Key]*Node{}
	}
	child := p.newChild(n, Keyed, n.Field.Value, key)
	n.byKey[child.Key] = child
	return child
}

// pool stops telling the keys of the map n apart, and returns the node for all its values.
func (p *profile) pool(n *Node) *Node {
	if n.isPooled() {
		return n.Children[0]
	}
	entries := n.Children
	p.nodes -= n.descendants()
	n.Children, n.byKey = nil, nil
	pooled := p.newChild(n, Pooled, n.Field.Value, wire.Key{})
	for _, entry := range entries {
		p.mergeEntry(n, pooled, entry)
	}
	return pooled
}

func (n *Node) descendants() (count int) {
	for _, child := range n.Children {
		count += 1 + child.descendants()
	}
	return count
}

// twin returns the node that has the same path as one of another profile, or nil if there is no room.
func (p *profile) twin(other *Node) *Node {
	if other.parent == nil {
		return &p.root
	}
	if parent := p.twin(other.parent); parent != nil {
		return p.childLike(parent, other)
	}
	return nil
}

func (p *profile) childLike(n, other *Node) *Node {
	switch other.Kind {
	case Keyed:
		return p.entry(n, other.Key)
	case Pooled:
		return p.pool(n)
	}
	return p.child(n, other.Field)
}

// merge adds other to n.
func (p *profile) merge(n, other *Node) {
	other.endList()
	n.Set, n.Count, n.Secret = n.Set+other.Set, n.Count+other.Count, n.Secret || other.Secret
	n.Omitted, n.misread = n.Omitted+other.Omitted, n.misread+other.misread
	n.Lengths.merge(&other.Lengths)
	n.Values.merge(&other.Values)
	if other.Unknown != nil {
		for _, number := range slices.Sorted(maps.Keys(other.Unknown)) {
			n.countUnknown(number, other.Unknown[number])
		}
	}
	for _, from := range other.Children {
		if child := p.childLike(n, from); child != nil {
			p.mergeEntry(n, child, from)
		} else {
			n.Omitted += from.Count - 1 // childLike has counted one
		}
	}
}

// mergeEntry is merge for a child of n. If that pools a key, it counts the key as a value of the map.
func (p *profile) mergeEntry(n, child, other *Node) {
	if child.Kind == Pooled && other.Kind == Keyed {
		n.countKey(other.Key, other.Set)
	}
	p.merge(child, other)
}

func (n *Node) countUnknown(number protowire.Number, count int64) {
	if n.Unknown == nil {
		n.Unknown = map[protowire.Number]int64{}
	}
	if len(n.Unknown) >= maxUnknown && n.Unknown[number] == 0 {
		number = 0
	}
	n.Unknown[number] += count
}

// finish completes the nodes below n with what only the whole input can tell, and sorts them.
func (p *profile) finish(n *Node) {
	// A map's keys recur if they are met twice or more, on average.
	if len(n.byKey) > 0 && n.Count < 2*int64(len(n.byKey)) {
		p.pool(n)
	}
	for _, child := range n.Children {
		if n.IsOrdinary() {
			child.addUnset(n.Count - child.Set - child.misread)
		}
		p.finish(child)
	}
	slices.SortStableFunc(n.Children, func(a, b *Node) int {
		if a.Kind == Keyed {
			return n.Field.CompareKeys(a.Key, b.Key)
		}
		return cmp.Or(cmp.Compare(a.Field.Number, b.Field.Number), cmp.Compare(a.Field.Name, b.Field.Name))
	})
}

// IsOrdinary reports whether n stands for messages that are profiled field by field.
func (n *Node) IsOrdinary() bool {
	if n.Field == nil || n.Field.IsMap() || n.Field.Message == nil {
		return false
	}
	return !n.Secret && !n.Field.Message.IsTime() && n.Field.Message.WellKnown != wire.Any
}

// addUnset counts what a field has in the messages that do not set it: no elements, or its default.
func (n *Node) addUnset(messages int64) {
	switch f := n.Field; {
	case messages <= 0 || n.Secret:
	case f.Repeated:
		n.Lengths.addCount(0, messages)
	case f.AlwaysValued:
		n.Count += messages
		n.Values.add(f, f.DefaultBits, f.DefaultBytes, messages)
	}
}
