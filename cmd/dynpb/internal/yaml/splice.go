package yaml

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	goyaml "go.yaml.in/yaml/v4"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
)

// This file makes an edit in the text of a document. It compares the document's JSON before and
// after the edit, and writes anew only the entries that differ. All other text is copied.

// Splice returns the document with the changes that have made the message edited, which comes from
// Decode with KeepLayout. It fails rather than lose a comment or an anchor. decoding and
// encoding are the options for each way.
func (d *Document) Splice(edited *dynamic.Message, decoding, encoding []dynamic.Option) ([]byte, error) {
	oldText, err := d.JSON(edited.Type())
	if err != nil {
		return nil, err
	}
	newText, err := edited.Encode(dynamic.JSON, encoding...)
	if err != nil {
		return nil, err
	}
	before, oldErr := parseJSON(oldText)
	after, newErr := parseJSON(newText)
	if err := errors.Join(oldErr, newErr); err != nil {
		return nil, err
	}
	if same(before, after) {
		return d.src, nil
	}
	s := splicer{lines: newLines(d.src), newline: "\n"}
	if bytes.Contains(d.src, []byte("\r\n")) {
		s.newline = "\r\n"
	}
	out := s.document(d.root, before, after)
	if s.err != nil {
		return nil, s.err
	}
	// A change to an anchored value shows here, since it also changes each alias.
	if !readsAs(out, edited.Type(), newText, decoding) {
		return nil, refusal(place{}, "the YAML would not read back as the edited message. An alias or a << may share the value with another place")
	}
	return out, nil
}

func readsAs(src []byte, typ *dynamic.Type, json []byte, options []dynamic.Option) bool {
	options = append(slices.Clip(options), dynamic.AllowPartial())
	d, err := Parse(src, len(src)+2*len(json)+MaxSize)
	if err != nil {
		return false
	}
	got, gotErr := d.Decode(typ, options...)
	want, wantErr := typ.Decode(dynamic.JSON, json, options...)
	return gotErr == nil && wantErr == nil && got.Equal(want)
}

type splicer struct {
	lines
	newline string
	err     error
}

// An item is an entry of a block mapping, an element of a block sequence, or the whole document.
type item struct {
	// key is nil except in a mapping.
	key, value *goyaml.Node
	// start is at the key or the dash, and end is before the line break of the last line.
	start, end int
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
	whole.end = s.endOf(whole, len(s.src))
	return slices.Concat(s.src[:whole.start], []byte(s.edit(whole, before, after)), s.src[whole.end:])
}

// edit returns the new text of an item.
func (s *splicer) edit(it item, before, after *goyaml.Node) string {
	text := string(s.src[it.start:it.end])
	if same(before, after) {
		return text
	}
	if items := s.itemsOf(it); items != nil && isAlike(it.value, before, after) && len(after.Content) > 0 {
		return text[:items[0].start-it.start] + s.block(items, pair(it.value, before, after))
	}
	// The comment that ends the line stays there.
	text, comment := cutComment(it, text)
	value := updated(it.value, before, after)
	s.checkLoss(it, text, value)
	first, rest, several := strings.Cut(s.render(it, value), s.newline)
	if several {
		return first + comment + s.newline + rest
	}
	return first + comment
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

// block returns the new text of a block collection, from the start of its first item.
func (s *splicer) block(items []item, steps []step) string {
	var out strings.Builder
	newLine := s.newline + strings.Repeat(" ", items[0].indent)
	for _, step := range steps {
		if step.index < 0 {
			out.WriteString(newLine + s.render(item{key: step.key, indent: items[0].indent, dashed: items[0].dashed}, step.after))
			continue
		}
		it, gap := items[step.index], newLine
		if step.index > 0 {
			gap = string(s.src[items[step.index-1].end:it.start])
		}
		if !step.removes() {
			out.WriteString(gap + s.edit(it, step.before, step.after))
			continue
		}
		s.checkLoss(it, string(s.src[it.start:it.end]), nil)
		if above := lastLine(bytes.TrimRight(s.src[:it.start], " ")); it.dashed && bytes.HasPrefix(bytes.TrimSpace(above), []byte("#")) {
			s.refuse(it, "give the comment above it to another element")
		}
		out.WriteString(strings.TrimSuffix(gap, newLine))
	}
	return strings.TrimLeft(out.String(), " \r\n")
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
	limit := parent.end
	for i := len(items) - 1; i >= 0; i-- {
		if items[i].start < parent.start || items[i].start >= limit { // the parser counts other line breaks too
			return nil
		}
		items[i].end = s.endOf(items[i], limit)
		limit = items[i].start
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

// lastLine returns the last line of text that ends in a line break, and otherwise nothing.
func lastLine(text []byte) []byte {
	text, ok := bytes.CutSuffix(text, []byte("\n"))
	if !ok {
		return nil
	}
	return text[bytes.LastIndexByte(text, '\n')+1:]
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
	hashes, anchors := census(it.key, it.value)
	_, anchorsLeft := census(value)
	if value != nil {
		_, anchorsLeft = census(it.key, value)
	}
	switch {
	case strings.Count(text, "#") > hashes:
		s.refuse(it, "lose a comment")
	case anchorsLeft < anchors:
		s.refuse(it, "lose an anchor")
	}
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
