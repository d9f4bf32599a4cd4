package get

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/jq"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/table"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file turns the cells of a table into text, or into the input of jq.

// cellText returns a field of CSV, or a value of JSON. A list is a JSON array in both.
func (t *tablePrinter) cellText(cell table.Cell) (string, error) {
	switch {
	case len(cell.Values) == 0 && t.asJSON:
		return "null", nil
	case len(cell.Values) == 0:
		return "", nil
	case t.asJSON || cell.IsList():
		return t.cellJSON(cell)
	case cell.Values[0].Result != nil:
		return t.resultText(cell.Values[0].Result)
	}
	v := cell.Values[0].Field
	text, isText, err := t.printer.bare(v)
	if err != nil || !isText || isNumeric(v) {
		return text, err
	}
	return t.guard(text)
}

func (t *tablePrinter) cellJSON(cell table.Cell) (string, error) {
	var out bytes.Buffer
	for i, v := range cell.Values {
		if cell.IsList() {
			out.WriteByte("[,"[min(i, 1)])
		}
		if v.Result != nil {
			out.Write(jq.Format(v.Result))
		} else if err := t.printer.json(&out, v.Field); err != nil {
			return "", err
		}
	}
	if cell.IsList() {
		out.WriteByte(']')
	}
	return strs.UnsafeString(out.Bytes()), nil
}

// resultText is cellText for a string, an int or a bool.
func (t *tablePrinter) resultText(result any) (string, error) {
	if text, isText := result.(string); isText && !t.asJSON {
		return t.guard(text)
	}
	return string(jq.Format(result)), nil
}

var (
	signedNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[+-]\d+(\.\d+)?([eE][+-]?\d+)?$`) })
	cells        = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^;\t]*[;\t]|[^;\t]+`) })
)

func isFormula(text string) bool {
	return text != "" && strings.IndexByte("=+-@\t\r\n", text[0]) >= 0 && !signedNumber().MatchString(text)
}

// guard returns users' text as a field of CSV that no spreadsheet runs as a formula, or fails.
// A spreadsheet may also start a cell after a semicolon or a tab, if it takes that for the separator.
func (t *tablePrinter) guard(text string) (string, error) {
	if t.printer.raw && !t.Spreadsheet {
		return text, nil
	}
	parts := []string{text}
	if strings.ContainsAny(text, ";\t") {
		parts = cells().FindAllString(text, -1)
	}
	for i, part := range parts {
		cell := strings.Trim(part, ";\t\r\n")
		if i == 0 {
			cell = strings.TrimLeft(text, " ")
		}
		switch {
		case !isFormula(cell):
		case t.Spreadsheet:
			parts[i] = "'" + part
		default:
			e := errs.New(errs.ErrAmbiguous, "a spreadsheet would run a cell that starts with %q as a formula", cell[0])
			e.Advice = "--spreadsheet puts ' before such text. For a database or a program, -r leaves it as it is."
			return "", &dynamic.Error{Offset: -1, Err: e}
		}
	}
	return strings.Join(parts, ""), nil
}

// warnOfBytes says so if a cell of CSV is base64, and its bytes look like text.
func (t *tablePrinter) warnOfBytes(sink *feed.Sink, it feed.Item, cell table.Cell) {
	if t.asJSON || t.printer.raw || t.warnedOfBytes.Load() || len(cell.Values) != 1 || cell.IsList() || !t.printer.isBase64(cell.Values[0].Field) {
		return
	}
	text, _ := dynamic.As[string](cell.Values[0].Field) // it is bytes
	if text != "" && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl) {
		asText := cell.Column.String() + ".as(string)"
		if cell.Column.Text == "." {
			asText = "the path with .as(string) at its end"
		}
		rec, name := it.Record, shownName(cell.Column)
		sink.InOrder(func() {
			if !t.warnedOfBytes.Swap(true) {
				t.reader.Console.Warnf("%v: the column %s holds bytes, and so is base64; for text, give -r, or make it %s", rec, name, asText)
			}
		})
	}
}

// computeRow gives jq a row as an object, which has a member for each of the row's cells.
func (t *tablePrinter) computeRow(sink *feed.Sink, it feed.Item, row *table.Row) (err error) {
	object := make(map[string]any, len(row.Cells))
	for _, place := range t.placeOf(it, row.Match) {
		object[place.name] = place.value
	}
	for _, cell := range row.Cells {
		values := make([]any, len(cell.Values))
		for i, v := range cell.Values {
			if values[i] = v.Result; v.Result == nil {
				if values[i], err = t.jqValue(v.Field); err != nil {
					return inColumn(err, cell.Column)
				}
			}
		}
		name := cell.Column.Name
		if _, isTaken := object[name]; isTaken {
			name = cell.Column.Text
		}
		switch {
		case cell.IsList():
			object[name] = values
		case len(values) == 1:
			object[name] = values[0]
		default:
			object[name] = nil
		}
	}
	return t.query.take(sink, object, func() bool {
		return row.Match.Value.IsSecret() || slices.ContainsFunc(row.Cells, func(cell table.Cell) bool {
			return cell.Column.IsSecret() || slices.ContainsFunc(cell.Values, func(v table.Value) bool { return v.Result == nil && feed.HoldsSecret(v.Field) })
		})
	})
}
