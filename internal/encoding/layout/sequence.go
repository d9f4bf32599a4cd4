package layout

import "math/rand/v2"

// sequence records, for each index from 0 up, where the item at that index came from and what has been written to
// it. It is an immutable treap of stretches, so a change takes logarithmic time and shares most of its nodes with
// the previous sequence. A sequence has no end: an element that is appended to a list of three has the origin 3,
// which the document lacks.
type sequence struct {
	stretch
	left, right *sequence
	// size is the count of this stretch and of all on its left and right.
	size     int64
	priority uint32
}

// stretch is a run of items that have consecutive origins, or that were all inserted.
type stretch struct {
	origin, count int64
	place         *place
}

const (
	// inserted is the origin of an element that the document does not have.
	inserted = -1
	// endless is more than any index.
	endless = 1 << 62
)

// unmoved is the sequence in which each item has its own index for an origin.
var unmoved = newSequence(stretch{count: endless})

func newSequence(s stretch) *sequence {
	return &sequence{stretch: s, size: s.count, priority: rand.Uint32()}
}

// from returns the stretch without its first n items.
func (s stretch) from(n int64) stretch {
	if s.origin != inserted {
		s.origin += n
	}
	s.count -= n
	return s
}

func (q *sequence) len() int64 {
	if q == nil {
		return 0
	}
	return q.size
}

// at returns the stretch that has the index, and how far into that stretch it lies.
func (q *sequence) at(i int64) (_ stretch, offset int64) {
	for {
		switch left := q.left.len(); {
		case i < left:
			q = q.left
		case i < left+q.count:
			return q.stretch, i - left
		default:
			q, i = q.right, i-left-q.count
		}
	}
}

// item returns a stretch of only the item at the index.
func (q *sequence) item(i int64) stretch {
	s, offset := q.at(i)
	s = s.from(offset)
	s.count = 1
	return s
}

// replace returns the sequence with s, which may be empty, in the place of n items from i on.
func (q *sequence) replace(i, n int64, s stretch) *sequence {
	left, rest := q.cut(i)
	_, right := rest.cut(n)
	if s.count > 0 {
		left = fuse(left, newSequence(s))
	}
	return fuse(left, right)
}

func (q *sequence) between(left, right *sequence) *sequence {
	return &sequence{q.stretch, left, right, left.len() + q.count + right.len(), q.priority}
}

// cut returns the first i items, and the rest.
func (q *sequence) cut(i int64) (left, right *sequence) {
	switch {
	case i == 0:
		return nil, q
	case i == q.len():
		return q, nil
	}
	switch i -= q.left.len(); {
	case i <= 0:
		left, right = q.left.cut(i + q.left.len())
		return left, join(right, q.between(nil, q.right))
	case i >= q.count:
		left, right = q.right.cut(i - q.count)
		return join(q.between(q.left, nil), left), right
	}
	return join(q.left, newSequence(stretch{q.origin, i, q.place})), join(newSequence(q.from(i)), q.right)
}

func join(a, b *sequence) *sequence {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	case a.priority > b.priority:
		return a.between(a.left, join(a.right, b))
	}
	return b.between(join(a, b.left), b.right)
}

// fuse is like join, but merges the last stretch of a with the first of b, if the second continues the first.
func fuse(a, b *sequence) *sequence {
	if a == nil || b == nil {
		return join(a, b)
	}
	last, _ := a.at(a.size - 1)
	first, _ := b.at(0)
	if last.place != first.place || last.from(last.count).origin != first.origin {
		return join(a, b)
	}
	a, _ = a.cut(a.size - last.count)
	_, b = b.cut(first.count)
	last.count += first.count
	return join(join(a, newSequence(last)), b)
}
