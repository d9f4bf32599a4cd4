// Package layout edits a JSON or text document in place. It compares what the document means with the bytes of the
// edited message, descends only where they differ, and splices new text in there. Everything else stays as it was
// written.
package layout

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/text"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

type splicer struct {
	*encoding.Document
	options encoding.WriteOptions
	// root is the document's one value in JSON.
	root  encoding.Item
	edits []edit
	// searched is set if shadowed entries have to be removed. See Origins.searched.
	searched bool
	// habits is nil until something is added.
	habits *habits
	// cuts are the edits that make the result brief, and briefs what the fields then read as. See brief.go.
	cuts   []edit
	briefs briefs
}

// edit puts text in the place of Source[from:to].
type edit struct {
	from, to int
	text     string
	// adjoins is set for text that continues an item's line, and so goes before a comment that moves there.
	adjoins bool
}

// value is one value of a field.
type value struct {
	bits uint64
	data []byte
}

func (v value) equal(other value) bool {
	return v.bits == other.bits && bytes.Equal(v.data, other.data)
}

// change is what a value was in the document, what it is now, and what was written
// to its place. depth is that of the value, if it is a message.
type change struct {
	before, after value
	depth         wire.Depth
	place         *place
}

func (c *change) isNone() bool { return !c.place.isWritten() && c.before.equal(c.after) }

// Splice returns the document, changed so that it means data, which is a message of
// type t at the depth. The options style what is added, where the document has no
// style of its own.
func Splice(o *Origins, t *wire.Table, data []byte, depth wire.Depth, options encoding.WriteOptions) (*wire.Buffer, error) {
	d := o.Document
	c := change{value{data: d.Data}, value{data: data}, depth, o.root}
	s := splicer{Document: d, briefs: briefs{}, searched: o.searched && len(d.Shadowed) > 0, options: encoding.WriteOptions{
		ProtoNames: options.ProtoNames, EnumNumbers: options.EnumNumbers, Int64Numbers: options.Int64Numbers,
		AllowUnresolved: options.AllowUnresolved, Hex: d.Options.Hex, EmitKept: true,
	}}
	var err error
	switch {
	case c.isNone() && !s.searched:
	case d.JSON:
		start := len(d.Source) - len(bytes.TrimLeft(d.Source, blanks+"\n"+encoding.ByteOrderMark))
		s.root = encoding.Item{Start: start, NameEnd: start, Value: start, End: len(bytes.TrimRight(d.Source, blanks+"\n"))}
		err = s.value(t.Self, &s.root, c)
	default:
		err = s.message(t, nil, c)
	}
	if err != nil {
		return nil, err
	}
	return s.result(t, c)
}

// result returns the source with the edits, unless that would not mean what the change has made of the message.
func (s *splicer) result(t *wire.Table, c change) (*wire.Buffer, error) {
	out := s.applied(sorted(s.edits), 0, len(s.Source))
	if len(s.edits) == 0 {
		return out, nil
	}
	if brief := s.briefResult(); brief != nil && s.verify(brief, s.briefs, t, c) == nil {
		return out, nil
	}
	*out = wire.Buffer{Inline: out.Bytes()}
	return out, s.verify(out.Inline, nil, t, c)
}

func (s *splicer) replace(from, to int, text string) {
	s.edits = append(s.edits, edit{from: from, to: to, text: text})
}

// sorted puts edits in the order of their places, and returns them.
func sorted(edits []edit) []edit {
	slices.SortStableFunc(edits, func(a, b edit) int {
		order := cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
		switch {
		case order != 0 || a.adjoins == b.adjoins:
			return order
		case a.adjoins:
			return -1
		}
		return 1
	})
	return edits
}

// applied returns Source[from:to] with sorted edits. If two edits remove the same text, it is removed once.
func (s *splicer) applied(edits []edit, from, to int) *wire.Buffer {
	const room = 2048 // for all of a short document, and otherwise for the pieces that are copied
	out, endsInWord := &wire.Buffer{Inline: make([]byte, 0, min(to-from+32, room))}, false
	add := func(piece []byte) {
		if len(piece) == 0 {
			return
		}
		// Text format needs no blank between fields, unless two words would meet.
		if endsInWord && encoding.InWord[piece[0]] {
			out.Add([]byte(" "))
		}
		out.Add(piece)
		endsInWord = encoding.InWord[piece[len(piece)-1]]
	}
	for _, e := range edits {
		add(s.Source[from:max(from, e.from)])
		add(strs.UnsafeBytes(e.text))
		from = max(from, e.to)
	}
	add(s.Source[from:to])
	return out
}

// leaves reports whether the item can be left as it is.
func (s *splicer) leaves(item *encoding.Item, c change) bool {
	return c.isNone() && !s.hidesShadowed(item)
}

// hidesShadowed reports whether an item holds a shadowed entry that has to go.
func (s *splicer) hidesShadowed(item *encoding.Item) bool {
	i, _ := slices.BinarySearch(s.Shadowed, item.Value)
	return s.searched && i < len(s.Shadowed) && s.Shadowed[i] < item.End
}

// value changes the item, which has one value of f.
func (s *splicer) value(f *wire.Field, item *encoding.Item, c change) error {
	switch t := f.Message; {
	case s.leaves(item, c):
		return nil
	case t == nil:
	case !s.JSON || t.WellKnown == wire.Ordinary:
		return s.message(t, item, c)
	default:
		if done, err := s.wellKnown(t, item, c); done || err != nil {
			return err
		}
	}
	if c.before.equal(c.after) || f.Message != nil && bytes.Equal(f.Message.EqualityKey(c.before.data), f.Message.EqualityKey(c.after.data)) {
		return nil
	}
	return s.rewrite(f, item, c.after, c.depth)
}

// rewrite gives the item another value of f, in the manner of the one that it has.
func (s *splicer) rewrite(f *wire.Field, item *encoding.Item, v value, depth wire.Depth) error {
	old := string(s.Source[item.Value:item.End])
	n, err := s.printWith(s.optionsLike(item, f), item.End, f, v, depth)
	if err != nil {
		return err
	}
	if n.opener == 0 {
		s.replace(item.Value, item.End, s.spellLike(f, v, n.text, old)+s.commentsWithin(item))
	} else {
		s.replaceWith(item, n)
	}
	return nil
}

// commentsWithin returns the comments between the tokens of a scalar in text format, to follow its new value.
func (s *splicer) commentsWithin(item *encoding.Item) string {
	var kept []byte
	for rest := s.Source[item.Value:item.End]; !s.JSON && text.HasComment(rest); {
		rest = rest[text.FindComment(rest):]
		_, next, _ := bytes.Cut(rest, []byte("\n"))
		next = bytes.TrimLeft(next, blanks)
		kept, rest = append(append(kept, ' '), rest[:len(rest)-len(next)]...), next
	}
	return string(kept)
}

func (s *splicer) replaceWith(item *encoding.Item, n node) {
	s.replace(item.Value, item.End, s.styleAt(item.End).value(n, s.indentAt(item.Start), s.spreads(item)))
}
