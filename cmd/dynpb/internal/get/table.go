package get

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/spool"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/dynamic/table"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// tablePrinter prints a row for each match, as CSV or as a JSON object. Package table finds the cells.
//
// With a column for each key of a map, the header is not known until the input ends. Rows then
// wait in a spool, each as a list of its cells. A pipe may never end, so its first record decides.
type tablePrinter struct {
	*getter
	table *table.Table
	// asJSON is whether a row is an object.
	asJSON bool
	// filled has the columns that have had a value.
	filled        sync.Map
	warnedOfBytes atomic.Bool
	lineMakers    sync.Pool

	// These are set by writeHeader. A line has the fields of --paths, and then the columns.
	hasHeader atomic.Bool
	columns   []*table.Column
	names     []string // as they are printed
	blanks    []string // the fields of a row that has no cells
	fieldOf   []int    // by a column's ID
	waiting   spool.Spool
}

func newTablePrinter(g *getter) (*tablePrinter, error) {
	t, err := table.New(g.Columns...)
	if e, ok := errors.AsType[*dynamic.Error](err); ok {
		return nil, console.InPath("--column ", e.Path, err)
	}
	t.EmitDefaults = g.Output.JSON.EmitDefaults.Value
	t.Compile = func(typ *dynamic.Type, expr string) (*dynamic.Path, error) {
		p, err := g.compileIn(typ, "--column ", expr)
		if p == nil {
			return nil, err
		}
		return p.Path, nil
	}
	tabs := form.EndingOf(g.Output.Name).Foreign == ".tsv"
	return &tablePrinter{getter: g, table: t, lineMakers: sync.Pool{New: func() any { return newLineMaker(tabs) }}}, nil
}

// start is called when the output has been opened.
func (t *tablePrinter) start(asJSON bool) error {
	t.asJSON = asJSON
	if t.table.HasKeys() {
		return nil
	}
	return t.writeHeader()
}

// Write is the output of the rows, which wait if the header is not written yet.
func (t *tablePrinter) Write(p []byte) (int, error) {
	if t.hasHeader.Load() || t.query != nil {
		return t.writer.Write(p)
	}
	return t.waiting.Write(p)
}

// Flush is part of feed.Output.
func (t *tablePrinter) Flush() error { return t.writer.Flush() }

// awaitsPipe reports whether the header waits for the first record of the feed.
func (t *tablePrinter) awaitsPipe(f *feed.Feed) bool {
	return t != nil && f.Live && t.query == nil && !t.hasHeader.Load()
}

// field is the text of a cell, or of a part of the row's place, and where it goes in the line.
type field struct {
	id   int // a column's ID, or from -1 down for the fields of --paths
	text string
}

// lineMaker is the memory in which a goroutine makes lines.
type lineMaker struct {
	// filled has a bit for the ID of each column that the printer has been told is filled.
	filled big.Int
	fields []field
	texts  []string
	bytes  []byte
	buffer *bufio.Writer
	csv    *csv.Writer
}

func newLineMaker(tabs bool) *lineMaker {
	m := &lineMaker{buffer: bufio.NewWriter(nil)}
	m.csv = csv.NewWriter(m.buffer)
	if tabs {
		m.csv.Comma = '\t'
	}
	return m
}

// printRows prints the rows of one record.
func (t *tablePrinter) printRows(sink *feed.Sink, it feed.Item, p *feed.Path) (rows int, _ error) {
	m := t.lineMakers.Get().(*lineMaker)
	defer t.lineMakers.Put(m)
	for row, err := range t.table.Rows(it.Message, p.Path) {
		if errors.Is(err, table.ErrLateKey) {
			return rows, fmt.Errorf("%v: %w\n  Name a file, not a pipe, or add a --column for the key", it.Record, err)
		}
		if err == nil {
			err = placed(t.printRow(sink, m, it, row), row.Match)
		}
		if err != nil {
			return rows, err
		}
		rows++
	}
	return rows, nil
}

// inColumn names the column in an error about one of its values. The error's path starts at that value and not at
// the row, so it goes with the column.
func inColumn(err error, column *table.Column) error {
	where := "in --column " + column.String()
	if e, ok := errors.AsType[*dynamic.Error](err); ok && e.Path != "" {
		where, e.Path = where+", at "+e.Path, ""
	}
	if e, ok := errors.AsType[*errs.Error](err); ok {
		e.Text += " (" + where + ")"
	}
	return err
}

func (t *tablePrinter) printRow(sink *feed.Sink, m *lineMaker, it feed.Item, row *table.Row) error {
	for _, cell := range row.Cells {
		if id := cell.Column.ID; len(cell.Values) > 0 && m.filled.Bit(id) == 0 {
			m.filled.SetBit(&m.filled, id, 1)
			t.filled.Store(cell.Column, true)
		}
	}
	if t.query != nil {
		return t.computeRow(sink, it, row)
	}
	m.fields = m.fields[:0]
	for i, place := range t.placeOf(it, row.Match) {
		text, err := t.resultText(place.value)
		if err != nil {
			return err
		}
		m.fields = append(m.fields, field{-1 - i, text})
	}
	for _, cell := range row.Cells {
		text, err := t.cellText(cell)
		if err != nil {
			return inColumn(err, cell.Column)
		}
		t.warnOfBytes(sink, it, cell)
		m.fields = append(m.fields, field{cell.Column.ID, text})
	}
	if t.hasHeader.Load() {
		return t.writeLine(sink, m)
	}
	m.bytes = m.bytes[:0]
	for _, f := range m.fields {
		m.bytes = protowire.AppendString(binary.AppendVarint(m.bytes, int64(f.id)), f.text)
	}
	_, err := sink.Write(protowire.AppendVarint(nil, uint64(len(m.bytes))))
	if err == nil {
		_, err = sink.Write(m.bytes)
	}
	return err
}

// writeLine writes m.fields, each in its place.
func (t *tablePrinter) writeLine(w io.Writer, m *lineMaker) error {
	m.texts = append(m.texts[:0], t.blanks...)
	for _, f := range m.fields {
		if f.id < 0 {
			m.texts[-1-f.id] = f.text
		} else {
			m.texts[t.fieldOf[f.id]] = f.text
		}
	}
	// The buffer keeps any error for Flush.
	m.buffer.Reset(w)
	switch {
	case t.asJSON:
		_ = m.buffer.WriteByte('{')
		for i, text := range m.texts {
			_, _ = m.buffer.WriteString(t.names[i])
			_, _ = m.buffer.WriteString(text)
		}
		_, _ = m.buffer.WriteString("}\n")
	case len(m.texts) == 0 || len(m.texts) == 1 && m.texts[0] == "":
		_, _ = m.buffer.WriteString("\"\"\n") // readers skip an empty line
	default:
		_ = m.csv.Write(m.texts)
	}
	return m.buffer.Flush()
}

// writeHeader settles the columns, and writes the header of CSV and the rows that have waited for it.
func (t *tablePrinter) writeHeader() error {
	if t.hasHeader.Swap(true) {
		return nil
	}
	t.columns = t.table.Freeze()
	names := slices.Clone(t.placeNames())
	t.blanks = make([]string, len(names))
	for _, c := range t.columns {
		blank, _ := t.cellText(c.Blank()) // a default that cannot be printed is left out
		t.fieldOf = append(t.fieldOf, make([]int, max(0, c.ID+1-len(t.fieldOf)))...)
		t.fieldOf[c.ID], names, t.blanks = len(names), append(names, c.Name), append(t.blanks, blank)
	}
	m := t.lineMakers.Get().(*lineMaker)
	m.fields = m.fields[:0]
	seen := map[string]bool{}
	for i, name := range names {
		text, err := t.resultText(name)
		switch {
		case err != nil:
			return console.Explained(err)
		case t.asJSON && seen[name]:
			if column := i - len(t.placeNames()); t.columns[column].IsSecret() {
				name = "as a key of " + t.columns[column].String()
			}
			return fmt.Errorf("two columns are named %s, and a JSON object can hold only one\n  Name one as NAME=PATH", name)
		}
		seen[name], t.names, m.fields = true, append(t.names, ","[:min(i, 1)]+text+":"), append(m.fields, field{-1 - i, text})
	}
	if !t.asJSON {
		if err := t.writeLine(t.writer, m); err != nil {
			return err
		}
	}
	return t.writeWaiting(m)
}

func (t *tablePrinter) writeWaiting(m *lineMaker) error {
	defer t.waiting.Reset()
	rows := record.NewReader(t.waiting.Reader(), record.Delimited)
	rows.MaxSize = math.MaxInt32
	for row, err := range rows.All() {
		m.fields = m.fields[:0]
		for rest := row.Data; len(rest) > 0; {
			id, idSize := binary.Varint(rest)
			text, size := protowire.ConsumeBytes(rest[idSize:])
			m.fields, rest = append(m.fields, field{int(id), strs.UnsafeString(text)}), rest[idSize+size:]
		}
		if err := cmp.Or(err, t.writeLine(t.writer, m)); err != nil {
			return err
		}
	}
	return nil
}

// shownName is what a warning calls a column.
func shownName(c *table.Column) string {
	if c.IsSecret() {
		return c.String()
	}
	return c.Name
}

// warn tells what a reader of the finished table may not notice.
func (t *tablePrinter) warn() {
	const empty = "the column %s is empty in every row"
	for _, c := range t.columns {
		if _, filled := t.filled.Load(c); !filled {
			t.reader.Console.Warnf(empty, shownName(c))
		}
	}
	spreads := slices.DeleteFunc(slices.Clone(t.Columns), func(c string) bool { return !strings.HasPrefix(c, "*=") })
	if len(spreads) > 0 && len(t.columns) == len(t.Columns)-len(spreads) {
		t.reader.Console.Warnf(empty, strings.Join(spreads, " and "))
	}
}
