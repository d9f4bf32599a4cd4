package diff

import (
	"math"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/wire"
)

// Rules say how to compare messages of one type. Once they are set up they are
// safe for concurrent use. An error in a path has that path as its own.
type Rules struct {
	table     *wire.Table
	dialect   path.Dialect
	tolerance float64
	rules     []rule
}

// rule ignores what a path matches or, given a key, matches elements by it.
type rule struct {
	path *path.Program
	key  string
}

// NewRules returns the rules that report every change. Paths are read and
// written in the dialect.
func NewRules(t *wire.Table, dialect path.Dialect) *Rules {
	dialect.AllowMissing = true
	return &Rules{table: t, dialect: dialect}
}

// Tolerate makes floats the same if they are at most this far apart.
func (r *Rules) Tolerate(distance float64) error {
	if distance < 0 || math.IsNaN(distance) {
		return errs.New(errs.ErrValue, "the tolerance must be 0 or more, not %v", distance)
	}
	r.tolerance = distance
	return nil
}

// Ignore leaves out what the path matches in either message.
func (r *Rules) Ignore(expr string) error {
	p, err := r.compile(expr)
	if err == nil {
		r.rules = append(r.rules, rule{path: p})
	}
	return err
}

// Key matches the elements of the lists at a path by the value at another.
func (r *Rules) Key(list, key string) error {
	p, err := r.compile(list)
	if err != nil {
		return err
	}
	if key == "" {
		return errs.PrependPath(errs.New(errs.ErrPath, "the list's key is empty. Name a field of its elements"), list)
	}
	if f, whole := p.Result(); f != nil {
		if _, err := r.compileKey(p, f, whole, key); err != nil {
			return err
		}
	}
	r.rules = append(r.rules, rule{p, key})
	return nil
}

func (r *Rules) compile(expr string) (*path.Program, error) {
	p, err := r.dialect.Compile(r.table, expr, nil)
	if err != nil {
		return nil, err
	}
	if f, _ := p.Result(); f != nil && f.Parent == nil && f.Message == nil {
		return nil, errs.PrependPath(errs.New(errs.ErrPath, "bytes are compared as a whole, so name them without as( )"), expr)
	}
	return p, nil
}

// compileKey returns nil for the key ".", which is the element itself.
func (r *Rules) compileKey(list *path.Program, f *wire.Field, whole bool, key string) (*path.Program, error) {
	var why string
	switch {
	case f.IsMap():
		why = "a map is always matched by its own keys"
	case !whole:
		why = "only a list has a key, and this is one " + f.TypeName()
	case key == ".":
		return nil, nil
	case f.Message == nil:
		why = `this is a ` + f.WholeTypeName() + `, whose only key is ".", the element itself`
	default:
		p, err := r.dialect.Compile(f.Message, key, nil)
		if err != nil {
			return nil, err
		}
		return p, nil
	}
	return nil, errs.PrependPath(errs.New(errs.ErrPath, "%s", why), list.String())
}
