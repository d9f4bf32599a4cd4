package yaml

import (
	"bytes"
	"encoding/json"
	"io"
	"regexp"
	"strings"

	goyaml "go.yaml.in/yaml/v4"

	"github.com/dynpb/dynpb/internal/strs"
)

// Write writes one JSON value as a document in block style, in the same order.
func Write(w io.Writer, text []byte) error {
	n, err := parseJSON(text)
	if err == nil {
		text, err = dump(n)
	}
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}

func dump(n *goyaml.Node) ([]byte, error) {
	return goyaml.Dump(n, goyaml.WithLineWidth(-1), goyaml.WithQuotePreference(goyaml.QuoteDouble))
}

// parseJSON gives each mapping and sequence its JSON text as its Value, by which they compare.
func parseJSON(text []byte) (*goyaml.Node, error) {
	tokens := json.NewDecoder(bytes.NewReader(text))
	tokens.UseNumber()
	return nextNode(tokens, strs.UnsafeString(text))
}

func nextNode(tokens *json.Decoder, text string) (*goyaml.Node, error) {
	token, err := tokens.Token()
	if err != nil {
		return nil, err
	}
	n := &goyaml.Node{Kind: goyaml.ScalarNode}
	switch x := token.(type) {
	case nil:
		n.Value = "null"
	case bool:
		n.Value = "false"
		if x {
			n.Value = "true"
		}
	case json.Number:
		n.Value = string(x)
		if !strings.Contains(n.Value, ".") { // YAML 1.1 takes 1e-7 for text
			n.Value = strings.Replace(n.Value, "e", ".0e", 1)
		}
	case string:
		n.Tag, n.Value = "!!str", x
		if needsQuotes(x) {
			n.Style = goyaml.DoubleQuotedStyle
		}
	case json.Delim:
		n.Kind = goyaml.SequenceNode
		if x == '{' {
			n.Kind = goyaml.MappingNode
		}
		start := tokens.InputOffset() - 1
		for tokens.More() {
			child, err := nextNode(tokens, text)
			if err != nil {
				return nil, err
			}
			n.Content = append(n.Content, child)
		}
		_, err = tokens.Token()
		n.Value = text[start:tokens.InputOffset()]
	}
	return n, err
}

// mistakable matches the text that some parser would take for another type if it had no quotes.
// Many still follow YAML 1.1, in which no is false and 1:30 is ninety.
var mistakable = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|=|<<|[-+]?[\d_]+(:[\d_]+)*(\.[\d_]*)?(e[-+]?\d+)?|[-+]?0[xob][\w]+|[-+]?\.[\d_]+(e[-+]?\d+)?|\d{4}-\d\d?-\d\d?([t\s].*)?)$`)

func needsQuotes(text string) bool { return mistakable.MatchString(text) }
