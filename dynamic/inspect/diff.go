package inspect

import (
	"cmp"
	"iter"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/diff"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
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
	// of its unknown fields, in binary format. Text that [dynamic.KeepLayout] has left
	// unread is not among them, and only [Change.String] describes it.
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
	// OldRecord and NewRecord are set by [DiffStreams], to the numbers of the records, or -1 for no record.
	OldRecord, NewRecord int

	found    *diff.Change
	settings *settings
}

// String describes a change that [Diff] has found on one line, as the command
// does. Unless [Full] was given, long values are summed up, and secret fields
// are masked, with the keys of the maps in them.
func (c Change) String() string {
	if c.found == nil {
		return c.Kind.String()
	}
	return c.found.Line(c.settings.Options)
}

// Field returns the path of a change that [Diff] has found, with [*] for each index and key. All the changes to
// one field have the same.
func (c Change) Field() string {
	if c.found == nil {
		return ""
	}
	return c.found.OldPlace.Starred().String()
}

// JSON returns a change that [Diff] has found as the object that `dynpb diff --json`
// prints. It leaves out what String does, and values of over 4 KiB.
func (c Change) JSON() []byte {
	if c.found == nil {
		return []byte("null")
	}
	return c.found.JSON(c.settings.Full, encoding.WriteOptions{Hex: c.settings.hex})
}

// Diff returns the changes from a to b, by field number and position. Without
// options there are none exactly if a.Equal(b). Lists are aligned, so an
// inserted element is one change. What has the same bytes in both is not opened,
// and if b is an edit of a, only what the edit has touched is read and copied.
//
// Messages from [Raw] are compared by field number, as [Show] reads them. The order of
// the fields then makes no difference in bytes that seem to be a message, either.
//
// The messages must have the same type name. If b is from another load, it is
// read as the type of a, and a value that would change its meaning is an error.
// What is secret in either load is masked.
func Diff(a, b *dynamic.Message, options ...Option) (changes []Change, err error) {
	switch {
	case open(a) == nil || open(b) == nil:
		return nil, failed("Diff", errs.New(dynamic.ErrValue, "a Message is nil or a zero value"))
	case a.Type().String() != b.Type().String():
		return nil, failed("Diff", errs.New(dynamic.ErrValue, "%v and %v are different types", a.Type(), b.Type()))
	}
	if err := compare(open(a), open(b), options, func(c Change) bool {
		changes = append(changes, c)
		return true
	}); err != nil {
		return nil, failed("Diff", err)
	}
	return changes, nil
}

// DiffStreams compares two streams of numbered records, such as slices.All gives. It aligns the records as
// [Diff] aligns the elements of a list, so one that is added or removed is one change, at the path ".".
// It yields each change as it is found, and an error last. Nil messages are skipped. So streams of one
// message each give the changes of [Diff], without holding them all.
//
// It looks about 16 MiB ahead in each stream, so a longer run of added or removed records puts the two out
// of step. [Key] and [Unordered] take "." for the records themselves. They match records at any distance,
// and so hold both streams in memory from their first difference on.
func DiffStreams(a, b iter.Seq2[int, *dynamic.Message], options ...Option) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		s, err := sumOptions(options, diffOptions)
		if err != nil {
			yield(Change{}, failed("DiffStreams", err))
			return
		}
		more := true
		rules := func(t *wire.Table) (*diff.Rules, error) { return s.rules(t, options) }
		order, alignErr := diff.Streams(records(a), records(b), rules, func(x, y diff.Record) bool {
			err = compare(x.Value, y.Value, options, func(c Change) bool {
				c.OldRecord, c.NewRecord = x.Number, y.Number
				more = yield(c, nil)
				return more
			})
			return more && err == nil
		})
		switch err = cmp.Or(err, alignErr); {
		case !more:
		case err != nil:
			yield(Change{}, failed("DiffStreams", err))
		case order != nil:
			c := s.change(order)
			c.OldRecord, c.NewRecord = -1, -1
			yield(c, nil)
		}
	}
}

func records(messages iter.Seq2[int, *dynamic.Message]) iter.Seq[diff.Record] {
	return func(yield func(diff.Record) bool) {
		if messages != nil {
			messages(func(number int, m *dynamic.Message) bool {
				return open(m) == nil || yield(diff.Record{Value: open(m), Number: number})
			})
		}
	}
}

func (s *settings) change(c *diff.Change) Change {
	before, after := c.Paths(true)
	return Change{Kind: Kind(c.Kind), OldPath: before, NewPath: after, Old: valueOf(&c.Old), New: valueOf(&c.New), found: c, settings: s}
}

func (s *settings) rules(t *wire.Table, options []Option) (*diff.Rules, error) {
	rules := diff.NewRules(t, path.Dialect{Hex: s.hex})
	err := t.Schema.CheckHex(s.hex)
	for _, o := range options {
		if o.rule != nil && err == nil {
			err = o.rule(rules)
		}
	}
	return rules, err
}

func compare(a, b *tree.Value, options []Option, yield func(Change) bool) error {
	s, err := sumOptions(options, diffOptions)
	if err != nil {
		return err
	}
	report := func(c *diff.Change) bool { return yield(s.change(c)) }
	switch {
	case a == nil && b == nil:
	case a == nil:
		report(&diff.Change{Kind: diff.Added, New: *b})
	case b == nil:
		report(&diff.Change{Kind: diff.Removed, Old: *a})
	case a.Table().Name() != b.Table().Name():
		report(&diff.Change{Kind: diff.Changed, Old: *a, New: *b})
	default:
		own := b.Table()
		if own != a.Table() {
			data := b.Bytes()
			if err := a.Table().Admit(own, data, b.Depth); err != nil {
				return err
			}
			b = new(tree.Root(a.Table(), data, b.Depth))
		}
		rules, err := s.rules(a.Table(), options)
		if err != nil {
			return err
		}
		return rules.Compare(a, b, own, report)
	}
	return nil
}
