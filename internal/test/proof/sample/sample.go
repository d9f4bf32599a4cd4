// Package sample makes random messages, and writes them in the legal but
// irregular ways that no marshaller does.
package sample

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/test/proof/model"
)

// LargeSize is past the size from which dynpb indexes a message.
const LargeSize = 2100

// Maker draws values from one source of randomness. It keeps to a few fields of
// each type, so that what it makes collides: merges overlap and oneofs switch.
type Maker struct {
	*rand.Rand

	// Java leaves out the few values that Java 3.21 is known to mistreat.
	Java bool
	// Python leaves out the few numbers and spellings that Python is known to mistreat.
	Python bool
	// Large gives many messages a long string, which makes dynpb index them.
	Large bool
	// Quirks are the irregularities that Bytes may use.
	Quirks []Quirk
	// Used counts the irregularities that Bytes has written.
	Used [quirkCount]int

	focus map[protoreflect.FullName][]protoreflect.FieldDescriptor
}

// New returns a Maker that uses no irregularity, one, or all of them, since a
// shortcut for regular bytes is likeliest to miss an irregularity that is alone.
func New(source rand.Source) *Maker {
	m := &Maker{Rand: rand.New(source), focus: map[protoreflect.FullName][]protoreflect.FieldDescriptor{}}
	m.Large = m.OneIn(12)
	switch m.IntN(8) {
	case 0:
	case 1, 2, 3:
		m.Quirks = []Quirk{Pick(m, Quirks())}
	default:
		m.Quirks = Quirks()
	}
	return m
}

// Seeded returns the Maker for a seed.
func Seeded(seed int) *Maker { return New(rand.NewPCG(uint64(seed), 0)) }

// Pick returns one of items.
func Pick[T any](m *Maker, items []T) T { return items[m.IntN(len(items))] }

// OneIn is true once in n calls, on average.
func (m *Maker) OneIn(n int) bool { return m.IntN(n) == 0 }

// Fields returns the fields of desc that m keeps to.
func (m *Maker) Fields(desc protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	if fields, ok := m.focus[desc.FullName()]; ok {
		return fields
	}
	all := model.Declared(desc)
	fields := all
	if len(all) > 8 {
		fields = []protoreflect.FieldDescriptor{Pick(m, all), Pick(m, all), Pick(m, all), Pick(m, all)}
		nested := slices.DeleteFunc(all, func(fd protoreflect.FieldDescriptor) bool { return model.Element(fd).Message() == nil })
		fields = append(fields, Pick(m, nested), Pick(m, nested))
		for _, fd := range fields {
			if oneof := fd.ContainingOneof(); oneof != nil {
				fields = append(fields, oneof.Fields().Get(m.IntN(oneof.Fields().Len())))
			}
		}
	}
	m.focus[desc.FullName()] = fields
	return fields
}

// Message returns a message with at most depth levels of filled messages below
// it. It has no unknown fields, and may lack required ones.
func (m *Maker) Message(desc protoreflect.MessageDescriptor, depth int) *model.Message {
	out := model.New(desc)
	if model.IsAny(desc) {
		payload := protowire.AppendVarint([]byte{0x08}, 1+m.Uint64N(300))
		out.Set(desc.Fields().ByName("type_url"), model.Scalar("type.googleapis.com/proof.proto3.Leaf"))
		out.Set(desc.Fields().ByName("value"), model.Scalar(payload))
		return out
	}
	if fd := desc.Fields().ByName("one_bytes"); fd != nil && m.Large && depth >= 0 && m.OneIn(2) {
		out.Set(fd, model.Scalar(strings.Repeat("x", LargeSize)))
	}
	for _, fd := range m.Fields(desc) {
		if depth < 0 || out.Has(fd) || m.OneIn(2) && (fd.Cardinality() != protoreflect.Required || m.OneIn(3)) {
			continue
		}
		if fd.Cardinality() != protoreflect.Repeated {
			out.Set(fd, m.Value(fd, depth-1))
			continue
		}
		for range 1 + m.IntN(3) {
			if fd.IsMap() {
				out.Put(fd, m.Key(fd), m.Value(fd.MapValue(), depth-1))
			} else {
				out.Add(fd, m.Value(fd, depth-1))
			}
		}
	}
	return out
}

var (
	integers = []int64{
		0, 0, 1, 2, -1, 127, 128, 300, 16384, math.MaxInt32, math.MinInt32, math.MaxUint32, 1<<53 + 1, math.MaxInt64, math.MinInt64,
	}
	floats = []float64{
		0, 1, -2.5, 0.1, 1e21, 1e-7, math.MaxFloat32, math.SmallestNonzeroFloat32, math.Inf(1), math.Inf(-1),
		math.Float64frombits(0x7ff8 << 48), math.Copysign(0, -1),
	}
	keys  = []string{"", "a", "b", "é", `q"\`}
	texts = slices.Concat(keys, []string{"line\nbreak\x00\x7f", "<日本語 \U0001F600\u2028>", string(make([]byte, 126))})
)

// Key returns one of a few keys for the map fd.
func (m *Maker) Key(fd protoreflect.FieldDescriptor) model.Value {
	if fd.MapKey().Kind() == protoreflect.StringKind {
		return model.Scalar(Pick(m, keys))
	}
	return integer(fd.MapKey(), Pick(m, []int64{0, 1, -1, 10, math.MinInt64 + 2}))
}

// Value returns one value for fd, which is not a map, favouring boundaries.
func (m *Maker) Value(fd protoreflect.FieldDescriptor, depth int) model.Value {
	switch fd.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		return model.Value{Message: m.Message(fd.Message(), depth)}
	case protoreflect.StringKind:
		return model.Scalar(Pick(m, texts))
	case protoreflect.BytesKind:
		return model.Scalar(Pick(m, texts) + Pick(m, []string{"", "\xff", "\x08\x01"}))
	case protoreflect.EnumKind:
		optional := m.Java && fd.HasOptionalKeyword() // Java's mergeFrom throws if it holds an undeclared number
		if !fd.Enum().IsClosed() && !optional && m.OneIn(4) {
			return model.Scalar(Pick(m, undeclaredNumbers))
		}
		values := fd.Enum().Values()
		return model.Scalar(values.Get(m.IntN(values.Len())).Number())
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		f := Pick(m, floats)
		if f == 0 && m.Java && !fd.HasPresence() && !fd.IsList() {
			f = 0 // Java's mergeFrom and toBuilder drop -0.0 from a field without presence
		}
		if f == math.MaxFloat32 && m.Python {
			f = 3e38 // Python refuses the shortest spelling of the largest float in JSON
		}
		if fd.Kind() == protoreflect.FloatKind {
			return model.Scalar(float32(f))
		}
		return model.Scalar(f)
	default:
		if m.OneIn(4) {
			return integer(fd, int64(m.Uint64())>>m.IntN(64))
		}
		return integer(fd, Pick(m, integers))
	}
}

// undeclaredNumbers are in none of the enums of the proofs.
var undeclaredNumbers = []int32{7, 300, -9}

// integer cuts n to the width of fd.
func integer(fd protoreflect.FieldDescriptor, n int64) model.Value {
	return model.Scalar(model.Value{Bits: uint64(n)}.Go(fd))
}
