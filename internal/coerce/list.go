package coerce

import (
	"regexp"
	"strings"
)

// splitList divides "[a, b]" into its elements, each as it was written. It fails if text is not one list.
//
// Inside a message in braces, the rules are those of text format. Any other element may be unquoted text, in which
// an apostrophe, a double quote, # and < are ordinary characters.
func splitList(text string) (elements []string, ok bool) {
	rest, ok := strings.CutPrefix(strings.TrimSpace(text), "[")
	for ok {
		rest = strings.TrimSpace(rest)
		end := elementEnd(rest)
		if end == len(rest) {
			break
		}
		if element := strings.TrimSpace(rest[:end]); element != "" || rest[end] == ',' {
			elements = append(elements, element)
		}
		if rest[end] != ',' {
			return elements, rest[end:] == "]"
		}
		rest = rest[end+1:]
	}
	return nil, false
}

// A quoted element, or a string or a comment inside a message.
var (
	quotedElement = regexp.MustCompile(`^(?s:"(\\.|[^"\\])*"|'(\\.|[^'\\])*'\s*[,\]])`)
	inertToken    = regexp.MustCompile(`^(?s:"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|#[^\n]*)`)
)

// elementEnd returns the offset of the comma or bracket after the element that starts s,
// or len(s).
func elementEnd(s string) int {
	nested := strings.HasPrefix(s, "{") || strings.HasPrefix(s, "[")
	open := 0
	for i := max(len(quotedElement.FindString(s))-1, 0); i < len(s); i++ {
		switch s[i] {
		case '[', '{':
			open++
		case ']', '}', ',':
			if open == 0 {
				return i
			}
			if s[i] != ',' {
				open--
			}
		case '"', '\'', '#':
			if nested {
				i += max(len(inertToken.FindString(s[i:]))-1, 0)
			}
		}
	}
	return len(s)
}
