package diff

import (
	"math"
	"strings"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/wire"
)

// Rules say how to compare messages of one type. Once they are set up they are
// safe for concurrent use. An error in a path has that path as its own.
type Rules struct {
	table     *wire.Table
	dialect   path.Dialect
	untyped   bool
	tolerance float64
	rules     []rule
	// records is what the rules say of a stream of such messages.
	records mark
}

// Records is the path that names the records of a stream, as if they were a list.
const Records = "."

// rule marks what a path matches. key is the text of a keyed list's key.
type rule struct {
	path *path.Program
	mark mark
	key  string
}

// NewRules returns the rules that report every change. Paths are read and
// written in the dialect.
func NewRules(t *wire.Table, dialect path.Dialect) *Rules {
	dialect.AllowMissing, dialect.LooseEnums = true, true
	return &Rules{table: t, dialect: dialect, untyped: t.Name() == schemaless.TypeName}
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
	return r.add(expr, rule{mark: mark{ignored: true}}, func(p *path.Program, f *wire.Field, _ bool) error {
		if isView(f) {
			return refuse(p, "bytes are compared as a whole, so name them without as( )")
		}
		return nil
	})
}

// Mask hides what the path matches, unless another rule opens it.
func (r *Rules) Mask(expr string) error {
	return r.add(expr, rule{mark: mark{hidesSecret: true}}, func(*path.Program, *wire.Field, bool) error { return nil })
}

// Key matches the elements of the lists at a path by the value at another.
func (r *Rules) Key(list, key string) error {
	if key == "" {
		return errs.PrependPath(errs.New(errs.ErrPath, "the list's key is empty. Name a field of its elements"), errs.Name(list, nil))
	}
	if list == Records {
		return r.keyRecords(key)
	}
	if r.untyped {
		return r.addUntyped(list, mark{keyed: true}, key)
	}
	return r.add(list, rule{mark: mark{keyed: true}, key: key}, func(p *path.Program, f *wire.Field, whole bool) error {
		_, err := r.compileKey(p, f, whole, key)
		return err
	})
}

func (r *Rules) keyRecords(key string) (err error) {
	given := mark{keyed: true}
	if key != "." {
		if given.key, err = r.compile(r.table, key); err != nil {
			return err
		}
	}
	if r.records.keyed && r.records.keyText() != given.keyText() {
		return errs.New(errs.ErrAmbiguous, "the records have a key already, and can have only one")
	}
	r.records = r.records.or(given)
	return nil
}

// Unordered compares the lists at a path as multisets.
func (r *Rules) Unordered(list string) error {
	if list == Records {
		r.records.unordered = true
		return nil
	}
	if r.untyped {
		return r.addUntyped(list, mark{unordered: true}, ".")
	}
	return r.add(list, rule{mark: mark{unordered: true}}, func(p *path.Program, f *wire.Field, whole bool) error {
		switch {
		case f.IsMap():
			return refuse(p, "a map is always compared in no order")
		case !whole || isView(f):
			return refuse(p, "only a list has an order, and this is one "+f.TypeName()+". Name the list itself")
		}
		return nil
	})
}

// ReadAs compares bytes as the messages or numbers that a path reads them as.
func (r *Rules) ReadAs(expr string) error {
	return r.add(expr, rule{}, func(p *path.Program, f *wire.Field, _ bool) error {
		endsInType := strings.HasPrefix(f.Name, "as(") && f.Class != wire.String
		opensMessage := strings.Contains(strings.TrimSuffix(expr, f.Name), "as(")
		if !endsInType && !opensMessage {
			return refuse(p, "end the path in as( ) with a number or message type, as in raw_data.as(float32)")
		}
		return nil
	})
}

// add adds a rule, unless all that its path matches is of one type that check refuses.
func (r *Rules) add(expr string, rule rule, check func(p *path.Program, f *wire.Field, whole bool) error) (err error) {
	rule.path, err = r.compile(r.table, expr)
	if err != nil {
		return err
	}
	if f, whole := rule.path.Result(); f != nil {
		err = check(rule.path, f, whole)
	}
	r.rules = append(r.rules, rule)
	return err
}

// addUntyped adds a rule for lists with no schema, where a path can name only their elements.
func (r *Rules) addUntyped(list string, m mark, key string) (err error) {
	if key != "." {
		m.key, err = r.compile(r.table, key)
	}
	if err != nil {
		return err
	}
	return r.add(strings.TrimSuffix(list, "[*]")+"[*]", rule{mark: m}, func(*path.Program, *wire.Field, bool) error { return nil })
}

// compile remembers its result, since each pair of a stream's records has rules of its own.
func (r *Rules) compile(t *wire.Table, expr string) (*path.Program, error) {
	key := "\x00diff " + strings.Join(r.dialect.Hex, ",") + "\x00" + expr
	if p, ok := t.Cache.Load(key).(*path.Program); ok {
		return p, nil
	}
	p, err := r.dialect.Compile(t, expr, nil)
	if err != nil {
		return nil, err
	}
	t.Cache.Store(key, p)
	return p, nil
}

// compileKey returns nil for the key ".", which is the element itself.
func (r *Rules) compileKey(list *path.Program, f *wire.Field, whole bool, key string) (*path.Program, error) {
	switch {
	case isView(f):
		return nil, refuse(list, "bytes are compared as a whole, so name them without as( )")
	case f.IsMap():
		return nil, refuse(list, "a map is always matched by its own keys")
	case !whole:
		return nil, refuse(list, "only a list has a key, and this is one "+f.TypeName())
	case key == ".":
		return nil, nil
	case f.Message == nil:
		return nil, refuse(list, `this is a `+f.WholeTypeName()+`, whose only key is ".", the element itself`)
	}
	return r.compile(f.Message, key)
}

func refuse(p *path.Program, why string) error {
	return errs.PrependPath(errs.New(errs.ErrPath, "%s", why), p.Place()...)
}
