// Package check finds what is wrong with messages, and counts each kind of
// problem over a file.
package check

import (
	"errors"
	"regexp"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/strs"
)

// maxProblems bounds a report, since noise makes a new kind of problem of each record.
const maxProblems = 100

// Problem is one kind of problem.
type Problem struct {
	Text, Advice string
	Count        int
	First        input.Position

	kind string
}

// Report is the problems of a message or a file, in the order first met.
type Report struct {
	Problems []Problem
	// Others counts the occurrences of problems for which there was no room.
	Others int
}

// add counts a problem. Only for a new kind does it ask for the details.
func (r *Report) add(kind string, count int, details func() Problem) {
	switch i := slices.IndexFunc(r.Problems, func(p Problem) bool { return p.kind == kind }); {
	case i >= 0:
		r.Problems[i].Count += count
	case len(r.Problems) == maxProblems:
		r.Others += count
	default:
		p := details()
		p.kind, p.Count = kind, count
		r.Problems = append(r.Problems, p)
	}
}

// Add adds the problems of a later message.
func (r *Report) Add(later Report) {
	for _, p := range later.Problems {
		r.add(p.kind, p.Count, func() Problem { return p })
	}
	r.Others += later.Others
}

// Damaged adds an error in reading a record.
func (r *Report) Damaged(e *input.Error) {
	text := e.Err.Error()
	r.add(strs.ReplaceSubscripts(e.Path, "")+numbers.ReplaceAllString(text, ""), 1, func() Problem { return Problem{Text: text, Advice: e.Advice, First: e.Position} })
}

// numbers are left out of a kind, like indexes and keys: the same fault at other sizes is of one kind.
var numbers = regexp.MustCompile(`-?\b(0x[[:xdigit:]]+|\d+)\b`)

// Message returns the problems of the message in rec. If it is not whole, the
// required fields that it lacks may lie in the rest, and are not reported.
func Message(rec *input.Record, message *dynamic.Message, whole bool) Report {
	var r Report
	for e := range inspect.Check(message) {
		text := e.Err.Error()
		kind := text
		switch {
		case errors.Is(e, dynamic.ErrMalformed) || errors.Is(e, dynamic.ErrLimit):
			r.Damaged(rec.Fail(e))
			continue
		case errors.Is(e, dynamic.ErrRequired) && !whole:
			continue
		case errors.Is(e, dynamic.ErrRequired):
			kind = "missing " + strs.ReplaceSubscripts(e.Path, "")
		case errors.Is(e, dynamic.ErrValue):
			kind = strs.ReplaceSubscripts(e.Path, "") + numbers.ReplaceAllString(text, "")
		}
		r.add(kind, 1, func() Problem { return Problem{Text: text, First: rec.Position(e.Path)} })
	}
	return r
}
