package get

import (
	"bytes"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/tree"
)

// Table is CSV with a row for each match. From Header on, it is safe for concurrent use.
type Table struct {
	printer   Printer
	dialect   path.Dialect
	columns   []*column
	separator byte
	// paths holds the columns' paths, by the type of the match.
	paths   *feed.PerType[[]*Path]
	spreads []*spread
	// needsMessage is set if a column looks inside the match.
	needsMessage bool
}

// NewTable returns the table that the arguments of --column describe. Its cells
// are parted by commas, or else by tabs.
func NewTable(args []string, printer Printer, dialect path.Dialect, tabs bool) *Table {
	t := &Table{printer: printer, dialect: dialect, separator: ','}
	if tabs {
		t.separator = '\t'
	}
	t.paths = &feed.PerType[[]*Path]{Make: t.compile}
	for _, arg := range args {
		c := newColumn(arg)
		t.columns, t.needsMessage = append(t.columns, c), t.needsMessage || !c.isMatch()
		if c.name == spreadName {
			t.spreads, t.needsMessage = append(t.spreads, newSpread(c, dialect)), true
		}
	}
	return t
}

// Check tries the columns on the type of what rows matches, where that is known.
func (t *Table) Check(rows *Path) error {
	f, whole := rows.Result()
	for _, c := range t.columns {
		if err := c.check(f, whole); err != nil && c.isMatch() {
			return err
		}
	}
	switch {
	case f == nil || !t.needsMessage:
		return nil
	case whole:
		return fmt.Errorf("%s is a whole list or map, and --column needs a message for each row\n  Try %[1]s[*]", rows.strict)
	case f.Message == nil:
		return fmt.Errorf("%s is of type %s, which has no fields for --column\n  The column . is the match itself", rows.strict, f.TypeName())
	}
	return t.paths.Prepare(bridge.Type(f.Message))
}

func (t *Table) compile(typ *dynamic.Type) ([]*Path, error) {
	var paths []*Path
	for _, c := range t.columns {
		p, err := Compile(typ, c.expr, t.dialect)
		if err != nil {
			return nil, console.InPath("--column ", c.expr, err)
		}
		if err := c.check(p.Result()); err != nil {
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
func (t *Table) start(cells []string) *row {
	r := &row{raw: t.printer.Raw, separator: t.separator}
	for _, cell := range cells {
		r.text([]byte(cell))
	}
	return r
}

// Header returns the first line, given the names of the cells before the columns.
func (t *Table) Header(before []string) []byte {
	r := t.start(before)
	for _, c := range t.columns {
		r.text([]byte(c.name))
	}
	return r.end()
}

// WriteRow writes the line of a match in rec, given the cells before the columns.
func (t *Table) WriteRow(w io.Writer, rec *input.Record, before []string, match dynamic.Value, warn func(console.Warning)) (err error) {
	var (
		r       = t.start(before)
		message *dynamic.Message
		paths   []*Path
		values  = make([]tree.Value, 0, 1)
	)
	if t.needsMessage {
		if message, err = Message(match, "fields for --column"); err != nil {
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
			values = c.ofMatch(values[:0], bridge.Value(&match))
		} else if values, err = c.inside(values[:0], message, paths[i], warn); err != nil {
			return err
		}
		if err := t.printer.cell(r, c, values, !c.isMatch() && c.function != "has" && paths[i].strict.HasAll(), warn); err != nil {
			return err
		}
	}
	_, err = w.Write(r.end())
	return err
}

// Unfilled returns the names of the columns that have had no value. t may be nil.
func (t *Table) Unfilled() (names []string) {
	if t == nil {
		return nil
	}
	for _, c := range t.columns {
		if !c.filled.Load() {
			names = append(names, c.name)
		}
	}
	for _, s := range t.spreads {
		if len(s.keys) == 0 {
			names = append(names, spreadName+"="+s.text)
		}
	}
	return names
}

// cell adds to r what a column has matched: nothing, one value, or several
// as a JSON array. A list is an array even with one element, as in its other rows.
func (p *Printer) cell(r *row, c *column, values []tree.Value, list bool, warn func(console.Warning)) error {
	if len(values) > 0 && !c.filled.Load() {
		c.filled.Store(true)
	}
	if list || len(values) != 1 {
		return p.array(r, values, warn)
	}
	v := &values[0]
	text, wasString, err := p.bare(v, warn)
	// NaN and -Infinity are strings to JSON, but no text of the user's.
	if kind := v.Field.Kind; !wasString || kind == protoreflect.FloatKind || kind == protoreflect.DoubleKind {
		r.literal(text)
		return err
	}
	if !p.Raw && p.isBase64(v) && looksLikeText(v.Bytes()) {
		warn(console.Warning{Format: "the column %s holds bytes, and so is base64; for text, give -r, or make it %s", Args: []any{c.name, asString(c.expr)}})
	}
	r.text(text)
	return err
}

func (p *Printer) array(r *row, values []tree.Value, warn func(console.Warning)) error {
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
	r.literal(text.Bytes())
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
