package layout

import (
	"bytes"
	"strings"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/text"
)

// style is how a document is written, and so how what is added to it will be.
type style struct {
	json            bool
	newline, indent string
	// beforeScalar, beforeMessage and beforeList go between a name and its value.
	beforeScalar, beforeMessage, beforeList string
	// gap follows a separator within a line, and the paddings line the brackets.
	gap, messagePadding, listPadding string
	// separator follows a field of text format, on one line and on many.
	inlineSeparator, lineSeparator string
	quote, brace                   byte
	// spreadScalars gives each scalar of a list a line, where the list may have many.
	spreadScalars bool
	// scalarLists and messageLists tell whether text has a list in square brackets,
	// or repeats its name.
	scalarLists, messageLists bool
}

// surveyed is how many items are enough to tell a style by.
const surveyed = 2000

// style returns the style of the document as a whole.
func (s *splicer) style() *style {
	if s.common != nil {
		return s.common
	}
	y := &style{
		json: s.JSON, newline: "\n", indent: "  ", beforeScalar: ": ", beforeMessage: " ", beforeList: ": ",
		gap: " ", messagePadding: " ", quote: '"', brace: '{', spreadScalars: s.JSON,
	}
	if first := bytes.IndexByte(s.Source, '\n'); first > 0 && s.Source[first-1] == '\r' {
		y.newline = "\r\n"
	}
	budget := surveyed
	switch {
	case !s.JSON:
		s.survey(y, s.newBlock(text.Fields(s.Source), nil), &budget)
	case s.isBlock(&s.root):
		y.beforeScalar, y.gap, y.messagePadding = ":", "", ""
		s.survey(y, s.open(&s.root), &budget)
	}
	s.common = y
	return y
}

// styleBeside returns the style of the item with the index, and failing that of its
// block and of the document.
func (s *splicer) styleBeside(b *block, i int) *style {
	y, budget := *s.style(), surveyed/100
	near := *b
	near.Items = b.Items[max(0, i-budget):min(i+2, len(b.Items))]
	near.owner = nil
	s.learn(&y, &near)
	if item := &b.Items[i]; s.isBlock(item) {
		s.survey(&y, s.open(item), &budget)
	}
	s.learnItem(&y, &b.Items[i])
	return &y
}

func (s *splicer) isBlock(item *encoding.Item) bool {
	return strings.IndexByte("{[<", s.Source[item.Value]) >= 0
}

// survey learns from the blocks within b and then from b, which thus counts for more.
func (s *splicer) survey(y *style, b *block, budget *int) {
	for i := 0; i < len(b.Items) && *budget > 0; i++ {
		*budget--
		if item := &b.Items[i]; s.isBlock(item) {
			s.survey(y, s.open(item), budget)
		}
	}
	s.learn(y, b)
}

func (s *splicer) learn(y *style, b *block) {
	if len(b.Items) == 0 {
		return
	}
	if b.owner != nil {
		s.learnBrackets(y, b)
	}
	for i := range min(len(b.Items), surveyed) {
		item := &b.Items[i]
		s.learnItem(y, item)
		if i+1 == len(b.Items) {
			break
		}
		next, separator := &b.Items[i+1], ""
		if item.Separator != 0 {
			separator = string(s.Source[item.Separator])
		}
		inline := s.skipBlanks(s.tail(item)) == next.Start
		if inline && (b.commas || s.tail(item) < next.Start) {
			y.gap = string(s.Source[s.tail(item):next.Start])
		}
		switch {
		case b.commas:
		case inline:
			y.inlineSeparator = separator
		default:
			y.lineSeparator = separator
		}
		if !s.JSON && item.Name != "" && item.Name == next.Name && s.Source[item.Value] != '[' {
			*y.lists(s.isBlock(item)) = false
		}
	}
}

func (y *style) lists(ofMessages bool) *bool {
	if ofMessages {
		return &y.messageLists
	}
	return &y.scalarLists
}

// learnBrackets learns from how the first item lies in its block.
func (s *splicer) learnBrackets(y *style, b *block) {
	first := &b.Items[0]
	isList, inline := s.Source[b.owner.Value] == '[', s.skipBlanks(b.Start) == first.Start
	if indent, deeper := strings.CutPrefix(s.indentAt(first.Start), s.indentAt(b.owner.Start)); deeper && indent != "" && s.startsLine(first.Start) {
		y.indent = indent
	}
	if isList {
		*y.lists(s.isBlock(first)) = true
	}
	switch {
	case isList && !s.isBlock(first):
		y.spreadScalars = !inline
		if inline {
			y.listPadding = string(s.Source[b.Start:first.Start])
		}
	case !isList && inline:
		y.messagePadding = string(s.Source[b.Start:first.Start])
	}
}

func (s *splicer) learnItem(y *style, item *encoding.Item) {
	opener := s.Source[item.Value]
	switch opener {
	case '"', '\'':
		y.quote = opener
	case '{', '<':
		y.brace = opener
	}
	between := string(s.Source[item.NameEnd:item.Value])
	// Blanks that line values up in a column are no style.
	if item.NameEnd == item.Start || len(between) > len(" : ") || strings.ContainsAny(between, "#\r\n") || strings.Contains(between, "  ") {
		return
	}
	switch {
	case s.JSON:
		if y.gap == "" && y.beforeScalar == ":" && strings.HasSuffix(between, " ") {
			y.gap = " "
		}
		y.beforeScalar = between
	case opener == '[':
		y.beforeList = between
	case s.isBlock(item):
		y.beforeMessage = between
	case strings.Contains(between, ":"): // which a name that is kept unread may lack
		y.beforeScalar = between
	}
}

// item writes a node with its name, on a line that has the indentation. Unless spread
// is set it stays on that line.
func (y *style) item(n node, indent string, spread bool) string {
	between := y.beforeScalar
	switch {
	case n.name == "":
		between = ""
	case y.json:
	case n.opener == '{':
		between = y.beforeMessage
	case n.opener == '[' && (n.holdsMessages() || strings.Contains(y.beforeList, ":")):
		between = y.beforeList
	}
	return n.name + between + y.value(n, indent, spread)
}

// value is item without the name.
func (y *style) value(n node, indent string, spread bool) string {
	opener, closer, padding, separator := "[", "]", y.listPadding, ","
	switch {
	case n.opener == 0:
		return requote(n.text, y.quote)
	case n.opener == '[':
		spread = spread && (y.spreadScalars || n.holdsMessages())
	case y.json:
		opener, closer, padding = "{", "}", y.messagePadding
	case y.brace == '<':
		opener, closer, padding, separator = "<", ">", y.messagePadding, y.inlineSeparator
	default:
		opener, closer, padding, separator = "{", "}", y.messagePadding, y.inlineSeparator
	}
	commas := y.json || n.opener == '['
	switch {
	case len(n.children) == 0:
		return opener + closer
	case spread:
		return opener + y.lines(n.children, indent+y.indent, commas) + y.newline + indent + closer
	}
	items := make([]string, len(n.children))
	for i, child := range n.children {
		items[i] = y.item(child, indent, false)
	}
	return opener + padding + strings.Join(items, y.between(separator)) + padding + closer
}

// between returns what goes between two items on a line.
func (y *style) between(separator string) string {
	if separator == "" {
		return " "
	}
	return separator + y.gap
}

// lines writes each node after a line break.
func (y *style) lines(nodes []node, indent string, commas bool) string {
	var out strings.Builder
	for i, n := range nodes {
		out.WriteString(y.newline + indent + y.item(n, indent, true))
		switch {
		case n.isPayload():
		case !commas:
			out.WriteString(y.lineSeparator)
		case i < len(nodes)-1:
			out.WriteByte(',')
		}
	}
	return out.String()
}
