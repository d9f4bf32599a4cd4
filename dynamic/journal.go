package dynamic

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
)

// journal notes the writes to a message that was decoded with [KeepLayout]. A
// builder shares it with its children. It is nil for any other message, and its
// methods then do nothing.
type journal struct{ document encoding.Document }

func newJournal(document *encoding.Document) *journal {
	if document == nil {
		return nil
	}
	return &journal{*document}
}

// snapshot returns the document for the message that b holds now. A child builder
// holds only a part of the message, and has none.
func (j *journal) snapshot(b *Builder) *encoding.Document {
	if j == nil || b.anchor.Path() != "" {
		return nil
	}
	document := j.document
	return &document
}

// note is called before b writes to field.
func (j *journal) note(b *Builder, verb encoding.Verb, field any) {
	if j != nil {
		j.noteEach(b, verb, field, "")
	}
}

// noteInsert is note for an insertion into the lists that field names.
func (j *journal) noteInsert(b *Builder, field any, index int) {
	if j != nil {
		j.noteEach(b, encoding.Insert, field, "["+strconv.Itoa(index)+"]")
	}
}

func (j *journal) noteEach(b *Builder, verb encoding.Verb, field any, suffix string) {
	if p, ok := field.(*Path); ok {
		field = p.WithReport(nil) // only the write itself is to count
	}
	if len(j.document.Shadowed) > 0 && searches(field) {
		j.document.Searched = true
	}
	var paths []string
	for match, err := range selectMatches(b, field) {
		if err != nil {
			break // the write itself reports it, or creates what is missing
		}
		// To replace an element or an entry leaves nothing open.
		if path := match.Path(); verb != encoding.Set || !strings.HasSuffix(path, "]") {
			paths = append(paths, path+suffix)
		}
	}
	// From the last place to the first, no write moves the place of the next.
	outer := b.anchor.Path()
	for _, path := range slices.Backward(paths) {
		j.document.Last = &encoding.Write{Verb: verb, Path: errs.JoinPath(outer, path), Previous: j.document.Last}
	}
}

// searches reports whether field may be a path with .. in it.
func searches(field any) bool {
	text, _ := field.(string)
	if p, ok := field.(*Path); ok {
		text = p.String()
	}
	return strings.Contains(text, "..")
}
