package get

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/strs"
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

// check returns an error if the column cannot be had of values like v, which is not
// valid if their type varies.
func (c *column) check(v dynamic.Value) error {
	if c.function != "len" || !v.IsValid() || hasLength(v) {
		return nil
	}
	return fmt.Errorf("--column %s: len( ) takes a list, a map, a string or bytes, not %s", c.text, feed.TypeName(v))
}

func hasLength(v dynamic.Value) bool {
	return feed.IsWhole(v) || v.Kind() == protoreflect.StringKind || v.Kind() == protoreflect.BytesKind
}

// isList reports whether the column is an array even with one element, as in its other rows.
func (c *column) isList() bool {
	_, _, all := strs.CutPath(c.expr, "[*]")
	return all && c.function != "has"
}

// datum is a value of the message, or else the JSON of one that a function has given.
type datum struct {
	value    dynamic.Value
	computed string
}

// add appends what the column makes of a value. len( ) leaves out what has no length.
func (c *column) add(data []datum, v dynamic.Value) []datum {
	switch {
	case c.function == "has":
		return append(data, datum{computed: "true"})
	case c.function == "":
		return append(data, datum{value: v})
	case hasLength(v):
		return append(data, datum{computed: strconv.Itoa(v.Len())})
	}
	return data
}

// inside appends the values of a column whose path in the message is p. It leaves out a
// default that stands for no value: that of an unset field which has presence, and that
// of any field in an unset message.
func (c *column) inside(data []datum, message *dynamic.Message, p *feed.Path, warn func(console.Warning)) ([]datum, error) {
	var report dynamic.Report
	defer feed.WarnOf(&report, warn)
	if c.function == "has" {
		has, err := message.HasField(p.WithReport(&report))
		return append(data, datum{computed: strconv.FormatBool(has)}), err
	}
	for match, err := range message.Select(p.WithReport(&report)) {
		if err != nil {
			return nil, err
		}
		if field := match.Value.Descriptor(); !p.IsSingular() || match.IsSet() || report.Defaults == 0 && (field == nil || !field.HasPresence()) {
			data = c.add(data, match.Value)
		}
	}
	return data, nil
}
