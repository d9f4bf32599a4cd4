package path

import (
	"slices"

	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Report has the fields of dynamic.Report, which documents them. The executor
// fills it in as it goes, and the shortcuts do too.
type Report struct {
	Matches, Defaults                                int
	Default, FilterDefault                           string
	UnknownFields, Unresolved, UnresolvedURL, MapKey string
	Replaced                                         map[string]string
	Encoded, EncodedField                            string
}

// WithReport returns the path with a report to fill in.
func (p *Program) WithReport(report *Report) *Program {
	if report != nil && report.Encoded == "" {
		report.Encoded, report.EncodedField = p.encoded.text, p.encoded.field
	}
	reporting := *p
	reporting.self, reporting.report = &reporting, report
	return &reporting
}

// matched counts matches. r may be nil.
func (r *Report) matched(n int) {
	if r != nil {
		r.Matches += n
	}
}

// noteDefault counts a match that lies in the unset place at r.unset.
func (r *runner) noteDefault() {
	r.report.Defaults++
	if r.report.Default == "" {
		r.report.Default = r.link(r.unset).String()
	}
}

// noteReplaced notes the member of its oneof that a write to the current place, the
// unset field f of the message v, clears.
func (r *runner) noteReplaced(v *tree.Value, f *wire.Field) {
	old := v.WhichOneof(f.Oneof)
	if old == nil || slices.Contains(r.replaced, old) {
		return
	}
	r.replaced = append(r.replaced, old)
	if r.report.Replaced == nil {
		r.report.Replaced = map[string]string{}
	}
	lost := tree.Trail{Up: r.link(len(r.frames) - 1), Step: tree.Step{Field: old}}
	r.report.Replaced[lost.String()] = r.path()
}

// encodedLiteral is a string that is compared with a bytes field as it stands,
// though it looks like base64 or hex.
type encodedLiteral struct{ text, field string }
