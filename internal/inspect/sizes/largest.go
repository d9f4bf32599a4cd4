package sizes

import (
	"container/heap"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/inspect/show"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Element is one large value.
type Element struct {
	// File and Record are what the caller has said of its message.
	File   string `json:"file,omitempty"`
	Record int64  `json:"record,omitempty"`
	Path   string `json:"path"`
	// Label is a field that tells which element this is, if it has one.
	Label string `json:"label,omitempty"`
	// Bytes does not count the value's own tag and length.
	Bytes int `json:"bytes"`

	order int
}

// Largest finds the N largest single things: elements of lists, values of maps,
// and the strings, bytes and lists of numbers outside those. None lies inside
// another. Of equals it keeps the first.
type Largest struct {
	N int

	kept  smallestFirst
	steps []tree.Step
	next  Element
}

// Add looks through one more message.
func (l *Largest) Add(v *tree.Value, file string, record int64) {
	l.next.File, l.next.Record = file, record
	l.message(v.Table(), v.Bytes(), v.Depth)
}

// Elements returns what has been found, largest first.
func (l *Largest) Elements() []Element {
	all := slices.Clone(l.kept)
	slices.SortFunc(all, func(a, b Element) int { return compare(&b, &a) })
	return all
}

// wants reports whether a value of the size, or anything in it, could be kept.
func (l *Largest) wants(size int) bool {
	return size > 0 && (len(l.kept) < l.N || l.N > 0 && size > l.kept[0].Bytes)
}

func (l *Largest) keep(size int, below, label string) {
	// What a masked field holds must not show in a label.
	if l.next.Label = label; slices.ContainsFunc(l.steps, func(s tree.Step) bool { return show.IsSecret(s.Field) }) {
		l.next.Label = ""
	}
	l.next.Path, l.next.Bytes = errs.JoinPath(tree.PathOf(l.steps), below), size
	l.next.order++
	if heap.Push(&l.kept, l.next); len(l.kept) > l.N {
		heap.Pop(&l.kept)
	}
}

func (l *Largest) message(t *wire.Table, b []byte, depth wire.Depth) {
	if inner, payload := t.Payload(b, depth); inner != nil {
		l.value(tree.UnpackStep(t, inner), inner.Self, payload, depth.Below())
		return
	}
	var scratch [8]wire.Run
	layout := t.Scan(b, scratch[:])
	for i := range layout.Runs {
		run := &layout.Runs[i]
		switch f, c := run.Field, run.Elements(b); {
		case !l.wants(run.End - run.Start):
		case f.IsMap():
			for _, e := range c.Entries(nil) {
				l.value(tree.EntryStep(f, e.Key), f.Value, e.Data, depth.In(f))
			}
		case f.Repeated && f.Class >= wire.String:
			for i := 0; c.Next(); i++ {
				l.value(tree.ElementStep(f, i), f, c.Data, depth.In(f))
			}
		case f.Repeated:
			l.value(tree.Step{Field: f}, f, b[run.Body:run.End], depth)
		default:
			_, data := run.Value(b)
			l.value(tree.Step{Field: f}, f, data, depth.In(f))
		}
	}
	if layout.Unknown {
		l.unknown(t, b, depth, "")
	}
}

func (l *Largest) value(step tree.Step, f *wire.Field, data []byte, depth wire.Depth) {
	if !l.wants(len(data)) {
		return
	}
	l.steps = append(l.steps, step)
	switch isElement := step.Select == tree.Element || step.Select == tree.Entry; {
	case f.Class != wire.Message:
		l.keep(len(data), "", "")
	case isElement && roomAfter(manyItems, f.Message, data, depth) >= 0:
		l.keep(len(data), "", label(f.Message, data))
	default:
		l.message(f.Message, data, depth)
	}
	l.steps = l.steps[:len(l.steps)-1]
}

// unknown takes a number that occurs more than once for a list.
func (l *Largest) unknown(t *wire.Table, b []byte, depth wire.Depth, at string) {
	counts, seen := map[protowire.Number]int{}, map[protowire.Number]int{}
	for f := range schemaless.Unknown(t, b) {
		if f.Type == protowire.BytesType || f.Type == protowire.StartGroupType {
			counts[f.Number]++
		}
	}
	for f := range schemaless.Unknown(t, b) {
		if counts[f.Number] == 0 {
			continue
		}
		if seen[f.Number]++; !l.wants(len(f.Data)) {
			continue
		}
		name, isElement := errs.JoinPath(at, strconv.Itoa(int(f.Number))), counts[f.Number] > 1
		if isElement {
			name += "[" + strconv.Itoa(seen[f.Number]-1) + "]"
		}
		if f.Kind(depth) != schemaless.Message || isElement && roomAfter(manyItems, wire.Untyped, f.Data, depth.Below()) >= 0 {
			l.keep(len(f.Data), name, "")
		} else {
			l.unknown(wire.Untyped, f.Data, depth.Below(), name)
		}
	}
}

// manyItems is how many messages and list items make an element a collection,
// such as a whole graph, and no single thing.
const manyItems = 100

// roomAfter subtracts the messages and list items inside b from room. It stops
// counting below zero.
func roomAfter(room int, t *wire.Table, b []byte, depth wire.Depth) int {
	if inner, payload := t.Payload(b, depth); inner != nil {
		return roomAfter(room, inner, payload, depth.Below())
	}
	var r wire.Record
	for r.End < len(b) && room >= 0 {
		r.Read(b, r.End)
		switch f, record := t.FieldOf(b, &r), schemaless.FieldAt(b, &r); {
		case f == nil:
			if record.Kind(depth) == schemaless.Message {
				room = roomAfter(room-1, wire.Untyped, record.Data, depth.Below())
			}
		case f.Class == wire.Message:
			room = roomAfter(room-1, f.Message, record.Data, depth.Below())
		case f.Repeated && f.Class >= wire.String:
			room--
		}
	}
	return room
}

// label returns a message's first short string, which as a rule is its name.
func label(t *wire.Table, b []byte) string {
	const longest = 80
	var scratch [8]wire.Run
	for _, run := range t.Scan(b, scratch[:]).Runs {
		f, size := run.Field, run.Stop-run.Body
		if f.Class == wire.String && !f.Repeated && size > 0 && size <= longest && !show.IsSecret(f) {
			return f.Name + ": " + strs.Quote(string(b[run.Body:run.Stop]))
		}
	}
	return ""
}

func compare(a, b *Element) int {
	if a.Bytes != b.Bytes {
		return a.Bytes - b.Bytes
	}
	return b.order - a.order
}

// smallestFirst is a heap.Interface.
type smallestFirst []Element

func (h smallestFirst) Len() int           { return len(h) }
func (h smallestFirst) Less(i, j int) bool { return compare(&h[i], &h[j]) < 0 }
func (h smallestFirst) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *smallestFirst) Push(e any)        { *h = append(*h, e.(Element)) }

func (h *smallestFirst) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
