package reflected

import (
	"fmt"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

func (l *list) IsValid() bool { return true }

func (l *list) Len() int { return l.node().Len() }

// mustHave returns the list's field, and panics if it has no element i.
func (l *list) mustHave(i int) *wire.Field {
	f := l.node().Field()
	if size := l.Len(); i < 0 || i >= size {
		panic(fmt.Sprintf("%s: index %d is out of range for a list of %d", f.Desc.FullName(), i, size))
	}
	return f
}

func (l *list) Get(i int) protoreflect.Value {
	if child := l.node().LentElement(i); child != nil {
		return viewOf(child)
	}
	if f := l.mustHave(i); f.Class == wire.Message {
		return viewOf(l.node().Lend(&tree.Step{Field: f, Select: tree.Element, Key: wire.Key{Bits: uint64(i)}}))
	}
	v := l.node().Value()
	v.EnterElement(i)
	return scalar(&v)
}

func (l *list) Set(i int, value protoreflect.Value) {
	store(l.node(), "Set", &tree.Edit{At: tree.ElementStep(l.mustHave(i), i)}, value)
}

// appending returns the edit that adds an element.
func (l *list) appending() tree.Edit {
	return tree.Edit{At: tree.ElementStep(l.node().Field(), l.Len()), Verb: tree.Append}
}

func (l *list) Append(value protoreflect.Value) { store(l.node(), "Append", new(l.appending()), value) }

func (l *list) AppendMutable() protoreflect.Value {
	return create(l.node(), "AppendMutable", new(l.appending()))
}

func (l *list) Truncate(size int) {
	old := l.Len()
	if size != old {
		l.mustHave(size)
	}
	for i := old - 1; i >= size; i-- {
		l.node().Write(nil, &tree.Edit{At: tree.ElementStep(l.node().Field(), i), Verb: tree.Clear})
	}
}

func (l *list) NewElement() protoreflect.Value { return newValue(l.node(), l.node().Field()) }
