package yaml

import (
	"hash/maphash"
	"math"

	goyaml "go.yaml.in/yaml/v4"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
)

// This file finds the values that are in the text of a document but not in its message. An edit
// must not leave the old value of what it writes among them, since that may be a secret.

// usage records what a converter makes of a document's nodes. A nil usage records nothing.
type usage struct {
	// shown has the keys and values that are part of the message in at least one place.
	shown     map[*goyaml.Node]bool
	overrides []override
}

// An override is a value that "<<" offers to a mapping, and the value that the mapping has instead.
type override struct{ loser, winner *goyaml.Node }

// show takes a scalar, or the [name] of an extension.
func (u *usage) show(n *goyaml.Node) {
	if u != nil {
		u.eachUnshown(n, func(scalar *goyaml.Node) { u.shown[scalar] = true })
	}
}

func (u *usage) override(loser, winner *goyaml.Node) {
	if u != nil {
		u.overrides = append(u.overrides, override{loser, winner})
	}
}

// A hiddenValue is a scalar that the message does not show. It is equal before and after
// an edit that has no bearing on it.
type hiddenValue struct {
	text string
	// overridden is not set for a value that lies in an anchor, and that no field refers to.
	overridden bool
	// winner is the hash of the value that overrides it.
	winner uint64
}

// eachHidden calls visit for each hidden value, and again for each further value that overrides it.
func (d *Document) eachHidden(typ *dynamic.Type, visit func(hiddenValue, *goyaml.Node)) {
	if d.root == nil {
		return
	}
	u := &usage{shown: map[*goyaml.Node]bool{}}
	_, _, _ = d.convert(typ, u) // the document has been decoded before
	winners := map[*goyaml.Node]uint64{}
	for _, o := range u.overrides {
		if _, done := winners[o.winner]; !done {
			var c converter
			c.value(o.winner, slot{})
			winners[o.winner] = maphash.Bytes(seed, c.out)
		}
		u.eachUnshown(o.loser, func(n *goyaml.Node) { visit(hiddenValue{n.Value, true, winners[o.winner]}, n) })
	}
	eachAnchored(d.root, func(anchored *goyaml.Node) {
		u.eachUnshown(anchored, func(n *goyaml.Node) { visit(hiddenValue{text: n.Value}, n) })
	})
}

var seed = maphash.MakeSeed()

// eachUnshown visits the scalars in n, or in what its aliases stand for, that the message does not show.
func (u *usage) eachUnshown(n *goyaml.Node, visit func(*goyaml.Node)) {
	n = follow(n)
	if n.Kind == goyaml.ScalarNode && !u.shown[n] && !isMerge(n) {
		visit(n)
	}
	for _, child := range n.Content {
		u.eachUnshown(child, visit)
	}
}

// eachAnchored visits the outermost nodes that have an anchor.
func eachAnchored(n *goyaml.Node, visit func(*goyaml.Node)) {
	if n.Anchor != "" {
		visit(n)
		return
	}
	for _, child := range n.Content {
		eachAnchored(child, visit)
	}
}

// checkHidden refuses the edited document if it hides a value that d shows, or an older copy of a
// value that has changed. After a write through "..", it may have no overridden value at all.
func (d *Document) checkHidden(edited *Document, typ *dynamic.Type, searched bool) error {
	before := map[hiddenValue]int{}
	d.eachHidden(typ, func(v hiddenValue, _ *goyaml.Node) { before[v]++ })
	var left *goyaml.Node
	edited.eachHidden(typ, func(v hiddenValue, n *goyaml.Node) {
		before[v]--
		mustGo := before[v] < 0 || searched && v.overridden
		if mustGo && left == nil {
			left = n
		}
	})
	if left == nil {
		return nil
	}
	err := errs.New(errs.ErrValue, "the edit would leave an old value in the file, in a << or an anchor, where no field shows it")
	err.Advice = "Change or remove that value in an editor. dynpb convert --discard-comments writes a copy that has only the values that count."
	return at(d.placeBefore(left), err)
}

// placeBefore returns the place in d of a scalar of the edited document. The edit may have moved
// its line, so that is the nearest scalar with the same text.
func (d *Document) placeBefore(edited *goyaml.Node) (p place) {
	least := math.MaxInt
	new(usage).eachUnshown(d.root, func(n *goyaml.Node) {
		distance := max(n.Line-edited.Line, edited.Line-n.Line) + max(n.Column-edited.Column, edited.Column-n.Column)
		if n.Value == edited.Value && distance < least {
			p, least = placeOf(n), distance
		}
	})
	return p
}
