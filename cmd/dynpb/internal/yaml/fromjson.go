package yaml

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	goyaml "go.yaml.in/yaml/v4"

	"github.com/dynpb/dynpb/internal/strs"
)

// This file turns JSON into the library's nodes, and has the library write them.

// dumpAt writes a node that starts at the indent, with no line break at its end.
func dumpAt(n *goyaml.Node, newline string, indent int) (string, error) {
	text, err := goyaml.Dump(n, goyaml.WithLineWidth(-1), goyaml.WithQuotePreference(goyaml.QuoteDouble))
	return strings.ReplaceAll(strings.TrimSuffix(string(text), "\n"), "\n", newline+strings.Repeat(" ", indent)), err
}

func tokensOf(text []byte) *json.Decoder {
	tokens := json.NewDecoder(bytes.NewReader(text))
	tokens.UseNumber()
	return tokens
}

// parseJSON gives each mapping and sequence its JSON text as its Value, by which they compare.
func parseJSON(text []byte) (*goyaml.Node, error) {
	return nextNode(tokensOf(text), strs.UnsafeString(text))
}

func nextNode(tokens *json.Decoder, text string) (*goyaml.Node, error) {
	token, err := tokens.Token()
	if err != nil {
		return nil, err
	}
	bracket, opens := token.(json.Delim)
	if !opens {
		return scalarNode(token), nil
	}
	n, start := &goyaml.Node{Kind: goyaml.SequenceNode}, tokens.InputOffset()-1
	if bracket == '{' {
		n.Kind = goyaml.MappingNode
	}
	for tokens.More() {
		child, err := nextNode(tokens, text)
		if err != nil {
			return nil, err
		}
		n.Content = append(n.Content, child)
	}
	_, err = tokens.Token()
	n.Value = text[start:tokens.InputOffset()]
	return n, err
}

func scalarNode(token json.Token) *goyaml.Node {
	text, isString := token.(string)
	if !isString {
		return &goyaml.Node{Kind: goyaml.ScalarNode, Value: literal(token)}
	}
	n := &goyaml.Node{Kind: goyaml.ScalarNode, Tag: "!!str", Value: text}
	// The rarer line breaks are written as escapes, so that lines can be indented one by one.
	if mistakable.MatchString(text) || strings.ContainsAny(text, "\u0085\u2028\u2029") {
		n.Style = goyaml.DoubleQuotedStyle
	}
	return n
}

// literal returns the YAML of a number, a bool or null.
func literal(token json.Token) string {
	switch x := token.(type) {
	case bool:
		return strconv.FormatBool(x)
	case json.Number:
		if !strings.Contains(string(x), ".") { // YAML 1.1 takes 1e-7 for text
			return strings.Replace(string(x), "e", ".0e", 1)
		}
		return string(x)
	}
	return "null"
}

// mistakable matches the text that some parser would take for another type if it had no quotes.
// Many still follow YAML 1.1, in which no is false and 1:30 is ninety.
var mistakable = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|=|<<|[-+]?[\d_]+(:[\d_]+)*(\.[\d_]*)?(e[-+]?\d+)?|[-+]?0[xob][\w]+|[-+]?\.[\d_]+(e[-+]?\d+)?|\d{4}-\d\d?-\d\d?([t\s].*)?)$`)
