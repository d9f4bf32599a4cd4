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
func Splice(o *Origins, t *wire.Table, data []byte, depth wire.Depth, options encoding.WriteOptions) ([]byte, error) {
	d := o.Document
	c := change{value{data: d.Data}, value{data: data}, depth, o.root}
	s := splicer{Document: d, searched: o.searched && len(d.Shadowed) > 0, options: encoding.WriteOptions{
		ProtoNames: options.ProtoNames, EnumNumbers: options.EnumNumbers, Int64Numbers: options.Int64Numbers,
		AllowUnresolved: options.AllowUnresolved, Hex: d.Options.Hex, EmitKept: true,
	}}
	if c.isNone() && !s.searched {
		return bytes.Clone(d.Source), nil
	}
	var err error
	if d.JSON {
		start := len(d.Source) - len(bytes.TrimLeft(d.Source, blanks+"\n"+encoding.ByteOrderMark))
		s.root = encoding.Item{Start: start, NameEnd: start, Value: start, End: len(bytes.TrimRight(d.Source, blanks+"\n"))}
		err = s.value(t.Self, &s.root, c)
	} else {
		err = s.message(t, nil, c)
	}
	switch {
	case err != nil:
		return nil, err
	case len(s.edits) == 0:
		return bytes.Clone(d.Source), nil
	}
	out := s.result()
	return out, s.verify(out, t, data, depth)
}

func (s *splicer) replace(from, to int, text string) {
	s.edits = append(s.edits, edit{from: from, to: to, text: text})
}

// result applies the edits to the source. If two edits remove the same text, it is removed once.
func (s *splicer) result() []byte {
	slices.SortStableFunc(s.edits, func(a, b edit) int {
		order := cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
		switch {
		case order != 0 || a.adjoins == b.adjoins:
			return order
		case a.adjoins:
			return -1
		}
		return 1
	})
	size := len(s.Source)
	for _, e := range s.edits {
		size += len(e.text)
	}
	out, at := make([]byte, 0, size), 0
	add := func(piece []byte) {
		// Text format needs no blank between fields, unless two words would meet.
		if len(out) > 0 && len(piece) > 0 && encoding.InWord[out[len(out)-1]] && encoding.InWord[piece[0]] {
			out = append(out, ' ')
		}
		out = append(out, piece...)
	}
	for _, e := range s.edits {
		add(s.Source[at:max(at, e.from)])
		add([]byte(e.text))
		at = max(at, e.to)
	}
	add(s.Source[at:])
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
