package dynamic

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/path"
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
	var writes []encoding.Write
	// No value is handed out, since to freeze a list would have the write copy it.
	if v, p, err := locate(b, field); err == nil {
		_ = p.Select(&v, func(match *path.Match) bool { // the write itself reports an error, or creates what is missing
			writes = append(writes, encoding.Write{Verb: verb, Path: match.Location.String() + suffix})
			return true
		})
	}
	j.add(b, field, writes)
}

// add notes the writes to the places that field has matched, which come in their order.
func (j *journal) add(b *Builder, field any, writes []encoding.Write) {
	if len(j.document.Shadowed) > 0 && searches(field) {
		j.document.Searched = true
	}
	// From the last place to the first, no write moves the place of the next.
	outer := b.anchor.Path()
	for _, w := range slices.Backward(writes) {
		// To replace an element or an entry leaves nothing open.
		if w.Verb != encoding.Set || !strings.HasSuffix(w.Path, "]") {
			j.document.Last = &encoding.Write{Verb: w.Verb, Path: errs.JoinPath(outer, w.Path), Previous: j.document.Last}
		}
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
