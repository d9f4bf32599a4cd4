package path

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Key is an index, a map's key or a field's name that is known only at run time. For a Go value that cannot be a
// key, class is wire.Message and the text is the name of the value's type.
type Key struct {
	key   wire.Key
	class wire.Class
}

// KeyOf returns the key for a string, an integer or a bool. Any other value gives a key that fits no field.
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
		return Key{key: wire.Key{Bits: boolBit(x.Bool())}, class: wire.Bool}
	case x.Kind() == reflect.String:
		return Key{key: wire.Key{Text: strings.Clone(x.String())}, class: wire.String}
	}
	return Key{key: wire.Key{Text: fmt.Sprint(reflect.TypeOf(value))}, class: wire.Message}
}

// in returns k as an index of the list f or a key of the map f, if it fits.
func (k *Key) in(f *wire.Field) (wire.Key, bool) {
	switch negative := k.class == wire.Signed && int64(k.key.Bits) < 0; {
	case !k.class.IsInteger():
		return k.key, f.IsMap() && k.class == f.Key.Class && (!f.Key.UTF8 || wire.IsUTF8(strs.UnsafeBytes(k.key.Text)))
	case f.IsMap():
		return k.key, f.Key.Class.IsInteger() && f.Key.Fits(k.key.Bits, negative)
	case negative:
		return wire.Key{Bits: uint64(max(int64(k.key.Bits), math.MinInt32))}, true
	}
	return wire.Key{Bits: min(k.key.Bits, math.MaxInt32)}, true
}

// Extend appends k to the steps of a direct path: as a list's element, a map's entry or a message's
// field. It returns nil if k does not fit there.
func (k *Key) Extend(way []tree.Step) []tree.Step {
	if len(way) == 0 || len(way) == maxDirect {
		return nil
	}
	at := &way[len(way)-1]
	if f := at.Field; at.Select == tree.Field && f.Repeated {
		var fits bool
		if at.Key, fits = k.in(f); !fits {
			return nil
		}
		if at.Select = tree.Element; f.IsMap() {
			at.Select = tree.Entry
		}
		return way
	}
	if t := at.Table(); t != nil && k.class == wire.String {
		if f := t.Named(k.key.Text); f != nil {
			return append(way, tree.Step{Field: f})
		}
	}
	return nil
}

// Peek is the function Peek for the one step that Extend would add. v is the value at the end of the way.
func (k *Key) Peek(v *tree.Value) Peeked {
	if v.Shape == tree.Whole {
		switch key, fits := k.in(v.Field); {
		case !fits:
			return Undecided
		case !enterItem(v, key):
			return Missing
		}
		return Entered(v, true)
	}
	if v.IsMessage() && k.class == wire.String {
		if f := v.Table().Named(k.key.Text); f != nil {
			return Entered(v, v.Enter(f))
		}
	}
	return Undecided
}

// At returns the path that goes on from p by a key.
func (p *Program) At(k *Key) (*Program, error) {
	if way := k.Extend(slices.Clone(p.direct)); way != nil {
		return newDirect(p.table, p.recipe, p.report, way), nil
	}
	return p.compileAt(k)
}

// compileAt is the slow path of At. It works for any path, and reports the errors.
func (p *Program) compileAt(k *Key) (*Program, error) {
	text, args := p.String(), slices.Clone(p.recipe.args)
	if p.text == "" {
		args = nil // p.String has written them into the text
	}
	isMessage := slices.ContainsFunc(p.ends(), func(end place) bool { return !end.whole && end.field.Message != nil })
	switch {
	case k.class == wire.Message:
		return nil, errs.PrependPath(errs.New(errs.ErrPath, "a key is a string, an integer or a bool, not %s", k.key.Text), p.Place()...)
	case k.class == wire.String && isMessage:
		// The name must not be read as syntax.
		if k.key.Text == "" || strings.ContainsFunc(k.key.Text, func(c rune) bool { return c != '_' && !isAlphanumeric(c) }) || k.key.Text[0] <= '9' {
			return nil, errs.PrependPath(errs.New(errs.ErrName, "%s is not the name of a field", strs.Brief(k.key.Text)), p.Place()...)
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
