package tree

import (
	"slices"

	"github.com/dynpb/dynpb/internal/wire"
)

// Follower keeps track of the places that an anchor's message had at one time, while
// insertions into the draft and removals from it move them.
type Follower struct {
	// outer leads from the draft's root to the anchor. places is the root's.
	anchor *Anchor
	outer  []Step
	places place
	// moved is the draft's count of moves, up to which places is right.
	moved uint32
	// Start is the draft's Arrangement when the places were found.
	Start Arrangement
	// looping is set from Follow to Stop. A draft tells only one other Follower of its moves:
	// the last that a write has used. If the places were not found in the anchor's message,
	// origin is where they were.
	looping bool
	origin  any
}

// place is a message, a list or a map in which or to which something has happened.
type place struct {
	// below is by the step as it was at first.
	below map[Step]*place
	fate  Fate
	// For a list, shifts is a Fenwick tree whose size is a power of two. For each of the
	// first elements it has the number that were inserted before it, less 1 if it is removed.
	shifts []int32
}

// Fate is what has become of a place.
type Fate uint8

const (
	// Kept is a place that is still there.
	Kept Fate = iota
	// Replaced is one inside a value that has been replaced or cleared as a whole.
	Replaced
	// Removed is an element that has been removed, or lies in one.
	Removed
	// Lost is one that may have moved while it was not followed.
	Lost
)

// Arrangement is the same for two messages if no element has moved between them. It is 0 for
// one in which none has since it was decoded or begun.
type Arrangement uint64

// Arrangement returns that of the draft as it is now.
func (a *Anchor) Arrangement() Arrangement {
	root := a.Root()
	if root.moved == 0 {
		return root.Start
	}
	return Arrangement(root.id<<32 ^ uint64(root.moved))
}

// HasElements reports whether a way depends on the Arrangement.
func HasElements(way []Step) bool {
	return slices.ContainsFunc(way, func(at Step) bool { return at.Select == Element })
}

// IsOf reports whether f's places were found in the anchor's draft.
func (f *Follower) IsOf(a *Anchor) bool { return a != nil && f.anchor.Root() == a.Root() }

// Mark returns a Follower that starts now, and is told of no move until a write uses it.
func (a *Anchor) Mark() *Follower {
	return &Follower{anchor: a, outer: a.steps(nil), moved: a.Root().moved, Start: a.Arrangement()}
}

// Follow returns a Follower that is told of every move until its Stop.
func (a *Anchor) Follow() *Follower {
	f, root := a.Mark(), a.Root()
	f.looping = true
	root.mu.Lock()
	defer root.mu.Unlock()
	root.add(f)
	return f
}

func (a *Anchor) add(f *Follower) {
	if a.followers == nil {
		a.followers = new([]*Follower)
	}
	*a.followers = append(slices.DeleteFunc(*a.followers, func(g *Follower) bool { return !f.looping && !g.looping }), f)
}

// Stop ends Follow.
func (f *Follower) Stop() {
	root := f.anchor.Root()
	root.mu.Lock()
	defer root.mu.Unlock()
	f.looping = false
	*root.followers = slices.DeleteFunc(*root.followers, func(g *Follower) bool { return g == f })
}

// IsLooping reports whether f is between Follow and Stop.
func (f *Follower) IsLooping() bool { return f.looping }

// Locate changes steps, which were found in origin, to name that place in the anchor's
// message now. origin is a Follower, or else anything that can be compared. For a write, the
// draft goes on to follow the places of origin.
func (a *Anchor) Locate(origin any, steps []Step, writing bool) Fate {
	root := a.Root()
	f, _ := origin.(*Follower)
	if f == nil || f.anchor != a || !f.looping {
		f = a.guest(origin, writing)
	}
	if f != nil && f.moved == root.moved {
		fate, _ := f.Now(steps)
		return fate
	}
	if root.moved > 0 && HasElements(steps) {
		return Lost
	}
	return Kept
}

// guest returns the Follower for places that no loop follows, or nil.
func (a *Anchor) guest(origin any, writing bool) *Follower {
	root := a.Root()
	root.mu.Lock()
	defer root.mu.Unlock()
	if root.followers != nil {
		for _, f := range *root.followers {
			if f.anchor == a && (f == origin || f.origin == origin) {
				return f
			}
		}
	}
	f, _ := origin.(*Follower)
	switch {
	case f != nil && f.anchor == a:
	case root.moved > 0:
		return nil // there is no telling whether origin has seen those moves
	default:
		f = a.Mark()
		f.origin = origin
	}
	if writing && f.moved == root.moved {
		root.add(f)
	}
	return f
}

// IsFollowed reports whether Moves has anybody to tell.
func (a *Anchor) IsFollowed() bool {
	all := a.Root().followers
	return all != nil && len(*all) > 0
}

// Now changes steps, which named a place at first, to name it now. For a Removed place it
// also returns which step's element has gone. That step has the index of the next one.
func (f *Follower) Now(steps []Step) (fate Fate, gone int) {
	p := &f.places
	for i := -len(f.outer); i < len(steps) && p != nil; i++ {
		var at Step
		if i < 0 {
			at = f.outer[len(f.outer)+i]
		} else {
			at = steps[i]
		}
		fate = max(fate, p.fate)
		p = p.below[Step{Field: at.Field}]
		if p == nil || at.Select == Field || at.Select == Unpack {
			continue
		}
		fate = max(fate, p.fate)
		if at.Select == Element && i >= 0 {
			steps[i].Key.Bits = uint64(p.index(at.Index()))
		}
		p = p.below[Step{Key: at.Key}]
		if p != nil && p.fate == Removed && i >= 0 {
			steps[i].Key.Bits++
			return Removed, i
		}
	}
	if fate == Removed {
		fate = Replaced // the message itself has gone, and no step from it says so
	}
	return fate, 0
}

func (p *place) shift(i, by int) {
	for len(p.shifts) <= i {
		total := p.total()
		p.shifts = append(p.shifts, make([]int32, max(1, len(p.shifts)))...)
		p.shifts[len(p.shifts)-1] = int32(total)
	}
	for k := i + 1; k <= len(p.shifts); k += k & -k {
		p.shifts[k-1] += int32(by)
	}
}

func (p *place) total() int {
	if len(p.shifts) == 0 {
		return 0
	}
	return int(p.shifts[len(p.shifts)-1])
}

// index returns where element i is now, or for a removed one the element before it.
func (p *place) index(i int) int {
	for k := min(i+1, len(p.shifts)); k > 0; k &= k - 1 {
		i += int(p.shifts[k-1])
	}
	return i
}

// first returns the first index of the element that is at index i now, and true. For an
// inserted element, it returns that of the next.
func (p *place) first(i int) (int, bool) {
	if beyond := i - p.total(); beyond >= len(p.shifts) {
		return beyond, true
	}
	k, rest := 0, i
	for stride := len(p.shifts) / 2; stride > 0; stride /= 2 {
		if count := stride + int(p.shifts[k+stride-1]); count <= rest {
			k, rest = k+stride, rest-count
		}
	}
	old := p.below[Step{Key: wire.Key{Bits: uint64(k)}}]
	return k, p.index(k) == i && (old == nil || old.fate != Removed)
}

func (p *place) child(at Step) *place {
	if p.below[at] == nil {
		if p.below == nil {
			p.below = map[Step]*place{}
		}
		p.below[at] = new(place)
	}
	return p.below[at]
}
