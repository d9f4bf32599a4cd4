package schemaless

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/wire"
)

// Group is the records that share a number.
type Group struct {
	Number      protowire.Number
	Count, Size int
	// First holds as many of them as were asked for.
	First []Field
}

// Grouping is the unknown fields of a message, by number. The zero Grouping is empty.
type Grouping struct {
	Groups []Group
	// OtherCount and OtherSize sum up the records whose numbers found no room.
	OtherCount, OtherSize int

	// While the numbers rise, as they do from nearly every encoder, a field's group is the last or a new one.
	unsorted bool
	// index is made once the groups are unsorted, and too many to search.
	index map[protowire.Number]int
}

// Reset empties g, and keeps its memory for the next message.
func (g *Grouping) Reset() {
	g.Groups, g.OtherCount, g.OtherSize = g.Groups[:0], 0, 0
	g.unsorted, g.index = false, nil
}

// Read fills an empty Grouping from the checked message b. It keeps at most limit numbers, and limit records of each.
func (g *Grouping) Read(t *wire.Table, b []byte, limit int) {
	for data, r := range Unknown(t, b) {
		g.add(data, r, limit)
	}
	if g.unsorted {
		slices.SortFunc(g.Groups, func(a, b Group) int { return cmp.Compare(a.Number, b.Number) })
	}
}

func (g *Grouping) add(b []byte, r *wire.Record, limit int) {
	i, size := g.find(r.Number()), r.End-r.Start
	if i == limit {
		g.OtherCount, g.OtherSize = g.OtherCount+1, g.OtherSize+size
		return
	}
	var group *Group
	if i == len(g.Groups) {
		group = extend(&g.Groups)
		group.Number, group.Count, group.Size, group.First = r.Number(), 0, 0, group.First[:0]
	} else {
		group = &g.Groups[i]
	}
	group.Count, group.Size = group.Count+1, group.Size+size
	if group.Count <= limit {
		f := extend(&group.First)
		f.Number, f.Type, f.Data, f.Size = r.Number(), r.Type(), b[r.Body:r.Stop], size
	}
}

// extend makes a slice one item longer, and returns that item as its last user has left it.
func extend[T any](items *[]T) *T {
	if len(*items) == cap(*items) {
		*items = slices.Grow(*items, len(*items)+1)
	}
	*items = (*items)[:len(*items)+1]
	return &(*items)[len(*items)-1]
}

// find returns the index of a number's group, which is len(g.Groups) if it has none yet.
func (g *Grouping) find(number protowire.Number) int {
	const few = 16
	n := len(g.Groups)
	switch {
	case n == 0 || !g.unsorted && number > g.Groups[n-1].Number:
		return n
	case number == g.Groups[n-1].Number:
		return n - 1
	}
	g.unsorted = true
	if n <= few {
		for i := range g.Groups {
			if g.Groups[i].Number == number {
				return i
			}
		}
		return n
	}
	if g.index == nil {
		g.index = make(map[protowire.Number]int, n)
	}
	for i := len(g.index); i < n; i++ {
		g.index[g.Groups[i].Number] = i
	}
	if i, ok := g.index[number]; ok {
		return i
	}
	return n
}
