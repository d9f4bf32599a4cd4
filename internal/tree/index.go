package tree

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dynpb/dynpb/internal/wire"
)

const (
	// indexedSize is the size from which a message remembers where its fields lie.
	indexedSize = 2048
	// A smaller one is scanned again on each read, until it has been maxScans times.
	// Below minIndexedSize, a scan is as quick as an index.
	maxScans       = 8
	minIndexedSize = 16
)

// index remembers what reads have found in a node's source bytes. Each part is
// published atomically and never changes, so goroutines may share it.
type index struct {
	layout wire.Layout
	// fields runs parallel to layout.Runs.
	fields []indexed
	// positions has, for each field's Index up to the last that is set, its position in those plus one, or 0.
	positions []int32
	// children maps an offset to the Node of the large message there.
	children sync.Map
	opened   atomic.Pointer[payloads]
}

// indexed is one field that is set. Its value is in bits or data, unless it has parts.
type indexed struct {
	bits     uint64
	data     []byte
	hasParts bool
	parts    atomic.Pointer[fieldIndex]
}

// fieldIndex is the elements of a list, the entries of a map, or a message.
type fieldIndex struct {
	offsets []int32
	entries []wire.Entry
	child   *Node
}

// index returns nil if n is nil, or is to be scanned.
func (n *Node) index() *index {
	if n == nil {
		return nil
	}
	if x := n.found.Load(); x != nil {
		return x
	}
	return n.newIndex()
}

func (n *Node) newIndex() *index {
	if len(n.src) < minIndexedSize || len(n.src) < indexedSize && n.scans.Add(1) <= maxScans {
		return nil
	}
	return n.needIndex()
}

// needIndex is index for a node of any size.
func (n *Node) needIndex() *index {
	if x := n.found.Load(); x != nil {
		return x
	}
	x := &index{layout: n.table.Scan(n.src, nil)}
	x.fields = make([]indexed, len(x.layout.Runs))
	if last := len(x.fields) - 1; last >= 0 {
		x.positions = make([]int32, x.layout.Runs[last].Field.Index+1)
	}
	for i := range x.layout.Runs {
		run, found := &x.layout.Runs[i], &x.fields[i]
		x.positions[run.Field.Index] = int32(i + 1)
		found.hasParts = run.Field.Repeated || run.Field.Class == wire.Message && run.End-run.Start >= minIndexedSize
		if !found.hasParts {
			found.bits, found.data = run.Value(n.src)
		}
	}
	n.found.CompareAndSwap(nil, x)
	return n.found.Load()
}

// shareIndex gives the new node n the index of one that has the same source.
func (n *Node) shareIndex(other *Node) {
	if len(n.src) >= indexedSize {
		n.found.Store(other.needIndex())
	} else if x := other.found.Load(); x != nil {
		n.found.Store(x)
	}
}

// find returns the index of a field's run, or -1.
func (x *index) find(f *wire.Field) int {
	if uint(f.Index) < uint(len(x.positions)) {
		return int(x.positions[f.Index]) - 1
	}
	return -1
}

var unsetField fieldIndex

func (x *index) field(f *wire.Field, src []byte) *fieldIndex {
	i := x.find(f)
	if i < 0 {
		return &unsetField
	}
	if found := x.fields[i].parts.Load(); found != nil {
		return found
	}
	found, run := new(fieldIndex), &x.layout.Runs[i]
	switch {
	case f.IsMap():
		found.entries = run.Elements(src).Entries(nil)
	case f.Repeated:
		found.offsets = appendOffsets(nil, run.Elements(src))
	default:
		_, data := run.Value(src)
		found.child = newNode(f.Message, data)
	}
	x.fields[i].parts.CompareAndSwap(nil, found)
	return x.fields[i].parts.Load()
}

func appendOffsets(all []int32, c wire.Cursor) []int32 {
	for c.Next() {
		if len(all) == cap(all) {
			all = slices.Grow(all, len(all)+4)
		}
		all = append(all, int32(c.Offset))
	}
	return all
}

// keep gives a large element or map value the same Node on every read.
func (x *index) keep(v *Value, offset int) {
	if x == nil || v.Field.Class != wire.Message || len(v.Data) < indexedSize {
		return
	}
	kept, ok := x.children.Load(offset)
	if !ok {
		kept, _ = x.children.LoadOrStore(offset, newNode(v.Table(), v.Data))
	}
	v.Node = kept.(*Node)
}

// The methods below read a message's source bytes, whatever was written since.

func (v *Value) sourceRun(f *wire.Field) wire.Run {
	x := v.Node.index()
	if x == nil {
		return f.Find(v.source())
	}
	if i := x.find(f); i >= 0 {
		return x.layout.Runs[i]
	}
	return wire.Run{}
}

// sourceRunInOneof is sourceRun for f, or for whichever member of its oneof is set.
func (v *Value) sourceRunInOneof(f *wire.Field) wire.Run {
	if f.Oneof != nil {
		if f = v.sourceMember(f.Oneof); f == nil {
			return wire.Run{}
		}
	}
	return v.sourceRun(f)
}

// sourceStretch is wire.Field.Stretch for a whole list or map.
func (v *Value) sourceStretch() (start, end int) {
	if v.Node != nil {
		if x := v.Node.found.Load(); x != nil && x.layout.IsTidy() {
			run := v.sourceRun(v.Field)
			return run.Start, run.End
		}
	}
	return v.Field.Stretch(v.source())
}

func (v *Value) sourceLayout(t *wire.Table, scratch []wire.Run) wire.Layout {
	if x := v.Node.index(); x != nil {
		return x.layout
	}
	return t.Scan(v.source(), scratch)
}

// sourceMember returns the member of a oneof that the source sets, or nil.
func (v *Value) sourceMember(o *wire.Oneof) *wire.Field {
	var scratch [8]wire.Run
	runs := v.sourceLayout(v.Table(), scratch[:]).Runs
	for i := range runs {
		if o.Has(runs[i].Field) {
			return runs[i].Field
		}
	}
	return nil
}

// sourceLen returns the number of elements of a whole list.
func (v *Value) sourceLen() int {
	if x := v.Node.index(); x != nil {
		return len(x.field(v.Field, v.Node.src).offsets)
	}
	return v.Field.Elements(v.source()).Count()
}

func (v *Value) sourceEntries(f *wire.Field, scratch []wire.Entry) []wire.Entry {
	if x := v.Node.index(); x != nil {
		return x.field(f, v.Node.src).entries
	}
	return f.Elements(v.source()).Entries(scratch)
}

func (v *Value) sourceEntry(f *wire.Field, key wire.Key) (wire.Entry, bool) {
	x := v.Node.index()
	if x == nil {
		return f.Elements(v.source()).Lookup(key)
	}
	if e := x.field(f, v.Node.src).entry(f, key); e != nil {
		return *e, true
	}
	return wire.Entry{}, false
}

// entry returns the entry of the map f that has the key, or nil.
func (x *fieldIndex) entry(f *wire.Field, key wire.Key) *wire.Entry {
	// Most keys differ in length, so among a few, == is quicker than to halve them again.
	const few = 8
	entries := x.entries
	for len(entries) > few {
		if middle := len(entries) / 2; f.CompareKeys(key, entries[middle].Key) < 0 {
			entries = entries[:middle]
		} else {
			entries = entries[middle:]
		}
	}
	for i := range entries {
		if entries[i].Key == key {
			return &entries[i]
		}
	}
	return nil
}

// Records returns the part of the source that holds the list f. It is
// all of the source the first time, since one pass needs no index.
func (v *Value) Records(f *wire.Field) []byte {
	n := v.Node
	if n == nil || n.found.Load() == nil && n.scans.Add(1) == 1 {
		return v.source()
	}
	x := n.index()
	if x == nil || x.layout.Unknown { // a cursor has to meet the records that f cannot hold
		return n.src
	}
	if i := x.find(f); i >= 0 {
		return n.src[x.layout.Runs[i].Start:x.layout.Runs[i].End]
	}
	return nil
}

// SourceRecords returns the stretch of the source that holds a whole list or map,
// unless a write has touched that.
func (v *Value) SourceRecords() (records []byte, ok bool) {
	if v.Edited() {
		return nil, false
	}
	run := v.sourceRun(v.Field)
	return v.source()[run.Start:run.End], true
}
