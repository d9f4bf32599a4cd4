package schema

// This file drives the parser and the lowering of protocompile itself,
// because the compiler's own driver wants one meaning for each
// import name and one definition for each symbol in the whole load.

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bufbuild/protocompile/experimental/ast"
	"github.com/bufbuild/protocompile/experimental/fdp"
	"github.com/bufbuild/protocompile/experimental/ir"
	"github.com/bufbuild/protocompile/experimental/parser"
	"github.com/bufbuild/protocompile/experimental/report"
	"github.com/bufbuild/protocompile/experimental/report/rtags"
	"github.com/bufbuild/protocompile/experimental/source"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/locate"
	"github.com/dynpb/dynpb/internal/load/protofile"
)

const (
	maxErrors      = 100  // reported for one file
	maxRounds      = 10   // of respelling a file and compiling it again
	maxExcerptLine = 2000 // bytes; a file with a longer line gets no excerpts
)

// syntax is what the compiler knows of a unit.
type syntax struct {
	text    *source.File
	tree    *ast.File
	lowered *ir.File
	declare sync.Once // lowers a unit that has only a descriptor
}

// A compiler turns the sources of one load into descriptor protos.
type compiler struct {
	*session
	lenient, comments bool
	begun             atomic.Bool
}

func newReport() *report.Report {
	return &report.Report{Options: report.Options{SuppressWarnings: true}}
}

func isError(d *report.Diagnostic) bool { return d.Level() == report.Error || d.Level() == report.ICE }

func (u *unit) sourceFile() *source.File {
	if u.syntax.text == nil {
		u.syntax.text = source.NewFile(u.Path, asEdition2024(u.Source))
	}
	return u.syntax.text
}

// parse reads u's source, which needs none of its imports.
func (c *compiler) parse(u *unit) {
	if begun := c.begun.Swap(true); !begun {
		c.prelude() // the first caller lowers it while the others parse
	}
	found := newReport()
	u.syntax.tree, _ = parser.Parse(u.Name, u.sourceFile(), found)
	u.report(found, c.lenient)
}

// compile gives u its proto, its errors, or the type that it needs.
func (c *compiler) compile(u *unit) {
	found := newReport()
	u.syntax.lowered = c.lower(u.syntax.tree, found, u.present)
	// An error hides those inside its subject, so a nested value takes a round for each level.
	for range maxRounds {
		text, changed := u.respell(found)
		if !changed {
			break
		}
		u.syntax.text, found = source.NewFile(u.Path, text), newReport()
		u.syntax.tree, _ = parser.Parse(u.Name, u.syntax.text, newReport())
		u.syntax.lowered = c.lower(u.syntax.tree, found, u.present)
	}
	u.report(found, c.lenient)
	if len(u.errs) > 0 || u.needs.name != "" {
		return
	}
	// Options leave the compiler as raw bytes. Reading them back makes fields of the standard ones.
	file := new(descriptorpb.FileDescriptorProto)
	data, err := fdp.DescriptorProtoBytes(u.syntax.lowered, fdp.IncludeSourceCodeInfo(c.comments))
	if err == nil {
		err = protofile.Unmarshal(data, file)
	}
	if err != nil {
		u.fail(err)
		return
	}
	if info := file.SourceCodeInfo; info != nil {
		info.ProtoReflect().SetUnknown(nil) // notes for buf's linter
	}
	u.restore(file)
	u.respellDefaults(file)
	u.proto = file
}

// excuses reports whether the state of u's imports explains an error, and notes
// the first type that is undefined because one is absent.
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

func (c *compiler) lower(tree *ast.File, found *report.Report, imports map[string]*unit) *ir.File {
	file, _ := c.Lower(tree, found, func(_ int, name string, _ ast.DeclImport) (*ir.File, error) {
		if name == locate.DescriptorProto {
			return c.prelude(), nil
		}
		if to := imports[name]; to != nil {
			return c.declarations(to), nil
		}
		return nil, fs.ErrNotExist
	})
	return file
}

// lowerText lowers a source that is known to be good, for others to import.
func (c *compiler) lowerText(name, text string, imports map[string]*unit) *ir.File {
	tree, _ := parser.Parse(name, source.NewFile(name, text), newReport())
	return c.lower(tree, newReport(), imports)
}

// declarations returns a linked unit in the form that the compiler imports. As
// the compiler cannot read descriptors, one from a set is printed as source.
func (c *compiler) declarations(u *unit) *ir.File {
	u.syntax.declare.Do(func() {
		if u.Source != nil {
			return
		}
		text := asEdition2024(protofile.Skim([]byte(u.printer().File())))
		imports := map[string]*unit{}
		for _, to := range u.present {
			imports[to.Name] = to
		}
		u.syntax.lowered = c.lowerText(u.Name, text, imports)
	})
	return u.syntax.lowered
}

// report adds the compiler's errors to u in the order of the source, but for those that are excused.
func (u *unit) report(found *report.Report, lenient bool) {
	slices.SortStableFunc(found.Diagnostics, func(a, b report.Diagnostic) int { return a.Primary().Start - b.Primary().Start })
	for i := range found.Diagnostics {
		d := &found.Diagnostics[i]
		if !isError(d) || u.protocAccepts(d) || u.excuses(d) {
			continue
		}
		// No custom option bears on how data is read. One that cannot be parsed hides what follows it, though.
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

// noteMisfit does without an option that does not fit its definition.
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
