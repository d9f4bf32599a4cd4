package get

import (
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// column is a column of CSV. It is safe for concurrent use.
type column struct {
	// text is the column as it was written, without its name, and expr the path in it.
	name, text, expr string
	// function is "len", "has" or "".
	function string
	// ofKey is set if a spread has made the column.
	ofKey  bool
	filled atomic.Bool
}

var call = regexp.MustCompile(`^(len|has)\((.*)\)$`)

// newColumn reads a path, len(PATH) or has(PATH), which may follow "NAME=". A
// path has = only inside brackets.
func newColumn(arg string) *column {
	if name, text, named := strings.Cut(arg, "="); named && !strings.Contains(name, "[") {
		return namedColumn(name, text)
	}
	return namedColumn(arg, arg)
}

func namedColumn(name, text string) *column {
	c := &column{name: name, text: text, expr: text}
	if parts := call.FindStringSubmatch(c.text); parts != nil {
		c.function, c.expr = parts[1], parts[2]
	}
	return c
}

// isMatch reports whether the column is about the match itself, which then need
// not be a message.
func (c *column) isMatch() bool { return c.expr == "." }

// check returns an error if the column cannot be had of values of f, which may be
// nil if that varies.
func (c *column) check(f *wire.Field, whole bool) error {
	if c.function != "len" || f == nil || path.HasLength(f, whole) {
		return nil
	}
	return fmt.Errorf("--column %s: len( ) takes a list, a map, a string or bytes, not %s", c.text, f.TypeName())
}

// ofMatch appends the value of a column that isMatch.
func (c *column) ofMatch(values []tree.Value, match *tree.Value) []tree.Value {
	if c.function == "has" {
		return append(values, boolean(true))
	}
	return c.measured(append(values, *match))
}

// inside appends the values of any other column, whose path in the message is p.
func (c *column) inside(values []tree.Value, message *dynamic.Message, p *Path, warn func(console.Warning)) ([]tree.Value, error) {
	if c.function == "has" {
		has, err := message.HasField(p.Watch(warn, nil))
		return append(values, boolean(has)), err
	}
	values, err := p.present(values, message, warn)
	return c.measured(values), err
}

var boolField, lengthField = wire.Scalar(protoreflect.BoolKind), wire.Scalar(protoreflect.Int64Kind)

func boolean(b bool) tree.Value {
	bits, _ := boolField.FromReflect(protoreflect.ValueOfBool(b))
	return tree.Value{Field: boolField, Bits: bits}
}

// measured applies len( ), if the column has it, and leaves out what has no length.
func (c *column) measured(values []tree.Value) []tree.Value {
	if c.function != "len" {
		return values
	}
	out := values[:0]
	for _, v := range values {
		if n, ok := v.Length(); ok {
			out = append(out, tree.Value{Field: lengthField, Bits: uint64(n)})
		}
	}
	return out
}

// present appends what p matches in the message to values. It leaves out a
// default that stands for no value: that of an unset field which has presence,
// and that of any field in an unset message.
func (p *Path) present(values []tree.Value, message *dynamic.Message, warn func(console.Warning)) ([]tree.Value, error) {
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
