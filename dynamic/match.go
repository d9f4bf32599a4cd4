package dynamic

import (
	"cmp"
	"errors"
	"iter"
	"strconv"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inplace"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Match is one place that a path names. It can be used as a field, which is quicker than
// its Path, and in [At].
//
// As a field of a builder, a match follows its element through the insertions and
// removals that are made while its [Builder.Select] runs.
//
// A match from elsewhere, such as [Message.Select] or a loop that has ended, is followed
// from its first write on. Using a match is [ErrDetached] if elements have moved while it
// was not followed, as they have in what is built or cloned after an insertion or a removal. So
// it is if what it lay in has been removed or replaced, except that to clear such a place
// does nothing.
//
// On a message other than the one that was searched, a match is its path from there.
type Match struct {
	// Value is what the place held when it was found.
	Value Value

	place path.Location
	// origin is the *tree.Follower of a builder's match, and otherwise the *Message.
	origin any
}

// Path returns the path to this place alone, which can be used as a field. While a
// [Builder.Select] runs, that is where the place is now. Once its element has been removed,
// the path has an empty slice there, as in "node[3:3].name", and matches nothing.
func (m Match) Path() string {
	steps, gone := m.now()
	if gone < 0 {
		return tree.PathOf(steps)
	}
	list := steps[gone]
	at := strconv.Itoa(list.Index())
	text := errs.JoinPath(tree.PathOf(steps[:gone]), list.Field.Name+"["+at+":"+at+"]")
	if list.As != nil {
		text = errs.JoinPath(text, list.As.Self.Name)
	}
	return errs.JoinPath(text, tree.PathOf(steps[gone+1:]))
}

// MaskedPath is Path for a log or an error. It has [*] for the keys in and below a secret field.
func (m Match) MaskedPath() string {
	steps, _ := m.now()
	var from wire.Depth
	switch origin := m.origin.(type) {
	case *Message:
		from = origin.value().Depth
	case *tree.Follower:
		from = origin.Message().Depth()
	}
	if place, secret := tree.PlaceOf(steps).Masked(from.Secret); secret {
		return place.String()
	}
	return m.Path()
}

// now returns the steps of Path, and which of them is to an element that has been removed, or -1.
func (m *Match) now() (steps []tree.Step, gone int) {
	steps = m.place.Steps()
	if f, ok := m.origin.(*tree.Follower); ok && f.IsLooping() {
		if fate, gone := f.Now(steps); fate == tree.Removed {
			return steps, gone
		}
	}
	return steps, -1
}

// IsSet reports whether the place is set, as [Message.HasField] would. If it is not,
// Value is its default.
func (m Match) IsSet() bool {
	v := m.Value.open()
	return v.Field != nil && m.Value.content().Exists() && (v.Shape == tree.Single || !v.IsEmptyWhole())
}

// matchUse says what a match is the field of.
type matchUse uint8

const (
	forReading matchUse = iota
	forWriting
	forClearing
)

// errGone is the error forClearing, for a place that has gone.
var errGone = errors.New("gone")

// holder is the message in which a field is resolved. For a builder that is its node or its host. For a Message,
// only its arrangement matters.
type holder struct {
	node        *tree.Node
	host        *inplace.Host
	arrangement tree.Arrangement
}

// startsAlike reports whether the indexes of the match can be trusted in h. They can if the match was found in h's
// own draft, or if no element has moved between the message that was searched and the one that h began as.
func (m *Match) startsAlike(h holder) bool {
	if h.node != nil {
		h.arrangement = h.node.Draft().Start
	}
	switch origin := m.origin.(type) {
	case *tree.Follower:
		return origin.IsOf(h.node) || origin.Start == h.arrangement
	case *Message:
		return origin.history().Arrangement == h.arrangement
	}
	return true
}

// locate returns the steps to where the match is now in h, and what has become of it. It builds
// them in scratch, if that has room.
func (m *Match) locate(h holder, use matchUse, scratch []tree.Step) ([]tree.Step, tree.Fate) {
	steps := m.place.StepsIn(scratch)
	if h.host != nil {
		h.node = h.host.Shadow()
	}
	switch {
	case !m.startsAlike(h) && tree.HasElements(steps):
		return steps, tree.Lost
	case h.node != nil && m.origin != nil:
		return steps, h.node.Locate(m.origin, steps, use != forReading)
	}
	return steps, tree.Kept
}

// resolve returns the path to where the match is now, in h, which has the type t.
func (m *Match) resolve(t *wire.Table, h holder, use matchUse) (*path.Program, error) {
	steps, err := m.stepsIn(t, h, use)
	if err != nil {
		return nil, err
	}
	return path.Along(t, steps)
}

// stepsIn is locate that fails unless the place is still there.
func (m *Match) stepsIn(t *wire.Table, h holder, use matchUse) ([]tree.Step, error) {
	if m.origin == nil {
		return nil, errs.New(ErrPath, "the field is a zero Match")
	}
	steps, fate := m.locate(h, use, nil)
	var err error
	switch {
	case fate == tree.Kept:
		return steps, nil
	case fate == tree.Lost:
		err = errs.New(ErrDetached, "elements have moved since the match was found. Use it inside a loop over this builder's Select")
	case use == forClearing:
		return nil, errGone
	default:
		err = errs.New(ErrDetached, "the match was removed, or lay in a value that was cleared or replaced")
	}
	return nil, errs.PrependPath(err, path.PlaceIn(t, m.place.Steps())...)
}

// selectMatches is Select for matches with the origin.
func selectMatches(r MessageOrBuilder, field, origin any, yield func(Match, error) bool) {
	var v tree.Value
	p, err := locate(r, field, &v)
	if err == nil {
		err = p.Select(&v, func(v tree.Packed, at path.Location) bool {
			return yield(Match{packedValue(v), at, origin}, nil)
		})
	}
	if err != nil {
		yield(Match{}, failedIn(r, "Select", err))
	}
}

// Select is [Message.Select]. It yields the matches that the message has when the loop starts, so the
// loop may write to the builder, and each [Match] follows its element as others come and go:
//
//	for match, err := range b.Select(`node[op_type == "Relu"]`) {
//		if err != nil {
//			return err
//		}
//		b.ClearField(match)
//	}
//
// To give each match a value of its own, [Builder.Update] is quicker.
func (b *Builder) Select(field any) iter.Seq2[Match, error] {
	return func(yield func(Match, error) bool) {
		if err := b.usable(); err != nil {
			yield(Match{}, b.failed("Select", err))
			return
		}
		if b.host != nil {
			defer b.host.Loop()()
		}
		follower := b.tracked().Follow()
		defer follower.Stop()
		selectMatches(b, field, follower, yield)
	}
}

// InsertBefore puts value into a list, before the element that is the match.
func (b *Builder) InsertBefore(element Match, value any) *Builder {
	if b.Err() != nil {
		return b
	}
	list, index, err := element.listIn(b)
	if err != nil {
		b.fail(b.failed("InsertBefore", err))
		return b
	}
	return b.insert("InsertBefore", pathOf(list), index, value)
}

// listIn returns the list of b that the match is now an element of, and its index there.
func (m *Match) listIn(b *Builder) (list *path.Program, index int, err error) {
	if err := b.usable(); err != nil {
		return nil, 0, err
	}
	steps, err := m.stepsIn(b.table(), holderOf(b), forWriting)
	if err != nil {
		return nil, 0, err
	}
	last := len(steps) - 1
	if last < 0 || steps[last].Select != tree.Element {
		return nil, 0, errs.PrependPath(errs.New(ErrPath, "this is no element of a list"), path.PlaceIn(b.table(), steps)...)
	}
	if exists, err := has(b, *m); err != nil || !exists {
		return nil, 0, cmp.Or(err, errs.PrependPath(errs.New(ErrNotFound, "there is no such element"), path.PlaceIn(b.table(), steps)...))
	}
	index, steps[last] = steps[last].Index(), tree.Step{Field: steps[last].Field}
	list, err = path.Along(b.table(), steps)
	return list, index, err
}

// Outcome is what the function of [Builder.Update] returns where it has no new value.
// No field takes one, also not inside a slice or a map.
type Outcome struct{ verb path.Outcome }

var (
	// Keep leaves the place as it is.
	Keep = Outcome{keep}
	// Remove does to the place what [Builder.ClearField] does.
	Remove = Outcome{remove}
)

const keep, remove = path.Keep, path.Remove

// Update calls update for each place that [Builder.Select] would yield, in that order, and
// makes all the changes in one pass. update returns a value as [Builder.SetField] takes it,
// or [Keep], or [Remove]. If it returns an error nothing is changed, and the builder's
// error wraps that one.
//
//	b.Update("items[*].price", func(m dynamic.Match) (any, error) {
//		price, err := dynamic.As[float64](m.Value)
//		return price * 1.1, err
//	})
//
// A path to one place also gives a missing key, as its default, so that a counter can be
// made or raised alike. update sees the message as it was before the call. It may read the
// builder, but to write to it is an error. It is not called for a match of ".." that lies
// inside one that it has replaced or removed.
func (b *Builder) Update(field any, update func(Match) (any, error)) *Builder {
	return b.writeField("Update", field, forWriting, func(n *tree.Node, p *path.Program) error {
		if update == nil {
			return errNil("function")
		}
		origin := b.tracked().Mark()
		return p.Update(n, &converter, func(v tree.Packed, place path.Location) (any, error) {
			value, err := update(Match{packedValue(v), place, origin})
			if err != nil {
				// The path must not show a secret's key, but the caller's own error stays as it is.
				at, _ := errors.AsType[*Error](b.failed("Update", errs.PrependPath(errs.New(ErrValue, ""), place.Place()...)))
				at.Err = err
				return nil, at
			}
			if outcome, _ := value.(Outcome); outcome.verb != 0 {
				return outcome.verb, nil
			}
			return value, nil
		})
	})
}
