package edit

import (
	"errors"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
)

// This file makes one edit in a builder.

// applyTo makes the edit in b, which is one message among many or else all there is. It counts its matches in the report.
func (s *step) applyTo(b *dynamic.Builder, amongMany bool, report *dynamic.Report) error {
	if s.Verb == Merge {
		report.Matches++
		return s.merge(b, amongMany)
	}
	if err := s.checkElements(b); err != nil {
		return err
	}
	path := s.path
	if amongMany {
		path = s.careful
	}
	switch p := path.WithReport(report); {
	case s.Verb == Clear:
		b.ClearField(p)
	case s.Verb == Add:
		b.AddRepeatedField(p, s.value)
	case s.Verb == Update:
		return s.update(b, p)
	case s.Verb == Insert && s.list != nil:
		b.InsertRepeatedField(s.list.WithReport(report), s.index, s.value)
	case s.Verb == Insert:
		return insertEach(b, p, s.value)
	case s.Verb == SetFile && !s.path.Prototype.IsValid():
		return setEach(b, p, s.value.([]byte))
	default:
		b.SetField(p, s.value)
	}
	return b.Err()
}

// checkElements refuses to edit an element of a list that has a number which its closed enum lacks. The library would
// not count that element, as Java does not, but whoever typed the index may have.
func (s *step) checkElements(b *dynamic.Builder) error {
	if v := s.path.Prototype; v.Kind() != protoreflect.EnumKind || v.IsWhole() || !v.Descriptor().IsList() {
		return nil
	}
	_, err := b.Count(s.path.Path)
	return err
}

// errRemoved says that an edit has removed the whole record.
var errRemoved = errors.New("jq gives no result for the whole message")

func (s *step) update(b *dynamic.Builder, p *dynamic.Path) error {
	b.Update(p, func(match dynamic.Match) (any, error) {
		value, err := s.updater.Update(match)
		if outcome, ok := value.(dynamic.Outcome); ok && outcome == dynamic.Remove && p.String() == "." {
			return nil, errRemoved
		}
		return value, err
	})
	return flatten(b.Err())
}

// setEach sets places of various types from a file, which to a message is binary.
func setEach(b *dynamic.Builder, p *dynamic.Path, content []byte) error {
	if !slices.ContainsFunc(p.Defaults(), dynamic.Value.IsMessage) {
		return b.SetField(p, content).Err()
	}
	return flatten(b.Update(p, func(match dynamic.Match) (any, error) {
		if typ := match.Value.Message().Type(); typ != nil {
			return typ.Decode(dynamic.Binary, content, dynamic.AllowPartial())
		}
		return content, nil
	}).Err())
}

// flatten makes one error of that of an Update and that of its function, with the whole path.
func flatten(err error) error {
	outer, ok := errors.AsType[*dynamic.Error](err)
	if !ok {
		return err
	}
	inner, ok := errors.AsType[*dynamic.Error](flatten(outer.Err))
	if !ok {
		return err
	}
	return &dynamic.Error{Path: errs.JoinPath(outer.Path, inner.Path), Offset: -1, Err: inner.Err}
}

// insertEach puts a value before each element that p matches.
func insertEach(b *dynamic.Builder, p *dynamic.Path, value any) error {
	for match, err := range b.Select(p) {
		if err != nil {
			return err
		}
		b.InsertBefore(match, value)
	}
	if e, ok := errors.AsType[*errs.Error](b.Err()); ok && e.Is(errs.ErrPath) {
		e.Advice = "Name the element to insert before, as in list[0]."
	}
	return b.Err()
}

func (s *step) merge(b *dynamic.Builder, amongMany bool) error {
	if amongMany {
		into, err := b.BuildPartial()
		if err == nil {
			err = checkOneofs(into, s.patch)
		}
		if err != nil {
			return err
		}
	}
	return b.MergeFrom(s.value).Err()
}

// checkOneofs refuses a merge that would discard a message by setting another member of its oneof.
func checkOneofs(into, patch *dynamic.Message) error {
	for field, value := range patch.Fields() {
		if oneof := field.ContainingOneof(); oneof != nil && !oneof.IsSynthetic() {
			if old, _ := into.WhichOneof(string(oneof.Name())); old != nil && old != field && old.Message() != nil {
				e := errs.New(errs.ErrValue, "setting %s would discard %s, which is in the same oneof", field.Name(), old.Name())
				e.Advice = "Choose the records with --where, or put a --clear before the merge."
				return &dynamic.Error{Offset: -1, Err: e}
			}
		}
		if inner := value.Message(); inner != nil {
			held, _ := into.GetField(field) // both have the field's type
			if e, ok := errors.AsType[*dynamic.Error](checkOneofs(held.Message(), inner)); ok {
				e.Path = errs.JoinPath(string(field.Name()), e.Path)
				return e
			}
		}
	}
	return nil
}
