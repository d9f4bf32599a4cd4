package query

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/internal/tree"
)

// Cell adds to row what a column has matched: nothing, one value, or several
// as a JSON array.
func (p *Printer) Cell(row *output.Row, c *Column, values []tree.Value, warn func(Warning)) error {
	if len(values) > 0 && !c.Filled() {
		c.filled.Store(true)
	}
	if len(values) != 1 {
		return p.array(row, values, warn)
	}
	v := &values[0]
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

func (p *Printer) array(row *output.Row, values []tree.Value, warn func(Warning)) error {
	var text bytes.Buffer
	separator := byte('[')
	for i := range values {
		text.WriteByte(separator)
		if err := p.json(&text, &values[i], warn); err != nil {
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
