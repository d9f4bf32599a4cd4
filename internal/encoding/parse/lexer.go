package parse

import (
	"bytes"
	"iter"
	"strings"

	"github.com/dynpb/dynpb/internal/strs"
)

// lexer splits JSON or text format into strings, words and punctuation. It
// judges nothing, and so never fails.
type lexer struct {
	src []byte
	// start and end bound the last token.
	start, end int
}

const (
	blanks      = " \t\r\n\v\f"
	punctuation = "{}[]<>:,;"
)

var endsWord = func() (set [256]bool) {
	for _, c := range []byte(blanks + punctuation + `"'#`) {
		set[c] = true
	}
	return set
}()

// next returns the next token, or "" at the end.
func (l *lexer) next() string {
	src := strs.UnsafeString(l.src)
	at := l.end
	for comment := false; at < len(src); at++ {
		c := src[at]
		if comment = c == '#' || comment && c != '\n'; !comment && c != ' ' && (c < '\t' || c > '\r') {
			break
		}
	}
	l.start = at
	switch {
	case at == len(src):
	case src[at] == '"' || src[at] == '\'':
		for at++; at < len(src) && src[at] != src[l.start]; at++ {
			if src[at] == '\\' {
				at++
			}
		}
		at++
	case endsWord[src[at]]:
		at++
	default:
		for at < len(src) && !endsWord[src[at]] {
			at++
		}
	}
	l.end = min(at, len(src))
	return src[l.start:l.end]
}

func (l *lexer) peek() string {
	look := *l
	return look.next()
}

func isString(token string) bool {
	return strings.HasPrefix(token, `"`) || strings.HasPrefix(token, "'")
}

// Comments yields the offset and the text of each comment in text format.
func Comments(src []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for l, more := (lexer{src: src}), bytes.ContainsRune(src, '#'); more; {
			// Between two tokens there are only blanks and comments.
			at := l.end
			for more = l.next() != ""; at < l.start; at++ {
				if src[at] != '#' {
					continue
				}
				comment, _, _ := bytes.Cut(src[at:], []byte{'\n'})
				if !yield(at, comment) {
					return
				}
				at += len(comment)
			}
		}
	}
}

// Elements splits "[a, b]" into its elements, each as it was written. It fails
// if text is not one list.
func Elements(text string) (elements []string, ok bool) {
	l := lexer{src: strs.UnsafeBytes(text)}
	if l.next() != "[" {
		return nil, false
	}
	for open, from := 1, l.end; ; {
		switch token := l.next(); token {
		case "":
			return nil, false
		case "{", "<", "[":
			open++
		case "}", ">", "]", ",":
			if open == 1 {
				element := strings.TrimSpace(text[from:l.start])
				if element != "" || token == "," {
					elements = append(elements, element)
				}
				if from = l.end; token != "," {
					return elements, token == "]" && l.next() == ""
				}
			} else if token != "," {
				open--
			}
		}
	}
}
