package layout

import "strings"

// style is how something that is added to a document is written.
type style struct {
	json            bool
	newline, indent string
	// beforeScalar, beforeMessage and beforeList go between a name and its value.
	beforeScalar, beforeMessage, beforeList string
	// gap follows a separator within a line. The paddings go just inside the brackets of a message or a list on one
	// line.
	gap, messagePadding, listPadding string
	// inlineSeparator and lineSeparator follow a field in text format, within a line and at the end of a line.
	inlineSeparator, lineSeparator string
	quote, brace                   byte
	// spreadScalars puts each scalar of a list on its own line, where the list may take several lines.
	spreadScalars bool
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
