// Package inplace applies a builder's writes to a generated or dynamicpb message, through protoreflect.
//
// It does not decide what a write means. A direct path gives one tree.Edit, which is applied at once. Any other
// write first runs on a shadow, which is an ordinary draft with a copy of the fields that the write can reach. The
// shadow's edits are recorded, and are replayed on the message only if the write succeeds.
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

// Top is the depth of an outermost message, with protobuf-go's limit on nesting.
var Top = wire.Depth{Limit: wire.MaxDepth}

// Host is a message that is written in place.
type Host struct {
	Message protoreflect.Message
	Table   *wire.Table
	Depth   wire.Depth

	// parent is nil for the outermost host. at is the step from the parent. For an element, the index in at may be
	// stale, and index has the current one.
	parent *Host
	at     *tree.Step
	// index is the position in its list at which the message was last found.
	index atomic.Int32
	// shadow is made when it is first needed. Between writes it is empty, and serves only to keep the followers of
	// matches. told is how many of the family's moves the shadow has been told of.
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
	// moves counts the edits that have moved elements. start is the tree.Arrangement of the message since the last
	// of them.
	moves int
	start tree.Arrangement
	// looping has the hosts on which a loop over Select is running.
	looping []*Host
	// mu guards looping and the shadows, which concurrent reads may change. shadowed is set once any host has a
	// shadow.
	mu       sync.Mutex
	shadowed bool
}

// Begin initializes a zero Family for the message m, whose type is t, and returns its outermost host.
func (f *Family) Begin(m protoreflect.Message, t *wire.Table) *Host {
	f.Message, f.Table, f.Depth, f.family = m, t, Top, f
	return &f.Host
}

// Family returns the family that h belongs to.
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
		if v.IsValid() && reflected.IsView(h.Message) {
			return v.Message() == h.Message // a view makes a new Builder for each call of Interface
		}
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

// Steps returns the path from the outermost host to h. The indexes are those that IsAttached last found.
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

// Child returns the host at the end of the steps in way. Every element on the way must exist. With add, the way
// ends at a list, and the host is a new element of that list.
func (h *Host) Child(way []tree.Step, add bool) (*Host, error) {
	if slices.ContainsFunc(way, isInBytes) {
		err := errs.New(errs.ErrPath, "a message that is kept as bytes has no builder under Edit. Write through its path")
		return nil, errs.PrependPath(err, tree.PlaceOf(way)...)
	}
	h.tell(way, &tree.Edit{Verb: tree.Patch}, nil) // it may set a member of a oneof
	for i, at := range way {
		if add && i == len(way)-1 {
			list := mutable(h.Message, at.Field).List()
			at = tree.ElementStep(at.Field, list.Len())
			return h.below(at, list.AppendMutable().Message()), nil
		}
		h = h.below(at, open(h.Message, &at))
	}
	return h, nil
}

// Descend follows way for as long as its messages exist, and returns the host and the steps that it got to. It makes
// their indexes count from the start, and changes nothing in the message. It stays out of a nested Builder, whose
// bytes may have more than protoreflect shows.
func (h *Host) Descend(way []tree.Step) (*Host, []tree.Step) {
	for i := range way {
		h.FromStart(way[i : i+1])
		value, set, ok := h.Find(way[i : i+1])
		if !ok || !set || !value.Message().IsValid() || reflected.IsView(value.Message()) {
			return h, way[:i]
		}
		h = h.below(way[i], value.Message())
	}
	return h, way
}

// below returns a host for the message m, which lies one step from h.
func (h *Host) below(at tree.Step, m protoreflect.Message) *Host {
	child := &struct { // one allocation
		Host
		step tree.Step
	}{Host{Message: m, Table: at.Table(), Depth: at.Depth(h.Depth), parent: h, family: h.family}, at}
	child.at = &child.step
	child.index.Store(int32(at.Index()))
	return &child.Host
}

// Shadow returns h's shadow, in which matches follow their elements. If the shadow has missed a move, Shadow
// replaces it, and the matches that it had are no longer valid.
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

// Loop makes sure that h's shadow is told of every move until stop is called, including the moves made through a
// host outside h.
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
	endsSearch := e.Verb == tree.Unshadow && e.At.Field == nil
	if e.Verb != tree.Patch && !endsSearch && !e.ChangesNothing {
		*j = append(*j, edit{steps, *e})
	}
}

// Run calls write on the shadow, which is empty until write calls Fill. If write succeeds, Run makes the same changes
// to the message.
func (h *Host) Run(write func(*tree.Node) error) error {
	if h.family.writing {
		return errs.New(errs.ErrValue, "the function of Update must not write to its builder. Return the new value instead")
	}
	var edits journal
	n := h.Shadow()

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

// Fill gives the shadow the copy that Read returns. The write that is running must have made no edit yet.
func (h *Host) Fill(only []*wire.Field) error {
	v, err := h.Read(only)
	if err == nil {
		h.shadow.Reset(v.Bytes())
	}
	return err
}

// tell reports an edit to the shadows of h, of its ancestors and of the looping hosts, so that their matches follow
// it. It skips the host knows, whose shadow has made the edit itself.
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
