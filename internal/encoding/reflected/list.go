package reflected

import (
	"fmt"
	"sync/atomic"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/tree"
)

// list is a view that is a protoreflect.List. A loop asks it for its length and an
// element on every turn, and a small message would be scanned for each. So it keeps
// them, for as long as the draft is at the version that it was made from.
type list struct {
	view
	draft   *Draft
	version uint64
	size    int
	// scanned is set if the list's message is too small to have an index.
	scanned  bool
	elements atomic.Pointer[[]tree.Value]
}

// newList returns the list v, of a message whose state is s.
func newList(v *view, s *state, size int) *list {
	const indexedSize = 2048
	scanned := !s.value.Edited() && len(s.value.Bytes()) < indexedSize
	return &list{view: *v, draft: s.draft, version: s.version, size: size, scanned: scanned}
}

func (l *list) isUnchanged(s *state) bool { return s.draft == l.draft && s.version == l.version }

func (l *list) IsValid() bool { return !l.readOnly }

func (l *list) Len() int {
	s := l.now()
	if l.isUnchanged(&s) {
		return l.size
	}
	return s.value.Len()
}

func (l *list) at(i int) tree.Step {
	if size := l.Len(); i < 0 || i >= size {
		panic(fmt.Sprintf("%s: index %d is out of range for a list of %d", l.step.Field.Desc.FullName(), i, size))
	}
	return tree.ElementStep(l.step.Field, i)
}

func (l *list) Get(i int) protoreflect.Value {
	const quickToScan = 4
	at, s := l.at(i), l.now()
	var element tree.Value
	if i >= quickToScan && l.scanned && l.isUnchanged(&s) {
		element = l.all(&s.value)[i]
	} else {
		element, _ = s.value.At(i)
	}
	return l.valueAt(&s, at, &element)
}

func (l *list) all(whole *tree.Value) []tree.Value {
	if kept := l.elements.Load(); kept != nil {
		return *kept
	}
	all := make([]tree.Value, l.size)
	for i, element := range whole.Elements {
		all[i] = element
	}
	l.elements.Store(&all)
	return all
}

func (l *list) Set(i int, value protoreflect.Value) {
	at := l.at(i)
	l.store("Set", at, value, func(n *tree.Node, v tree.Value) { n.Set(at, v) })
}

func (l *list) Append(value protoreflect.Value) {
	l.store("Append", tree.ElementStep(l.step.Field, l.Len()), value, l.append)
}

func (l *list) AppendMutable() protoreflect.Value {
	return l.create("AppendMutable", tree.ElementStep(l.step.Field, l.Len()), l.append)
}

func (l *list) append(n *tree.Node, v tree.Value) { n.Append(l.step.Field, v) }

func (l *list) Truncate(size int) {
	old := l.Len()
	if size == old && !l.readOnly {
		return
	}
	first := l.at(size)
	gone := make([]int, 0, old-size)
	for i := size; i < old; i++ {
		gone = append(gone, i)
	}
	l.edit().Remove(first.Field, gone)
	l.refresh()
	for _, i := range gone {
		l.seen.history.forget(tree.ElementStep(first.Field, i))
	}
}

func (l *list) NewElement() protoreflect.Value { return l.newValue(l.step.Field) }
