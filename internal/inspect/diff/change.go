package diff

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/inspect/show"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Kind is a kind of change. Package inspect documents them, and has the same values.
type Kind int

// The kinds.
const (
	Changed Kind = iota + 1
	Added
	Removed
	Reordered
	Unknown
)

func (k Kind) String() string {
	if k < Changed || k > Unknown {
		return fmt.Sprintf("Kind(%d)", int(k))
	}
	return [...]string{"changed", "added", "removed", "reordered", "unknown"}[k-Changed]
}

// Change is one difference. A side that does not exist has no Field.
type Change struct {
	Kind               Kind
	OldPlace, NewPlace errs.Place
	Old, New           tree.Value
	// Tally is set if the values are whole lists.
	Tally Tally

	// movedSteps counts the steps of NewPlace up to its last index that differs from the old.
	movedSteps int
	// secret is set if the values must be masked. inSecret is set in and below a secret field, and publicSteps then
	// counts the steps before that field.
	secret, inSecret bool
	publicSteps      int
	// damaged marks the payload of an Any that cannot be opened. Its type may have
	// secrets, and nothing can tell where they lie.
	damaged bool
	// unknown has the old and new records of a change of kind Unknown, with the unread text that Old and New lack.
	unknown [2][]byte
}

// Tally sums up the change of a whole list.
type Tally struct {
	// Old and New are the lengths.
	Old, New int
	// Differing counts the elements that have changed in place, or have moved.
	Differing int
	// First is the first index at which the lists differ.
	First int
}

// dropKept takes the text that KeepLayout has left unread out of values that are encoded
// records, where it would pass for data.
func (c *Change) dropKept() {
	if c.Kind == Unknown {
		c.unknown = [2][]byte{c.Old.Data, c.New.Data}
	}
	for _, v := range []*tree.Value{&c.Old, &c.New} {
		isPayload := v.Field != nil && v.Field.IsPayload()
		if c.Kind == Unknown || isPayload {
			v.Data = encoding.UntypedWithoutKept(v.Data, wire.Top)
		}
	}
}

// briefWidth is the room for a value, beside its path.
const briefWidth = 60

// Paths returns the paths to the place in the first and the second message. A message that lacks it has "".
// Unless full is set, the keys in and below a secret field are masked.
func (c *Change) Paths(full bool) (before, after string) {
	if c.Kind != Added {
		before = c.shown(c.OldPlace, full)
	}
	if c.Kind != Removed {
		after = c.shown(c.NewPlace, full)
	}
	return before, after
}

func (c *Change) shown(place errs.Place, full bool) string {
	if c.inSecret && !full {
		place = place.MaskedFrom(c.publicSteps)
	}
	return place.String()
}

// Line describes the change on one line, with no control character.
func (c *Change) Line(options show.Options) string {
	paint := options.Highlight.Paint
	switch c.Kind {
	case Added:
		return paint(show.Added, "+ "+c.shown(c.NewPlace, options.Full)) + ": " + c.describe(options)
	case Removed:
		return paint(show.Removed, "- "+c.shown(c.OldPlace, options.Full)) + ": " + c.describe(options)
	}
	line := paint(show.Changed, "~ "+c.shown(c.OldPlace, options.Full)) + ": " + c.describe(options)
	if c.movedSteps > 0 {
		line += paint(show.Remark, " (now "+c.shown(c.NewPlace[:c.movedSteps], options.Full)+")")
	}
	return line
}

// describe says what the values were and are.
func (c *Change) describe(options show.Options) string {
	paint := options.Highlight.Paint
	options.Width = briefWidth
	arrow := func(before, after string) string {
		return paint(show.Removed, before) + " → " + paint(show.Added, after)
	}
	switch {
	case c.Kind == Reordered:
		return fmt.Sprintf("reordered (%s of %s moved)", strs.Number(c.Tally.Differing), strs.Number(c.Tally.New))
	case c.secret && !options.Full:
		return wire.Redacted
	case c.Kind == Added:
		return show.Brief(&c.New, options)
	case c.Kind == Removed:
		return show.Brief(&c.Old, options)
	case c.Kind == Unknown:
		return c.describeUnknown(options, arrow)
	case c.Old.Shape != tree.Single && !options.Full:
		t := c.Tally
		if t.Old == t.New {
			return fmt.Sprintf("%s of %s numbers differ, first at [%d]", strs.Number(t.Differing), strs.Number(t.Old), t.First)
		}
		return fmt.Sprintf("%s numbers, first differing at [%d]", arrow(strs.Number(t.Old), strs.Number(t.New)), t.First)
	case (c.damaged || c.isLong()) && !options.Full:
		at := firstDifference(c.Old.Data, c.New.Data)
		text := fmt.Sprintf("%s, first differing at byte %d", arrow(strs.Size(len(c.Old.Data)), strs.Size(len(c.New.Data))), at)
		if c.damaged {
			return text + paint(show.Remark, " (cannot be opened)")
		}
		if schemaless.IsText(c.Old.Data) && schemaless.IsText(c.New.Data) {
			text += ": " + arrow(excerpt(c.Old.Data, at), excerpt(c.New.Data, at))
		}
		return text
	}
	return arrow(show.Brief(&c.Old, options), show.Brief(&c.New, options))
}

// isLong reports whether the change is of a string or bytes too long to show.
func (c *Change) isLong() bool {
	f := c.Old.Field
	return c.Kind == Changed && c.Old.Shape == tree.Single && f.Class.IsText() && c.New.Field.Class.IsText() &&
		(show.IsLong(f, c.Old.Data) || show.IsLong(f, c.New.Data))
}

// excerpt quotes the text around an offset.
func excerpt(text []byte, at int) string {
	const before, size = 12, 36
	start := max(0, at-before)
	for start > 0 && start > at-2*before && !utf8.RuneStart(text[start]) {
		start--
	}
	part := strs.Prefix(text[start:], size)
	quoted := strs.Quote(string(part))
	if start > 0 {
		quoted = "…" + quoted
	}
	if start+len(part) < len(text) {
		quoted += "…"
	}
	return quoted
}

func (c *Change) describeUnknown(options show.Options, arrow func(before, after string) string) string {
	const few = 3
	olds, news := unknownByNumber(c.unknown[0]), unknownByNumber(c.unknown[1])
	either := maps.Clone(olds)
	maps.Copy(either, news)
	numbers := slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(n protowire.Number) bool {
		return bytes.Equal(olds[n].records, news[n].records)
	})
	var parts []string
	for i, n := range numbers {
		if i == few && !options.Full {
			parts = append(parts, "and "+strs.Number(len(numbers)-few)+" more")
			break
		}
		name := encoding.UnknownName(n, either[n].First[0].Data)
		parts = append(parts, fmt.Sprintf("unknown field %s: %s", name, arrow(olds[n].brief(options), news[n].brief(options))))
	}
	return strings.Join(parts, "; ")
}

// unknownField is the records of one number. It is zero if there are none.
type unknownField struct {
	*schemaless.Group
	records []byte
}

func unknownByNumber(unknown []byte) map[protowire.Number]unknownField {
	var all schemaless.Grouping
	b, fields := regular(unknown), map[protowire.Number]unknownField{}
	all.Read(wire.Untyped, b, math.MaxInt)
	// Regular records lie in the order of their numbers, as groups do.
	for i, g := range all.Groups {
		fields[g.Number], b = unknownField{&all.Groups[i], b[:g.Size]}, b[g.Size:]
	}
	return fields
}

func (f unknownField) brief(options show.Options) string {
	if f.Group == nil {
		return "none"
	}
	return show.BriefUnknown(f.Group, options)
}
