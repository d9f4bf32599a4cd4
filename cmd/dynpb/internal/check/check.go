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
	// Harmless is set for what is worth telling, but does not fail the check.
	Harmless bool

	kind string
}

// Report is the problems of a message or a file, in the order first met.
type Report struct {
	Problems []Problem
	// Others counts the occurrences of problems for which there was no room.
	Others int
}

// add counts a problem, and keeps its details if it is the first of its kind.
func (r *Report) add(kind string, p Problem) {
	switch i := slices.IndexFunc(r.Problems, func(p Problem) bool { return p.kind == kind }); {
	case i >= 0:
		r.Problems[i].Count += p.Count
	case len(r.Problems) < maxProblems:
		p.kind = kind
		r.Problems = append(r.Problems, p)
	case !p.Harmless:
		r.Others += p.Count
	}
}

// inOrder returns the problems with the harmless ones last.
func (r *Report) inOrder() []Problem {
	var harmful, harmless []Problem
	for _, p := range r.Problems {
		if p.Harmless {
			harmless = append(harmless, p)
		} else {
			harmful = append(harmful, p)
		}
	}
	return append(harmful, harmless...)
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
		r.add(p.kind, p)
	}
	r.Others += later.Others
}

// Damaged adds an error in reading a record.
func (r *Report) Damaged(e *input.Error) {
	text := e.Err.Error()
	r.add(strs.ReplaceSubscripts(e.Path, "")+numbers.ReplaceAllString(text, ""), Problem{Text: text, Advice: e.Advice, First: e.Position, Count: 1})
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
		r.add(kind, Problem{Text: text, First: rec.Position(e.Path), Count: 1})
	}
	return r
}
