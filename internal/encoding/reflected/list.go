package reflected

import (
	"fmt"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

func (l *list) IsValid() bool { return true }

func (l *list) Len() int { return l.node().Len() }

// at returns the step to an element, and panics if there is none.
func (l *list) at(i int) tree.Step {
	f := l.node().Field()
	if size := l.Len(); i < 0 || i >= size {
		panic(fmt.Sprintf("%s: index %d is out of range for a list of %d", f.Desc.FullName(), i, size))
	}
	return tree.ElementStep(f, i)
}

func (l *list) Get(i int) protoreflect.Value {
	at := l.at(i)
	if at.Field.Class == wire.Message {
		return viewOf(l.node().Lend(&at))
	}
	v := l.node().Value()
	v.EnterElement(i)
	return scalar(&v)
}

func (l *list) Set(i int, value protoreflect.Value) {
	store(l.node(), "Set", &tree.Edit{At: l.at(i)}, value)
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
		l.at(size)
	}
	for i := old - 1; i >= size; i-- {
		l.node().Write(nil, &tree.Edit{At: tree.ElementStep(l.node().Field(), i), Verb: tree.Clear})
	}
}

func (l *list) NewElement() protoreflect.Value { return newValue(l.node(), l.node().Field()) }
