package get

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/strs"
)

// column is a column of a table. It is safe for concurrent use.
type column struct {
	reader *feed.Reader
	// text is the column as it was written, without its name.
	name, text string
	// function is "len", "has", "which", "!", "@index", "@key" or "".
	function string
	// The path expr starts at the match, at the message that lies up levels above it, or with
	// fromRecord at the record.
	expr       string
	up         int
	fromRecord bool
	// isList is whether the column is an array even with one element, as in its other rows.
	isList bool
	// oneof is the last name in which( ), which expr leaves out.
	oneof string
	// paths gives nil for a version of a type that cannot match.
	paths feed.PerType[*feed.Path]
	// place stands in for all of these in a column of --paths.
	place func(*row) datum

	// emitsDefaults gives the default for one place that has no value.
	emitsDefaults bool
	// ofKey is set if a spread has made the column.
	ofKey bool
	// inEntry, unless nil, stands in for paths, and starts at the value that a row has in the slot.
	inEntry feed.PerType[*feed.Path]
	slot    int
	filled  atomic.Bool
}

var (
	call  = regexp.MustCompile(`^(?:(len|has|which)\((.*)\)|(!)(.*)|([\^$]*)\.?(@index|@key))$`)
	start = regexp.MustCompile(`^(\^+|\$)(\..*)?$`)
)

// newColumn reads a column that may follow "NAME=". A path has = only inside brackets and parentheses.
func newColumn(r *feed.Reader, arg string) *column {
	if name, text, named := strs.CutPath(arg, "="); named {
		return namedColumn(r, name, text)
	}
	return namedColumn(r, arg, arg)
}

func namedColumn(r *feed.Reader, name, text string) *column {
	c := &column{reader: r, name: name, text: text, expr: text}
	if parts := call.FindStringSubmatch(text); parts != nil {
		c.function, c.expr = parts[1]+parts[3]+parts[6], parts[2]+parts[4]+parts[5]
		if parts[6] != "" {
			c.expr = cmp.Or(c.expr, ".")
		}
		if name == parts[6] { // a spreadsheet would take the @ for a formula
			c.name = strings.TrimPrefix(name, "@")
		}
	}
	if parts := start.FindStringSubmatch(c.expr); parts != nil {
		c.up, c.fromRecord, c.expr = strings.Count(parts[1], "^"), parts[1] == "$", cmp.Or(parts[2], ".")
	}
	if c.function == "which" {
		c.expr, c.oneof = strs.CutLastStep(c.expr)
		c.expr = cmp.Or(c.expr, ".")
	}
	c.paths = feed.OncePerType(func(typ *dynamic.Type) (*feed.Path, error) {
		p, err := r.Compile(typ, c.expr)
		if r.VersionLacks(typ, c.expr, err) {
			return nil, nil
		}
		if err != nil {
			return nil, r.InPath(typ, "--column ", c.expr, err)
		}
		return p, c.check(p.Prototype)
	})
	_, _, all := strs.CutPath(c.expr, "[*]")
	c.isList = all && c.function != "has"
	return c
}

// placeColumns are those of --paths, from the outside in.
func placeColumns() []*column {
	return []*column{
		{name: "file", place: func(r *row) datum { return datum{computed: r.Source.Name, isText: true} }},
		{name: "record", place: func(r *row) datum { return datum{computed: strconv.FormatInt(r.Number, 10)} }},
		{name: "path", place: func(r *row) datum { return datum{computed: r.match.Path(), isText: true} }},
	}
}

// startsAtMatch is false for a column that starts with ^ or $.
func (c *column) startsAtMatch() bool { return c.up == 0 && !c.fromRecord }

// isMatch reports whether the column is about the match itself, which then need
// not be a message.
func (c *column) isMatch() bool { return c.expr == "." && c.startsAtMatch() }

// check returns an error if the column cannot be had of values like v, which is not
// valid if their type varies.
func (c *column) check(v dynamic.Value) error {
	var takes string
	switch {
	case !v.IsValid():
	case c.function == "len" && !hasLength(v):
		takes = "len( ) takes a list, a map, a string or bytes"
	case c.function == "!" && !isBool(v):
		takes = "! takes a bool"
	case c.function == "which" && !feed.IsMessage(v):
		takes = "which( ) takes the oneof of a message"
	case c.function == "which":
		if _, err := feed.TypeOf(v).Default().WhichOneof(c.oneof); err != nil {
			return fmt.Errorf("--column %s: %w", c.text, console.Explained(err))
		}
	}
	if takes != "" {
		return fmt.Errorf("--column %s: %s, not %s", c.text, takes, feed.TypeName(v))
	}
	return nil
}

func hasLength(v dynamic.Value) bool {
	return feed.IsWhole(v) || v.Kind() == protoreflect.StringKind || v.Kind() == protoreflect.BytesKind
}

func isBool(v dynamic.Value) bool {
	return v.Kind() == protoreflect.BoolKind && !feed.IsWhole(v) || wellKnown(v) == "BoolValue"
}

// datum is a value of the message, or else what a function has given: text, or a number or a bool.
type datum struct {
	value    dynamic.Value
	computed string
	isText   bool
}

// add appends what the column makes of a value. A function leaves out what it does not fit.
func (c *column) add(data []datum, v dynamic.Value) []datum {
	switch {
	case c.function == "":
		return append(data, datum{value: v})
	case c.function == "has":
		return append(data, datum{computed: "true"})
	case c.function == "len" && hasLength(v):
		return append(data, datum{computed: strconv.Itoa(v.Len())})
	case c.function == "!" && isBool(v):
		truth, _ := dynamic.As[bool](v) // it is one
		return append(data, datum{computed: strconv.FormatBool(!truth)})
	case c.function == "which" && feed.IsMessage(v):
		if member, _ := feed.MessageOf(v).WhichOneof(c.oneof); member != nil {
			return append(data, datum{computed: string(member.Name()), isText: true})
		}
	}
	return data
}

// read appends the column's values in a row.
func (c *column) read(data []datum, row *row) ([]datum, error) {
	switch {
	case c.place != nil:
		return append(data, c.place(row)), nil
	case strings.HasPrefix(c.function, "@"):
		return c.position(data, row), nil
	case c.isMatch():
		return c.add(data, row.match.Value), nil
	}
	message, err := row.start(c)
	if message == nil {
		return data, err
	}
	paths := c.paths
	if c.inEntry != nil {
		paths = c.inEntry
	}
	p, err := paths(message.Type())
	switch {
	case err != nil:
		return nil, err
	case p == nil && c.function == "has":
		return append(data, datum{computed: "false"}), nil
	case p == nil:
		return data, nil
	}
	if c.function == "has" {
		has, err := message.HasField(p.Path)
		return append(data, datum{computed: strconv.FormatBool(has)}), err
	}
	for match, err := range message.Select(p.Path) {
		if err != nil {
			return nil, err
		}
		data = c.add(data, match.Value)
	}
	if len(data) == 0 && c.emitsDefaults {
		if v, ok := p.Default(message); ok {
			data = c.add(data, v)
		}
	}
	return data, nil
}

// position appends the index or the key of the element that the column starts at, or lies in.
func (c *column) position(data []datum, row *row) []datum {
	place, ok := row.holder(c.up)
	if !ok || c.fromRecord {
		return data
	}
	for _, step := range slices.Backward(place.Steps()) {
		if step.Key.IsValid() {
			text, isText := step.Key.Interface().(string)
			if !isText {
				text = fmt.Sprint(step.Key.Interface())
			}
			return append(data, datum{computed: text, isText: isText})
		}
	}
	return data
}
