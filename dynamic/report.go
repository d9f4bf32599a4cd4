package dynamic

import "github.com/dynpb/dynpb/internal/path"

// Report says what the reads and writes through a path have met. Each adds to it, so it
// serves one goroutine at a time. Where a field names a place, it is the path of the first
// such place, from the message or builder that was asked, or "" if there has been none.
type Report struct {
	// Matches counts the places that were read or written, and the messages that have met a Filter.
	Matches int
	// Defaults counts the matches that were read as a default because a message on the way,
	// or a member of a oneof, is unset. Default is such an unset place.
	Defaults int
	Default  string
	// FilterDefault is an unset place whose default has made a filter hold.
	FilterDefault string
	// UnknownFields is a message whose unknown fields a ".." has had to pass over.
	UnknownFields string
	// Unresolved is an Any that a ".." has had to pass over, for want of the type at UnresolvedURL.
	Unresolved, UnresolvedURL string
	// MapKey is a map's entry whose key is the name that a ".." looks for. In JSON it looks
	// like a field, but it is none, and so is no match.
	MapKey string
	// Replaced leads from a member of a oneof that a write has cleared to the member that
	// it has set in its stead. A write adds one place for each field that it clears.
	Replaced map[string]string
	// Encoded is a string in a filter that looks like base64 or hex, but is compared as it
	// stands with the bytes of the field named EncodedField. WithReport itself sets these.
	Encoded, EncodedField string
}

// WithReport returns p with r to fill in. It is as quick as p, except that a ".." then
// looks for what it passes over.
func (p *Path) WithReport(r *Report) *Path {
	if p == nil {
		return nil
	}
	return &Path{p.program().WithReport((*path.Report)(r))}
}

// WithReport is [Path.WithReport].
func (f *Filter) WithReport(r *Report) *Filter { return (*Filter)((*Path)(f).WithReport(r)) }
