package query

import (
	"bytes"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/dynamic"
)

// Column is a column of CSV. It is safe for concurrent use.
type Column struct {
	Name, Expr string
	filled     atomic.Bool
}

// NewColumn reads "PATH" or "NAME=PATH". A path has = only inside brackets.
func NewColumn(arg string) *Column {
	if name, expr, named := strings.Cut(arg, "="); named && !strings.Contains(name, "[") {
		return &Column{Name: name, Expr: expr}
	}
	return &Column{Name: arg, Expr: arg}
}

// Filled reports whether the column has had a value in any row.
func (c *Column) Filled() bool { return c.filled.Load() }

// Present appends what p matches in the message to values. It leaves out a
// default that stands for no value: that of an unset field which has presence,
// and that of any field in an unset message.
func (p *Path) Present(values []dynamic.Value, message *dynamic.Message, warn func(Warning)) ([]dynamic.Value, error) {
	watched := p.Watch(warn, nil)
	for match, err := range message.Select(watched) {
		if err != nil {
			return nil, err
		}
		if p.strict.Many() || p.isPresent(message, &match) {
			values = append(values, match.Value)
		}
	}
	return values, nil
}

// isPresent is for a path to one place, which has just been read without error.
func (p *Path) isPresent(message *dynamic.Message, match *dynamic.Match) bool {
	if set, _ := message.HasField(bridge.Path(p.lenient)); set {
		return true
	}
	f := bridge.Value(&match.Value).Field
	parent, nested := strings.CutSuffix(match.Path(), "."+f.Name)
	if f.Presence || !nested {
		return !f.Presence
	}
	set, _ := message.HasField(parent)
	return set
}

// Cell adds to row what a column has matched: nothing, one value, or several
// as a JSON array.
func (p *Printer) Cell(row *output.Row, c *Column, values []dynamic.Value, warn func(Warning)) error {
	if len(values) > 0 && !c.Filled() {
		c.filled.Store(true)
	}
	if len(values) != 1 {
		return p.array(row, values, warn)
	}
	v := bridge.Value(&values[0])
	text, wasString, err := p.bare(v, warn)
	// NaN and -Infinity are strings to JSON, but no text of the user's.
	if kind := v.Field.Kind; !wasString || kind == protoreflect.FloatKind || kind == protoreflect.DoubleKind {
		row.Literal(text)
		return err
	}
	if !p.Raw && p.isBase64(v) && looksLikeText(v.Bytes()) {
		warn(Warning{"the column %s holds bytes, and so is base64; for text, give -r, or make it %s", []any{c.Name, asString(c.Expr)}})
	}
	row.Text(text)
	return err
}

func (p *Printer) array(row *output.Row, values []dynamic.Value, warn func(Warning)) error {
	var text bytes.Buffer
	separator := byte('[')
	for i := range values {
		text.WriteByte(separator)
		if err := p.json(&text, bridge.Value(&values[i]), warn); err != nil {
			return err
		}
		separator = ','
	}
	if len(values) > 0 {
		text.WriteByte(']')
	}
	row.Literal(text.Bytes())
	return nil
}

func looksLikeText(data []byte) bool {
	return len(data) > 0 && utf8.Valid(data) && !bytes.ContainsFunc(data, unicode.IsControl)
}

func asString(column string) string {
	if column == "." {
		return "the path with .as(string) at its end"
	}
	return column + ".as(string)"
}
