// Package infer writes a .proto file that fits sample messages. It goes by the wire
// format alone, and knows no schema by name.
//
// It reads each sample once, and keeps for each field only which readings still fit
// all of its values. A reading is chosen only if it gives the same bytes back, so a
// wrong guess costs a good name and never data.
package infer

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// These bound the memory, whatever the number of samples.
const (
	maxFields     = 1 << 16
	maxNumbers    = 1 << 10 // in one message
	maxPayloads   = 1 << 10
	maxEnumValues = 1 << 10
)

// Samples sums up messages. The zero Samples is empty.
type Samples struct {
	// AllowReordering declares a message even where JSON would give other bytes back.
	AllowReordering bool

	count int64
	// named holds the types that have a name, in the order first met, and byName finds them.
	named  []*named
	byName map[protoreflect.FullName]*named
	// missingValues holds the numbers that closed enums lack.
	missingValues map[protoreflect.FullName]map[int32]bool
	// fields counts those in all shapes.
	fields int
	// problem is the first thing in the samples that no declaration can explain.
	problem error
}

// named is the samples of one type that need not prove itself a message: that of
// the samples themselves, one of their schema, or the payload of an Any.
type named struct {
	name protoreflect.FullName
	// table is nil if no schema has the type. Of several versions it is the widest, and met has them all.
	table *wire.Table
	met   map[*wire.Table]bool
	// seen counts the records of the table's fields, and shape has all others.
	seen  map[protowire.Number]int64
	shape *shape
}

// rootName names the type of samples that have no schema.
const rootName = "Message"

// Add reads one more sample.
func (s *Samples) Add(v *tree.Value) {
	s.count++
	if v.Table().Name() == schemaless.TypeName {
		s.read(s.typeNamed(rootName, nil).shape, v.Bytes(), v.Depth)
	} else {
		s.known(v.Table(), v.Bytes(), v.Depth)
	}
}

func (s *Samples) typeNamed(name protoreflect.FullName, t *wire.Table) *named {
	n := s.byName[name]
	if n == nil {
		if s.byName == nil {
			s.byName, s.missingValues = map[protoreflect.FullName]*named{}, map[protoreflect.FullName]map[int32]bool{}
		}
		n = &named{name: name, table: t, met: map[*wire.Table]bool{}, seen: map[protowire.Number]int64{}, shape: new(shape)}
		s.byName[name], s.named = n, append(s.named, n)
	}
	if t != n.table && !n.met[t] {
		s.meet(n, t)
	}
	return n
}

func (s *Samples) cannot(format string, args ...any) {
	if s.problem == nil {
		s.problem = errs.New(errs.ErrUnknownField, "no schema can explain all of the samples: "+format, args...)
	}
}

// known reads a message of a known type. It reads the records as they are written, since the inferred
// schema must also decode those that are shadowed, which the walker passes over.
func (s *Samples) known(t *wire.Table, b []byte, depth wire.Depth) {
	n := s.typeNamed(t.Desc.FullName(), t)
	var unknown []byte
	for r := range wire.Records(b) {
		f := t.FieldOf(b, r)
		if f == nil || f.HidesUnknown(b, r) {
			unknown = s.sortOut(t, t.AppendUnknown(nil, b[r.Start:r.End]), unknown)
		}
		if f == nil {
			continue
		}
		n.seen[f.Number]++
		data := b[r.Body:r.Stop]
		if f.IsMap() {
			data = f.ReadEntry(data).Data
			if f.Elements(b[r.Start:r.End]).Stray() != nil {
				s.cannot("an entry of the map %s has more than a key and a value", f.Desc.FullName())
			}
		}
		if inner := f.Element().Message; inner != nil {
			s.known(inner, data, depth.In(f))
		}
	}
	s.read(n.shape, unknown, depth)
	s.payload(t, b, depth)
}

// sortOut notes the unknown records that have a declared number, and appends the others to rest.
func (s *Samples) sortOut(t *wire.Table, records, rest []byte) []byte {
	for r := range wire.Records(records) {
		switch f := t.Field(r.Number()); {
		case t.WellKnown != wire.Ordinary:
			s.cannot("%s has an unknown field %d", t.Name(), r.Number())
		case f == nil:
			rest = append(rest, records[r.Start:r.End]...)
		case r.Type() != f.Wire:
			s.cannot("%s has a record of another wire type", f.Desc.FullName())
		case f.IsMap():
			s.missingValue(f.Value.Enum, f.ReadEntry(records[r.Body:r.Stop]).Bits)
		default:
			bits, _ := protowire.ConsumeVarint(records[r.Body:])
			s.missingValue(f.Enum, bits)
		}
	}
	return rest
}

func (s *Samples) missingValue(enum *wire.Enum, bits uint64) {
	name := enum.Desc.FullName()
	if s.missingValues[name] == nil {
		s.missingValues[name] = map[int32]bool{}
	}
	if values := s.missingValues[name]; len(values) < maxEnumValues {
		values[int32(bits)] = true
	} else if !values[int32(bits)] {
		s.cannot("%s lacks over %d values", name, maxEnumValues)
	}
}

// payload reads what an Any holds. A type that the schema lacks is inferred under its name.
func (s *Samples) payload(t *wire.Table, b []byte, depth wire.Depth) {
	inner, payload, err := t.Unpack(b, depth)
	if inner != nil {
		s.known(inner, payload, depth.Below())
	}
	if err == nil {
		return
	}
	const longestName = 300
	url, _ := t.ReadAny(b)
	name := protoreflect.FullName([]byte(wire.URLName(url[max(0, len(url)-longestName):]))) // a copy
	switch {
	case !errs.LacksType(err) || !name.IsValid() || len(name) == longestName || !wire.IsMessage(payload, depth.Below()):
		s.cannot("an Any of type %s cannot be opened", strs.Brief(url))
	case s.byName[name] == nil && len(s.named) >= maxPayloads:
		s.cannot("they have over %d types", maxPayloads)
	default:
		s.read(s.typeNamed(name, nil).shape, payload, depth.Below())
	}
}
