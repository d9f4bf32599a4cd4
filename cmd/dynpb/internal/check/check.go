// Package check finds what is wrong with messages, and counts each kind of
// problem over a file.
package check

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// most bounds a report, since noise makes a new kind of problem of each record.
const most = 100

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
	case len(r.Problems) == most:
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
	r.add(withoutIndexes(e.Path)+numbers.ReplaceAllString(text, ""), 1, func() Problem { return Problem{Text: text, Advice: e.Advice, First: e.Position} })
}

// The same fault at other indexes, keys and sizes is of one kind.
var (
	numbers = regexp.MustCompile(`\b(0x[[:xdigit:]]+|\d+)\b`)
	indexes = regexp.MustCompile(`\[(-?\d+|true|false|"(\\.|[^"])*")\]`)
)

func withoutIndexes(at string) string { return indexes.ReplaceAllString(at, "") }

// Message returns the problems of the message in rec. If it is not whole, the
// required fields that it lacks may lie in the rest, and are not reported.
func Message(rec *input.Record, message *dynamic.Message, whole bool) Report {
	var r Report
	v := bridge.Tree(message)
	if whole {
		for missing := range v.MissingRequired {
			r.missing(rec, v.Table(), missing)
		}
	}
	for found := range v.Audit {
		if found.Err != nil {
			r.unopened(rec, found)
			continue
		}
		for field := range wire.Records(found.Unknown) {
			text := unknown(found.Table, field)
			r.add(text, 1, func() Problem { return Problem{Text: text, First: rec.Position(tree.PathOf(found.Steps))} })
		}
	}
	return r
}

func (r *Report) missing(rec *input.Record, root *wire.Table, at string) {
	r.add("missing "+withoutIndexes(at), 1, func() Problem {
		name := at
		if p, err := path.Compile(root, at, nil); err == nil {
			if f, _ := p.Result(); f != nil {
				name = string(f.Desc.FullName())
			}
		}
		return Problem{Text: "missing required field " + name, First: rec.Position(at)}
	})
}

func (r *Report) unopened(rec *input.Record, found tree.Finding) {
	if errors.Is(found.Err, errs.ErrUnresolved) {
		text := "unresolved Any of type " + strs.Brief(found.URL)
		r.add(text, 1, func() Problem { return Problem{Text: text, First: rec.Position(tree.PathOf(found.Steps))} })
		return
	}
	at := tree.PathOf(found.Steps)
	if f, ok := errors.AsType[*errs.Error](found.Err); ok {
		at = f.Path
	}
	r.Damaged(rec.Fail(&dynamic.Error{Path: at, Offset: -1, Err: found.Err}))
}

// unknown describes a record that the type does not explain.
func unknown(t *wire.Table, record *wire.Record) string {
	text := fmt.Sprintf("unknown field %d in %s", record.Number(), t.Name())
	switch f := t.Field(record.Number()); {
	case f == nil:
		return text
	case f.Element().Enum != nil && record.Type() == f.Wire:
		return fmt.Sprintf("%s, a value that the enum of %s does not have", text, f.Name)
	default:
		return fmt.Sprintf("%s, whose wire type does not fit %s", text, f.Name)
	}
}
