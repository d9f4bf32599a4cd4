// Package table turns messages into rows, with a row for each match of a path and a cell for
// each column. A column is written as one of these, with "NAME=" before it to name it:
//
//	label, marks["lot"], sizes[*]    the values at a path from the match
//	^.route, ^^.route, $.route       the same from the message above it, two above, or the record
//	len(sizes), has(buyer), !paid    as in a filter; so are which(oneof), @index and @key
//	*=marks[*]                       a column for each key of the map
package table

import (
	"iter"
	"strings"
	"sync"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/strs"
)

// A Table is a list of columns. Set its fields before the first use. It is then safe for concurrent use.
type Table struct {
	// Compile, unless nil, stands in for [dynamic.Type.Path] with [dynamic.AllowMissing]. If it
	// returns no path and no error, the column has no value in messages of that type.
	Compile func(typ *dynamic.Type, path string) (*dynamic.Path, error)
	// EmitDefaults gives the default for a column that names one place, if that has no value.
	EmitDefaults bool

	columns []*Column

	// mu guards what the rows add: the columns for keys.
	mu     sync.Mutex
	count  int // of all the columns so far
	frozen bool
}

// New returns a table of the given columns.
func New(columns ...string) (*Table, error) {
	t := new(Table)
	for _, text := range columns {
		name, rest, isNamed := strs.CutPath(text, "=")
		if !isNamed {
			name, rest = strings.TrimPrefix(text, "@"), text // a spreadsheet would take @ for a formula
		}
		c, err := t.newColumn(name, rest)
		if err != nil {
			return nil, err
		}
		if name == spreadName {
			c.keys = map[string]*Column{}
		}
		t.columns = append(t.columns, c)
	}
	return t, nil
}

// Check finds the mistakes in the columns before there is a message. rows is the path whose
// matches are to be the rows, in records of the given type.
func (t *Table) Check(record *dynamic.Type, rows *dynamic.Path) error {
	if t == nil || record == nil || rows == nil {
		return failf(errs.ErrValue, "the table, the type or the path is nil")
	}
	for _, c := range t.columns {
		if err := c.check(record, rows); err != nil {
			return err
		}
	}
	return nil
}

// Row is a match and its cells. It is valid until the next row.
type Row struct {
	Match dynamic.Match
	// Cells has a cell for each column, but of the columns for keys only those that the row has.
	Cells []Cell

	record *dynamic.Message
	// message is the match, once a column has looked inside it. It gains an index if many do.
	message *dynamic.Message
	values  []Value // which the cells share
	// lastKeys are the keys of an earlier row, and keyCount counts those of this row so far.
	lastKeys []keyColumn
	keyCount int
	// holders keeps the last message that was looked up for each number of ^, since
	// neighbouring rows mostly share it.
	holders map[int]holder
}

// Cell is what a column gives in a row: no value, one, or several.
type Cell struct {
	Column *Column
	Values []Value
}

// IsList reports whether the cell is best shown as a list. That is so even with one value, if
// the column's path has [*], so that all its cells look alike.
func (c Cell) IsList() bool {
	return len(c.Values) > 1 || len(c.Values) == 1 && c.Column != nil && c.Column.syntax.All >= 0 && c.Column.syntax.Function != path.Has
}

// Value is a value from the message, or else the result of a function.
type Value struct {
	// Field is not valid if there is a Result.
	Field dynamic.Value
	// Result is an int from len, a bool from has or !, or a string from which.
	Result any
}

var spareRows = sync.Pool{New: func() any { return new(Row) }}

// Rows yields a row for each match of a path in a record. An error ends the rows.
func (t *Table) Rows(record *dynamic.Message, rows *dynamic.Path) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		if t == nil {
			yield(nil, failf(errs.ErrValue, "the table is nil"))
			return
		}
		row := spareRows.Get().(*Row)
		defer spareRows.Put(row)
		row.record, row.holders = record, nil
		for match, err := range record.Select(rows) {
			if err == nil {
				row.Match, row.message = match, nil
				err = t.fill(row)
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}

func (t *Table) fill(row *Row) (err error) {
	row.Cells, row.values, row.keyCount = row.Cells[:0], row.values[:0], 0
	for _, c := range t.columns {
		if c.keys != nil {
			err = c.spread(row)
		} else {
			err = c.read(row)
		}
		if e, ok := err.(*dynamic.Error); ok { //nolint:errorlint // one that Compile has wrapped is not about the row
			placed := *e
			placed.Path = errs.JoinPath(c.startPath(row), e.Path)
			return &placed
		} else if err != nil {
			return err
		}
	}
	return nil
}

func failf(kind error, format string, args ...any) error {
	return &dynamic.Error{Offset: -1, Err: errs.New(kind, format, args...)}
}
