package layout

import (
	"strconv"
	"strings"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/json"
	"github.com/dynpb/dynpb/internal/encoding/text"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// node is something to be added to a document, in tokens that have no layout yet.
type node struct {
	// name is as it is written, or "" for an element.
	name string
	// opener is the bracket around the children, or 0 for a scalar, which is text.
	opener   byte
	text     string
	children []node
}

func (n *node) holdsMessages() bool { return len(n.children) > 0 && n.children[0].opener != 0 }

// isPayload reports whether n is the payload of an expanded Any in text format. Python's parser accepts no
// separator after a payload.
func (n *node) isPayload() bool {
	return strings.HasPrefix(n.name, "[") && strings.Contains(n.name, "/")
}

// print returns one value of f as the format's writer has it, in the style for the offset.
func (s *splicer) print(at int, f *wire.Field, v value, depth wire.Depth) (node, error) {
	return s.printWith(s.optionsAt(at), at, f, v, depth)
}

func (s *splicer) printWith(options encoding.WriteOptions, at int, f *wire.Field, v value, depth wire.Depth) (node, error) {
	write := text.WriteValue
	if s.JSON {
		write = json.WriteValue
	}
	printed, err := write(f, v.bits, v.data, depth, options)
	if err != nil {
		return node{}, err
	}
	return s.nodeOf(at, printed, encoding.Item{End: len(printed)}, f.Message), nil
}

// nodeOf parses printed text into a node. In text format it needs the message's type t to tell which fields are
// lists. t is nil if the type is unknown.
func (s *splicer) nodeOf(at int, printed []byte, item encoding.Item, t *wire.Table) node {
	n := node{name: string(printed[item.Start:item.NameEnd])}
	switch printed[item.Value] {
	case '[':
		n.opener = '['
	case '{', '<':
		n.opener = '{'
	default:
		n.text = string(printed[item.Value:item.End])
		return n
	}
	var items []encoding.Item
	s.parse(printed, item.Value, func(item encoding.Item) { items = append(items, item) })
	for len(items) > 0 {
		f := s.fieldOf(t, items[0].Name)
		if !f.Repeated {
			n.children, items = append(n.children, s.nodeOf(at, printed, items[0], f.Message)), items[1:]
			continue
		}
		list := node{name: f.TextName, opener: '['}
		for ; len(items) > 0 && items[0].Name == f.TextName; items = items[1:] {
			element := s.nodeOf(at, printed, items[0], f.Message)
			element.name = ""
			list.children = append(list.children, element)
		}
		n.children = append(n.children, s.repeat(at, list)...)
	}
	return n
}

// fieldOf returns the field that a name means in text format for the type t. If there is none, it returns a
// singular stand-in.
func (s *splicer) fieldOf(t *wire.Table, name string) *wire.Field {
	if s.JSON || t == nil {
		return &unknownField
	}
	if m, ok := encoding.NamesOf(t).Text.Get(strs.UnsafeBytes(name)); ok {
		return m.Field
	}
	if t.WellKnown == wire.Any {
		if inner, _ := t.Schema.ByURL(strings.Trim(name, "[]")); inner != nil {
			return inner.Self
		}
	}
	return &unknownField
}

var unknownField wire.Field

// repeat returns a named list as it is, or as one field for each element, if that is how the document writes lists
// near the offset.
func (s *splicer) repeat(at int, list node) []node {
	if s.JSON || s.habitsOnce().lists(list.holdsMessages()).Near(at, false) {
		return []node{list}
	}
	for i := range list.children {
		list.children[i].name = list.name
	}
	return list.children
}

// scalarOf returns the field inside f if f is a wrapper in JSON, where a wrapper is written as its value. Otherwise
// it returns f.
func (s *splicer) scalarOf(f *wire.Field) *wire.Field {
	if s.JSON && f.Message != nil && f.Message.WellKnown == wire.Wrapper {
		return f.Message.Fields[0]
	}
	return f
}

// optionsLike returns the options that write a value of f as the item's value is written.
func (s *splicer) optionsLike(item *encoding.Item, f *wire.Field) encoding.WriteOptions {
	options, old := s.optionsAt(item.End), s.view(item.Value, item.End)
	f = s.scalarOf(f)
	if s.JSON && old != "null" && f.Class.IsInteger() {
		options.Int64Numbers = old[0] != '"'
		options.EnumNumbers = old[0] != '"' && (options.EnumNumbers || isNamed(f, old))
	}
	return options
}

// isNamed reports whether a token is a number for which f's enum has a name. If so, the author chose to write the
// number.
func isNamed(f *wire.Field, token string) bool {
	n, err := strconv.ParseInt(token, 0, 32)
	return err == nil && f.Enum != nil && f.Enum.Name(uint64(n)) != ""
}

// spellLike returns the token for v, a value of f, in the manner of the token old.
func (s *splicer) spellLike(f *wire.Field, v value, token, old string) string {
	f = s.scalarOf(f)
	switch {
	case s.JSON:
		quotedNumber := len(old) > 2 && old[0] == '"' && encoding.IsDigit(old[len(old)-2])
		if f.Class.IsNumber() && f.Enum == nil && quotedNumber && token[0] != '"' {
			return `"` + token + `"`
		}
		if f.Class == wire.Bytes && strings.ContainsAny(old, "-_") {
			return toURLSafe.Replace(token)
		}
	case old[0] == '\'':
		return requote(token, '\'')
	case isNamed(f, old):
		return strconv.FormatInt(int64(v.bits), 10)
	case f.Class == wire.Bool:
		for _, pair := range [][2]string{{"False", "True"}, {"f", "t"}, {"0", "1"}} {
			if old == pair[0] || old == pair[1] {
				return pair[v.bits]
			}
		}
	}
	return token
}

var toURLSafe = strings.NewReplacer("+", "-", "/", "_")

var toSingleQuotes = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `\'`, `\'`, `'`, `\'`)

// requote changes a token of text format to single quotes, if quote is a single quote and the token is one string
// in double quotes.
func requote(token string, quote byte) string {
	if quote != '\'' || !strings.HasPrefix(token, `"`) {
		return token
	}
	if _, size, err := strs.Unquote(token); err != nil || size < len(token) {
		return token
	}
	return "'" + toSingleQuotes.Replace(token[1:len(token)-1]) + "'"
}
