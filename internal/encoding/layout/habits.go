package layout

import (
	"bytes"
	"strings"

	"github.com/dynpb/dynpb/internal/encoding"
)

// This file has the one rule of style. For each choice, such as the indentation or the kind of quote, new text
// follows the nearest example before it, or else the first example after it. An example counts as lying at the end
// of its item, so a neighbouring item is nearer than the items nested inside that neighbour.

// habits has a document's examples for each field of style.
type habits struct {
	indent, beforeScalar, beforeMessage, beforeList encoding.Choice[string]
	gap, messagePadding, listPadding                encoding.Choice[string]
	inlineSeparator, lineSeparator                  encoding.Choice[string]
	quote, brace                                    encoding.Choice[byte]
	spreadScalars                                   encoding.Choice[bool]
	// scalarLists and messageLists record whether text format writes a list in square brackets, or repeats the
	// field's name.
	scalarLists, messageLists encoding.Choice[bool]
	// newline is how the first line ends.
	newline string
}

// optionsAt returns the options for a value that is added at the offset.
func (s *splicer) optionsAt(at int) encoding.WriteOptions {
	options := s.options
	options.ProtoNames = s.Style.ProtoNames.Near(at, options.ProtoNames)
	options.EnumNumbers = s.Style.EnumNumbers.Near(at, options.EnumNumbers)
	options.Int64Numbers = s.Style.Int64Numbers.Near(at, options.Int64Numbers)
	return options
}

// styleAt returns the style for what is added at the offset.
func (s *splicer) styleAt(at int) *style {
	h := s.habitsOnce()
	y := &style{
		json: s.JSON, newline: h.newline, indent: h.indent.Near(at, "  "),
		beforeMessage: h.beforeMessage.Near(at, " "), beforeList: h.beforeList.Near(at, ": "),
		inlineSeparator: h.inlineSeparator.Near(at, ""), lineSeparator: h.lineSeparator.Near(at, ""),
		quote: h.quote.Near(at, '"'), brace: h.brace.Near(at, '{'),
		listPadding: h.listPadding.Near(at, ""), spreadScalars: h.spreadScalars.Near(at, s.JSON),
	}
	if s.JSON {
		y.beforeScalar, y.messagePadding = h.beforeScalar.Near(at, ":"), h.messagePadding.Near(at, "")
		_, afterColon, _ := strings.Cut(y.beforeScalar, ":")
		y.gap = h.gap.Near(at, afterColon)
	} else {
		y.beforeScalar, y.messagePadding = h.beforeScalar.Near(at, ": "), h.messagePadding.Near(at, " ")
		y.gap = h.gap.Near(at, " ")
	}
	return y
}

// habitsOnce returns the document's habits. It scans the document on the first call, which comes when something is
// added.
func (s *splicer) habitsOnce() *habits {
	if s.habits != nil {
		return s.habits
	}
	s.habits = &habits{newline: "\n"}
	if first := bytes.IndexByte(s.Source, '\n'); first > 0 && s.Source[first-1] == '\r' {
		s.habits.newline = "\r\n"
	}
	switch {
	case !s.JSON:
		s.learnBlock(nil)
	case s.isBlock(&s.root):
		s.learnBlock(&s.root)
	}
	return s.habits
}

func (s *splicer) isBlock(item *encoding.Item) bool {
	return strings.IndexByte("{[<", s.Source[item.Value]) >= 0
}

// learnBlock records the habits of everything inside the owner's value. The owner is nil for the top level of text
// format.
func (s *splicer) learnBlock(owner *encoding.Item) {
	var first, previous, current encoding.Item
	count, commas := 0, s.hasCommas(owner)
	s.eachItem(owner, func(item encoding.Item) {
		previous, current = current, item
		count++
		switch {
		case count == 1:
			first = item
		case count > 2 && item.Name == "" && !s.isBlock(&current):
			return // the first two scalars of a list are example enough
		default:
			s.learnBetween(&previous, &current, commas)
		}
		if s.isBlock(&current) {
			s.learnBlock(&current)
		}
		s.learnItem(&current)
	})
	if owner != nil && count > 0 {
		s.learnBrackets(owner, &first)
	}
}

// learnBetween learns from what lies between two items.
func (s *splicer) learnBetween(item, next *encoding.Item, commas bool) {
	h, separator := s.habits, ""
	if item.Separator != 0 {
		separator = s.view(item.Separator, item.Separator+1)
	}
	tail := s.tail(item)
	inline := s.skipBlanks(tail) == next.Start
	if inline && (commas || tail < next.Start) {
		h.gap.Add(item.End, s.view(tail, next.Start))
	}
	switch {
	case commas:
		return
	case inline:
		h.inlineSeparator.Add(item.End, separator)
	default:
		h.lineSeparator.Add(item.End, separator)
	}
	if item.Name == next.Name && s.Source[item.Value] != '[' {
		h.lists(s.isBlock(item)).Add(item.End, false)
	}
}

func (h *habits) lists(ofMessages bool) *encoding.Choice[bool] {
	if ofMessages {
		return &h.messageLists
	}
	return &h.scalarLists
}

// learnBrackets records how the first item is placed inside the brackets of its owner.
func (s *splicer) learnBrackets(owner, first *encoding.Item) {
	h, at, start := s.habits, owner.End, owner.Value+1
	isList, inline := s.Source[owner.Value] == '[', s.skipBlanks(start) == first.Start
	if s.startsLine(first.Start) {
		if indent, deeper := strings.CutPrefix(s.indentAt(first.Start), s.indentAt(owner.Start)); deeper && indent != "" {
			h.indent.Add(at, indent)
		}
	}
	if isList {
		h.lists(s.isBlock(first)).Add(at, true)
	}
	switch {
	case isList && !s.isBlock(first):
		h.spreadScalars.Add(at, !inline)
		if inline {
			h.listPadding.Add(at, s.view(start, first.Start))
		}
	case !isList && inline:
		h.messagePadding.Add(at, s.view(start, first.Start))
	}
}

func (s *splicer) learnItem(item *encoding.Item) {
	h, at, opener := s.habits, item.End, s.Source[item.Value]
	switch opener {
	case '"', '\'':
		h.quote.Add(at, opener)
	case '{', '<':
		h.brace.Add(at, opener)
	}
	between := s.view(item.NameEnd, item.Value)
	// Blanks that line values up in a column are no style.
	if item.NameEnd == item.Start || len(between) > len(" : ") || strings.ContainsAny(between, "#\r\n") || strings.Contains(between, "  ") {
		return
	}
	switch {
	case s.JSON:
		h.beforeScalar.Add(at, between)
	case opener == '[':
		h.beforeList.Add(at, between)
	case s.isBlock(item):
		h.beforeMessage.Add(at, between)
	case strings.Contains(between, ":"): // a field that is kept unread may have no colon
		h.beforeScalar.Add(at, between)
	}
}
