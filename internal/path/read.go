package path

import (
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
)

// Match is a value that a path names. It is valid only until the function that it is yielded to returns.
type Match struct {
	Value    tree.Value
	Location Location
	set      bool
}

// Exists reports whether the place is set, or is a list or a map.
func (m *Match) Exists() bool { return m.set }

// IsSet reports whether the place is set. An empty list or map counts as unset.
func (m *Match) IsSet() bool { return present(&m.Value, m.set) }

func (p *Program) read(v *tree.Value, m mode, places bool, yield func(*Match) bool) error {
	r := p.runner(v, m)
	r.yield, r.places = yield, places
	if report := p.report; report != nil {
		r.yield = func(match *Match) bool {
			report.Matches++
			return yield(match)
		}
	}
	err := r.run(p.first, *v, true)
	r.release()
	if isStop(err) {
		return nil
	}
	return err
}

// selecting is the mode of Select.
var selecting = mode{selecting: true, skipAbsent: true, strict: true}

// Select yields each place in the message v that has a value.
func (p *Program) Select(v *tree.Value, yield func(*Match) bool) error {
	return p.read(v, selecting, true, yield)
}

// Values is Select for a caller that does not need the matches' Location.
func (p *Program) Values(v *tree.Value, yield func(*Match) bool) error {
	return p.read(v, selecting, false, yield)
}

// Get returns the only match in the message v. A path to one place gives its default if it is unset.
func (p *Program) Get(v *tree.Value) (tree.Value, error) {
	var m mode
	if p.Many() {
		m = selecting
	}
	var (
		first tree.Value
		count int
	)
	err := p.read(v, m, false, func(match *Match) bool {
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
