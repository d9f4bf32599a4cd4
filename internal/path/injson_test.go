package path_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/inline"
)

// A node is a JSON value in the model: a string, a list or an object.
type node struct {
	text     string
	isObject bool
	// items is nil for a string. The keys of a list's items are unused.
	items map[string]*node
}

func randomNode(r *rand.Rand, depth int) *node {
	if depth == 0 || r.IntN(4) == 0 {
		return &node{text: []string{"x", "y"}[r.IntN(2)]}
	}
	n := &node{isObject: r.IntN(2) == 0, items: map[string]*node{}}
	for _, key := range []string{"a", "b", "c"} {
		if r.IntN(4) > 0 {
			n.items[key] = randomNode(r, depth-1)
		}
	}
	return n
}

// without returns the value for encoding/json, with some nodes left out.
func (n *node) without(gone map[*node]bool) any {
	object, list := map[string]any{}, []any{}
	for _, key := range slices.Sorted(maps.Keys(n.items)) {
		if item := n.items[key]; !gone[item] {
			object[key] = item.without(gone)
			list = append(list, object[key])
		}
	}
	switch {
	case n.items == nil:
		return n.text
	case n.isObject:
		return object
	}
	return list
}

func (n *node) member(name string) []*node {
	if n.isObject && n.items[name] != nil {
		return []*node{n.items[name]}
	}
	return nil
}

func (n *node) children() []*node { return slices.Collect(maps.Values(n.items)) }

func (n *node) all() []*node {
	all := []*node{n}
	for _, item := range n.items {
		all = append(all, item.all()...)
	}
	return all
}

func keep(nodes []*node, test func(*node) bool) []*node {
	return slices.DeleteFunc(nodes, func(n *node) bool { return !test(n) })
}

func hasX(n *node) bool { return len(n.member("a")) > 0 && n.items["a"].text == "x" }

var jsonSteps = map[string]func(*node) []*node{
	".a":            func(n *node) []*node { return n.member("a") },
	`["c"]`:         func(n *node) []*node { return n.member("c") },
	`[@key == "a"]`: func(n *node) []*node { return n.member("a") },
	"[*]":           (*node).children,
	`[@ != "x"]`: func(n *node) []*node {
		if n.items == nil {
			return keep([]*node{n}, func(n *node) bool { return n.text != "x" })
		}
		return keep(n.children(), func(n *node) bool { return n.text != "x" })
	},
	`[a == "x"]`: func(n *node) []*node {
		if n.isObject {
			return keep([]*node{n}, hasX)
		}
		return keep(n.children(), hasX)
	},
}

func TestStepsAfterASearchWorkAsInJSON(t *testing.T) {
	typ, steps := inline.Type(t, `message M { google.protobuf.Struct root = 1; }`), slices.Sorted(maps.Keys(jsonSteps))
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 0))
		root := &node{isObject: true, items: map[string]*node{"a": randomNode(r, 4), "b": randomNode(r, 4)}}
		path, matches := "..b", []*node{}
		for _, n := range root.all() {
			matches = append(matches, n.member("b")...)
		}
		switch r.IntN(6) {
		case 0:
			path, matches = `..*[@ != "x"]`, keep(root.all(), func(n *node) bool { return n.text == "y" })
		case 1:
			path, matches = `..*[a == "x"]`, keep(root.all(), hasX)
		}
		for range r.IntN(3) {
			step, next := steps[r.IntN(len(steps))], []*node{}
			for _, n := range matches {
				next = append(next, jsonSteps[step](n)...)
			}
			path, matches = path+step, next
		}
		gone := map[*node]bool{}
		for _, n := range matches {
			gone[n] = true
		}
		document := must(json.Marshal(map[string]any{"root": root.without(nil)}))
		m, want := must(typ.Decode(dynamic.JSON, document)), map[string]any{"root": root.without(gone)}
		if gone[root] {
			clear(want)
		}
		count, err := m.Count(path)
		var got any
		if err == nil {
			got, err = must(m.ToBuilder().ClearField(path).Build()).EncodeValue()
		}
		if err != nil || count != len(matches) || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s on %s\nmatches %d, want %d. Cleared, it is\n%s, want\n%s", path, document, count, len(matches), fmt.Sprint(got, err), fmt.Sprint(want))
		}
	}
}
