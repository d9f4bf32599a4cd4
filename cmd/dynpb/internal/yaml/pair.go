package yaml

import (
	"slices"

	goyaml "go.yaml.in/yaml/v4"
)

// This file pairs the parts of a collection in a document with their JSON before and after an edit.

// A pairer has what is known of an edit besides its result.
type pairer struct {
	// followed is slow the first time, so it is called only for a list that has changed and isMarked.
	followed func() followedLists
	// isMarked is whether the item at hand may have a comment or an anchor, which has to stay with its element.
	isMarked bool
	// several is Edit.Several.
	several bool
}

// A step says what becomes of one entry or element. Steps are in the order of the result.
type step struct {
	// index counts entries or elements of the document, and is inserted for a new one.
	index int
	// key is that of a new entry.
	key *goyaml.Node
	// Both are nil for an entry that the JSON does not show, such as "<<".
	before, after *goyaml.Node
	// guessed is set for an old element if there is no telling what has become of it.
	guessed bool
}

func (s step) removes() bool { return s.before != nil && s.after == nil }

// same compares two results of parseJSON, which may be nil.
func same(a, b *goyaml.Node) bool {
	return a == b || a != nil && b != nil && identity(a) == identity(b)
}

type nodeIdentity struct{ tag, text string }

func identity(n *goyaml.Node) nodeIdentity { return nodeIdentity{n.Tag, n.Value} }

// isAlike reports whether all three are mappings, or all are sequences.
func isAlike(n, before, after *goyaml.Node) bool {
	return n.Kind != goyaml.ScalarNode && n.Kind == before.Kind && n.Kind == after.Kind
}

func (p pairer) pair(n, before, after *goyaml.Node) []step {
	if n.Kind == goyaml.SequenceNode {
		return p.pairElements(before, after)
	}
	var steps []step
	was, is, written := byName(before), byName(after), map[string]bool{}
	for i := 0; i < len(n.Content); i += 2 {
		name := nameOf(follow(n.Content[i]))
		written[name] = true
		if was[name] == nil {
			steps = append(steps, step{index: i / 2})
		} else {
			steps = append(steps, step{index: i / 2, before: was[name], after: is[name]})
		}
	}
	for i := 0; i < len(after.Content); i += 2 {
		if key, value := after.Content[i], after.Content[i+1]; !written[key.Value] && !same(was[key.Value], value) {
			steps = append(steps, step{index: inserted, key: key, after: p.newEntry(n, key.Value, was[key.Value], value)})
		}
	}
	return steps
}

// newEntry returns the value to write for a name that a mapping does not spell out. If "<<" gave it
// one before, that keeps its spelling as far as it can.
func (p pairer) newEntry(mapping *goyaml.Node, name string, before, after *goyaml.Node) *goyaml.Node {
	if before == nil {
		return after
	}
	for key, merged := range new(converter).members(mapping) {
		if nameOf(key) == name {
			return p.updated(withoutAnchors(merged), before, after)
		}
	}
	return after
}

func byName(mapping *goyaml.Node) map[string]*goyaml.Node {
	values := map[string]*goyaml.Node{}
	for i := 0; i < len(mapping.Content); i += 2 {
		values[mapping.Content[i].Value] = mapping.Content[i+1]
	}
	return values
}

// pairElements pairs the elements of a list with their origins. Each old element that is no origin is removed.
func (p pairer) pairElements(before, after *goyaml.Node) (steps []step) {
	origins, guessed := labelsOf(after), make([]bool, len(before.Content))
	if !p.isMarked || !p.followed()[after] {
		origins, guessed = p.pairEquals(before.Content, after.Content, origins)
	}
	stays := make([]bool, len(before.Content))
	for _, origin := range origins {
		if origin != inserted {
			stays[origin] = true
		}
	}
	next := 0
	removeUpTo := func(end int) {
		for ; next < end; next++ {
			if !stays[next] {
				steps = append(steps, step{index: next, before: before.Content[next], guessed: guessed[next]})
			}
		}
	}
	for i, origin := range origins {
		if origin == inserted {
			steps = append(steps, step{index: inserted, after: after.Content[i]})
			continue
		}
		removeUpTo(origin)
		steps = append(steps, step{index: origin, before: before.Content[origin], after: after.Content[i], guessed: guessed[origin]})
	}
	removeUpTo(len(before.Content))
	return steps
}

// pairEquals returns the origins in a list that was set as a whole. An element is the old one that it
// equals, or else the one whose label it has, if that has gone. guessed says for each
// old element whether it may really have become another, by the rule of text format.
func (p pairer) pairEquals(before, after []*goyaml.Node, labels []int) (origins []int, guessed []bool) {
	equals, taken := map[nodeIdentity][]int{}, map[nodeIdentity]int{}
	for i, element := range before {
		equals[identity(element)] = append(equals[identity(element)], i)
	}
	origins, paired := slices.Repeat([]int{inserted}, len(after)), make([]bool, len(before))
	for i, element := range after {
		if id := identity(element); taken[id] < len(equals[id]) {
			origins[i] = equals[id][taken[id]]
			paired[origins[i]] = true
			taken[id]++
		}
	}
	// If some elements have gone and others have come, any of them may have been changed.
	goneAndCome := slices.Contains(origins, inserted) && slices.Contains(paired, false)
	mayHaveChanged := goneAndCome || p.several
	for i, element := range before {
		id, unmoved := identity(element), i < len(origins) && origins[i] == i
		oneOfFewer := 0 < taken[id] && taken[id] < len(equals[id])
		guessed = append(guessed, oneOfFewer || mayHaveChanged && !unmoved)
	}
	for i, label := range labels {
		if origins[i] == inserted && label != inserted && !paired[label] {
			origins[i] = label
		}
	}
	return origins, guessed
}

// updated returns the node n after an edit, to be written anew. It has no comments, and
// keeps the anchors, quotes, brackets and spellings that it can.
func (p pairer) updated(n, before, after *goyaml.Node) *goyaml.Node {
	if same(before, after) {
		return withoutComments(n)
	}
	if n.Alias != nil { // the place gets a copy of its own
		n = withoutAnchors(n.Alias)
	}
	if !isAlike(n, before, after) {
		result := *after
		result.Anchor = n.Anchor
		if quotes := n.Style & (goyaml.SingleQuotedStyle | goyaml.DoubleQuotedStyle); quotes != 0 && after.Tag == "!!str" {
			result.Style = quotes
		}
		return &result
	}
	result := &goyaml.Node{Kind: n.Kind, Style: n.Style, Tag: n.Tag, Anchor: n.Anchor}
	for _, step := range p.pair(n, before, after) {
		switch {
		case step.removes():
		case step.index == inserted && step.key != nil:
			result.Content = append(result.Content, step.key, step.after)
		case step.index == inserted:
			result.Content = append(result.Content, step.after)
		case n.Kind == goyaml.MappingNode:
			key, value := n.Content[2*step.index], n.Content[2*step.index+1]
			result.Content = append(result.Content, withoutComments(key), p.updated(value, step.before, step.after))
		default:
			result.Content = append(result.Content, p.updated(n.Content[step.index], step.before, step.after))
		}
	}
	return result
}

func withoutComments(n *goyaml.Node) *goyaml.Node {
	bare := *n
	bare.HeadComment, bare.LineComment, bare.FootComment, bare.Content = "", "", "", nil
	for _, child := range n.Content {
		bare.Content = append(bare.Content, withoutComments(child))
	}
	return &bare
}

// withoutAnchors returns a copy of n that can stand in a second place.
func withoutAnchors(n *goyaml.Node) *goyaml.Node {
	bare := *n
	bare.Anchor, bare.Content = "", nil
	if isEmpty(n) { // in braces, the library would write an empty string
		bare.Value = "null"
	}
	for _, child := range n.Content {
		bare.Content = append(bare.Content, withoutAnchors(child))
	}
	return &bare
}
