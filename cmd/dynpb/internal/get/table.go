package get

import (
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/strs"
)

// table is CSV with a row for each match. From header on, it is safe for concurrent use.
type table struct {
	printer   *printer
	columns   []*column
	separator byte
	// paths holds the columns' paths, by the type of the match.
	paths   *feed.PerType[[]*feed.Path]
	spreads []*spread
	// needsMessage is set if a column looks inside the match.
	needsMessage bool
	// guarded sums that of the rows.
	guarded atomic.Int64
}

// newTable returns the table that the arguments of --column describe. Its cells
// are parted by commas, or else by tabs.
func newTable(args []string, printer *printer, tabs bool) *table {
	t := &table{printer: printer, separator: ','}
	if tabs {
		t.separator = '\t'
	}
	t.paths = &feed.PerType[[]*feed.Path]{Make: t.compile}
	for _, arg := range args {
		c := newColumn(arg)
		t.columns, t.needsMessage = append(t.columns, c), t.needsMessage || !c.isMatch()
		if c.name == spreadName {
			t.spreads, t.needsMessage = append(t.spreads, newSpread(c, printer.reader)), true
		}
	}
	return t
}

// check tries the columns on the type of what rows matches, where that is known.
func (t *table) check(rows *feed.Path) error {
	v := rows.Prototype
	for _, c := range t.columns {
		if err := c.check(v); err != nil && c.isMatch() {
			return err
		}
	}
	switch {
	case !v.IsValid() || !t.needsMessage:
		return nil
	case feed.IsWhole(v):
		return fmt.Errorf("%s is a whole list or map, and --column needs a message for each row\n  Try %[1]s[*]", rows)
	case !feed.IsMessage(v):
		return fmt.Errorf("%s is of type %s, which has no fields for --column\n  The column . is the match itself", rows, feed.TypeName(v))
	}
	return t.paths.Prepare(feed.TypeOf(v))
}

func (t *table) compile(typ *dynamic.Type) ([]*feed.Path, error) {
	var paths []*feed.Path
	for _, c := range t.columns {
		p, err := t.printer.reader.Compile(typ, c.expr)
		if err != nil {
			return nil, console.InPath("--column ", c.expr, err)
		}
		if err := c.check(p.Prototype); err != nil {
			return nil, err
		}
		paths = append(paths, p)
	}
	for _, s := range t.spreads {
		if err := s.maps.Prepare(typ); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// start returns a row that has the cells which come before the columns.
func (t *table) start(cells []string) *row {
	r := &row{raw: t.printer.raw, separator: t.separator}
	for _, cell := range cells {
		r.text(cell)
	}
	return r
}

// header returns the first line, given the names of the cells before the columns.
func (t *table) header(before []string) []byte {
	r := t.start(before)
	for _, c := range t.columns {
		r.text(c.name)
	}
	t.guarded.Add(r.guarded)
	return r.end()
}

// writeRow writes the line of a match in rec, given the cells before the columns.
func (t *table) writeRow(w io.Writer, rec *input.Record, before []string, match dynamic.Value, warn func(console.Warning)) (err error) {
	var (
		r       = t.start(before)
		message *dynamic.Message
		paths   []*feed.Path
		values  = make([]datum, 0, 1)
	)
	if t.needsMessage {
		if message, err = asMessage(match, "fields for --column"); err != nil {
			return err
		}
		if paths, err = t.paths.Get(message.Type()); err != nil {
			return err
		}
		if err := t.checkKeys(rec, message); err != nil {
			return err
		}
	}
	for i, c := range t.columns {
		if c.isMatch() {
			values = c.add(values[:0], match)
		} else {
			values, err = c.inside(values[:0], message, paths[i], warn)
		}
		if err == nil {
			err = t.printer.cell(r, c, values, warn)
		}
		if err != nil {
			return err
		}
	}
	t.guarded.Add(r.guarded)
	_, err = w.Write(r.end())
	return err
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
	if len(data) > 0 && !c.filled.Load() {
		c.filled.Store(true)
	}
	if len(data) != 1 || c.isList() {
		text, err := p.array(data, warn)
		r.literal(text)
		return err
	}
	v := data[0].value
	if !v.IsValid() {
		r.literal(data[0].computed)
		return nil
	}
	text, wasString, err := p.bare(v, warn)
	if !wasString || isNumeric(v) {
		r.literal(text)
		return err
	}
	if !p.raw && p.isBase64(v) && looksLikeText(v) {
		warn(console.Warning{Format: "the column %s holds bytes, and so is base64; for text, give -r, or make it %s", Args: []any{c.name, asString(c.expr)}})
	}
	r.text(text)
	return err
}

// array returns data as a JSON array, or "" if there is none.
func (p *printer) array(data []datum, warn func(console.Warning)) (string, error) {
	var text strings.Builder
	separator := "["
	for _, d := range data {
		text.WriteString(separator + d.computed)
		if d.value.IsValid() {
			if err := p.json(&text, d.value, warn); err != nil {
				return "", err
			}
		}
		separator = ","
	}
	if len(data) > 0 {
		text.WriteByte(']')
	}
	return text.String(), nil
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
