package sample

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/test/proof/model"
)

// Quirk is a kind of legal but irregular encoding.
type Quirk int

// The irregularities.
const (
	ShadowedScalar Quirk = iota // an earlier value that the last one overrides
	SplitMessage                // a sub-message in two records, which merge
	OneofReturns                // a oneof that goes a, b, a
	MixedPacking                // packed, unpacked and empty runs of one list
	Interleaved                 // fields out of order, and between a list's elements
	RepeatedKey                 // an earlier map entry with the same key
	BareEntry                   // a map entry without its key or its value
	OddEntry                    // a map entry that is reversed, or has more than its two parts
	WrongWireType               // a declared number with another wire type
	ExplicitZero                // a zero for a field without presence
	PaddedVarint                // a tag, length or value with needless bytes
	WideVarint                  // a bool or 32-bit value with bits that do not count
	UndeclaredEnum              // a number that a closed enum lacks
	UnknownField                // an undeclared number, of any wire type
	quirkCount
)

// Quirks returns every irregularity.
func Quirks() []Quirk {
	all := make([]Quirk, quirkCount)
	for i := range all {
		all[i] = Quirk(i)
	}
	return all
}

// use decides whether to write the irregularity q here.
func (m *Maker) use(q Quirk) bool {
	odds := 4
	switch q {
	case PaddedVarint, WrongWireType: // these have the most places to appear in
		odds = 12
	case UndeclaredEnum, ExplicitZero: // and these the fewest
		odds = 2
	}
	if !slices.Contains(m.Quirks, q) || !m.OneIn(odds) {
		return false
	}
	m.Used[q]++
	return true
}

// Bytes encodes msg with m's irregularities. Some of them add unknown fields or
// change a map entry, so it takes a decoder to say what the result means.
func (m *Maker) Bytes(msg *model.Message) []byte {
	if model.IsAny(msg.Desc) {
		return msg.Encode()
	}
	return slices.Concat(m.records(msg)...)
}

func (m *Maker) records(msg *model.Message) [][]byte {
	var runs [][][]byte // the order matters within a run, and not between runs
	for _, f := range msg.Fields {
		run := m.field(f)
		if m.use(WrongWireType) {
			run = slices.Insert(run, m.IntN(len(run)+1), m.misfit(f.Desc))
		}
		if closed(f.Desc) && m.use(UndeclaredEnum) {
			run = slices.Insert(run, m.IntN(len(run)+1), m.undeclared(f.Desc))
		}
		runs = append(runs, run)
	}
	if fd := Pick(m, m.Fields(msg.Desc)); !msg.Has(fd) {
		runs = m.absent(runs, msg, fd)
	}
	if m.use(UnknownField) {
		runs = slices.Insert(runs, m.IntN(len(runs)+1), [][]byte{m.Unknown()})
	}
	if len(runs) < 2 || !m.use(Interleaved) {
		return slices.Concat(runs...)
	}
	var out [][]byte
	for len(runs) > 0 {
		i := m.IntN(len(runs))
		out, runs[i] = append(out, runs[i][0]), runs[i][1:]
		if len(runs[i]) == 0 {
			runs = slices.Delete(runs, i, i+1)
		}
	}
	return out
}

// absent adds records that have the number of fd and yet leave it unset.
func (m *Maker) absent(runs [][][]byte, msg *model.Message, fd protoreflect.FieldDescriptor) [][][]byte {
	var run [][]byte
	switch {
	case !fd.HasPresence() && fd.Cardinality() != protoreflect.Repeated && m.use(ExplicitZero):
		if m.OneIn(2) {
			run = append(run, m.value(fd, m.Value(fd, 0)))
		}
		run = append(run, m.value(fd, model.Value{}))
	case model.Packable(fd) && m.use(MixedPacking):
		run = append(run, m.packed(fd, nil))
	case closed(fd) && m.use(UndeclaredEnum):
		run = append(run, m.undeclared(fd))
	case m.use(WrongWireType):
		run = append(run, m.misfit(fd))
	default:
		return runs
	}
	at := slices.IndexFunc(msg.Fields, func(f *model.Field) bool { return f.Desc.Number() > fd.Number() })
	if at < 0 {
		at = len(runs)
	}
	return slices.Insert(runs, at, run)
}

func (m *Maker) field(f *model.Field) (run [][]byte) {
	switch fd := f.Desc; {
	case fd.IsMap():
		for _, i := range f.Order() {
			if m.use(RepeatedKey) {
				run = slices.Insert(run, m.IntN(len(run)+1), m.entry(fd, f.Keys[i], m.Value(fd.MapValue(), 0)))
			}
			run = append(run, m.entry(fd, f.Keys[i], f.Values[i]))
		}
	case model.Packable(fd) && m.use(MixedPacking):
		for rest := f.Values; len(rest) > 0; {
			if n := m.IntN(len(rest) + 1); m.OneIn(2) {
				run, rest = append(run, m.packed(fd, rest[:n])), rest[n:]
			} else {
				run, rest = append(run, m.value(fd, rest[0])), rest[1:]
			}
		}
	case fd.IsPacked():
		run = append(run, m.packed(fd, f.Values))
	case fd.IsList():
		for _, v := range f.Values {
			run = append(run, m.value(fd, v))
		}
	default:
		run = m.singular(fd, f.Values[0])
	}
	return run
}

func (m *Maker) singular(fd protoreflect.FieldDescriptor, v model.Value) (run [][]byte) {
	oneof := fd.ContainingOneof()
	revived := m.Java && v.Message != nil // Java's parser brings a displaced message back
	if oneof != nil && oneof.Fields().Len() > 1 && !revived && m.use(OneofReturns) {
		other := fd
		for other == fd {
			other = oneof.Fields().Get(m.IntN(oneof.Fields().Len()))
		}
		if m.OneIn(2) {
			run = append(run, m.value(fd, m.Value(fd, 0)))
		}
		run = append(run, m.value(other, m.Value(other, 0)))
	}
	switch {
	case v.Message == nil && m.use(ShadowedScalar):
		run = append(run, m.value(fd, m.Value(fd, 0)))
	case v.Message != nil && !model.IsAny(fd.Message()) && m.use(SplitMessage):
		parts := m.records(v.Message)
		cut := m.IntN(len(parts) + 1)
		return append(run, m.nested(fd, parts[:cut]...), m.nested(fd, parts[cut:]...))
	}
	return append(run, m.value(fd, v))
}

func (m *Maker) entry(fd protoreflect.FieldDescriptor, key, value model.Value) []byte {
	parts := [][]byte{m.value(fd.MapKey(), key), m.value(fd.MapValue(), value)}
	switch {
	case m.use(BareEntry):
		parts = Pick(m, [][][]byte{nil, parts[:1], parts[1:]})
	case m.use(OddEntry):
		switch m.IntN(5) {
		case 0:
			slices.Reverse(parts)
		case 1:
			parts = slices.Insert(parts, 0, m.value(fd.MapKey(), m.Key(fd)))
		case 2:
			parts = slices.Insert(parts, m.IntN(2), m.value(fd.MapValue(), m.Value(fd.MapValue(), 0)))
		case 3:
			parts = slices.Insert(parts, m.IntN(3), m.Unknown())
		default:
			parts = slices.Insert(parts, m.IntN(3), m.misfit(fd.Message().Fields().Get(m.IntN(2))))
		}
	}
	return m.nested(fd, parts...)
}

func closed(fd protoreflect.FieldDescriptor) bool {
	enum := model.Element(fd).Enum()
	return enum != nil && enum.IsClosed()
}

// undeclared returns a record for fd with a number that its enum lacks.
func (m *Maker) undeclared(fd protoreflect.FieldDescriptor) []byte {
	v := model.Scalar(Pick(m, undeclaredNumbers))
	switch {
	case fd.IsMap():
		return m.nested(fd, m.value(fd.MapKey(), m.Key(fd)), m.value(fd.MapValue(), v))
	case fd.IsList() && m.OneIn(2):
		return m.packed(fd, []model.Value{m.Value(fd, 0), v, m.Value(fd, 0)}[m.IntN(2):2+m.IntN(2)])
	default:
		return m.value(fd, v)
	}
}

var wireTypes = []protowire.Type{
	protowire.VarintType, protowire.Fixed32Type, protowire.Fixed64Type, protowire.BytesType, protowire.StartGroupType,
}

// Unknown returns a record whose number no schema of the proofs declares.
func (m *Maker) Unknown() []byte {
	return m.stray(Pick(m, []protowire.Number{29, 150, 1000, 1 << 28}), Pick(m, wireTypes))
}

// misfit returns a record with the number of fd and a wire type that it refuses.
func (m *Maker) misfit(fd protoreflect.FieldDescriptor) []byte {
	wrong := slices.DeleteFunc(slices.Clone(wireTypes), func(t protowire.Type) bool { return model.Accepts(fd, t) })
	return m.stray(fd.Number(), Pick(m, wrong))
}

func (m *Maker) stray(number protowire.Number, typ protowire.Type) []byte {
	r := model.Record{Number: number, Type: typ, Bits: uint64(Pick(m, integers))}
	if typ == protowire.BytesType {
		r.Body = []byte(Pick(m, []string{"", "\xff", "\x08\x01"}))
	} else if typ == protowire.StartGroupType && m.OneIn(2) {
		r.Body = m.record(model.Record{Number: 29, Type: Pick(m, wireTypes), Bits: r.Bits}) // and no deeper, whatever a fuzzer chooses
	}
	return m.record(r)
}

func (m *Maker) value(fd protoreflect.FieldDescriptor, v model.Value) []byte {
	if v.Message != nil {
		return m.nested(fd, m.Bytes(v.Message))
	}
	return m.record(m.scalar(fd, v))
}

func (m *Maker) scalar(fd protoreflect.FieldDescriptor, v model.Value) model.Record {
	r := model.RecordOf(fd, v)
	switch fd.Kind() {
	case protoreflect.BoolKind:
		if v.Bits != 0 && m.use(WideVarint) {
			r.Bits = Pick(m, []uint64{2, 256, 1 << 32, 1 << 63})
		}
	case protoreflect.Int32Kind, protoreflect.Uint32Kind, protoreflect.Sint32Kind:
		if m.use(WideVarint) {
			r.Bits = uint64(uint32(r.Bits)) | m.Uint64N(2)<<40
		}
	}
	return r
}

func (m *Maker) packed(fd protoreflect.FieldDescriptor, values []model.Value) []byte {
	var run []byte
	for _, v := range values {
		run = m.appendValue(run, m.scalar(fd, v))
	}
	return m.record(model.Record{Number: fd.Number(), Type: protowire.BytesType, Body: run})
}

func (m *Maker) nested(fd protoreflect.FieldDescriptor, parts ...[]byte) []byte {
	return m.record(model.Record{Number: fd.Number(), Type: model.WireType(fd), Body: slices.Concat(parts...)})
}

func (m *Maker) record(r model.Record) []byte {
	return m.appendValue(m.appendVarint(nil, protowire.EncodeTag(r.Number, r.Type), 5), r)
}

func (m *Maker) appendValue(out []byte, r model.Record) []byte {
	switch r.Type {
	case protowire.VarintType:
		if m.Java {
			return m.appendVarint(out, r.Bits, 9) // Java sets the top bit of any ten-byte varint
		}
		return m.appendVarint(out, r.Bits, 10)
	case protowire.BytesType:
		return append(m.appendVarint(out, uint64(len(r.Body)), 5), r.Body...)
	case protowire.StartGroupType:
		return m.appendVarint(append(out, r.Body...), protowire.EncodeTag(r.Number, protowire.EndGroupType), 5)
	default:
		return r.AppendValue(out)
	}
}

// appendVarint writes v in at most width bytes.
func (m *Maker) appendVarint(out []byte, v uint64, width int) []byte {
	out = protowire.AppendVarint(out, v)
	if room := width - protowire.SizeVarint(v); room > 0 && m.use(PaddedVarint) {
		for range 1 + m.IntN(room) {
			out[len(out)-1] |= 0x80
			out = append(out, 0)
		}
	}
	return out
}
