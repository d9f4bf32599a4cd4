package get

import (
	"bytes"
	"fmt"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/strs"
)

// table has a row for each match, as CSV or as a JSON object. From its first row on, it is safe
// for concurrent use.
type table struct {
	printer *printer
	columns []*column
	spreads []*spread
	// separator parts the cells of CSV.
	separator byte
	// guarded sums that of the rows.
	guarded atomic.Int64
}

// newTable returns the table that the arguments of --column describe.
func newTable(args []string, printer *printer, separator byte) *table {
	t := &table{printer: printer, separator: separator}
	for _, arg := range args {
		c := newColumn(printer.reader, arg)
		t.columns = append(t.columns, c)
		if c.name == spreadName {
			t.spreads = append(t.spreads, newSpread(c, printer.reader))
		}
	}
	return t
}

// check tries the columns on what rows matches in records of a type, as far as that is known.
func (t *table) check(record *dynamic.Type, rows *feed.Path) error {
	for _, c := range t.columns {
		if err := t.checkColumn(c, record, rows); err != nil {
			return err
		}
	}
	for _, s := range t.spreads {
		if typ := feed.TypeOf(rows.Prototype); typ != nil {
			if err := s.maps.Prepare(typ); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *table) checkColumn(c *column, record *dynamic.Type, rows *feed.Path) error {
	v := rows.Prototype
	if _, _, searches := strs.CutPath(rows.String(), ".."); c.up > 0 {
		path, ok := holderPath(rows.String(), c.up)
		if !ok && !searches {
			return fmt.Errorf("--column %s: nothing lies that far above %s", c.text, rows)
		}
		v = dynamic.Value{}
		if holder, err := t.printer.reader.Compile(record, path); err == nil && !searches {
			v = holder.Prototype
		}
	}
	switch {
	case c.fromRecord:
		return c.paths.Prepare(record)
	case c.isMatch():
		return c.check(v)
	case !v.IsValid():
		return nil
	case feed.IsWhole(v):
		return fmt.Errorf("%s is a whole list or map, and --column needs a message for each row\n  Try %[1]s[*]", rows)
	case !feed.IsMessage(v):
		return fmt.Errorf("%s is of type %s, which has no fields for --column\n  The column . is the match itself, and ^.NAME is a field beside it", rows, feed.TypeName(v))
	}
	return c.paths.Prepare(feed.TypeOf(v))
}

// cells calls use with the values of each column in a row.
func (t *table) cells(from *source, warn func(console.Warning), use func(*column, []datum) error) (err error) {
	if err := t.checkKeys(from); err != nil {
		return err
	}
	data := make([]datum, 0, 1)
	for _, c := range t.columns {
		data, err = c.read(data[:0], from, warn)
		if err != nil {
			return err
		}
		if len(data) > 0 && !c.filled.Load() {
			c.filled.Store(true)
		}
		if err := use(c, data); err != nil {
			return err
		}
	}
	return nil
}

// names returns those of the columns, after those of the cells that come before them.
func (t *table) names(before []string) []string {
	for _, c := range t.columns {
		before = append(before, c.name)
	}
	return before
}

// line returns a row of CSV that begins with some text. fill, unless it is nil, adds the rest.
func (t *table) line(texts []string, fill func(*row) error) (_ []byte, err error) {
	r := &row{raw: t.printer.raw, separator: t.separator}
	for _, text := range texts {
		r.text(text)
	}
	if fill != nil {
		err = fill(r)
	}
	t.guarded.Add(r.guarded)
	return r.end(), err
}

// csv returns the line of a match, given the cells before the columns.
func (t *table) csv(from *source, before []string, warn func(console.Warning)) ([]byte, error) {
	return t.line(before, func(r *row) error {
		return t.cells(from, warn, func(c *column, data []datum) error { return t.printer.cell(r, c, data, warn) })
	})
}

// object returns the row of a match as JSON, given the members before the columns.
func (t *table) object(from *source, before []byte, warn func(console.Warning)) ([]byte, error) {
	out := bytes.NewBuffer(append([]byte{'{'}, before...))
	err := t.cells(from, warn, func(c *column, data []datum) error {
		out.Write(appendText(out.AvailableBuffer(), c.name))
		out.WriteByte(':')
		err := t.printer.data(out, c, data, "null", warn)
		out.WriteByte(',')
		return err
	})
	return append(out.Bytes()[:out.Len()-1], '}'), err
}

// appendText appends a JSON string.
func appendText(out []byte, text string) []byte {
	return strs.AppendJSON(out, strings.ToValidUTF8(text, "\ufffd"))
}

// warn tells what a reader of the finished table may not notice.
func (t *table) warn(con *console.Console) {
	const empty = "the column %s is empty in every row"
	for _, c := range t.columns {
		if !c.filled.Load() {
			con.Warnf(empty, c.name)
		}
	}
	for _, s := range t.spreads {
		if len(s.keys) == 0 {
			con.Warnf(empty, spreadName+"="+s.text)
		}
	}
	if n := t.guarded.Load(); n > 0 {
		con.Warnf("%s got a leading ', so that a spreadsheet does not take the text for a formula\n  For a database or a program, give -r, which leaves text as it is.", strs.Count(n, "cell"))
	}
}

// cell adds to r what a column has matched: nothing, one value, or several as a JSON array.
func (p *printer) cell(r *row, c *column, data []datum, warn func(console.Warning)) error {
	if len(data) != 1 || c.isList() {
		var text bytes.Buffer
		err := p.data(&text, c, data, "", warn)
		r.literal(text.String())
		return err
	}
	var (
		v            = data[0].value
		text, isText = data[0].computed, data[0].isText
		err          error
	)
	if v.IsValid() {
		text, isText, err = p.bare(v, warn)
	}
	if !isText || isNumeric(v) {
		r.literal(text)
		return err
	}
	if !p.raw && p.isBase64(v) && looksLikeText(v) {
		warn(console.Warning{Format: "the column %s holds bytes, and so is base64; for text, give -r, or make it %s", Args: []any{c.name, asString(c.expr)}})
	}
	r.text(text)
	return err
}

// data writes the same as JSON, with none in the place of nothing.
func (p *printer) data(out *bytes.Buffer, c *column, data []datum, none string, warn func(console.Warning)) error {
	if len(data) == 0 {
		out.WriteString(none)
		return nil
	}
	array := len(data) > 1 || c.isList()
	for i, d := range data {
		if array {
			out.WriteByte("[,"[min(i, 1)])
		}
		switch {
		case d.value.IsValid():
			if err := p.json(out, d.value, warn); err != nil {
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
