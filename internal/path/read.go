package path

import (
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
)

// Yield is given each value that a path names, and reports whether to go on. The value Exists if the place is set,
// or is a list or a map.
type Yield func(v tree.Packed, at Location) bool

func (p *Program) read(v *tree.Value, m mode, places bool, yield Yield) (err error) {
	if report, uncounted := p.report, yield; report != nil {
		yield = func(v tree.Packed, at Location) bool {
			report.Matches++
			return uncounted(v, at)
		}
	}
	swept := false
	if m.selecting && p.sweep != nil {
		swept, err = p.sweepAlone(v, yield)
	}
	if !swept {
		r := p.runner(v, m)
		r.places = places
		err = r.run(p.first, *v, true, yield)
		r.release()
	}
	if isStop(err) {
		return nil
	}
	return err
}

// selecting is the mode of Select.
var selecting = mode{selecting: true, skipAbsent: true, strict: true}

// Select yields each place in the message v that has a value. The values are frozen.
func (p *Program) Select(v *tree.Value, yield Yield) error {
	return p.read(v, selecting, true, yield)
}

// Values is Select for a caller that does not need the Location of a match, nor its value after a write.
func (p *Program) Values(v *tree.Value, yield Yield) error {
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
	err := p.read(v, m, false, func(match tree.Packed, _ Location) bool {
		match.Into(&first)
		count++
		return count == 1
	})
	switch {
	case err != nil:
		return tree.Value{}, err
	case count == 0:
		return tree.Value{}, errs.PrependPath(errs.New(errs.ErrNotFound, "nothing matches"), p.Place()...)
	case count > 1:
		return tree.Value{}, errs.PrependPath(errs.New(errs.ErrAmbiguous, "several places match. Use Select or Count, or Get a slice with an element for each"), p.Place()...)
	}
	return first, nil
}

// Has reports whether any place that the path names is set in the message v.
func (p *Program) Has(v *tree.Value) (bool, error) {
	found := false
	err := p.read(v, mode{skipAbsent: true, lenient: true}, false, func(match tree.Packed, _ Location) bool {
		found = present(new(match.Value()), match.Exists())
		return !found
	})
	return found, err
}

// Count returns the number of matches in the message v, up to any error.
func (p *Program) Count(v *tree.Value) (count int, err error) {
	err = p.Values(v, func(tree.Packed, Location) bool { count++; return true })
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
	return 0, errs.PrependPath(err, p.Place()...)
}
