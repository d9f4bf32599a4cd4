package diff

import (
	"maps"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file compares messages that have no schema. The records of one number are a
// list, whose field IsUntyped. An element has its wire type in bits and its contents
// in data, and lies at the depth of its message.

// isUntyped reports whether t stands in for a message with no schema.
func (r *Rules) isUntyped(t *wire.Table) bool { return t == r.table && r.untyped }

// records yields the records of a message that no rule ignores, each with its marks.
func records(s side, yield func(*wire.Record, *marks)) {
	var counts map[protowire.Number]uint64
	for r := range wire.Records(s.data) {
		m := s.marks.follow(link{number: r.Number(), undeclared: true})
		if m != nil {
			if counts == nil {
				counts = map[protowire.Number]uint64{}
			}
			m = m.item(wire.Key{Bits: counts[r.Number()]})
			counts[r.Number()]++
		}
		if !m.isIgnored() {
			yield(r, m)
		}
	}
}

func (d *differ) untypedFields(a, b side, depth wire.Depth) {
	byNumber := map[protowire.Number]*[2]column{}
	for i, s := range [2]side{a, b} {
		for r := range wire.Records(s.data) {
			if byNumber[r.Number()] == nil {
				byNumber[r.Number()] = &[2]column{{side: a}, {side: b}}
			}
			c := &byNumber[r.Number()][i]
			c.records = append(c.records, element{c, int32(r.Start), int32(len(c.records))})
		}
	}
	for _, number := range slices.Sorted(maps.Keys(byNumber)) {
		x, y := &byNumber[number][0], &byNumber[number][1]
		f := &wire.Field{
			Number: number, Name: strconv.Itoa(int(number)), Class: wire.Bytes, Message: d.table, Undeclared: true,
			Repeated: len(x.records) > 1 || len(y.records) > 1,
		}
		x.field, x.marks, y.field, y.marks = f, a.marks.at(f), f, b.marks.at(f)
		if !d.stopped {
			d.list(f, x, y, depth)
		}
	}
}

// typed returns a record of the untyped field f as show reads it.
func (s side) typed(f *wire.Field, depth wire.Depth) tree.Value {
	record := schemaless.Field{Type: protowire.Type(s.bits), Data: s.data}
	switch record.Kind(depth) {
	case schemaless.Message:
		return tree.Value{Field: f.Message.Self, Data: s.data, Depth: depth.Below()}
	case schemaless.Number:
		v := tree.Value{Field: wire.Scalar(record.NumberKind()), Depth: depth}
		v.Bits, _ = v.Field.ReadNumber(s.data, 0)
		return v
	case schemaless.Text:
		return tree.Value{Field: stringField, Data: s.data, Depth: depth}
	}
	return tree.Value{Field: bytesField, Data: s.data, Depth: depth}
}

var stringField, bytesField = wire.Scalar(protoreflect.StringKind), wire.Scalar(protoreflect.BytesKind)

// record compares two records whose bytes differ.
func (d *differ) record(f *wire.Field, a, b side, depth wire.Depth) {
	x, y := a.typed(f, depth), b.typed(f, depth)
	switch {
	case a.bits != b.bits:
	case (x.IsMessage() || len(a.data) == 0) && (y.IsMessage() || len(b.data) == 0):
		d.message(d.table, a, b, depth.Below())
		return
	case !x.Field.Class.IsNumber():
	case x.Field.Kind == y.Field.Kind && x.Bits == y.Bits:
		return
	// A zero reads as an integer, so either side may be the one to show a float.
	case d.near(x.Field, x.Bits, y.Bits) && (y.Bits == 0 || y.Field.Class == wire.Float), x.Bits == 0 && d.near(y.Field, 0, y.Bits):
		return
	}
	d.report(Change{Kind: Changed, Old: x, New: y})
}

func (d *differ) digestUntyped(s side, depth wire.Depth, sample *leaves, place uint64) (hash uint64) {
	f := &wire.Field{Message: d.table, Undeclared: true}
	records(s, func(r *wire.Record, m *marks) {
		number := uint64(r.Number())
		hash += mix(number, d.digest(f, side{bits: uint64(r.Type()), data: s.data[r.Body:r.Stop], marks: m}, depth, sample, mix(place, number)))
	})
	return hash
}

// unignored returns a message's unknown fields, without those that a rule ignores by their number.
func unignored(unknown []byte, m *marks) (kept []byte) {
	if m == nil {
		return unknown
	}
	records(side{data: unknown, marks: m}, func(r *wire.Record, _ *marks) { kept = append(kept, unknown[r.Start:r.End]...) })
	return kept
}
