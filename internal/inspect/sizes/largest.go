package sizes

import (
	"cmp"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Largest returns the n largest single things of over floor bytes in the message v:
// elements of lists, values of maps, and the strings, bytes and lists of numbers
// outside those. None lies inside another. Of equals it keeps the first.
func Largest(v *tree.Value, n int, floor int64) []Part {
	l := largest{from: v.Depth, n: n, floor: max(floor, 0)}
	if n > 0 {
		v.Walk(l.visit)
		l.trim()
	}
	return l.kept
}

type largest struct {
	from  wire.Depth
	n     int
	floor int64
	kept  []Part
}

// wants reports whether a value of the size, or anything in it, could be kept.
func (l *largest) wants(size int) bool { return int64(size) > l.floor }

func (l *largest) keep(steps []tree.Step, size int, below, label string) {
	at, secret := tree.PlaceOf(steps).Masked(l.from.Secret)
	if secret {
		label = ""
	}
	l.kept = append(l.kept, Part{Path: errs.JoinPath(at.String(), below), Label: label, Bytes: int64(size), Count: 1})
	if len(l.kept)/2 >= l.n {
		l.trim()
	}
}

func (l *largest) trim() {
	slices.SortStableFunc(l.kept, func(a, b Part) int { return cmp.Compare(b.Bytes, a.Bytes) })
	if len(l.kept) >= l.n {
		l.kept, l.floor = l.kept[:l.n], l.kept[l.n-1].Bytes
	}
}

func (l *largest) visit(p *tree.Place) bool {
	switch f := p.Field; {
	case p.Shape == tree.Whole && f.Class.IsPackable():
		p.Skip()
		if size := p.Run.End - p.Run.Body; l.wants(size) {
			l.keep(p.Steps, size, "", "")
		}
	case !l.wants(len(p.Data)):
		p.Skip()
	case p.Shape == tree.Whole:
	case f.Class != wire.Message:
		l.keep(p.Steps, len(p.Data), "", "")
	case p.IsItem() && roomAfter(manyItems, f.Message, p.Data, p.Depth) >= 0:
		p.Skip()
		l.keep(p.Steps, len(p.Data), "", label(p))
	case p.Layout().Unknown:
		l.unknown(p.Steps, f.Message, p.Data, p.Depth, "")
	}
	return true
}

// unknown takes a number that occurs more than once for a list.
func (l *largest) unknown(steps []tree.Step, t *wire.Table, b []byte, depth wire.Depth, at string) {
	counts, seen := map[protowire.Number]int{}, map[protowire.Number]int{}
	for _, r := range schemaless.Unknown(t, b) {
		if r.Type() == protowire.BytesType || r.Type() == protowire.StartGroupType {
			counts[r.Number()]++
		}
	}
	for data, r := range schemaless.Unknown(t, b) {
		f := schemaless.FieldAt(data, r)
		if counts[f.Number] == 0 {
			continue
		}
		seen[f.Number]++
		if !l.wants(len(f.Data)) {
			continue
		}
		name, isElement := errs.JoinPath(at, encoding.UnknownName(f.Number, f.Data)), counts[f.Number] > 1
		if isElement {
			name += "[" + strconv.Itoa(seen[f.Number]-1) + "]"
		}
		if f.Kind(depth) != schemaless.Message || isElement && roomAfter(manyItems, wire.Untyped, f.Data, depth.Below()) >= 0 {
			l.keep(steps, len(f.Data), name, "")
		} else {
			l.unknown(steps, wire.Untyped, f.Data, depth.Below(), name)
		}
	}
}

// manyItems is how many messages and list items make an element a collection,
// such as a whole graph, and no single thing.
const manyItems = 100

// roomAfter subtracts the messages and list items inside b from room. It stops
// counting below zero.
func roomAfter(room int, t *wire.Table, b []byte, depth wire.Depth) int {
	if inner, payload, _ := t.Unpack(b, depth); inner != nil {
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
		case f.Repeated && !f.Class.IsPackable():
			room--
		}
	}
	return room
}

// label returns a message's first short string, which as a rule is its name.
func label(p *tree.Place) string {
	const longest = 80
	for _, run := range p.Layout().Runs {
		f, size := run.Field, run.Stop-run.Body
		if f.Class == wire.String && !f.Repeated && size > 0 && size <= longest && !f.IsSecret() {
			return f.Name + ": " + strs.Quote(string(p.Data[run.Body:run.Stop]))
		}
	}
	return ""
}
