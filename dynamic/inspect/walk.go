package inspect

import (
	"errors"
	"iter"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
)

// Walk yields m and then every value that is set in it, each before the values
// inside it: fields by number, a whole list and then its elements, a whole map
// and then its values by key, an Any and then its payload. It leaves out
// unknown fields. Break to stop, or call [Place.Skip] to pass over a subtree.
//
// The Place is reused, so it is good only until the next step. What its methods
// return may be kept.
func Walk(m *dynamic.Message) iter.Seq[*Place] {
	return func(yield func(*Place) bool) {
		if root := open(m); root != nil {
			var place Place
			root.Walk(func(at *tree.Place) bool {
				place.at = at
				return yield(&place)
			})
			place.at = nil
		}
	}
}

// Place is where a [Walk] stands.
type Place struct{ at *tree.Place }

func (p *Place) isZero() bool { return p == nil || p.at == nil }

// Value returns what the place holds.
func (p *Place) Value() dynamic.Value {
	if p.isZero() {
		return dynamic.Value{}
	}
	return valueOf(&p.at.Value)
}

// Path returns the path to the place. It is "." for the message itself.
func (p *Place) Path() string {
	if p.isZero() {
		return ""
	}
	return tree.PathOf(p.at.Steps)
}

// Depth returns how many fields and payloads lie on the path to the place. A
// list and its elements have the same depth.
func (p *Place) Depth() int {
	if p.isZero() {
		return 0
	}
	return len(p.at.Steps)
}

// Skip makes the walk pass over all that is inside this place.
func (p *Place) Skip() {
	if !p.isZero() {
		p.at.Skip()
	}
}

// Err is nil unless the place is an Any that cannot be opened: its type is
// unknown, or its payload is damaged or too deep. The walk then goes on to the
// Any's own two fields.
func (p *Place) Err() error {
	if p.isZero() || p.at.Unopened() == nil {
		return nil
	}
	err := p.at.Unopened()
	if e, ok := errors.AsType[*errs.Error](err); ok {
		err = new(*e) // the place keeps e for the next call
	}
	err = errs.PrependPath(err, tree.PlaceOf(p.at.Steps)...)
	if p.at.From.Secret {
		err = p.at.Field.Conceal(err, p.at.From)
	}
	return failed("Walk", err)
}
