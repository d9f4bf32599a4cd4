package table

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/path"
)

// Column is one column of a Table.
type Column struct {
	// Name is the column's heading, and Text is how it was written, without "NAME=".
	Name, Text string
	// ID is a small number that no other column of the table has.
	ID int

	// masked is set in the column for a key of a secret map. It is the Text with [*] in the key's place.
	masked string

	table  *Table
	syntax path.Column
	paths  sync.Map // pathKey → *compiled
	// last has the path that was used last for each part, which mostly spares the map.
	last [entryPath + 1]atomic.Pointer[compiled]

	// keys is nil unless the column stands for one column for each key of a map. It holds
	// nil for a key that another column takes the place of.
	keys map[string]*Column
	// rowType is set in the column for a key. It is the type of the first row with that key.
	rowType *dynamic.Type
}

// IsSecret reports whether the column is for a key of a secret map, which its Name and Text then quote.
func (c *Column) IsSecret() bool { return c != nil && c.masked != "" }

// String returns the column's Text for errors and logs. It has [*] in the place of a secret key.
func (c *Column) String() string {
	if c == nil {
		return "<nil>"
	}
	return cmp.Or(c.masked, c.Text)
}

func (t *Table) newColumn(name, text string) (*Column, error) {
	syntax, err := path.ParseColumn(text)
	if e, ok := errors.AsType[*errs.Error](err); ok {
		return nil, &dynamic.Error{Path: text, Column: e.Column, Offset: -1, Err: e}
	}
	t.count++
	return &Column{Name: name, Text: text, ID: t.count - 1, table: t, syntax: syntax}, nil
}

type pathKey struct {
	typ  *dynamic.Type
	part pathPart
}

// pathPart is the whole of a column's path, or what stands before or after its first [*].
type pathPart int

const (
	wholePath pathPart = iota
	mapPath
	entryPath
)

type compiled struct {
	typ  *dynamic.Type
	path *dynamic.Path
	err  error
}

// pathIn returns a part of the column's path, compiled for a type. It is nil if it can have no value there.
func (c *Column) pathIn(typ *dynamic.Type, part pathPart) (*dynamic.Path, error) {
	last := c.last[part].Load()
	if last == nil || last.typ != typ {
		known, ok := c.paths.Load(pathKey{typ, part})
		if !ok {
			known, _ = c.paths.LoadOrStore(pathKey{typ, part}, c.compile(typ, part))
		}
		last = known.(*compiled)
		c.last[part].Store(last)
	}
	return last.path, last.err
}

func (c *Column) compile(typ *dynamic.Type, part pathPart) *compiled {
	p, err := c.table.compile(typ, c.part(part))
	switch {
	case err != nil && c.IsSecret():
		err = failf(errs.ErrPath, "column %s does not fit the type %v", c, typ) // the cause would quote the path
	case err == nil && p != nil && part == mapPath && slices.ContainsFunc(p.Defaults(), func(v dynamic.Value) bool { return !v.IsMap() }):
		err = c.errNoMap()
	case err == nil && part != mapPath:
		err = c.checkFunction(prototypeOf(p))
	}
	return &compiled{typ, p, err}
}

func (c *Column) part(part pathPart) string {
	text := c.syntax.Path
	switch part {
	case mapPath:
		return text[:c.syntax.All]
	case entryPath:
		_, after, _ := strings.Cut(text[c.syntax.All:], "]")
		return after
	}
	return text
}

func (t *Table) compile(typ *dynamic.Type, text string) (*dynamic.Path, error) {
	if t.Compile != nil {
		return t.Compile(typ, text)
	}
	return typ.Path(text, dynamic.AllowMissing())
}

func (c *Column) startsAtMatch() bool { return c.syntax.Up == 0 && !c.syntax.FromRecord }

// isMatch reports whether the column is about the match itself, which then need not be a message.
func (c *Column) isMatch() bool { return c.syntax.Path == "." && c.startsAtMatch() }

func (c *Column) check(record *dynamic.Type, rows *dynamic.Path) (err error) {
	start := prototypeOf(rows)
	if c.syntax.Up > 0 {
		start = dynamic.Value{}
		switch holder, isKnown := path.Holder(rows.String(), c.syntax.Up); {
		case isKnown && holder == "":
			return failf(errs.ErrPath, "column %s: nothing lies that far above %s", c.Text, rows)
		case isKnown:
			p, _ := c.table.compile(record, holder) // it is a part of a path that has compiled
			start = prototypeOf(p)
		}
	}
	switch {
	case c.keys != nil && (c.syntax.All < 0 || !c.startsAtMatch()):
		return c.errNoMap()
	case c.syntax.FromRecord:
		_, err = c.pathIn(record, wholePath)
		return err
	case c.isMatch():
		return c.checkFunction(start)
	case !start.IsValid():
		return nil
	case start.IsWhole():
		return failf(errs.ErrValue, "%s is a whole list or map, and a column needs a message for each row. Try %[1]s[*]", rows)
	case !start.IsMessage():
		return failf(errs.ErrValue, "%s is of type %s, which has no fields. The column . is the match itself, and ^.NAME is a field beside it", rows, start.TypeName())
	}
	if _, err = c.pathIn(start.Message().Type(), wholePath); err == nil && c.keys != nil {
		_, err = c.pathIn(start.Message().Type(), mapPath)
	}
	return err
}

// checkFunction fails if the column's function does not take values like v, which is not valid if their type varies.
func (c *Column) checkFunction(v dynamic.Value) error {
	var takes string
	switch function := c.syntax.Function; {
	case !v.IsValid():
		return nil
	case function == path.Len && !hasLength(v):
		takes = "len( ) takes a list, a map, a string or bytes"
	case function == path.Not && !isBool(v):
		takes = "! takes a bool"
	case function == path.Which && !v.IsMessage():
		takes = "which( ) takes the oneof of a message"
	case function == path.Which:
		_, err := v.Message().WhichOneof(c.syntax.Oneof)
		return err
	default:
		return nil
	}
	return failf(errs.ErrValue, "column %s: %s, not %s", c, takes, v.TypeName())
}

// read adds the column's cell to a row.
func (c *Column) read(row *Row) error {
	first := len(row.values)
	var err error
	switch {
	case c.syntax.Function == path.Position:
		c.addPosition(row)
	case c.isMatch():
		err = c.add(row, row.Match.Value)
	default:
		var start dynamic.Value
		if start, err = c.start(row); start.IsValid() {
			err = c.addMatches(row, start, wholePath)
		}
	}
	row.Cells = append(row.Cells, Cell{c, row.values[first:]})
	return err
}

// start returns the message that the column's path starts at. It is not valid if ^ leads above the record.
func (c *Column) start(row *Row) (dynamic.Value, error) {
	switch {
	case c.syntax.FromRecord:
		return valueOf(row.record), nil
	case c.syntax.Up > 0:
		return row.above(c.syntax.Up).Value, nil
	case row.message == nil:
		if row.message = row.Match.Value.Message(); row.message == nil {
			return dynamic.Value{}, failf(errs.ErrValue, "this is of type %s, and only a message has fields for a column", row.Match.Value.TypeName())
		}
	}
	return valueOf(row.message), nil
}

// startPath returns the path of start, for an error.
func (c *Column) startPath(row *Row) string {
	if c.syntax.FromRecord {
		return ""
	}
	return row.above(c.syntax.Up).MaskedPath()
}

// addMatches adds the values that a part of the column's path has in the message start.
func (c *Column) addMatches(row *Row, start dynamic.Value, part pathPart) error {
	p, err := c.pathIn(typeOf(start), part)
	if err == nil && c.syntax.Function == path.Has {
		has := false
		if p != nil {
			has, err = start.Message().HasField(p)
		}
		if p != nil && !has && err == nil { // a value that cannot be read is not unset
			err = eachValue(start, p, func(dynamic.Value) error { return nil })
		}
		row.values = append(row.values, Value{Result: has})
		return err
	}
	if err != nil || p == nil {
		return err
	}
	before := len(row.values)
	if err := eachValue(start, p, func(v dynamic.Value) error { return c.add(row, v) }); err != nil {
		return err
	}
	if c.table.EmitDefaults && len(row.values) == before && p.IsSingular() {
		if v, err := start.Message().GetField(p); err == nil {
			return c.add(row, v)
		}
	}
	return nil
}

// add adds what the column's function makes of a value. A function leaves out what it does not take.
func (c *Column) add(row *Row, v dynamic.Value) error {
	switch function := c.syntax.Function; {
	case function == path.Itself:
		row.values = append(row.values, Value{Field: v})
	case function == path.Has:
		row.values = append(row.values, Value{Result: true})
	case function == path.Len && hasLength(v):
		row.values = append(row.values, Value{Result: v.Len()})
	case function == path.Not && isBool(v):
		truth, _ := dynamic.As[bool](v) // it is one
		row.values = append(row.values, Value{Result: !truth})
	case function == path.Which:
		return c.addMember(row, v.Message())
	}
	return nil
}

// addMember adds the name of the member that is set in the column's oneof. m may be nil.
func (c *Column) addMember(row *Row, m *dynamic.Message) error {
	if len(m.UnknownFields()) > 0 {
		oneof := m.Type().Descriptor().Oneofs().ByName(protoreflect.Name(c.syntax.Oneof))
		for i := 0; oneof != nil && i < oneof.Fields().Len(); i++ {
			if _, err := m.Count(oneof.Fields().Get(i)); err != nil { // its value cannot be read
				return err
			}
		}
	}
	if member, _ := m.WhichOneof(c.syntax.Oneof); member != nil {
		row.values = append(row.values, Value{Result: string(member.Name())})
	}
	return nil
}

// addPosition adds the index or the key of the element that the column starts at, or lies in.
func (c *Column) addPosition(row *Row) {
	if c.syntax.FromRecord {
		return
	}
	for _, step := range slices.Backward(row.above(c.syntax.Up).Steps()) {
		if step.Key.IsValid() {
			row.values = append(row.values, Value{Field: step.Key})
			return
		}
	}
}
