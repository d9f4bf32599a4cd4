package get

import (
	"bytes"
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file turns what a column has matched into text.

// appendText appends a JSON string.
func appendText(out []byte, text string) []byte {
	return strs.AppendJSON(out, strings.ToValidUTF8(text, "\ufffd"))
}

// cell adds to line what a column has matched: nothing, one value, or several as a JSON array.
func (p *printer) cell(line *csvLine, c *column, data []datum, from *row) error {
	if len(data) != 1 || c.isList {
		var text bytes.Buffer
		err := p.data(&text, c, data, "")
		line.literal(text.String())
		return err
	}
	var (
		v            = data[0].value
		text, isText = data[0].computed, data[0].isText
		err          error
	)
	if v.IsValid() {
		text, isText, err = p.bare(v)
	}
	if !isText || isNumeric(v) {
		line.literal(text)
		return err
	}
	if !p.raw && p.isBase64(v) && looksLikeText(v) {
		p.reader.Warner(from.Record, from.sink)("the column %s holds bytes, and so is base64; for text, give -r, or make it %s", c.name, asString(c.expr))
	}
	return cmp.Or(err, line.text(text))
}

// data writes the same as JSON, with none in the place of nothing.
func (p *printer) data(out *bytes.Buffer, c *column, data []datum, none string) error {
	if len(data) == 0 {
		out.WriteString(none)
		return nil
	}
	array := len(data) > 1 || c.isList
	for i, d := range data {
		if array {
			out.WriteByte("[,"[min(i, 1)])
		}
		switch {
		case d.value.IsValid():
			if err := p.json(out, d.value); err != nil {
				return err
			}
		case d.isText:
			out.Write(appendText(out.AvailableBuffer(), d.computed))
		default:
			out.WriteString(d.computed)
		}
	}
	if array {
		out.WriteByte(']')
	}
	return nil
}

func looksLikeText(v dynamic.Value) bool {
	text, _ := dynamic.As[string](v) // it is bytes
	return text != "" && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

func asString(column string) string {
	if column == "." {
		return "the path with .as(string) at its end"
	}
	return column + ".as(string)"
}
