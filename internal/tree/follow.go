package tree

import (
	"slices"

	"github.com/dynpb/dynpb/internal/wire"
)

// Follower keeps track of the places that a message had at one time, while
// insertions into the draft and removals from it move them.
type Follower struct {
	// outer leads from the draft's root to the message. places is the root's.
	message *Node
	outer   []Step
	places  place
	// moved is the draft's count of moves, up to which places is right.
	moved uint32
	// Start is the draft's Arrangement when the places were found.
	Start Arrangement
	// looping is set from Follow until Stop. Of the followers that are not looping, a draft keeps only the one that a
	// write has used last. origin is the message in which the places were found, if that is another one.
	looping bool
	origin  any
}

// place is a message, a list or a map that has been replaced or removed, or in which elements have moved.
type place struct {
	// below has a message's fields by their numbers, or a list's elements by the indexes that they had when the
	// follower began. entries has a map's values.
	below   map[int]*place
	entries map[wire.Key]*place
	// replaced is set if the place has been given a new value, or cleared, and lostUnknown if its unknown fields have.
	replaced, lostUnknown bool
	// members has the members of a message's oneofs that have been set, and so have cleared the others.
	members []*wire.Field
	// counted says how the elements that have moved were counted.
	counted counting
	// For a list, shifts is a Fenwick tree whose size is a power of two. Its item for each original element is the
	// number of elements inserted just before that one, less 1 if the element has been removed.
	shifts []int32
	// removed is as long as shifts.
	removed []bool
}

// counting is what the indexes of a list count. In a field that no schema declares, that depends on the path: a
// packed record is one element, unless as( ) reads it as numbers.
type counting uint8

const (
	elements counting = 1 << iota
	packedNumbers
)

func countingOf(f *wire.Field) counting {
	if f.Undeclared && !f.IsUntyped() && f.Class.IsPackable() {
		return packedNumbers
	}
	return elements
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
func (d *Draft) Arrangement() Arrangement {
	if d.moved == 0 {
		return d.Start
	}
	return Arrangement(d.id)<<32 | Arrangement(d.moved)
}

// NewArrangement returns one that no message has yet.
func NewArrangement() Arrangement { return Arrangement(draftsMoved.Add(1)) << 32 }

// HasElements reports whether a way depends on the Arrangement.
func HasElements(way []Step) bool {
	return slices.ContainsFunc(way, func(at Step) bool { return at.Select == Element })
}

// Message returns the message in which f's places were found.
func (f *Follower) Message() *Node { return f.message }

// IsOf reports whether f's places were found in n's draft.
func (f *Follower) IsOf(n *Node) bool { return n != nil && f.message.Draft() == n.Draft() }

// Mark returns a Follower that starts now, and is told of no move until a write uses it.
func (n *Node) Mark() *Follower {
	return &Follower{message: n, outer: n.Steps(nil), moved: n.Draft().moved, Start: n.Draft().Arrangement()}
}

// Follow returns a Follower that is told of every move until its Stop.
func (n *Node) Follow() *Follower {
	f, d := n.Mark(), n.Draft()
	f.looping = true
	d.mu.Lock()
	defer d.mu.Unlock()
	d.add(f)
	return f
}

func (d *Draft) add(f *Follower) {
	d.followers = append(slices.DeleteFunc(d.followers, func(g *Follower) bool { return !f.looping && !g.looping }), f)
}

// Stop ends Follow.
func (f *Follower) Stop() {
	d := f.message.Draft()
	d.mu.Lock()
	defer d.mu.Unlock()
	f.looping = false
	d.followers = slices.DeleteFunc(d.followers, func(g *Follower) bool { return g == f })
}

// IsLooping reports whether f is between Follow and Stop.
func (f *Follower) IsLooping() bool { return f.looping }

// Locate changes steps, which were found in origin, to name that place in n
// now. origin is a Follower, or else anything that can be compared. For a write, the
// draft goes on to follow the places of origin.
func (n *Node) Locate(origin any, steps []Step, writing bool) Fate {
	d := n.Draft()
	f, _ := origin.(*Follower)
	if f == nil || f.message != n || !f.looping {
		f = n.guest(origin, writing)
	}
	if f != nil && f.moved == d.moved {
		fate, _ := f.Now(steps)
		return fate
	}
	if d.moved > 0 && HasElements(steps) {
		return Lost
	}
	return Kept
}

// guest returns the Follower for matches that no running loop follows, or nil if there can be none.
func (n *Node) guest(origin any, writing bool) *Follower {
	d := n.Draft()
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, f := range d.followers {
		if f.message == n && (f == origin || f.origin == origin) {
			return f
		}
	}
	f, _ := origin.(*Follower)
	switch {
	case f != nil && f.message == n:
	case d.moved > 0:
		return nil // there is no telling whether origin has seen those moves
	default:
		f = n.Mark()
		f.origin = origin
	}
	if writing && f.moved == d.moved {
		d.add(f)
	}
	return f
}

// Now takes steps that named a place when f began, and changes their indexes to those of now. If the place is
// Removed, gone says which step's element was removed, and that step has the index of the next element.
func (f *Follower) Now(steps []Step) (fate Fate, gone int) {
	p := &f.places
	for i := -len(f.outer); i < len(steps) && p != nil; i++ {
		var at Step
		if i < 0 {
			at = f.outer[len(f.outer)+i]
		} else {
			at = steps[i]
		}
		// The last step may name a member that another has displaced, as a path may.
		leadsOn := i < len(steps)-1
		if p.replaced || p.lostUnknown && at.Field.Undeclared || leadsOn && p.displaces(at.Field) {
			fate = Replaced
		}
		p = p.below[int(at.Field.Number)]
		if p == nil || at.Select == Field || at.Select == Unpack {
			continue
		}
		if p.replaced {
			fate = Replaced
		}
		switch index := at.Index(); {
		case at.Select == Entry:
			p = p.entries[at.Key]
		case p.counted&^countingOf(at.Field) != 0:
			return Lost, 0
		case i >= 0 && p.isRemoved(index):
			steps[i].Key.Bits = uint64(p.index(index) + 1)
			return Removed, i
		case p.isRemoved(index):
			return Replaced, 0 // the message itself has gone, and no step from it says so
		default:
			if i >= 0 {
				steps[i].Key.Bits = uint64(p.index(index))
			}
			p = p.below[index]
		}
	}
	return fate, 0
}

// displaces reports whether another member of f's oneof has been set.
func (p *place) displaces(f *wire.Field) bool {
	return f.Oneof != nil && slices.ContainsFunc(p.members, func(set *wire.Field) bool {
		return set.Oneof.Name == f.Oneof.Name && set.Number != f.Number
	})
}

func (p *place) isRemoved(i int) bool { return i < len(p.removed) && p.removed[i] }

// shift adds to the count of element i of the list f.
func (p *place) shift(f *wire.Field, i, by int) {
	p.counted |= countingOf(f)
	for len(p.shifts) <= i {
		total := p.total()
		p.shifts = append(p.shifts, make([]int32, max(1, len(p.shifts)))...)
		p.shifts[len(p.shifts)-1] = int32(total)
		p.removed = append(p.removed, make([]bool, len(p.shifts)-len(p.removed))...)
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

// first returns the original index of the element that is now at index i, and true. For an element that has been
// inserted, it returns the original index of the next one, and false.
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
	return k, p.index(k) == i && !p.isRemoved(k)
}

// placeIn returns the place under a key, which it makes if need be.
func placeIn[K comparable](places *map[K]*place, key K) *place {
	p := (*places)[key]
	if p == nil {
		if *places == nil {
			*places = map[K]*place{}
		}
		p = new(place)
		(*places)[key] = p
	}
	return p
}
