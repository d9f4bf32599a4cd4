package tree

// rebase is Reset for bytes that have the same declared fields as the message has now. The nodes that a child builder
// or a protoreflect value may point to stay in their places.
func (n *Node) rebase(src []byte) {
	n.touch()
	var kept []cell
	for i := range n.cells {
		if c := &n.cells[i]; c.isPinned() {
			kept, *c = append(kept, *c), cell{}
		}
	}
	n.Reset(src)
	for _, c := range kept {
		c.purges = false // src has none of those records
		*n.addCell(n.field(&c)) = c
		if c.node().holds != 0 {
			c.node().inherit(n)
		}
	}
}

func (c *cell) isPinned() bool { return c.node().isMutable() && c.node().pinned }

// inherit is rebase for a holder, whose items the source of its message has all of.
func (n *Node) inherit(message *Node) {
	type item struct {
		at   Step
		node *Node
	}
	var kept []item
	keep := func(at Step, c *cell) {
		if c != nil && c.isPinned() {
			kept, *c = append(kept, item{at, c.node()}), cell{}
		}
	}
	if f := n.Field(); f.IsMap() {
		for i := 0; i < len(n.cells); i += 2 {
			keep(EntryStep(f, n.cells[i].key()), &n.cells[i+1])
		}
	} else {
		n.keepCount()
		for i := range n.Len() {
			keep(ElementStep(f, i), n.elementCell(i))
		}
	}
	wasIdle := n.idle
	n.Reset(message.src)
	n.inherits, n.hint, n.idle = len(n.src) > 0, 0, wasIdle
	n.wasRead.Store(wasIdle)
	for _, item := range kept {
		n.set(&item.at, &Value{Node: item.node}, false)
	}
}
