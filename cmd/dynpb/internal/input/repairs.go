package input

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"sync"
	"unicode"

	"github.com/klauspost/compress/flate"

	"github.com/dynpb/dynpb/dynamic"
)

// This file names what has been done to an input, where no flag undoes it.

// repair undoes one change to data, and says what that was. It returns nil if it does not apply.
type repair func(data []byte) (repaired []byte, cause string)

// cause returns that of the first repair after which the input reads as the type, or "".
func (a *advisor) cause() string {
	raw, size, whole := a.source.again()
	if !whole || size > trialSize {
		return ""
	}
	data, _ := io.ReadAll(raw) // a part will not read
	repairs := []repair{escapesAsBytes, withoutQuotes}
	if a.grade(data) < mostlyKnown {
		repairs = append(repairs, asLatin1)
	}
	if !IsMessage(data) {
		repairs = append(repairs, fromCompression, inflated)
	}
	for _, repair := range repairs {
		repaired, cause := repair(data)
		if len(repaired) == 0 {
			continue
		}
		r := (&advisor{source: a.source, typ: a.typ, repaired: repaired}).best()
		if r != nil && r.Format == dynamic.Binary && r.grade >= mostlyKnown && r.damage == nil && r.strays == 0 {
			return cause
		}
	}
	return ""
}

const ambiguousEscapes = `An escape from \u0080 to \u00ff may be one byte, as when JSON holds bytes as Latin-1, but --encoding escaped ` +
	`takes it for two, in UTF-8. If bytes are meant, first write \x for each \u00.`

var (
	highEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\u00[89a-fA-F]`) })
	// otherEscape shows a writer that has another way to spell a byte, or one that spells characters.
	otherEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\([x0-7U]|u[^0]|u0[^0])`) })
	quotedWord  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(?:b?'([\w+/=-]+)'|b"([\w+/=-]+)")\r?$`) })
)

func hasAmbiguousEscapes(text []byte) bool {
	if !bytes.Contains(text, []byte(`\u00`)) {
		return false
	}
	text = bytes.ReplaceAll(text, []byte(`\\`), nil)
	return highEscape().Match(text) && !otherEscape().Match(text)
}

func escapesAsBytes(data []byte) ([]byte, string) {
	if !hasAmbiguousEscapes(data) {
		return nil, ""
	}
	return bytes.ReplaceAll(data, []byte(`\u00`), []byte(`\x`)), "This is a string literal. " + ambiguousEscapes
}

func withoutQuotes(data []byte) ([]byte, string) {
	if first, _, _ := bytes.Cut(data, []byte("\n")); !quotedWord().Match(first) {
		return nil, ""
	}
	return quotedWord().ReplaceAll(data, []byte("$1$2")), "This is base64 or hex inside a literal, as Python prints it. Take off the quotes, and any b before them."
}

func asLatin1(data []byte) ([]byte, string) {
	var narrow []byte
	for _, r := range string(data) {
		if r > unicode.MaxLatin1 {
			return nil, ""
		}
		narrow = append(narrow, byte(r))
	}
	if len(narrow) == len(data) {
		return nil, ""
	}
	return narrow, "This was taken for text in Latin-1 and saved as UTF-8. To undo that: iconv -f UTF-8 -t LATIN1"
}

func fromCompression(data []byte) ([]byte, string) {
	for _, magic := range []string{gzipMagic, zstdMagic, snappyMagic} {
		if at := bytes.Index(data[:min(len(data), maxHeader+len(magic))], []byte(magic)); at > 0 {
			return data[at:], fmt.Sprintf("Compressed data starts at byte %d, and --skip-bytes counts only inside that. To cut off what comes before: tail -c +%d", at, at+1)
		}
	}
	return nil, ""
}

func inflated(data []byte) ([]byte, string) {
	src := bytes.NewReader(data)
	content, err := io.ReadAll(io.LimitReader(flate.NewReader(src), trialSize))
	if err != nil || src.Len() > 0 {
		return nil, ""
	}
	return content, "This is raw deflate, with no gzip or zlib header, which dynpb does not read. Unpack it first."
}
