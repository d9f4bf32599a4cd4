package tree

import (
	"bytes"
	"slices"

	"github.com/dynpb/dynpb/internal/wire"
)

// Rewrite makes any number of edits to a draft, all or none, in one pass.
//
// The edits come depth first, and the rewrite has a level open for each message on the way to the
// current one. A level splices its edits into its message's bytes, or where that would be slow or hard,
// applies them to a scratch copy. When it is left, the result becomes one edit of the level above, so
// memory goes with the size of the result and not with the number of edits. Only the edits that reach
// a node of the draft are kept, for Commit.
type Rewrite struct {
	// nested is set if one edit may lie inside the place of another.
	nested bool
	// levels[:open] are the open ones. The others keep their memory.
	levels        []*level
	open, deepest int
	results       []result
	err           error
}

// result is an edit that waits for Commit.
type result struct {
	node *Node
	Edit
}

// level is a message on the way to the current edit.
type level struct {
	// step leads here from the level above.
	step Step
	// message is as the edits so far have left it, or if inDraft is set, it is the draft's own node.
	message Value
	inDraft bool
	// rebased is, for a level in the draft, the encoding that its edits to undeclared fields have made so far, or nil.
	rebased []byte
	// spliced is set once message's bytes are new ones in store, and copied once it is the root of scratch.
	spliced, copied bool
	// small is set if the level's result will be plain bytes. The values that go into it can then be kept in store,
	// which is reused.
	small bool
	pass  pass
	// last holds the edits that have to wait until all edits inside the message are made. closing is set while they
	// are applied.
	last    []Edit
	closing bool

	store   wire.Buffer
	scratch *scratch
}

// scratch is a draft with its slabs, which a level uses again for each message.
type scratch struct {
	Draft
	nodes [2]Node
	cells [12]cell
}

// Begin starts a rewrite of the message n. nested says whether one edit may lie inside the place of another.
func (r *Rewrite) Begin(n *Node, nested bool) {
	if d, attached := n.Attached(); !attached || d.lends.Swap(false) {
		n.Top().settleAll()
	}
	v := n.Value()
	r.nested = nested
	r.push(&Step{}, &v).inDraft = true
}

// Reset forgets a rewrite, and readies r for the next.
func (r *Rewrite) Reset() {
	const maxKeptBytes, maxKeptEdits = 64 << 10, 64
	for _, l := range r.levels[:r.deepest] {
		store, kept := l.store.Inline, l.scratch
		if kept != nil && kept.root.table != nil {
			*kept = scratch{}
		}
		*l = level{scratch: kept}
		if cap(store) <= maxKeptBytes {
			l.store.Inline = store
		}
	}
	results := r.results
	if clear(results); cap(results) > maxKeptEdits {
		results = nil
	}
	*r = Rewrite{levels: r.levels, results: results[:0]}
}

func (r *Rewrite) push(at *Step, v *Value) *level {
	if r.open == len(r.levels) {
		r.levels = append(r.levels, new(level))
	}
	l := r.levels[r.open]
	r.open++
	r.deepest = max(r.deepest, r.open)
	l.step, l.message, l.rebased = *at, *v, nil
	l.inDraft, l.spliced, l.copied, l.small, l.closing = false, false, false, false, false
	l.store.Inline, l.store.Flat = l.store.Inline[:0], true
	return l
}

// at closes the levels below a depth, and returns the one there.
func (r *Rewrite) at(depth int) *level {
	for r.open > depth+1 {
		r.close(r.levels[r.open-1])
	}
	return r.levels[depth]
}

// Enter opens the level for the message at a step. The step starts at the message that lies depth steps below the
// first. An unset message is created only if an edit is made in it. alone promises that no other element of its
// list will be edited.
func (r *Rewrite) Enter(depth int, at *Step, alone bool) {
	if below := depth + 1; below < r.open && r.levels[below].step.equals(at) {
		return
	}
	above := r.at(depth)
	var v Value
	mayStayInDraft := above.inDraft
	if at.Select == Element || at.Field.Undeclared {
		p := r.passAlong(above, at, alone)
		v, mayStayInDraft = p.element(at), above.inDraft && !p.mayStream
	} else {
		r.endPass(above)
		v, _ = above.message.Step(*at)
	}
	t := at.Table()
	if v.Node != nil && v.Node.table != t {
		v.Data, v.Node = v.Bytes(), nil
	}
	if v.Field = at.Field; t != nil {
		v.Field = t.Self
	}
	inDraft := mayStayInDraft && v.Node.isMutable()
	if !inDraft {
		v.Freeze()
	}
	l := r.push(at, &v)
	l.inDraft = inDraft
	l.small = above.small || !inDraft && !v.Edited() && len(v.source()) < indexedSize
	if !l.small {
		l.message.Keep()
	}
}

// Write makes an edit to the message that lies depth steps below the first. alone is as for Enter. After an error,
// the rewrite can only be reset.
func (r *Rewrite) Write(depth int, e *Edit, alone bool) error {
	l, f := r.at(depth), e.At.Field
	mayHoldEdits := f == nil || f.Oneof != nil || f.Undeclared || f.Element().Class == wire.Message
	if r.nested && mayHoldEdits && e.Verb != Unshadow {
		l.last = append(l.last, *e)
	} else {
		r.write(l, e, alone)
	}
	return r.err
}

func (r *Rewrite) write(l *level, e *Edit, alone bool) {
	if f := e.At.Field; f != nil && (f.Undeclared || e.At.Select == Element && e.Verb != Insert) {
		r.writeElement(l, e, alone)
		return
	}
	if r.endPass(l); !l.splice(e) {
		l.keep(e)
		r.apply(l, e)
	}
}

// isBytes reports whether the level's message is a few bytes and nothing else.
func (l *level) isBytes() bool {
	return l.small && l.message.Node == nil && len(l.message.Data) < indexedSize
}

// splice makes an edit to a singular field by writing the level's bytes anew. It reports whether it could.
func (l *level) splice(e *Edit) bool {
	f, v := e.At.Field, &e.Value
	if !l.isBytes() || f == nil || f.Repeated || f.Oneof != nil || e.At.As != nil || e.Verb == Unshadow {
		return false
	}
	if e.Verb == Clear {
		v = nil
	}
	from := len(l.store.Inline)
	if !spliceField(&l.store, l.message.Data, f, v) {
		return false
	}
	l.message.Data, l.spliced = l.store.Inline[from:], true
	return true
}

// keep encodes an edit's value if that is the scratch copy of a level below.
func (l *level) keep(e *Edit) {
	if v := &e.Value; v.Node.isMutable() {
		v.Data, v.Node = l.own(v), nil
	}
}

// own returns a copy of a message's encoding, which lasts for as long as the level needs it.
func (l *level) own(v *Value) []byte {
	if !l.small {
		return bytes.Clone(v.Bytes())
	}
	from := len(l.store.Inline)
	v.Encode(&l.store)
	return l.store.Inline[from:]
}

func (r *Rewrite) apply(l *level, e *Edit) {
	if l.inDraft {
		r.results = append(r.results, result{l.message.Node, *e})
		return
	}
	if !l.copied {
		l.copy()
	}
	l.message.Node.Apply(e)
}

// copy makes the level's message a scratch copy of itself.
func (l *level) copy() {
	if l.scratch == nil {
		l.scratch = new(scratch)
	}
	s, d := l.scratch, &l.scratch.Draft
	if d.wanted.nodes > 0 {
		clear(s.nodes[:])
	}
	clear(s.cells[:min(int(d.wanted.cells), len(s.cells))])
	d.root, d.nodes, d.cells, d.wanted = Node{draft: d}, s.nodes[:], s.cells[:], room{}
	t := l.message.Table()
	if t == nil { // bytes that no schema declares
		t = wire.Untyped
	}
	d.root.thaw(d, &l.message, t)
	l.message.Data, l.message.Node, l.copied = nil, &d.root, true
}

func (r *Rewrite) close(l *level) {
	r.endPass(l)
	if len(l.last) > 0 {
		l.closing = true
		for i := range l.last {
			r.write(l, &l.last[i], false)
		}
		r.endPass(l)
		l.last = l.last[:0]
	}
	r.open--
	if !l.copied && !l.spliced {
		return
	}
	above, e := r.levels[r.open-1], Edit{At: l.step, Value: Value{Node: l.message.Node}, Verb: Patch}
	switch {
	case l.copied && !l.small && !l.step.Field.Undeclared:
		e.Value.Node = l.message.Node.takeSnapshot()
	case l.copied:
	case above.pass.isStreaming():
		e.Value.Data = l.message.Data
	default:
		e.Value.Data = above.own(&l.message)
	}
	r.write(above, &e, false)
}

// Commit makes all the edits part of the draft, unless it returns an error.
func (r *Rewrite) Commit() error {
	for r.open > 0 {
		r.close(r.levels[r.open-1])
	}
	if r.err != nil {
		return r.err
	}
	r.rebaseFirst()
	for i := range r.results {
		n, e := r.results[i].node, &r.results[i].Edit
		n.Apply(e)
		if e.Verb == Patch && e.Value.Node != nil {
			n.Edit(&e.At) // a large message stays open, so that the next write there need not copy its cells
		}
	}
	return nil
}

// rebaseFirst makes the edits to undeclared fields, and takes them out of the results. Their bytes lack the other
// results, which therefore come later, and whose nodes must stay in their places.
func (r *Rewrite) rebaseFirst() {
	isRebase := func(x result) bool { return x.Verb == Rebase }
	if !slices.ContainsFunc(r.results, isRebase) {
		return
	}
	for i := range r.results {
		r.results[i].node.Pin()
	}
	for i := range r.results {
		if x := &r.results[i]; isRebase(*x) {
			x.node.Apply(&x.Edit)
		}
	}
	r.results = slices.DeleteFunc(r.results, isRebase)
}
