package encoding

import (
	"cmp"
	"slices"
)

// Choice is a matter of style, such as the kind of quotes, as it is decided along a document.
// It stores only the places where the document decides otherwise than just before.
type Choice[T comparable] struct{ examples []example[T] }

type example[T comparable] struct {
	at    int
	value T
}

// Add notes an example, at an offset that is no less than the last one's.
func (c *Choice[T]) Add(at int, value T) {
	if n := len(c.examples); n == 0 || c.examples[n-1].value != value {
		c.examples = append(c.examples, example[T]{at, value})
	}
}

// Near returns the last example up to the offset, or else the first after it, or else otherwise.
func (c *Choice[T]) Near(at int, otherwise T) T {
	if len(c.examples) == 0 {
		return otherwise
	}
	after, _ := slices.BinarySearchFunc(c.examples, at+1, func(e example[T], at int) int { return cmp.Compare(e.at, at) })
	return c.examples[max(after-1, 0)].value
}

// Has reports whether the document makes the choice that way anywhere.
func (c *Choice[T]) Has(value T) bool {
	return slices.ContainsFunc(c.examples, func(e example[T]) bool { return e.value == value })
}
