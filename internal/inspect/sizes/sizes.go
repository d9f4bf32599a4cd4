// Package sizes finds out which fields take a message's bytes.
package sizes

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/wire"
)

// The names of the parts that are no field.
const (
	overhead = "(tags and lengths)"
	keys     = "(keys and entry headers)"
	opaque   = "(other values)"
	others   = "(other fields)"
)

// Noise makes a new field of nearly every record, so the tree is bounded.
const (
	maxUnknown = 256
	maxKeys    = 128
	maxParts   = 1 << 17
)

// Part is a field, summed over every place where it occurs, or one large value.
// inspect.Size documents its fields.
type Part struct {
	Name, Path, Label string
	Bytes, Count      int64
	Parts             []*Part
}

// Total sums up messages. The zero Total is empty.
type Total struct {
	root  node
	nodes int
}

type node struct {
	// field is nil for an unknown field, and a type's Self for a payload.
	field *wire.Field
	// name is set for an unknown field.
	name         string
	bytes, count int64
	// opaque counts the bytes of the values that were not opened.
	opaque   int64
	known    map[*wire.Field]*node
	unknown  map[protowire.Number]*node
	overflow int64
	// byKey holds a map's entries in place of the sums above, until summed is set.
	byKey  map[string]*node
	summed bool
}

// Add counts the checked message b.
func (t *Total) Add(table *wire.Table, b []byte, depth wire.Depth) {
	t.root.bytes, t.root.count = t.root.bytes+int64(len(b)), t.root.count+1
	t.message(&t.root, table, b, depth)
}

func (t *Total) known(n *node, f *wire.Field) *node {
	child := n.known[f]
	if child == nil {
		child = &node{field: f}
		if n.known == nil {
			n.known = map[*wire.Field]*node{}
		}
		n.known[f], t.nodes = child, t.nodes+1
	}
	return child
}

// opens reports whether a value of the size is to be opened, or counted as a whole.
func (t *Total) opens(n *node, size int) bool {
	if t.nodes < maxParts || len(n.known)+len(n.unknown) > 0 {
		return true
	}
	n.opaque += int64(size)
	return false
}

// message counts each record where it lies. The walker would hide tags, lengths and shadowed records, which take bytes too.
func (t *Total) message(n *node, table *wire.Table, b []byte, depth wire.Depth) {
	if !t.opens(n, len(b)) {
		return
	}
	var (
		r     wire.Record
		child *node
	)
	for r.End < len(b) {
		r.Read(b, r.End)
		f, data := table.FieldOf(b, &r), b[r.Body:r.Stop]
		if f == nil {
			t.unknown(n, schemaless.FieldAt(b, &r), depth)
			continue
		}
		if table.WellKnown == wire.Any && f.Class == wire.Bytes && t.payload(n, table, b, &r, depth) {
			continue
		}
		if child == nil || child.field != f {
			child = t.known(n, f)
		}
		if f.IsMap() {
			t.entry(child, f.ReadEntry(data), r.End-r.Start, depth.In(f))
			continue
		}
		child.bytes, child.count = child.bytes+int64(r.End-r.Start), child.count+1
		switch {
		case f.Class == wire.Message:
			t.message(child, f.Message, data, depth.In(f))
		case f.Repeated && f.IsPacked(&r):
			child.count += int64(schemaless.CountNumbers(f, b[r.Start:r.End]) - 1)
		}
	}
}

// payload counts a record of the Any b as the message that it holds. It returns
// false for one that holds none. Only the first and the last record are tried,
// since each try reads all of b.
func (t *Total) payload(n *node, table *wire.Table, b []byte, r *wire.Record, depth wire.Depth) bool {
	if r.End < len(b) && r.Start > 0 {
		return false
	}
	url, _ := table.ReadAny(b)
	data := b[r.Body:r.Stop]
	inner, err := table.OpenAny(url, data, depth)
	f := table.Fields[1]
	switch {
	case err == nil:
		f = inner.Self
	case wire.IsMessage(data, depth.Below()):
		inner = wire.Untyped
	default:
		t.known(n, f).opaque += int64(len(data))
		return false
	}
	child := t.known(n, f)
	child.bytes, child.count = child.bytes+int64(r.End-r.Start), child.count+1
	t.message(child, inner, data, depth.Below())
	return true
}

func (t *Total) unknown(n *node, f schemaless.Field, depth wire.Depth) {
	child := n.unknown[f.Number]
	if child == nil && len(n.unknown) >= maxUnknown {
		n.overflow += int64(f.Size)
		return
	} else if child == nil {
		child = &node{name: encoding.UnknownName(f.Number, f.Data)}
		if n.unknown == nil {
			n.unknown = map[protowire.Number]*node{}
		}
		n.unknown[f.Number], t.nodes = child, t.nodes+1
	}
	child.bytes, child.count = child.bytes+int64(f.Size), child.count+1
	if f.Kind(depth) == schemaless.Message {
		t.message(child, wire.Untyped, f.Data, depth.Below())
	} else {
		child.opaque += int64(len(f.Data))
	}
}

// Tree returns the sums, under a part that stands for the messages. Call it last.
func (t *Total) Tree() *Part {
	root := &Part{Name: ".", Path: ".", Bytes: t.root.bytes, Count: t.root.count}
	t.root.fill(root)
	return root
}

func (n *node) fill(p *Part) {
	rest := p.Bytes
	add := func(part *Part) {
		if part.Bytes > 0 {
			p.Parts, rest = append(p.Parts, part), rest-part.Bytes
		}
	}
	for f, child := range n.known {
		if child.recurs() {
			for key, entry := range child.byKey {
				part := &Part{Name: f.EntryPath(wire.Key{Text: key}), Bytes: entry.bytes, Count: entry.count}
				part.Path = errs.JoinPath(p.Path, part.Name)
				entry.fill(part)
				add(part)
			}
			continue
		}
		child.sum()
		part := &Part{Name: f.Name, Bytes: child.bytes, Count: child.count}
		if f.Repeated {
			part.Name += "[*]"
		}
		part.Path = errs.JoinPath(p.Path, part.Name)
		child.fill(part)
		add(part)
	}
	for _, child := range n.unknown {
		part := &Part{Name: child.name, Bytes: child.bytes, Count: child.count}
		child.fill(part)
		add(part)
	}
	if p.Parts == nil {
		return
	}
	add(&Part{Name: others, Bytes: n.overflow})
	add(&Part{Name: opaque, Bytes: n.opaque})
	if n.field != nil && n.field.IsMap() {
		add(&Part{Name: keys, Bytes: rest})
	}
	add(&Part{Name: overhead, Bytes: rest})
	slices.SortFunc(p.Parts, func(a, b *Part) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Name, b.Name)) })
}
