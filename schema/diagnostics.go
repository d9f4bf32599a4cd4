package schema

// This file turns the compiler's diagnostics into the errors and warnings of a unit.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile/experimental/ir"
	"github.com/bufbuild/protocompile/experimental/report"
	"github.com/bufbuild/protocompile/experimental/report/rtags"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const (
	maxErrors      = 100  // the most errors that are reported for one file
	maxExcerptLine = 2000 // in bytes; a file with a longer line gets no excerpts
)

func newReport() *report.Report {
	return &report.Report{Options: report.Options{SuppressWarnings: true}}
}

func isError(d *report.Diagnostic) bool { return d.Level() == report.Error || d.Level() == report.ICE }

// report adds the compiler's errors to u in the order of the source. It leaves out those that
// protoc would not report, and those that an absent import explains.
func (u *unit) report(found *report.Report, lenient bool) {
	slices.SortStableFunc(found.Diagnostics, func(a, b report.Diagnostic) int { return a.Primary().Start - b.Primary().Start })
	for i := range found.Diagnostics {
		d := &found.Diagnostics[i]
		if !isError(d) || u.protocAccepts(d) || u.excuses(d) {
			continue
		}
		// A custom option does not affect how data is read, so a lenient load can drop it. A syntax
		// error still counts, since it hides the rest of the file.
		if at := d.Primary(); lenient && u.syntax.lowered != nil && at.File == u.syntax.text && u.Source.InCustomOption(at.Start) {
			u.noteMisfit(d)
			continue
		}
		if len(u.errs) == maxErrors {
			u.fail(fmt.Errorf("there are more errors than these %d", maxErrors))
			return
		}
		u.errs = append(u.errs, u.newError(d, errors.New(d.Message())))
	}
}

// excuses reports whether an absent import explains an error. It notes in u.needs the first
// type that is undefined for that reason.
func (u *unit) excuses(d *report.Diagnostic) bool {
	at := d.Primary()
	next, _ := slices.BinarySearchFunc(u.absent, at.Start, func(imp edge, start int) int { return imp.Offset - start })
	switch {
	case at.IsZero() || !u.partial:
		return false
	case next < len(u.absent) && u.absent[next].Offset < at.End: // it is about the import itself
		return true
	case !d.Is(rtags.UnknownSymbol):
		return false
	case u.Source.InOption(at.Start):
		return true
	case len(u.absent) == 0:
		return false
	case u.needs.name == "":
		u.needs = missingType{at.Text(), at.StartLoc().Line}
	}
	return true
}

// noteMisfit records a custom option that does not fit its definition, and warns of the first one.
func (u *unit) noteMisfit(d *report.Diagnostic) {
	if len(u.misfits) == 0 {
		u.warnings = append(u.warnings, u.newError(d, errors.New(d.Message()+"; the option is left out, as it may need another version of its import")))
	}
	u.misfits = append(u.misfits, d.Primary().Start)
}

// offsetOf returns where u's source declares d, or 0.
func (u *unit) offsetOf(d protoreflect.Descriptor) int {
	if symbol := u.syntax.lowered.FindSymbol(ir.FullName(d.FullName())); !symbol.IsZero() && symbol.Definition().File == u.syntax.text {
		return symbol.Definition().Start
	}
	return 0
}

// errorAt places err at an offset of u's source, if it has one.
func (u *unit) errorAt(offset int, err error) *Error {
	if u.Source == nil {
		return &Error{File: u.Path, Err: err}
	}
	rest, _, _ := strings.Cut(u.Source.Text[offset:], "\n")
	if end := strings.IndexAny(rest, " \t;"); end > 0 {
		rest = rest[:end]
	}
	d := newReport().Errorf("").Apply(report.Snippet(u.sourceFile().Span(offset, offset+len(rest))))
	return u.newError(d, err)
}

func (u *unit) newError(d *report.Diagnostic, err error) *Error {
	e := &Error{File: u.Path, Err: err}
	at := d.Primary()
	if at.IsZero() {
		return e
	}
	place := at.StartLoc()
	e.File, e.Line, e.Column = at.Path(), place.Line, place.Column
	for line := range strings.Lines(at.File.Text()) {
		if len(line) > maxExcerptLine {
			return e
		}
	}
	e.Excerpt = asWritten(excerpt(d), u.Source)
	return e
}

// excerpt renders a diagnostic without its message, its place, empty margins and closing count.
func excerpt(d *report.Diagnostic) string {
	text, _, _ := report.Renderer{}.RenderString(&report.Report{Diagnostics: []report.Diagnostic{*d}})
	_, text, _ = strings.Cut(text, "--> ")
	text, _, _ = strings.Cut(text, "\n\n")
	lines := slices.DeleteFunc(strings.Split(text, "\n")[1:], func(line string) bool { return strings.TrimSpace(line) == "|" })
	return strings.Join(lines, "\n")
}
