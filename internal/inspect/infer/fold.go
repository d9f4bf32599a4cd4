package infer

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// This file finds recursive types. Reading has made a shape for each path, and one
// that is like a shape above it is folded into that.

// folder has a budget of steps, since it may try each shape against all above it.
type folder struct {
	budget int
	// above is the shapes on the way, and way the field that leads on from each.
	above []*shape
	way   []*field
	seen  map[*shape]bool
	// undo takes back a fold, and kept tells whether no field has changed its type.
	undo []func()
	kept []func() bool
}

// fold goes on until nothing more can be folded: a fold brings new fields to shapes that it has passed.
func (k *folder) fold(root *shape) {
	for again := true; again; {
		k.seen = map[*shape]bool{}
		again = k.visit(root)
	}
}

func (k *folder) visit(h *shape) (folded bool) {
	k.seen[h] = true
	k.budget--
	for _, f := range h.fields {
		if v, _ := f.judge(); k.budget <= 0 || k.seen[f.inner] || !v.hasShape() {
			continue
		}
		k.above, k.way = append(k.above, h), append(k.way, f)
		folded = k.foldUp(f) || k.visit(f.inner) || folded
		k.above, k.way = k.above[:len(k.above)-1], k.way[:len(k.way)-1]
	}
	return folded
}

// hasShape reports whether the field's inner shape is declared.
func (v verdict) hasShape() bool {
	return v.kind == protoreflect.MessageKind || v.kind == protoreflect.GroupKind || v.inexact
}

// foldUp folds the shape of f into the outermost one above it that it fits.
func (k *folder) foldUp(f *field) bool {
	inner := f.inner
	if v, _ := f.judge(); inner.cyclic || v.kind == protoreflect.GroupKind {
		return false
	}
	for i, outer := range k.above {
		if k.budget <= 0 || !k.resembles(inner, outer, k.way[i:]) {
			continue
		}
		k.undo, k.kept = k.undo[:0], k.kept[:0]
		k.change(f, f)
		f.inner = outer
		if k.merge(outer, inner) && !slices.ContainsFunc(k.kept, func(kept func() bool) bool { return !kept() }) {
			outer.recursive = true
			for _, h := range k.above {
				h.cyclic = true
			}
			return true
		}
		for _, undo := range slices.Backward(k.undo) {
			undo()
		}
	}
	return false
}

// resembles reports whether inner has mostly the numbers of outer, and either has
// many of them or has again the way that leads to it from there.
func (k *folder) resembles(inner, outer *shape, way []*field) bool {
	const many = 4
	k.budget -= len(inner.fields) + len(way)
	shared := 0
	for _, f := range inner.fields {
		if _, found := outer.find(f.number); found {
			shared++
		}
	}
	if 2*shared <= len(inner.fields) || shared >= many {
		return 2*shared > len(inner.fields)
	}
	for _, step := range way {
		i, found := inner.find(step.number)
		if !found || inner.fields[i].inner == nil {
			return false
		}
		inner = inner.fields[i].inner
	}
	return true
}

// change readies f for a change, after which it must have the type that like has now.
func (k *folder) change(f, like *field) {
	before := *f
	k.undo = append(k.undo, func() { *f = before })
	if want, _ := like.judge(); like.filled > 0 || like.numbers.count > like.numbers.zeros {
		k.kept = append(k.kept, func() bool {
			got, _ := f.judge()
			return got.packed == want.packed && got.inexact == want.inexact && (got.kind == want.kind || isVarint(got.kind) && isVarint(want.kind))
		})
	}
}

func isVarint(kind protoreflect.Kind) bool {
	return kind == protoreflect.Int64Kind || kind == protoreflect.Uint64Kind || kind == protoreflect.Sint64Kind
}

// merge adds the samples of from, which is not cyclic, to into. It fails if a number's wire types differ.
func (k *folder) merge(into, from *shape) bool {
	before := *into
	k.undo = append(k.undo, func() { *into = before })
	into.messages, into.overflowed = into.messages+from.messages, into.overflowed || from.overflowed
	for _, g := range from.fields {
		k.budget--
		i, found := into.find(g.number)
		if !found {
			into.fields = slices.Insert(slices.Clone(into.fields), i, g)
			continue
		}
		f := into.fields[i]
		if f.wireTypes != g.wireTypes {
			return false
		}
		k.change(f, f)
		k.change(f, g)
		f.absorb(g)
		if f.inner != nil && g.inner != nil && !k.merge(f.inner, g.inner) {
			return false
		}
	}
	return true
}

// absorb adds all that is known of g to f, apart from its inner shape.
func (f *field) absorb(g *field) {
	f.holders, f.records, f.maxRun = f.holders+g.holders, f.records+g.records, max(f.maxRun, g.maxRun)
	f.filled, f.size, f.resized = f.filled+g.filled, f.size+g.size, max(f.resized, g.resized)
	f.ruledOut, f.secret = f.ruledOut|g.ruledOut, f.secret || g.secret
	if f.example == nil {
		f.example = g.example
	}
	f.numbers.merge(&g.numbers)
	f.varints.merge(&g.varints)
	f.floats.merge(&g.floats)
	f.doubles.merge(&g.doubles)
}
