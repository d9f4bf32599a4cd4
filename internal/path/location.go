package path

import (
	"slices"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
)

// Location is where a match lies.
type Location struct {
	trail *tree.Trail
	// indexes fills in the steps of the trail whose index is tree.Every.
	indexes indexes
}

// LocationOf returns the place at the end of steps.
func LocationOf(steps []tree.Step) (l Location) {
	for _, at := range steps {
		l.trail = &tree.Trail{Up: l.trail, Step: at}
	}
	return l
}

// Place returns the location in the form that an error has.
func (l Location) Place() errs.Place { return tree.PlaceOf(l.Steps()) }

// Steps returns the way to the place.
func (l Location) Steps() []tree.Step { return l.StepsIn(nil) }

// StepsIn is Steps that uses scratch, if that has room.
func (l Location) StepsIn(scratch []tree.Step) []tree.Step {
	steps := l.trail.Steps(scratch[:0])
	l.indexes.fill(steps)
	return steps
}

// indexes is a stack of up to maxIndexes indexes of 32 bits, whose top is the low end. It is no array, since Go keeps
// those out of registers.
type indexes struct{ high, low uint64 }

const maxIndexes = 4

func (x indexes) push(i int) indexes { return indexes{x.high<<32 | x.low>>32, x.low<<32 | uint64(i)} }

// fill gives the indexes to the steps that stand for every element. The last step gets the top of the stack.
func (x indexes) fill(steps []tree.Step) {
	for i := range slices.Backward(steps) {
		if at := &steps[i]; at.Select == tree.Element && at.Index() == tree.Every {
			at.Key.Bits, x = uint64(uint32(x.low)), indexes{x.high >> 32, x.high<<32 | x.low>>32}
		}
	}
}
