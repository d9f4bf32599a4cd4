package dynamic

import (
	"errors"
	"math"
	"reflect"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Subscript is a field that [At] has named.
type Subscript struct {
	field any
	key   path.Key
}

// At names what lies in field under a key that is known only at run time: a map's
// entry, a list's element, or by its name a message's field. The result goes wherever
// a field does, also into At. The key is a string, an integer or a bool, and is never
// read as syntax. A negative index counts from the end.
//
//	b.SetField(dynamic.At("labels", name), value)
//	b.HasField(dynamic.At("labels", name))
//	b.ClearField(dynamic.At("labels", name))
//	b.SetField(dynamic.At(dynamic.At("items", i), "count"), 2)
//
// If field has only names, indexes and keys, nothing is compiled.
func At(field, key any) Subscript { return Subscript{field, path.KeyOf(key)} }

// GetOr is [Get] that returns fallback where [Message.HasField] is false: for a missing
// key or element, and for an unset field. A field without presence is unset if it is zero.
func GetOr[T any](from MessageOrBuilder, field any, fallback T) (T, error) {
	if from == nil {
		return fallback, failed("GetOr", errNil("Message"))
	}
	var v tree.Value
	switch found := peek(from, field, &v); {
	case found == path.Missing || found == path.Unset:
		return fallback, nil
	case found == path.Set && v.Shape == tree.Single && !copiesBuilder(from, reflect.TypeFor[T]()):
		if out, err := as[T](&v); err == nil {
			return out, nil
		}
	}
	set, err := has(from, field)
	if err != nil || !set {
		return fallback, failedIn(from, "GetOr", err)
	}
	return get[T]("GetOr", from, field)
}

// numberedField returns the field of t that a descriptor or an int names, or nil.
func numberedField(t *wire.Table, field any) *wire.Field {
	if number, ok := field.(int); ok {
		if f := t.Field(protoreflect.FieldNumber(number)); f != nil && int(f.Number) == number {
			return f
		}
		return nil
	}
	return t.Described(field)
}

// directScratch is room for the steps of most direct paths.
type directScratch [4]tree.Step

// steps returns those of field, if it is a direct path from h, whose type is t. Otherwise it
// returns nil, and the field has to be resolved. The result must only be read.
func (s *directScratch) steps(t *wire.Table, h holder, field any, use matchUse) []tree.Step {
	var plain *wire.Field
	switch f := field.(type) {
	case string:
		if plain = t.Step(f); plain == nil {
			p, _ := path.Compile(t, f, nil) // resolve reports the error
			return p.Direct(t)
		}
	case *Path:
		return f.program().Direct(t)
	case Subscript:
		return f.key.Extend(s.own(s.steps(t, h, f.field, use)))
	case Match:
		return s.ofMatch(t, h, &f, use)
	default:
		plain = numberedField(t, field)
	}
	if plain == nil {
		return nil
	}
	s[0] = tree.Step{Field: plain}
	return s[:1]
}

func (s *directScratch) ofMatch(t *wire.Table, h holder, m *Match, use matchUse) []tree.Step {
	if steps, fate := m.locate(h, use, s[:0]); fate == tree.Kept && path.IsDirect(t, steps) {
		return steps
	}
	return nil
}

// own returns steps as a slice that the caller may change. Those of a compiled path are shared, so it copies them.
func (s *directScratch) own(steps []tree.Step) []tree.Step {
	if len(steps) == 0 || &steps[0] == &s[0] {
		return steps
	}
	return append(s[:0], steps...)
}

// forWrite is steps for a write to b, which has the node ready, or else a host.
func (s *directScratch) forWrite(b *Builder, ready *tree.Node, field any, use matchUse) []tree.Step {
	switch {
	case ready != nil:
		return s.steps(ready.Table(), holder{node: ready}, field, use)
	case b != nil && b.host != nil && b.host.Ready():
		return s.fromStart(b.host, s.steps(b.host.Table, holder{host: b.host}, field, use))
	}
	return nil
}

// element returns the steps to an element of the list that steps lead to, or nil.
func (s *directScratch) element(steps []tree.Step, index int) []tree.Step {
	last := len(steps) - 1
	if last < 0 || steps[last].Select != tree.Field || !steps[last].Field.IsList() || index > math.MaxInt32 {
		return nil
	}
	steps = s.own(steps)
	steps[last] = tree.ElementStep(steps[last].Field, index)
	return steps
}

// descriptorOf returns field if it is a descriptor, which must not be kept.
func descriptorOf(field any) (protoreflect.FieldDescriptor, bool) {
	borrowed := strs.Borrow(field)
	desc, ok := borrowed.(protoreflect.FieldDescriptor)
	return desc, ok && !errs.IsNil(borrowed)
}

// resolve returns the path that a field parameter names in h, which has the type t.
func resolve(t *wire.Table, h holder, field any, use matchUse) (*path.Program, error) {
	switch f := field.(type) {
	case string:
		return path.Compile(t, f, nil)
	case Match:
		return f.resolve(t, h, use)
	case Subscript:
		p, err := resolve(t, h, f.field, use)
		if err != nil {
			return nil, err
		}
		return p.At(&f.key)
	}
	return compile(t, field)
}

// mayNeedFetching reports whether resolve has failed on a name that the schema lacks so far, and that may come with
// the type of a payload in the message.
func mayNeedFetching(t *wire.Table, field any, err error) bool {
	text, _ := field.(string)
	return errors.Is(err, ErrName) && strings.Contains(text, "..") && t.Schema.Fetches()
}

// resolveAfterFetching opens the payloads of the message v, and then tries a field that mayNeedFetching again.
func resolveAfterFetching(v tree.Value, field any) (*path.Program, error) {
	text, _ := field.(string)
	var unopened error
	for p := range v.Messages {
		if err := p.Unopened(); err != nil && unopened == nil {
			unopened = errs.PrependPath(err, tree.PlaceOf(p.Steps)...)
		}
	}
	p, err := path.Compile(v.Table(), text, nil)
	if errors.Is(err, ErrName) && unopened != nil {
		return nil, unopened
	}
	return p, err
}

// compile is resolve for the kinds of field that mean the same in every message of a type. It does not let field
// escape to the heap.
func compile(t *wire.Table, field any) (*path.Program, error) {
	switch f := field.(type) {
	case string:
		return path.Compile(t, f, nil)
	case *Path:
		if f != nil {
			return f.program().For(t)
		}
	}
	if desc, ok := descriptorOf(field); ok {
		return path.Described(t, desc)
	}
	switch f := reflect.ValueOf(field); {
	case f.Kind() == reflect.String:
		return path.Compile(t, strings.Clone(f.String()), nil)
	case f.CanInt():
		return path.Numbered(t, f.Int())
	case f.CanUint():
		return path.Numbered(t, int64(min(f.Uint(), math.MaxInt64)))
	case !f.IsValid() || f.Kind() == reflect.Pointer && f.IsNil():
		return nil, errs.New(ErrPath, "the field is nil")
	}
	return nil, errs.New(ErrPath, "a field is named by a path, a number, a descriptor, a *Path, a Match or At, not by %v", reflect.TypeOf(field))
}
