package get

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/jq"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// table has a row for each match, as CSV or as a JSON object. From its first row on, it is safe
// for concurrent use.
type table struct {
	printer *printer
	columns []*column
	spreads []*spread
	slots   int // counts the keys of all spreads
	// separator parts the cells of CSV.
	separator byte
	formulas  formulas
}

// newTable returns the table that the arguments of --column describe.
func newTable(args []string, printer *printer, separator byte, formulas formulas) *table {
	t := &table{printer: printer, separator: separator, formulas: formulas}
	for _, arg := range args {
		c := newColumn(printer.reader, arg)
		c.emitsDefaults = printer.emitsDefaults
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
		if c.place != nil {
			continue
		}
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
func (t *table) cells(from *row, use func(*column, []datum) error) (err error) {
	if err := t.findEntries(from); err != nil {
		return err
	}
	data := make([]datum, 0, 1)
	for _, c := range t.columns {
		data, err = c.read(data[:0], from)
		if err != nil {
			return err
		}
		if len(data) > 0 && !c.filled.Load() {
			c.filled.Store(true)
		}
		if err := use(c, data); err != nil {
			return inColumn(c, err)
		}
	}
	return nil
}

// inColumn names the column in an error about its value.
func inColumn(c *column, err error) error {
	if e, ok := errors.AsType[*errs.Error](err); ok {
		e.Text += " (in --column " + c.text + ")"
	}
	return err
}

// writeHeader starts CSV with the names of the columns.
func (t *table) writeHeader(w io.Writer) error {
	line := t.newLine()
	for _, c := range t.columns {
		if err := line.text(c.name); err != nil {
			return console.Explained(err)
		}
	}
	_, err := w.Write(append(line.end(), '\n'))
	return err
}

func (t *table) newLine() *csvLine {
	return &csvLine{out: make([]byte, 0, 16*len(t.columns)), formulas: t.formulas, separator: t.separator}
}

// csv returns a row as a line of CSV.
func (t *table) csv(from *row) ([]byte, error) {
	line := t.newLine()
	err := t.cells(from, func(c *column, data []datum) error { return t.printer.cell(line, c, data, from) })
	return line.end(), err
}

// checkNames refuses columns that cannot be the members of one object.
func (t *table) checkNames() error {
	seen := map[string]bool{}
	for _, c := range t.columns {
		if seen[c.name] {
			return fmt.Errorf("two columns are named %s, and a JSON object can hold only one\n  Name one as NAME=PATH", c.name)
		}
		seen[c.name] = true
	}
	return nil
}

// object returns a row as JSON.
func (t *table) object(from *row) ([]byte, error) {
	out := bytes.NewBufferString("{")
	err := t.cells(from, func(c *column, data []datum) error {
		if out.Len() > 1 {
			out.WriteByte(',')
		}
		out.Write(appendText(out.AvailableBuffer(), c.name))
		out.WriteByte(':')
		return t.printer.data(out, c, data, "null")
	})
	return append(out.Bytes(), '}'), err
}

// input returns a row as jq takes it.
func (t *table) input(from *row, valueOf func(dynamic.Value) (any, error)) (any, error) {
	object := make(map[string]any, len(t.columns))
	err := t.cells(from, func(c *column, data []datum) (err error) {
		values := make([]any, len(data))
		for i, d := range data {
			switch {
			case d.value.IsValid():
				values[i], err = valueOf(d.value)
			case d.isText:
				values[i] = strings.Clone(d.computed) // to outlast a mapped file
			default:
				values[i], err = jq.Parse([]byte(d.computed))
			}
			if err != nil {
				return err
			}
		}
		switch {
		case len(values) == 0:
			object[c.name] = nil
		case len(values) == 1 && !c.isList:
			object[c.name] = values[0]
		default:
			object[c.name] = values
		}
		return nil
	})
	return object, err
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
}
