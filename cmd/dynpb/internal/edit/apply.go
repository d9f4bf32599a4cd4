package edit

import (
	"errors"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
)

// This file makes one edit in a builder.

// applyTo makes the edit in b, and counts its matches in the report.
func (s *step) applyTo(b *dynamic.Builder, report *dynamic.Report) error {
	if s.Verb == Merge {
		report.Matches++
		return b.MergeFrom(s.value).Err()
	}
	switch p := s.path.WithReport(report); {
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

// errRemoved says that an edit has removed the whole record.
var errRemoved = errors.New("jq gives no result for the whole message")

func (s *step) update(b *dynamic.Builder, p *dynamic.Path) error {
	if p.String() != "." {
		return flatten(b.Update(p, s.updater.Update).Err())
	}
	return flatten(b.Update(p, func(match dynamic.Match) (any, error) {
		value, err := s.updater.Update(match)
		if outcome, ok := value.(dynamic.Outcome); ok && outcome == dynamic.Remove {
			return nil, errRemoved
		}
		return value, err
	}).Err())
}

// setEach sets places of various types from a file, which to a message is binary.
func setEach(b *dynamic.Builder, p *dynamic.Path, content []byte) error {
	if !slices.ContainsFunc(p.Defaults(), feed.IsMessage) {
		return b.SetField(p, content).Err()
	}
	return flatten(b.Update(p, func(match dynamic.Match) (any, error) {
		if typ := feed.TypeOf(match.Value); typ != nil {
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
		list, index, ok := cutIndex(match.Path())
		if !ok {
			return &dynamic.Error{Path: match.Path(), Offset: -1, Err: errs.New(errs.ErrPath, "this is no element of a list. Name the one to insert before, as in list[0]")}
		}
		b.InsertRepeatedField(list, index, value)
	}
	return b.Err()
}

// warnOfZigZag warns if the step makes a varint negative, which its readers may take in either of two ways.
func (s *step) warnOfZigZag(b *dynamic.Builder, warnf console.Warnf) {
	for match, err := range b.Select(s.path.Path) {
		if err != nil {
			return // the write reports it
		}
		old, err := dynamic.As[int64](match.Value)
		if kind := match.Value.Kind(); err == nil && old >= 0 && (kind == protoreflect.Int64Kind || kind == protoreflect.Uint64Kind) {
			warnf("%v writes an int64, which a field of type sint32 or sint64 reads as another number\n  Say which: %s.as(int64) or %s.as(sint64)", s.Edit, s.path.String(), s.path.String())
			return
		}
	}
}
