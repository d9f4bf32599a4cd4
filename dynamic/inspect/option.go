package inspect

import (
	"slices"
	"strings"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/diff"
	"github.com/dynpb/dynpb/internal/inspect/show"
)

// Option changes what [Diff], [DiffStreams], [Show] or [Infer] does. Each says which
// it is for, and is [dynamic.ErrValue] for the others. The zero Option is ignored.
type Option struct {
	name string
	set  func(*settings)
	rule func(*diff.Rules) error
}

// settings is the sum of some options, apart from their rules.
type settings struct {
	show.Options
	hex        []string
	reordering bool
}

// The options that apply to each operation.
var (
	showOptions  = []string{"Full", "Width", "Highlight"}
	diffOptions  = []string{"Full", "Highlight", "Hex", "Key", "Unordered", "Ignore", "Tolerance", "ReadAs", "MaskBytes"}
	inferOptions = []string{"AllowReordering"}
)

func sumOptions(options []Option, applying []string) (*settings, error) {
	s := new(settings)
	for _, o := range options {
		if o.name != "" && !slices.Contains(applying, o.name) {
			return nil, errs.New(dynamic.ErrValue, "the option %s does not apply here. These do: %s", o.name, strings.Join(applying, ", "))
		}
		if o.set != nil {
			o.set(s)
		}
	}
	return s, nil
}

// Full makes [Show], and a [Change]'s String and JSON, write everything: nothing is
// shortened or masked.
func Full() Option { return Option{name: "Full", set: func(s *settings) { s.Full = true }} }

// Width makes [Show] break its lines at this many characters, not at 100.
func Width(characters int) Option {
	return Option{name: "Width", set: func(s *settings) { s.Width = max(characters, 0) }}
}

// Highlight makes [Show] and [Change.String] write what paint returns for each
// piece of text, such as that text in a terminal's colour. The classes are:
//
//	name, unknown                   a field's name; an unknown field's number
//	number, string, bytes, keyword  a value. A keyword is an enum, a bool or a time
//	remark                          what follows a value in parentheses
//	omitted, masked                 what stands for something that only [Full] shows
//	changed, added, removed         the parts of a change
//
// A long value comes in several pieces, a piece may be empty, and later releases may
// add classes. What stands between the pieces is written as it is.
func Highlight(paint func(class, text string) string) Option {
	return Option{name: "Highlight", set: func(s *settings) { s.Highlight = paint }}
}

// Hex makes [Diff] take some bytes fields as hex, as [dynamic.Hex] does: in the
// filters of its options' paths and of its own, and in [Change.JSON].
func Hex(fields ...string) Option {
	fields = slices.Clone(fields)
	return Option{name: "Hex", set: func(s *settings) { s.hex = append(s.hex, fields...) }}
}

// Key makes [Diff] match the elements of the lists at a path by their value at
// another path, and not by their order: Key("graph.node", "name"). The key "."
// is the element itself. Elements that share a key are matched in order.
func Key(list, key string) Option {
	return Option{name: "Key", rule: func(r *diff.Rules) error { return r.Key(list, key) }}
}

// Unordered makes [Diff] compare the lists at a path as multisets, so an element
// is only ever added or removed. With a [Key], a new order is no change.
func Unordered(list string) Option {
	return Option{name: "Unordered", rule: func(r *diff.Rules) error { return r.Unordered(list) }}
}

// Ignore makes [Diff] leave out what the path matches in either message. Bytes
// that the path opens with as( ) are compared as that type.
func Ignore(path string) Option {
	return Option{name: "Ignore", rule: func(r *diff.Rules) error { return r.Ignore(path) }}
}

// Tolerance makes [Diff] take two floats or doubles for the same if they are at
// most this far apart. It looks into bytes only under [ReadAs].
func Tolerance(distance float64) Option {
	return Option{name: "Tolerance", rule: func(r *diff.Rules) error { return r.Tolerate(distance) }}
}

// ReadAs makes [Diff] compare bytes as the numbers or the message that a path reads
// them as: ReadAs("graph.initializer[*].raw_data.as(float32)"). The path may go on into
// such a message, as that of an edit does, and the secrets in the message are masked.
func ReadAs(path string) Option {
	return Option{name: "ReadAs", rule: func(r *diff.Rules) error { return r.ReadAs(path) }}
}

// MaskBytes makes [Diff] treat the bytes at a path as secret, except where [ReadAs] opens them.
func MaskBytes(path string) Option {
	return Option{name: "MaskBytes", rule: func(r *diff.Rules) error { return r.Mask(path) }}
}
