package path

// Report has the fields of dynamic.Report, which documents them.
type Report struct{ Matches int }

// WithReport returns the path with a report to fill in.
func (p *Program) WithReport(report *Report) *Program {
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
