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
	err := r.run(p.first, *v, true)
	r.release()
	if errors.Is(err, errStop) {
		return nil
	}
	return err
}

// follow reads a direct path, if it is one that stays within the depth limit.
func (p *Program) follow(from *tree.Value) (v tree.Value, set, ok bool) {
	if p.direct == nil || int(from.Depth.Level)+len(p.direct) > int(from.Depth.Limit) {
		return v, false, false
	}
	v, set = from.Get(p.direct[0].Field)
	for i := 1; i < len(p.direct); i++ {
		v, set = v.Get(p.direct[i].Field)
	}
	if p.report != nil && !set {
		return v, false, false // the general way says which place is unset
	}
	p.report.matched(1)
	return v, set, true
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
	if value, _, ok := p.follow(v); ok {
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
		return tree.Value{}, errs.PrependPath(errs.New(errs.ErrNotFound, "nothing matches"), p.text)
	case count > 1:
		return tree.Value{}, errs.PrependPath(errs.New(errs.ErrAmbiguous, "several places match. Use Select or Count, or Get a slice with an element for each"), p.text)
	}
	return first, nil
}

// Has reports whether any place that the path names is set in the message v.
func (p *Program) Has(v *tree.Value) (bool, error) {
	if value, set, ok := p.follow(v); ok {
		return present(&value, set), nil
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
	return 0, errs.PrependPath(err, p.text)
}
