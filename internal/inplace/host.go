// Package inplace makes a builder's edits to a message of protobuf-go's own, through protoreflect.
//
// It decides nothing about a write. A direct path gives its one tree.Edit at once. Any other write
// runs as usual on a shadow, which is a draft with a copy of the fields that it may look at. Only if
// that succeeds are the edits which the shadow has heard of made to the message.
package inplace

import (
	"slices"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding/reflected"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Top is the depth of an outermost message, under the limit of protobuf-go.
var Top = wire.Depth{Limit: wire.MaxDepth}

// Host is a message that is written in place.
type Host struct {
	Message protoreflect.Message
	Table   *wire.Table
	Depth   wire.Depth

	// parent is nil for the outermost host. at is the step from there, but for an element's index.
	parent *Host
	at     *tree.Step
	// index is where in its list the message was last seen.
	index atomic.Int32
	// shadow is made when it is first needed. It is empty between writes, and keeps the followers of matches.
	// It has been told of the family's first so many moves.
	shadow *tree.Node
	told   int
	family *Family
}

// Family is what an outermost host and those inside it share.
type Family struct {
	Host
	// Err is the error of the first write that failed. This package only keeps it.
	Err error
	// writing is set while a write runs on a shadow.
	writing bool
	// moves counts the edits that have moved elements, and start is a tree.Arrangement for the message since.
	moves int
	start tree.Arrangement
	// looping has the hosts in whose matches a loop is running.
	looping []*Host
	// mu guards looping and the shadows against reads, which may change them. shadowed is set if there is one.
	mu       sync.Mutex
	shadowed bool
}

// Begin makes a zero Family that of the message m, whose type is t.
func (f *Family) Begin(m protoreflect.Message, t *wire.Table) *Host {
	f.Message, f.Table, f.Depth, f.family = m, t, Top, f
	return &f.Host
}

// Family returns the one that h is in.
func (h *Host) Family() *Family { return h.family }

// Ready reports whether h may be written: no write has failed or is running, and it is still attached.
func (h *Host) Ready() bool { return h.family.Err == nil && !h.family.writing && h.IsAttached() }

// IsAttached reports whether the message is still inside the outermost one.
func (h *Host) IsAttached() bool {
	for ; h.parent != nil; h = h.parent {
		if !h.isInParent() {
			return false
		}
	}
	return true
}

func (h *Host) isInParent() bool {
	holder, f := h.parent.Message, h.at.Field
	value := holder.Get(reflected.FieldIn(holder, f))
	is := func(v protoreflect.Value) bool {
		return v.IsValid() && v.Message().Interface() == h.Message.Interface()
	}
	switch h.at.Select {
	case tree.Entry:
		return is(value.Map().Get(reflected.MapKey(f, h.at.Key)))
	case tree.Element:
		list := value.List()
		for i, distance, size := int(h.index.Load()), 0, list.Len(); distance <= 2*max(size, int(h.index.Load())); {
			if 0 <= i && i < size && is(list.Get(i)) {
				h.index.Store(int32(i))
				return true
			}
			distance++
			i += distance * (distance%2*2 - 1)
		}
		return false
	}
	return is(value)
}

// Steps returns the way to h from the outermost host, as IsAttached has last found it.
func (h *Host) Steps() (steps []tree.Step) {
	for ; h.parent != nil; h = h.parent {
		at := *h.at
		if at.Select == tree.Element {
			at = tree.ElementStep(at.Field, int(h.index.Load()))
		}
		steps = append(steps, at)
	}
	slices.Reverse(steps)
	return steps
}

// Child returns the host at the end of a way, whose elements exist. With add, the way ends in a
// list, and the host is a new element of that.
func (h *Host) Child(way []tree.Step, add bool) (*Host, error) {
	if slices.ContainsFunc(way, isInBytes) {
		err := errs.New(errs.ErrPath, "a message that is kept as bytes has no builder under Edit. Write through its path")
		return nil, errs.PrependPath(err, tree.PathOf(way))
	}
	for i, at := range way {
		child := &struct {
			Host
			step tree.Step
		}{Host{Table: at.Table(), Depth: at.Depth(h.Depth), parent: h, family: h.family}, at}
		if child.at = &child.step; add && i == len(way)-1 {
			list := mutable(h.Message, at.Field).List()
			child.step, child.Message = tree.ElementStep(at.Field, list.Len()), list.AppendMutable().Message()
		} else {
			child.Message = open(h.Message, &at)
		}
		child.index.Store(int32(child.step.Index()))
		h = &child.Host
	}
	return h, nil
}

// Shadow returns the node that stands for h where matches are followed. One that has missed a move is
// replaced, and its matches are then lost.
func (h *Host) Shadow() *tree.Node {
	family := h.family
	family.mu.Lock()
	defer family.mu.Unlock()
	if h.shadow == nil || h.told != family.moves {
		h.shadow, h.told = tree.NewDraft(&tree.Value{Field: h.Table.Self, Depth: h.Depth}), family.moves
		h.shadow.Draft().Start, family.shadowed = family.start, true
	}
	return h.shadow
}

// Loop has the shadow told of all moves, also those made through a host outside h, until stop is called.
func (h *Host) Loop() (stop func()) {
	family := h.family
	family.mu.Lock()
	defer family.mu.Unlock()
	family.looping = append(family.looping, h)
	return func() {
		family.mu.Lock()
		defer family.mu.Unlock()
		i := slices.Index(family.looping, h)
		family.looping = slices.Delete(family.looping, i, i+1)
	}
}

// journal is the tree.Listener of a shadow.
type journal []edit

func (j *journal) Hear(steps []tree.Step, e *tree.Edit) {
	if e.At.Field != nil {
		steps = steps[:len(steps)-1]
	}
	if e.Verb != tree.Patch && (e.Verb != tree.Unshadow || slices.ContainsFunc(steps, isInBytes)) {
		*j = append(*j, edit{steps, *e})
	}
}

// Run lets write change the shadow, which has what Read gives for only. If that succeeds, it makes the
// same changes to the message.
func (h *Host) Run(only *wire.Field, write func(*tree.Node) error) error {
	if h.family.writing {
		return errs.New(errs.ErrValue, "the function of Update must not write to its builder. Return the new value instead")
	}
	v, err := h.Read(only)
	if err != nil {
		return err
	}
	var edits journal
	n := h.Shadow()
	n.Reset(v.Bytes())
	n.Draft().Listener, h.family.writing = &edits, true
	defer func() {
		n.Reset(nil)
		n.Draft().Listener, h.family.writing = nil, false
	}()
	if err := write(n); err != nil || h.family.Err != nil {
		return err
	}
	return h.replay(edits)
}

// tell tells the shadows around an edit, but for that of a host which knows, so that their matches follow it.
func (h *Host) tell(way []tree.Step, e *tree.Edit, knows *Host) {
	family, before := h.family, h.family.moves
	if e.Moves() {
		family.moves, family.start = before+1, tree.NewArrangement()
	}
	if !family.shadowed {
		return
	}
	hosts := slices.Clone(family.looping)
	for above := h; above != nil; above = above.parent {
		hosts = append(hosts, above)
	}
	for i, other := range hosts {
		if other.shadow == nil || other.told != before || slices.Contains(hosts[:i], other) {
			continue
		}
		if other.told = family.moves; other == knows || !other.shadow.Draft().Wants(e) || !other.IsAttached() {
			continue
		}
		steps, outer := append(h.Steps(), way...), other.Steps()
		if len(outer) <= len(steps) && slices.Equal(outer, steps[:len(outer)]) {
			other.shadow.Tell(steps[len(outer):], e)
		}
	}
}
