package path

import (
	"errors"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
)

// Match is a value that a path names. It is good only while it is being yielded.
type Match struct {
	Value    tree.Value
	Location Location
	set      bool
}

// Exists reports whether the place is set, or is a list or a map.
func (m *Match) Exists() bool { return m.set }

func (p *Program) read(v *tree.Value, m mode, places bool, yield func(*Match) bool) error {
	r := p.runner(v, m)
	r.yield, r.places = yield, places
	if report := p.report; report != nil {
		r.yield = func(match *Match) bool {
			report.Matches++
			return yield(match)
		}
	}
	err := r.run(p.start(), *v, true)
	r.release()
	if errors.Is(err, errStop) {
		return nil
	}
	return err
}

// follow is Peek that counts a match. Where a place is unset, the executor tells a report which.
func (p *Program) follow(v *tree.Value) Peeked {
	found := peek(v, p.direct)
	if p.report != nil && found != Set {
		return Undecided
	}
	p.report.matched(1)
	return found
}

// Select yields each match in the message v.
func (p *Program) Select(v *tree.Value, yield func(*Match) bool) error {
	return p.read(v, mode{sweeping: true}, true, yield)
}

// Values is Select for those who need no Location.
func (p *Program) Values(v *tree.Value, yield func(*Match) bool) error {
	return p.read(v, mode{sweeping: true}, false, yield)
}

// Get returns the only match in the message v.
func (p *Program) Get(v *tree.Value) (tree.Value, error) {
	if value := *v; p.follow(&value).Found() {
		return value, nil
	}
	var (
		first tree.Value
		count int
	)
	err := p.Values(v, func(match *Match) bool {
		first = match.Value
		count++
		return count == 1
	})
	switch {
	case err != nil:
		return tree.Value{}, err
	case count == 0:
		return tree.Value{}, errs.PrependPath(errs.New(errs.ErrNotFound, "nothing matches"), p.String())
	case count > 1:
		return tree.Value{}, errs.PrependPath(errs.New(errs.ErrAmbiguous, "several places match. Use Select or Count, or Get a slice with an element for each"), p.String())
	}
	return first, nil
}

// Has reports whether any place that the path names is set in the message v.
func (p *Program) Has(v *tree.Value) (bool, error) {
	value := *v
	if found := p.follow(&value); found != Undecided {
		return present(&value, found == Set), nil
	}
	found := false
	err := p.read(v, mode{skipAbsent: true, lenient: true}, false, func(match *Match) bool {
		found = present(&match.Value, match.set)
		return !found
	})
	return found, err
}

// Count returns the number of matches in the message v, up to any error.
func (p *Program) Count(v *tree.Value) (count int, err error) {
	err = p.Values(v, func(*Match) bool { count++; return true })
	return count, err
}

// Len returns the length of the only match in the message v.
func (p *Program) Len(v *tree.Value) (int, error) {
	value, err := p.Get(v)
	if err != nil {
		return 0, err
	}
	if n, ok := value.Length(); ok {
		return n, nil
	}
	err = errs.New(errs.ErrPath, "only a list, a map, a string or bytes has a length, and this is of type %s. Count counts matches", value.Field.TypeName())
	return 0, errs.PrependPath(err, p.String())
}
