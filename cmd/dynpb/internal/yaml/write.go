package yaml

import (
	"bufio"
	"encoding/json"
	"io"
	"strings"

	goyaml "go.yaml.in/yaml/v4"
)

// Write writes one JSON value as a document in block style, in the same order.
//
// The library would hold a kilobyte for each value until the document ends. So this file
// indents the keys and dashes as they come, and asks the library only how to write a string.
func Write(out io.Writer, text []byte) error {
	w := writer{tokens: tokensOf(text), out: bufio.NewWriter(out)}
	w.value(0, false)
	w.print("\n")
	if w.err != nil {
		return w.err
	}
	return w.out.Flush()
}

type writer struct {
	tokens *json.Decoder
	out    *bufio.Writer
	err    error
}

func (w *writer) print(pieces ...string) {
	for _, piece := range pieces {
		_, _ = w.out.WriteString(piece) // Flush returns the error
	}
}

func (w *writer) next() (token json.Token) {
	if w.err == nil {
		token, w.err = w.tokens.Token()
	}
	return token
}

// value writes what follows a colon, a dash and its space, or the start of the document. indent
// is that of the keys if the value is a mapping.
func (w *writer) value(indent int, afterColon bool) {
	token := w.next()
	bracket, opens := token.(json.Delim)
	if opens && w.tokens.More() {
		w.block(bracket == '{', indent, afterColon)
		return
	}
	if afterColon {
		w.print(" ")
	}
	switch text, isString := token.(string); {
	case opens:
		closer, _ := w.next().(json.Delim)
		w.print(bracket.String(), closer.String())
	case !isString:
		w.print(literal(token))
	case isPlain(text):
		w.print(text)
	case strings.Trim(text, "-0123456789") == "": // as every 64-bit integer is
		w.print(`"`, text, `"`)
	default:
		w.print(strings.TrimPrefix(w.render(max(indent-2, 0), goyaml.SequenceNode, scalarNode(text)), "- "))
	}
}

func (w *writer) block(isMapping bool, indent int, afterColon bool) {
	if afterColon && !isMapping {
		indent -= 2 // dashes stand right below their key
	}
	newLine := "\n" + strings.Repeat(" ", indent)
	for first := true; w.err == nil && w.tokens.More(); first = false {
		if afterColon || !first {
			w.print(newLine)
		}
		if isMapping {
			w.key(indent)
		} else {
			w.print("- ")
		}
		w.value(indent+2, isMapping)
	}
	w.next()
}

func (w *writer) key(indent int) {
	if name, _ := w.next().(string); isPlain(name) && len(name) <= 128 { // a longer key needs "?"
		w.print(name, ":")
	} else {
		w.print(strings.TrimSuffix(w.render(indent, goyaml.MappingNode, scalarNode(name), scalarNode(nil)), " null"))
	}
}

// render has the library write a collection of one item, which starts at the indent.
func (w *writer) render(indent int, kind goyaml.Kind, content ...*goyaml.Node) string {
	text, err := dumpAt(&goyaml.Node{Kind: kind, Content: content}, "\n", indent)
	if w.err == nil {
		w.err = err
	}
	return text
}

// isPlain reports whether text surely needs no quotes, as most names and words do not.
func isPlain(text string) bool {
	for i, c := range []byte(text) {
		isLetter := 'a' <= c|0x20 && c|0x20 <= 'z'
		if !isLetter && (i == 0 || strings.IndexByte("0123456789_./+=-", c) < 0) {
			return false
		}
	}
	if len(text) > len("false") {
		return true
	}
	word := strings.ToLower(text)
	return words[word] == "" && len(word) > 1 && word != "null"
}
