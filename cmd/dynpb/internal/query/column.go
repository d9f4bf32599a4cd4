package query

import (
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Column is a column of CSV. It is safe for concurrent use.
type Column struct {
	// Text is the column as it was written, without its name, and Expr the path in it.
	Name, Text, Expr string
	// function is "len", "has" or "".
	function string
	filled   atomic.Bool
}

var call = regexp.MustCompile(`^(len|has)\((.*)\)$`)

// NewColumn reads a path, len(PATH) or has(PATH), which may follow "NAME=". A
// path has = only inside brackets.
func NewColumn(arg string) *Column {
	c := &Column{Name: arg, Text: arg}
	if name, text, named := strings.Cut(arg, "="); named && !strings.Contains(name, "[") {
		c.Name, c.Text = name, text
	}
	c.Expr = c.Text
	if parts := call.FindStringSubmatch(c.Text); parts != nil {
		c.function, c.Expr = parts[1], parts[2]
	}
	return c
}

// IsMatch reports whether the column is about the match itself, which then need
// not be a message.
func (c *Column) IsMatch() bool { return c.Expr == "." }

// Check returns an error if the column cannot be had of values of f, which may be
// nil if that varies.
func (c *Column) Check(f *wire.Field, whole bool) error {
	if c.function != "len" || f == nil || whole || f.Class == wire.String || f.Class == wire.Bytes {
		return nil
	}
	return fmt.Errorf("--column %s: len( ) takes a list, a map, a string or bytes, not %s", c.Text, f.TypeName())
}

// Values appends the column's values for one match. p is its path in the type of
// message, which is the match; both are nil if the column IsMatch.
func (c *Column) Values(values []tree.Value, match *dynamic.Value, message *dynamic.Message, p *Path, warn func(Warning)) (_ []tree.Value, err error) {
	switch {
	case c.function == "has":
		has := c.IsMatch()
		if !has {
			has, err = message.HasField(p.Watch(warn, nil))
		}
		return append(values, boolean(has)), err
	case c.IsMatch():
		values = append(values, *bridge.Value(match))
	default:
		values, err = p.present(values, message, warn)
	}
	if c.function == "len" {
		values = lengths(values)
	}
	return values, err
}

var boolField, lengthField = wire.Scalar(protoreflect.BoolKind), wire.Scalar(protoreflect.Int64Kind)

func boolean(b bool) tree.Value {
	bits, _ := boolField.FromReflect(protoreflect.ValueOfBool(b))
	return tree.Value{Field: boolField, Bits: bits}
}

// lengths replaces each value with its length, and leaves out those that have none.
func lengths(values []tree.Value) []tree.Value {
	out := values[:0]
	for _, v := range values {
		if n, ok := v.Length(); ok {
			out = append(out, tree.Value{Field: lengthField, Bits: uint64(n)})
		}
	}
	return out
}

// Filled reports whether the column has had a value in any row.
func (c *Column) Filled() bool { return c.filled.Load() }

// present appends what p matches in the message to values. It leaves out a
// default that stands for no value: that of an unset field which has presence,
// and that of any field in an unset message.
func (p *Path) present(values []tree.Value, message *dynamic.Message, warn func(Warning)) ([]tree.Value, error) {
	watched := p.Watch(warn, nil)
	for match, err := range message.Select(watched) {
		if err != nil {
			return nil, err
		}
		if p.strict.Many() || p.isPresent(message, &match) {
			values = append(values, *bridge.Value(&match.Value))
		}
	}
	return values, nil
}

// isPresent is for a path to one place, which has just been read without error.
func (p *Path) isPresent(message *dynamic.Message, match *dynamic.Match) bool {
	if set, _ := message.HasField(bridge.Path(p.lenient)); set {
		return true
	}
	f := bridge.Value(&match.Value).Field
	parent, nested := strings.CutSuffix(match.Path(), "."+f.Name)
	if f.Presence || !nested {
		return !f.Presence
	}
	set, _ := message.HasField(parent)
	return set
}
