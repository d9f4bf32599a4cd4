package strs

import (
	"regexp"
	"strings"
)

// This file looks at what people have typed.

// These are the spellings of bytes that dynpb prints. Many a word is base64 or hex
// by chance, so it takes padding, a prefix or the length of an id.
var (
	likeBase64 = regexp.MustCompile(`^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)$`)
	likeHex    = regexp.MustCompile(`^(0x([[:xdigit:]]{2})+|([[:xdigit:]]{2}){8,})$`)
)

// LooksEncoded returns "base64" or "hex" if text seems to spell bytes rather than be
// them, and otherwise "".
func LooksEncoded(text string) string {
	switch {
	case likeBase64.MatchString(text):
		return "base64"
	case likeHex.MatchString(text):
		return "hex"
	}
	return ""
}

// CutPath is strings.Cut for text that starts with a path: it passes over what
// stands in the path's brackets, parentheses and quotes.
func CutPath(text, separator string) (before, after string, found bool) {
	open := 0
	for i := 0; i < len(text); i++ {
		if open == 0 && strings.HasPrefix(text[i:], separator) {
			return text[:i], text[i+len(separator):], true
		}
		switch text[i] {
		case '[', '(':
			open++
		case ']', ')':
			open = max(open-1, 0)
		case '"':
			_, size, _ := Unquote(text[i:]) // the path's parser reports a bad string
			i += max(size-1, 0)
		}
	}
	return text, "", false
}

// CutLastStep divides the path of one place at its last dot. Without one, holder is "".
func CutLastStep(path string) (holder, step string) {
	for step = path; ; {
		_, after, found := CutPath(step, ".")
		if !found {
			return strings.TrimSuffix(path[:len(path)-len(step)], "."), step
		}
		step = after
	}
}

// MayBeOctal reports whether text is an integer such as 0644, which has one value in decimal and another in octal.
// Text format and YAML 1.1 read it as octal, and YAML 1.2 as decimal. 007 and 089 leave no such doubt.
func MayBeOctal(text string) bool {
	digits, padded := strings.CutPrefix(strings.TrimLeft(text, "+-"), "0")
	if !padded {
		return false
	}
	digits = strings.TrimLeft(strings.ReplaceAll(digits, "_", ""), "0")
	return len(digits) > 1 && strings.Trim(digits, "01234567") == ""
}
