package yaml

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	goyaml "go.yaml.in/yaml/v4"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
)

// This file makes an edit in the text of a document. It compares the document's JSON before and
// after the edit, and writes anew only the entries that differ. All other text is copied.

// An Edit is a message that has been made from a document.
type Edit struct {
	// Message comes from Decode with KeepLayout, and has been edited since.
	Message *dynamic.Message
	// Searched is whether a write went through "..", and so was meant to reach every copy of a value.
	Searched bool
	// Several is whether there was more than one edit, so that a list may have been both set as a whole and changed in part.
	Several bool
	// Decoding and Encoding are the options for each way.
	Decoding, Encoding []dynamic.Option
}

// Splice returns the document with the changes of the edit. It fails rather than lose a comment or an
// anchor, give a comment to another element, or leave an old value where the message does not show it.
func (d *Document) Splice(e Edit) ([]byte, error) {
	typ := e.Message.Type()
	oldText, err := d.JSON(typ)
	if err != nil {
		return nil, err
	}
	newText, err := e.Message.Encode(dynamic.JSON, e.Encoding...)
	if err != nil {
		return nil, err
	}
	before, oldErr := parseJSON(oldText)
	after, newErr := parseJSON(newText)
	if err := errors.Join(oldErr, newErr); err != nil {
		return nil, err
	}
	if same(before, after) {
		return d.src, d.checkHidden(d, typ, e.Searched)
	}
	s := splicer{lines: newLines(d.src), pairer: pairer{several: e.Several}, newline: "\n"}
	if bytes.Contains(d.src, []byte("\r\n")) {
		s.newline = "\r\n"
	}
	s.followed = sync.OnceValue(func() followedLists {
		followed, err := findFollowed(e.Message, after, e.Encoding)
		s.err = cmp.Or(s.err, err)
		return followed
	})
	out := s.document(d.root, before, after)
	if e, ok := errors.AsType[*errs.Error](s.err); ok && bytes.Count(d.src, []byte("\r")) > bytes.Count(d.src, []byte("\r\n")) {
		e.Advice = "Its lines end in a bare carriage return. Save the file with LF or CRLF line ends."
	}
	if s.err != nil {
		return nil, s.err
	}
	// A change to an anchored value shows here, since it also changes each alias.
	result, err := Parse(out, len(out)+2*len(newText)+MaxSize)
	if err != nil || !result.readsAs(typ, newText, e.Decoding) {
		return nil, refusal(place{}, "the YAML would not read back as the edited message. An alias or a << may share the value with another place")
	}
	return out, d.checkHidden(result, typ, e.Searched)
}

func (d *Document) readsAs(typ *dynamic.Type, json []byte, options []dynamic.Option) bool {
	options = append(slices.Clip(options), dynamic.AllowPartial())
	got, gotErr := d.Decode(typ, options...)
	want, wantErr := typ.Decode(dynamic.JSON, json, options...)
	return gotErr == nil && wantErr == nil && got.Equal(want)
}

type splicer struct {
	lines
	pairer
	newline string
	err     error
}

// An item is an entry of a block mapping, an element of a block sequence, or the whole document.
type item struct {
	// key is nil except in a mapping.
	key, value *goyaml.Node
	// start is at the key or the dash, and end is before the line break of the last line.
	start, end int
	// foot is the end of the lines of comment that follow the item and are indented further, or else end.
	foot int
	// indent is the column of start, from 0.
	indent int
	dashed bool
}

func (s *splicer) document(root, before, after *goyaml.Node) []byte {
	if root == nil {
		text := string(s.src)
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += s.newline
		}
		return []byte(text + s.render(item{}, after) + s.newline)
	}
	whole := item{value: root, start: s.offset(placeOf(root))}
	whole.end, whole.foot = s.endOf(whole, len(s.src)), len(s.src)
	return slices.Concat(s.src[:whole.start], []byte(s.edit(whole, before, after)))
}

// edit returns the new text of an item, up to its foot.
func (s *splicer) edit(it item, before, after *goyaml.Node) string {
	if same(before, after) {
		return s.text(it.start, it.foot)
	}
	s.isMarked = bytes.ContainsAny(s.src[it.start:it.foot], "#&")
	if items := s.itemsOf(it); items != nil && isAlike(it.value, before, after) && len(after.Content) > 0 {
		return s.block(it, items, s.pair(it.value, before, after))
	}
	// The comment that ends the line stays there.
	text, comment := cutComment(it, s.text(it.start, it.end))
	value := s.updated(it.value, before, after)
	s.checkLoss(it, text, value)
	first, rest, several := strings.Cut(s.render(it, value), s.newline)
	if several {
		rest = s.newline + rest
	}
	return first + comment + rest + s.text(it.end, it.foot)
}

// cutComment splits the text of an item before the blanks and the comment that end it, if any.
func cutComment(it item, text string) (bare, comment string) {
	comment = it.value.LineComment
	if comment == "" && it.key != nil {
		comment = it.key.LineComment
	}
	bare, found := strings.CutSuffix(strings.TrimRight(text, " \t"), strings.TrimRight(comment, " \t"))
	if !found || comment == "" {
		return text, ""
	}
	bare = strings.TrimRight(bare, " \t")
	return bare, text[len(bare):]
}

// itemsOf returns the items of a block collection, or nil for any other value.
func (s *splicer) itemsOf(parent item) (items []item) {
	n := parent.value
	if n.Style&goyaml.FlowStyle != 0 {
		return nil
	}
	for i := 0; i < len(n.Content); i++ {
		it := item{value: n.Content[i], start: s.offset(placeOf(n.Content[i]))}
		if n.Kind == goyaml.MappingNode {
			i++
			it.key, it.value = it.value, n.Content[i]
		} else if it.start, it.dashed = s.dashBefore(it.start); !it.dashed {
			return nil
		}
		it.indent = it.start - max(bytes.LastIndexByte(s.src[:it.start], '\n')+1, s.starts[0])
		items = append(items, it)
	}
	limit, footLimit := parent.end, parent.foot
	for i := len(items) - 1; i >= 0; i-- {
		if items[i].start < parent.start || items[i].start >= limit { // the parser counts other line breaks too
			return nil
		}
		items[i].end = s.endOf(items[i], limit)
		items[i].foot = s.footOf(items[i], footLimit)
		limit, footLimit = items[i].start, items[i].start
	}
	return items
}

func (s *splicer) dashBefore(offset int) (at int, found bool) {
	before := bytes.TrimRight(s.src[:offset], " \t\r\n")
	return len(before) - 1, bytes.HasSuffix(before, []byte("-"))
}

// endOf returns the end of an item that runs up to the limit at most. Blank lines
// and comments after it are no part of it.
func (s *splicer) endOf(it item, limit int) int {
	last := it.value
	for len(last.Content) > 0 {
		last = last.Content[len(last.Content)-1]
	}
	inBlockScalar := last.Style&(goyaml.LiteralStyle|goyaml.FoldedStyle) != 0
	text := s.src[it.start:limit]
	for {
		at := bytes.LastIndexByte(text, '\n')
		line := text[at+1:]
		afterMarker, _ := cutMarker(line, "...")
		content := bytes.TrimLeft(line, " ")
		isScalarText := inBlockScalar && len(line)-len(content) > it.indent && len(bytes.TrimSpace(content)) > 0
		if at < 0 || isScalarText || !isBlankOrComment(afterMarker) {
			return it.start + len(bytes.TrimSuffix(text, []byte("\r")))
		}
		text = text[:at]
	}
}

// render writes an item anew with the value.
func (s *splicer) render(it item, value *goyaml.Node) string {
	switch {
	case it.dashed:
		value = &goyaml.Node{Kind: goyaml.SequenceNode, Content: []*goyaml.Node{value}}
	case it.key != nil:
		value = &goyaml.Node{Kind: goyaml.MappingNode, Content: []*goyaml.Node{withoutComments(it.key), value}}
	}
	text, err := dumpAt(value, s.newline, it.indent)
	if err != nil && s.err == nil {
		s.err = err
	}
	return text
}

// checkLoss refuses to replace the text of an item by a value, or by nothing, if a comment or an anchor would go.
func (s *splicer) checkLoss(it item, text string, value *goyaml.Node) {
	_, anchors := census(it.key, it.value)
	_, anchorsLeft := census(value)
	if value != nil {
		_, anchorsLeft = census(it.key, value)
	}
	switch {
	case it.hasComment(text):
		s.refuse(it, "lose a comment")
	case anchorsLeft < anchors:
		s.refuse(it, "lose an anchor")
	}
}

// hasComment reports whether some text that includes the item has a comment.
func (it item) hasComment(text string) bool {
	hashes, _ := census(it.key, it.value)
	return strings.Count(text, "#") > hashes
}

// census counts the anchors of some nodes, and each # in their text, which is no comment.
func census(nodes ...*goyaml.Node) (hashes, anchors int) {
	for _, n := range nodes {
		if n == nil {
			continue
		}
		h, a := census(n.Content...)
		hashes, anchors = hashes+h+strings.Count(n.Value, "#"), anchors+a
		if n.Anchor != "" {
			anchors++
		}
	}
	return hashes, anchors
}

func (s *splicer) refuse(it item, harm string) {
	if s.err == nil {
		s.err = refusal(placeOf(cmp.Or(it.key, it.value)), "the edit would "+harm)
	}
}

func refusal(p place, why string) error {
	err := errs.New(errs.ErrValue, "%s", why)
	err.Advice = "Make one edit at a time, or use an editor. dynpb convert --discard-comments writes a copy that has no comments or anchors."
	return at(p, err)
}
