// Package check finds what is wrong with messages, and counts each kind of
// problem over a file.
package check

import (
	"errors"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/errs"
)

// maxProblems bounds a report, since noise makes a new kind of problem of each record.
const maxProblems = 100

// Problem is one kind of problem.
type Problem struct {
	Text, Advice string
	Count        int
	First        input.Position
	// Harmless is set for what is worth telling, but does not fail the check.
	Harmless bool

	kind kind
}

// kind is what the problems that are counted together have in common.
type kind struct {
	// format and subject are as in an errs.Error, and field is a path with [*] for its indexes and keys.
	format, subject, field string
	// foreign is an error from outside dynpb, which has none of those.
	foreign error
}

func kindOf(err error, field string) kind {
	if e, ok := errors.AsType[*errs.Error](err); ok {
		return kind{format: e.Format, subject: e.Subject, field: field}
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return kind{foreign: err}
}

func (k kind) equals(other kind) bool {
	return k.format == other.format && k.subject == other.subject && k.field == other.field && errors.Is(k.foreign, other.foreign)
}

// Report is the problems of a message or a file, in the order first met.
type Report struct {
	Problems []Problem
	// Others counts the occurrences of problems for which there was no room.
	Others int
}

// add counts a problem, and keeps its details if it is the first of its kind.
func (r *Report) add(p Problem) {
	switch i := slices.IndexFunc(r.Problems, func(known Problem) bool { return p.kind.equals(known.kind) }); {
	case i >= 0:
		r.Problems[i].Count += p.Count
	case len(r.Problems) < maxProblems:
		r.Problems = append(r.Problems, p)
	case !p.Harmless:
		r.Others += p.Count
	}
}

// harmful counts the kinds of problem that fail the check.
func (r *Report) harmful() (kinds int) {
	for _, p := range r.Problems {
		if !p.Harmless {
			kinds++
		}
	}
	return max(kinds, min(r.Others, 1))
}

// Add adds the problems of a later message.
func (r *Report) Add(later Report) {
	for _, p := range later.Problems {
		r.add(p)
	}
	r.Others += later.Others
}

// Damaged adds an error in reading a record.
func (r *Report) Damaged(e *input.Error) {
	kind := kindOf(e.Err, errs.PlaceOf(e.Err).Starred().String())
	r.add(Problem{Text: e.Err.Error(), Advice: e.Advice, First: e.Position, Count: 1, kind: kind})
}

// Message returns the problems of the message in rec. If it is not whole, the
// required fields that it lacks may lie in the rest, and are not reported.
func Message(rec *input.Record, message *dynamic.Message, whole bool) Report {
	var r Report
	for e := range inspect.Check(message) {
		switch {
		case errors.Is(e, dynamic.ErrMalformed) || errors.Is(e, dynamic.ErrLimit):
			r.Damaged(rec.Fail(e))
		case whole || !errors.Is(e, dynamic.ErrRequired):
			r.add(Problem{Text: e.Err.Error(), First: rec.Position(e.Path), Count: 1, kind: kindOf(e, "")})
		}
	}
	return r
}
