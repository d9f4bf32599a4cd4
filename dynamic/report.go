package dynamic

import "github.com/dynpb/dynpb/internal/path"

// Report counts what the reads and writes through a path have matched. Each adds to it, so it
// serves one goroutine at a time.
type Report struct {
	// Matches counts the places that were read or written.
	Matches int
}

// WithReport returns p with r to fill in.
func (p *Path) WithReport(r *Report) *Path {
	if p == nil {
		return nil
	}
	return pathOf(p.program().WithReport((*path.Report)(r)))
}
