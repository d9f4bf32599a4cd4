package yaml

import (
	"slices"

	goyaml "go.yaml.in/yaml/v4"
)

// This file pairs the parts of a collection in a document with their JSON before and after an edit.

// A step says what becomes of one entry or element. Steps are in the order of the result.
type step struct {
	// index counts entries or elements of the document, and is -1 for a new one.
	index int
	// key is that of a new entry.
	key *goyaml.Node
	// Both are nil for an entry that the JSON does not show, such as "<<".
	before, after *goyaml.Node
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

func pair(n, before, after *goyaml.Node) []step {
	if n.Kind == goyaml.SequenceNode {
		return pairElements(before.Content, after.Content)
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
			steps = append(steps, step{index: -1, key: key, after: value})
		}
	}
	return steps
}

func byName(mapping *goyaml.Node) map[string]*goyaml.Node {
	values := map[string]*goyaml.Node{}
	for i := 0; i < len(mapping.Content); i += 2 {
		values[mapping.Content[i].Value] = mapping.Content[i+1]
	}
	return values
}

// pairElements takes a list of the same length to be edited in place, unless an element has moved.
// Otherwise the elements that are still there in order stay, and so does one that is edited but
// starts alike. The rest are removed or new.
func pairElements(before, after []*goyaml.Node) (steps []step) {
	places := map[nodeIdentity][]int{}
	for i, element := range before {
		places[identity(element)] = append(places[identity(element)], i)
	}
	remains := map[nodeIdentity]bool{}
	for _, element := range after {
		remains[identity(element)] = true
	}
	inPlace := len(before) == len(after)
	for i := 0; inPlace && i < len(after); i++ {
		hasLeft := func(from int) bool { return !same(before[from], after[from]) }
		inPlace = !hasLeft(i) || !slices.ContainsFunc(places[identity(after[i])], hasLeft)
	}
	next := 0
	removeUpTo := func(end int) {
		for ; next < end; next++ {
			steps = append(steps, step{index: next, before: before[next]})
		}
	}
	for _, element := range after {
		equal := places[identity(element)]
		from, _ := slices.BinarySearch(equal, next)
		switch {
		case inPlace:
		case from < len(equal):
			removeUpTo(equal[from])
		case next < len(before) && !remains[identity(before[next])] && startAlike(before[next], element):
		default:
			steps = append(steps, step{index: -1, after: element})
			continue
		}
		steps = append(steps, step{index: next, before: before[next], after: element})
		next++
	}
	removeUpTo(len(before))
	return steps
}

// startAlike reports whether two mappings have the same first entry, which is mostly a name.
func startAlike(a, b *goyaml.Node) bool {
	if a.Kind != goyaml.MappingNode || b.Kind != goyaml.MappingNode || len(a.Content) == 0 || len(b.Content) == 0 {
		return false
	}
	return same(a.Content[0], b.Content[0]) && same(a.Content[1], b.Content[1])
}

// updated returns the node n after an edit, to be written anew. It has no comments, and
// keeps the anchors, quotes, brackets and spellings that it can.
func updated(n, before, after *goyaml.Node) *goyaml.Node {
	if same(before, after) {
		return withoutComments(n)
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
	for _, step := range pair(n, before, after) {
		switch {
		case step.removes():
		case step.index < 0 && step.key != nil:
			result.Content = append(result.Content, step.key, step.after)
		case step.index < 0:
			result.Content = append(result.Content, step.after)
		case n.Kind == goyaml.MappingNode:
			key, value := n.Content[2*step.index], n.Content[2*step.index+1]
			result.Content = append(result.Content, withoutComments(key), updated(value, step.before, step.after))
		default:
			result.Content = append(result.Content, updated(n.Content[step.index], step.before, step.after))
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
