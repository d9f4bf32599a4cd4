package strs

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// This file writes and reads the quoted strings of protobuf's text format, which
// paths use too.

// Quote returns s in double quotes, with printable text kept as it is.
func Quote(s string) string {
	return string(append(AppendEscaped([]byte{'"'}, s, true), '"'))
}

// Brief is Quote for error messages: it shortens a long s.
func Brief(s string) string {
	const most = 60
	if len(s) <= most {
		return Quote(s)
	}
	return Quote(string(Prefix(UnsafeBytes(s), most))) + "…"
}

// Shorten returns s, or its first bytes and an ellipsis if it has more than most.
func Shorten(s string, most int) string {
	if len(s) <= most {
		return s
	}
	return string(Prefix(UnsafeBytes(s), most)) + "…"
}

// Prefix returns at most size bytes from the start of b, and splits no character.
func Prefix(b []byte, size int) []byte {
	if len(b) <= size {
		return b
	}
	for end := size; end > max(0, size-utf8.UTFMax); end-- {
		if utf8.RuneStart(b[end]) {
			return b[:end]
		}
	}
	return b[:size]
}

// plain marks the bytes that stand for themselves.
var plain = func() (set [256]bool) {
	for c := ' '; c <= '~'; c++ {
		set[c] = c != '"' && c != '\\'
	}
	return set
}()

// plainUntil returns the offset of the first byte from i on that is not plain.
func plainUntil(s string, i int) int {
	// Eight bytes at a time: each term has a high bit set only if some byte is
	// beyond '~', below ' ', a quote or a backslash.
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(s); i += 8 {
		x := binary.LittleEndian.Uint64(UnsafeBytes(s[i:]))
		if (x|(x+ones)|(x-' '*ones)|((x^'"'*ones)-ones)|((x^'\\'*ones)-ones))&highs != 0 {
			break
		}
	}
	for i < len(s) && plain[s[i]] {
		i++
	}
	return i
}

// AppendEscaped appends s with escapes and without quotes. Beyond ASCII it keeps
// printable characters if text is set, and escapes every byte otherwise.
func AppendEscaped(out []byte, s string, text bool) []byte {
	from := 0
	for i := plainUntil(s, 0); i < len(s); i = plainUntil(s, i) {
		c := s[i]
		if text && c >= utf8.RuneSelf {
			if r, size := utf8.DecodeRuneInString(s[i:]); size > 1 && unicode.IsGraphic(r) {
				i += size
				continue
			}
		}
		out = append(out, s[from:i]...)
		switch c {
		case '"', '\\':
			out = append(out, '\\', c)
		case '\n':
			out = append(out, `\n`...)
		case '\r':
			out = append(out, `\r`...)
		case '\t':
			out = append(out, `\t`...)
		default:
			out = append(out, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		}
		i++
		from = i
	}
	return append(out, s[from:]...)
}

// Unquote reads the string at the start of s, whose first byte is its quote. It returns the
// string and how much of s it took, or an error and where in s it is.
func Unquote(s string) (string, int, error) {
	var out []byte
	for i := 1; i < len(s); {
		switch s[i] {
		case s[0]:
			return string(out), i + 1, nil
		case '\\':
			value, size := Unescape(s[i+1:])
			if size == 0 {
				_, size = utf8.DecodeRuneInString(s[i+1:])
				return "", i, fmt.Errorf(`%s is not a valid escape; write \\ for a backslash`, s[i:i+1+size])
			}
			out = append(out, value...)
			i += 1 + size
		default:
			out = append(out, s[i])
			i++
		}
	}
	return "", 0, errors.New("the string has no closing quote")
}

// Unescape reads what follows a backslash. A size of 0 means it is no escape.
func Unescape(s string) (value string, size int) {
	if s == "" {
		return "", 0
	}
	if i := strings.IndexByte(`abfnrtv?\'"`, s[0]); i >= 0 {
		return "\a\b\f\n\r\t\v?\\'\""[i : i+1], 1
	}
	switch s[0] {
	case 'x', 'X':
		if n, size := digits(s[1:], 16, 2); size > 0 {
			return string([]byte{byte(n)}), 1 + size
		}
	case 'u':
		if n, size := digits(s[1:], 16, 4); size == 4 && !utf16.IsSurrogate(n) {
			return string(n), 5
		}
	case 'U':
		if n, size := digits(s[1:], 16, 8); size == 8 && utf8.ValidRune(n) {
			return string(n), 9
		}
	default:
		if n, size := digits(s, 8, 3); size > 0 && n <= 0xff {
			return string([]byte{byte(n)}), size
		}
	}
	return "", 0
}

// digits reads the longest number of at most the given length that starts s.
func digits(s string, base, most int) (n rune, size int) {
	for size = min(most, len(s)); size > 0; size-- {
		if n, err := strconv.ParseUint(s[:size], base, 31); err == nil {
			return rune(n), size
		}
	}
	return 0, 0
}

// Abridge returns s, or its two ends around an ellipsis if it has more than most bytes.
func Abridge(s string, most int) string {
	if len(s) <= most {
		return s
	}
	return strings.ToValidUTF8(s[:most/2]+"…"+s[len(s)-most/2:], "")
}

// LongestPath is as much of a path as an error shows, since a map's key may have any length.
const LongestPath = 300
