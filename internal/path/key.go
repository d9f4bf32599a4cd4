package path

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Key is an index, a map's key or a field's name that is known only at run time.
type Key struct {
	key   wire.Key
	class wire.Class
	// misfit is the Go type of a value that is no key. Its class is Message.
	misfit reflect.Type
}

// KeyOf takes a string, an integer or a bool. Any other value fits nothing.
func KeyOf(value any) Key {
	switch x := value.(type) {
	case string:
		return Key{key: wire.Key{Text: x}, class: wire.String}
	case int:
		return Key{key: wire.Key{Bits: uint64(x)}, class: wire.Signed}
	}
	switch x := reflect.ValueOf(value); {
	case x.CanInt():
		return Key{key: wire.Key{Bits: uint64(x.Int())}, class: wire.Signed}
	case x.CanUint():
		return Key{key: wire.Key{Bits: x.Uint()}, class: wire.Unsigned}
	case x.Kind() == reflect.Bool:
		return Key{key: wire.Key{Bits: boolLiteral(x.Bool()).bits}, class: wire.Bool}
	case x.Kind() == reflect.String:
		return Key{key: wire.Key{Text: strings.Clone(x.String())}, class: wire.String}
	}
	return Key{class: wire.Message, misfit: reflect.TypeOf(value)}
}

// in returns k as an index of the list f or a key of the map f, if it fits.
func (k *Key) in(f *wire.Field) (wire.Key, bool) {
	switch negative := k.class == wire.Signed && int64(k.key.Bits) < 0; {
	case !k.class.IsInteger():
		return k.key, f.IsMap() && k.class == f.Key.Class && (!f.Key.UTF8 || utf8.ValidString(k.key.Text))
	case f.IsMap():
		return k.key, f.Key.Class.IsInteger() && f.Key.Fits(k.key.Bits, negative)
	case negative:
		return wire.Key{Bits: uint64(max(int64(k.key.Bits), math.MinInt32))}, true
	}
	return wire.Key{Bits: min(k.key.Bits, math.MaxInt32)}, true
}

// step returns the step that k names from a place: a list's element, a map's entry or a
// message's field. Its Field is nil if k does not fit.
func (k *Key) step(from place) tree.Step {
	f := from.field
	if !from.whole && f.Message != nil && k.class == wire.String {
		return tree.Step{Field: f.Message.Named(k.key.Text)}
	}
	switch key, ok := k.in(f); {
	case !ok || !from.whole:
		return tree.Step{}
	case f.IsMap():
		return tree.EntryStep(f, key)
	default:
		return tree.Step{Field: f, Select: tree.Element, Key: key}
	}
}

// Extend appends k to the steps of a direct path. It returns nil if k does not fit there.
func (k *Key) Extend(way []tree.Step) []tree.Step {
	last := len(way) - 1
	if last < 0 || len(way) == maxDirect {
		return nil
	}
	switch at := k.step(placeOf(&way[last])); {
	case at.Field == nil:
		return nil
	case at.Select != tree.Field:
		return append(way[:last], at)
	default:
		return append(way, at)
	}
}

// At returns the path that goes on from p by a key.
func (p *Program) At(k *Key) (*Program, error) {
	if way := k.Extend(slices.Clone(p.direct)); way != nil {
		return newDirect(p.table, p.recipe, p.report, way), nil
	}
	return p.compileAt(k)
}

// compileAt is At for any path, and gives the errors.
func (p *Program) compileAt(k *Key) (*Program, error) {
	text, args := p.String(), slices.Clone(p.recipe.args)
	if p.text == "" {
		args = nil // they are in the text
	}
	isMessage := slices.ContainsFunc(p.ends(), func(end place) bool { return !end.whole && end.field.Message != nil })
	switch {
	case k.class == wire.Message:
		return nil, errs.PrependPath(errs.New(errs.ErrPath, "a key is a string, an integer or a bool, not %v", k.misfit), text)
	case k.class == wire.String && isMessage:
		// The name must not be read as syntax.
		if k.key.Text == "" || strings.ContainsFunc(k.key.Text, func(c rune) bool { return c != '_' && !isAlphanumeric(c) }) || k.key.Text[0] <= '9' {
			return nil, errs.PrependPath(errs.New(errs.ErrName, "%s is not the name of a field", strs.Brief(k.key.Text)), text)
		}
		text = strings.TrimSuffix(text, ".") + "." + k.key.Text
	default:
		text, args = text+"[?]", append(args, k.value())
	}
	longer, err := p.recipe.Compile(p.table, text, args)
	if err == nil && p.report != nil {
		longer = longer.WithReport(p.report)
	}
	return longer, err
}

func isAlphanumeric(c rune) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

func (k *Key) value() any {
	switch k.class {
	case wire.Signed:
		return int64(k.key.Bits)
	case wire.Unsigned:
		return k.key.Bits
	case wire.Bool:
		return k.key.Bits != 0
	}
	return k.key.Text
}
