package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file makes a column for each key of a map, as the rows bring the keys.

const (
	// spreadName is the name of a column that stands for those of the keys.
	spreadName = "*"
	// maxKeys is as many columns as a spreadsheet has. More keys than that are data.
	maxKeys = 1 << 14
)

// ErrLateKey is the error of a row that has a new key after [Table.Freeze].
var ErrLateKey = errors.New("the header was written before it was seen")

// HasKeys reports whether some column is named *, so that the columns depend on the rows.
func (t *Table) HasKeys() bool {
	return t != nil && slices.ContainsFunc(t.columns, func(c *Column) bool { return c.keys != nil })
}

// Freeze returns the columns in order, with those for the keys so far sorted by name. From
// then on a row with another key fails, unless some column reads that key's value.
//
// A key's column has the key for its name, or its Text if an earlier column has that name.
func (t *Table) Freeze() []*Column {
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.frozen = true
	var columns []*Column
	taken := map[string]bool{}
	for _, c := range t.columns {
		if c.keys == nil {
			columns = append(columns, c)
			continue
		}
		first := len(columns)
		for _, ofKey := range c.keys {
			if ofKey == nil {
				continue
			}
			if taken[ofKey.Name] {
				ofKey.Name = ofKey.Text
			}
			taken[ofKey.Name], columns = true, append(columns, ofKey)
		}
		slices.SortFunc(columns[first:], func(a, b *Column) int { return strings.Compare(a.Name, b.Name) })
	}
	return columns
}

// Blank returns the cell of a key's column in a row that lacks the key. It is empty unless the
// column is has( ), or the table emits defaults.
func (c *Column) Blank() Cell {
	row := new(Row)
	if c != nil && c.rowType != nil {
		_ = c.addMatches(row, valueOf(c.rowType.Default()), wholePath) // a row with the key has reported any error
	}
	return Cell{c, row.values}
}

func (c *Column) errNoMap() error {
	return failf(errs.ErrPath, "column *=%s: the name * asks for a column for each key, so the first [*] must be on a map of the match", c.Text)
}

// spread adds a cell for each key that a row has.
func (c *Column) spread(row *Row) error {
	if c.syntax.All < 0 || !c.startsAtMatch() {
		return c.errNoMap()
	}
	message, err := c.start(row)
	if err != nil {
		return err
	}
	maps, err := c.pathIn(typeOf(message), mapPath)
	if maps == nil || err != nil {
		return err
	}
	first := len(row.Cells)
	return eachValue(message, maps, func(entries dynamic.Value) error {
		return c.spreadMap(row, entries, maps.IsSingular(), first)
	})
}

// spreadMap is spread for one map. Unless that is the only one, the cells from first on may have some of its keys.
func (c *Column) spreadMap(row *Row, entries dynamic.Value, isOnly bool, first int) error {
	// To look up each key's value anew would take many times as long as one pass over the map.
	readsEntry := isOnly && c.syntax.Function == path.Itself && !c.table.EmitDefaults && c.part(entryPath) != ""
	isSecret := entries.IsSecret()
	for key, value := range entries.All() {
		ofKey, err := c.columnFor(key, isSecret, row)
		switch {
		case ofKey == nil:
		case readsEntry && typeOf(value) != nil:
			start := len(row.values)
			if err = c.addMatches(row, value, entryPath); err != nil {
				return cmp.Or(ofKey.read(row), err) // whose error has the way to the entry too
			}
			row.Cells = append(row.Cells, Cell{ofKey, row.values[start:]})
		case isOnly || !slices.ContainsFunc(row.Cells[first:], func(cell Cell) bool { return cell.Column == ofKey }):
			err = ofKey.read(row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keyColumn is the column that a spread has for a key.
type keyColumn struct {
	spread, column *Column
	key            string
}

// columnFor returns the column for a key, or nil if another column takes its place. Rows mostly
// have the same keys, so it first tries the key that the last row had at this point, which takes no lock.
func (c *Column) columnFor(key dynamic.Value, isSecret bool, row *Row) (*Column, error) {
	text, err := dynamic.As[string](key)
	if err != nil {
		text = fmt.Sprint(key.Interface())
	}
	if row.keyCount == len(row.lastKeys) {
		row.lastKeys = append(row.lastKeys, keyColumn{})
	}
	last := &row.lastKeys[row.keyCount]
	row.keyCount++
	if last.spread != c || last.key != text {
		text = strings.Clone(text) // to outlast the message
		column, err := c.findKey(text, key.Kind(), isSecret, row.message.Type())
		if err != nil {
			return nil, err
		}
		*last = keyColumn{c, column, text}
	}
	return last.column, nil
}

// findKey returns the column for a key, and makes one if the key is new.
func (c *Column) findKey(text string, kind protoreflect.Kind, isSecret bool, rowType *dynamic.Type) (ofKey *Column, err error) {
	t := c.table
	t.mu.Lock()
	defer t.mu.Unlock()
	if ofKey, isKnown := c.keys[text]; isKnown {
		return ofKey, nil
	}
	subscript := text
	if kind == protoreflect.StringKind {
		subscript = strs.Quote(text)
	}
	name, entry := cmp.Or(text, subscript), c.part(mapPath)+"["+subscript+"]"
	reads := func(other *Column) bool { return strings.HasPrefix(other.syntax.Path, entry) }
	namesake := slices.IndexFunc(t.columns, func(other *Column) bool { return other.keys == nil && other.Name == name })
	switch {
	case len(c.keys) == maxKeys:
		return nil, failf(errs.ErrLimit, "the map has over %d different keys, too many for a column each", maxKeys)
	case namesake >= 0 && reads(t.columns[namesake]), t.frozen && slices.ContainsFunc(t.columns, reads):
	case t.frozen && isSecret:
		return nil, fmt.Errorf("a key of %s has no column, since %w", c.part(mapPath), ErrLateKey)
	case t.frozen:
		return nil, fmt.Errorf("the key %s has no column, since %w", subscript, ErrLateKey)
	default:
		_, after, _ := strings.Cut(c.Text[c.syntax.AllInText:], "]")
		if ofKey, err = t.newColumn(name, c.Text[:c.syntax.AllInText]+"["+subscript+"]"+after); err != nil {
			return nil, err
		}
		if isSecret {
			ofKey.masked = c.Text
		}
		if ofKey.rowType = rowType; namesake >= 0 {
			ofKey.Name = ofKey.Text
		}
	}
	c.keys[text] = ofKey
	return ofKey, nil
}
