package protofile

import (
	"iter"
	"strings"
	"unicode/utf8"
)

type kind int

const (
	word    kind = iota // an identifier, a keyword or a number
	quoted              // a string literal, with its quotes
	comment             // with its delimiters
	symbol              // any other single byte
)

type token struct {
	kind   kind
	text   string
	offset int
}

// tokens splits any text into tokens, leaving out only white space. A string
// that is not closed ends with its line, and a comment with the text.
func tokens(text string) iter.Seq[token] {
	return func(yield func(token) bool) {
		for offset := 0; offset < len(text); {
			if text[offset] <= ' ' {
				offset++
				continue
			}
			kind, size := first(text[offset:])
			if !yield(token{kind, text[offset : offset+size], offset}) {
				return
			}
			offset += size
		}
	}
}

// WithoutComments returns text with its lines in place, but no comments and no indentation.
func WithoutComments(text string) string {
	var out strings.Builder
	done := 0
	for tok := range tokens(text) {
		if tok.kind == comment {
			continue
		}
		gap := text[done:tok.offset]
		if lines := strings.Count(gap, "\n"); lines > 0 {
			out.WriteString(strings.Repeat("\n", lines))
		} else if gap != "" {
			out.WriteByte(' ')
		}
		out.WriteString(tok.text)
		done = tok.offset + len(tok.text)
	}
	return out.String()
}

// first measures the token that text starts with.
func first(text string) (kind, int) {
	switch c := text[0]; {
	case strings.HasPrefix(text, "//"):
		return comment, through(text, "\n")
	case strings.HasPrefix(text, "/*"):
		return comment, through(text, "*/")
	case c == '"' || c == '\'':
		size := 1
		for size < len(text) && text[size] != c && text[size] != '\n' {
			if text[size] == '\\' {
				size++
			}
			size++
		}
		return quoted, min(size+1, len(text))
	case isDigit(c):
		size := 1
		for size < len(text) && (isWord(text[size]) || text[size] == '.' || isExponentSign(text[size-1:])) {
			size++
		}
		return word, size
	case isWord(c):
		size := 1
		for size < len(text) && isWord(text[size]) {
			size++
		}
		return word, size
	}
	return symbol, 1
}

// through measures a comment up to and including its closing delimiter.
func through(text, closing string) int {
	const opening = len("//")
	if i := strings.Index(text[opening:], closing); i >= 0 {
		return opening + i + len(closing)
	}
	return len(text)
}

var wordBytes = func() (table [256]bool) {
	for c := range byte(utf8.RuneSelf) {
		table[c] = c == '_' || isDigit(c) || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
	}
	return table
}()

func isWord(c byte) bool { return wordBytes[c] }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isExponentSign(text string) bool {
	return (text[0] == 'e' || text[0] == 'E') && (text[1] == '+' || text[1] == '-')
}
