package dynamic

import "github.com/dynpb/dynpb/internal/path"

// Report says what the reads and writes through a path have met. Each adds to it, so
// it serves one goroutine at a time. A string is the path of the first such place,
// from the message or builder that was asked, and "" if there has been none.
type Report struct {
	// Matches counts the places that were read or written, and the messages that have
	// met a Filter. Defaults counts those places that were read as a default because
	// a message on the way, or a member of a oneof, is unset.
	Matches, Defaults int
	// Default is such an unset place. FilterDefault is one whose default has made a
	// filter hold.
	Default, FilterDefault string
	// Unknown is a message whose unknown fields a ".." has had to pass over, and
	// Unopened an Any that it has, for want of the type at URL. Key is a map's entry whose
	// key is the name that a ".." looks for: in JSON it looks like a field, but is none.
	Unknown, Unopened, URL, Key string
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
	return (*Path)((*path.Program)(p).WithReport((*path.Report)(r)))
}

// WithReport is [Path.WithReport].
func (f *Filter) WithReport(r *Report) *Filter { return (*Filter)((*Path)(f).WithReport(r)) }
