package inspect

import (
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/diff"
	"github.com/dynpb/dynpb/internal/inspect/show"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/tree"
)

// Kind is a kind of [Change].
type Kind int

// The kinds of change.
const (
	// Changed is a value that has become another. A Timestamp or a Duration changes
	// as a whole, as does an Any whose type changes, and a list of numbers with
	// more than eight changes.
	Changed Kind = iota + 1
	// Added is a field, an element or an entry that only the second message has.
	Added
	// Removed is one that only the first message has.
	Removed
	// Reordered is a list with a [Key] whose elements come in another order. The
	// values are the whole lists.
	Reordered
	// UnknownFields is a message whose unknown fields differ. The values are bytes: all
	// of its unknown fields, in binary format.
	UnknownFields
)

// String returns "changed", "added", "removed", "reordered" or "unknown".
func (k Kind) String() string { return diff.Kind(k).String() }

// Change is one difference between two messages.
type Change struct {
	// Kind says how the place differs.
	Kind Kind
	// OldPath and NewPath lead to the place in the first and the second message.
	// They differ where elements have shifted. One is "" if there is no such place.
	OldPath, NewPath string
	// Old and New are what the place holds, or the zero Value if there is none.
	Old, New dynamic.Value

	found *diff.Change
	full  bool
}

// String describes a change that [Diff] has found on one line, as the command
// does: long values are summed up, and fields marked debug_redact are masked,
// unless [Full] was given.
func (c Change) String() string {
	if c.found == nil {
		return c.Kind.String()
	}
	return c.found.Line(show.Options{Full: c.full})
}

// Diff returns the changes from a to b, by field number and position. Without
// options there are none exactly if a.Equal(b). Lists are aligned, so an
// inserted element is one change. What has the same bytes in both is not opened.
//
// The messages must have the same type name. If b is from another load, it is
// read as the type of a.
func Diff(a, b *dynamic.Message, options ...Option) ([]Change, error) {
	before, after := open(a), open(b)
	switch {
	case before == nil || after == nil:
		return nil, failed("Diff", errs.New(dynamic.ErrValue, "a Message is nil or a zero value"))
	case before.Table().Name() != after.Table().Name():
		return nil, failed("Diff", errs.New(dynamic.ErrValue, "%v and %v are different types", a.Type(), b.Type()))
	case before.Table() != after.Table():
		if _, err := before.Table().Check(after.Bytes(), after.Depth); err != nil {
			return nil, failed("Diff", err)
		}
		after = new(tree.Root(before.Table(), after.Bytes(), after.Depth))
	}
	rules := diff.NewRules(before.Table(), path.Dialect{})
	for _, o := range options {
		if o.rule == nil {
			continue
		}
		if err := o.rule(rules); err != nil {
			return nil, failed("Diff", err)
		}
	}
	var changes []Change
	full := isFull(options)
	if err := rules.Compare(before, after, func(c *diff.Change) bool {
		changes = append(changes, Change{
			Kind: Kind(c.Kind), OldPath: c.OldPath, NewPath: c.NewPath,
			Old: valueOf(c.Old), New: valueOf(c.New), found: c, full: full,
		})
		return true
	}); err != nil {
		return nil, failed("Diff", err)
	}
	return changes, nil
}
