package show

import "bytes"

// Class is what a piece of output is. Each is a control character, so that it can
// mark its piece, up to a zero byte, in text that may yet be moved or taken back.
type Class byte

// The classes, which inspect.Highlight documents.
const (
	Name Class = iota + 0x10
	Unknown
	Number
	String
	Bytes
	Keyword
	Remark
	Omitted
	Masked
	Changed
	Added
	Removed
)

var classNames = [...]string{
	"name", "unknown", "number", "string", "bytes", "keyword", "remark", "omitted", "masked", "changed", "added", "removed",
}

// Highlight gives what to write for a piece of output. It may be nil.
type Highlight func(class, text string) string

// Paint returns what to write for text of the class.
func (h Highlight) Paint(class Class, text string) string {
	if h == nil {
		return text
	}
	return h(classNames[class-Name], text)
}

// apply paints the pieces that are marked in text.
func (h Highlight) apply(text []byte) (out []byte) {
	for h != nil {
		end := bytes.IndexByte(text, 0)
		if end < 0 {
			return append(out, text...)
		}
		start := end - 1
		for text[start] >= ' ' {
			start--
		}
		out = append(append(out, text[:start]...), h.Paint(Class(text[start]), string(text[start+1:end]))...)
		text = text[end+1:]
	}
	return text
}
