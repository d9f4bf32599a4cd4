package form

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Spelling is how a program writes an encoding. The zero value is dynpb's own way.
type Spelling struct {
	// Open and Close lie around a value, Separator between its bytes, and Prefix before
	// the hex digits of each. They count only if HasShape.
	Open, Close, Separator, Prefix string
	HasShape                       bool

	Upper    bool // hex digits
	Short    bool // hex numbers, without a leading zero
	Signed   bool // numbers
	URLSafe  bool // base64
	Unpadded bool // base64
}

// The starts of values. In each, the first group is what opens one.
var starts = sync.OnceValue(func() map[Encoding]*regexp.Regexp {
	const number = `-?(?:(0x)[[:xdigit:]]+|\d+)`
	return map[Encoding]*regexp.Regexp{
		Base64:  regexp.MustCompile(`(?m)^([ \t]*"?)[\w+/-]`),
		Hex:     regexp.MustCompile(`(?m)^([ \t]*"?)(0[xX]|\\x)?[[:xdigit:]]{2}(?:([ \t,:-]*)(0[xX]|\\x)?([[:xdigit:]]))?`),
		Decimal: regexp.MustCompile(`(?m)^((?:uint8|[^\d\r\n-])*)` + number + `(?:([ \t,;]+(?:\(byte\) *)?)[\d-])?`),
		Escaped: regexp.MustCompile(`\A\s*?([ \t]*(?:\[\]byte\(|\[\]uint8\(|bytearray\(b|bytes\(b|[bB])?["'])`),
	}
})

var (
	lineBreak   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\[{])\s*\n\s*`) })
	shortNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`0x[[:xdigit:]]\b`) })
	highNumber  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[^-\w])(12[89]|1[3-9]\d|2\d\d)\b`) })
	upperEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\x\d?[A-F]`) })
)

// Like returns s with what text shows of its spelling. What it does not show stays, such as
// the alphabet of base64 that has only letters.
func (s Spelling) Like(encoding Encoding, text []byte) Spelling {
	const enough = 1 << 10 // to show all but what depends on a rare byte
	start := string(text[:min(len(text), enough)])
	if encoding == Decimal {
		start = lineBreak().ReplaceAllString(start, "$1")
	}
	parts := starts()[encoding].FindStringSubmatch(start)
	switch {
	case parts != nil:
		s.Open, s.Close, s.HasShape = parts[1], closerOf(parts[1]), true
	case encoding == Escaped && strings.TrimSpace(start) != "":
		s.Open, s.Close, s.HasShape = "", "", true
	default:
		return s
	}
	switch encoding {
	case Base64:
		s.URLSafe = bytes.ContainsAny(text, "-_") || s.URLSafe && !bytes.ContainsAny(text, "+/")
		s.Unpadded = !bytes.Contains(text, []byte("=")) && (s.Unpadded || lacksPadding(text))
	case Hex:
		s.Prefix = parts[2]
		if hasSecond := parts[5] != ""; hasSecond {
			s.Separator, s.Prefix = parts[3], parts[4]
			if s.Prefix == "" {
				s.Open += parts[2]
			}
		}
		s.Upper = bytes.ContainsAny(text, "ABCDEF") || s.Upper && !bytes.ContainsAny(text, "abcdef")
		if s.Prefix == "" && strings.TrimSpace(s.Open) == "" {
			return Spelling{} // bare digits have one output, on which scripts rely
		}
	case Decimal:
		s.Prefix = parts[2]
		if parts[3] != "" || s.Separator == "" {
			s.Separator = cmp.Or(parts[3], ", ")
		}
		s.Upper, s.Short = bytes.ContainsAny(text, "ABCDEF"), shortNumber().MatchString(start)
		s.Signed = bytes.Contains(text, []byte("-")) || (s.Signed || strings.Contains(s.Open, "new byte")) && !highNumber().MatchString(start)
	case Escaped:
		s.Prefix, s.Upper = "", upperEscape().MatchString(start)
		if isPython := strings.HasSuffix(s.Open, "'"); isPython || bytes.Contains(text, []byte(`\x`)) {
			s.Prefix = `\x`
		}
	}
	return s
}

// lacksPadding reports whether base64 ends inside a group of four.
func lacksPadding(text []byte) bool {
	size := 0
	for word := range bytes.FieldsSeq(text) {
		size += len(bytes.Trim(word, `"`))
	}
	return size%4 != 0
}

// closerOf closes the brackets and the quote that are left open.
func closerOf(open string) string {
	var closers []byte
	for _, c := range []byte(open) {
		if last := len(closers) - 1; last >= 0 && closers[last] == c {
			closers = closers[:last]
		} else if i := strings.IndexByte(`([{"'`, c); i >= 0 {
			closers = append(closers, `)]}"'`[i])
		}
	}
	slices.Reverse(closers)
	return string(closers)
}
