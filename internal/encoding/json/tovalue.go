package json

import (
	stdjson "encoding/json"
	"hash/maphash"
	"math"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// ToValue returns what encoding/json would make of the JSON of the message v. Numbers are float64,
// or json.Number under Int64Numbers. Strings may share the memory of v.
//
// Objects, arrays and the commonest scalars are made straight from the message. Each other value is written
// as JSON and read back, so that the rest of the mapping stands only in the writer.
func ToValue(v *tree.Value, options encoding.WriteOptions) (value any, err error) {
	options.EmitUnknown, options.Pretty = false, false
	if err := v.Table().Schema.CheckHex(options.Hex); err != nil {
		return nil, err
	}
	var s shaper
	data := v.Bytes()
	if len(data) >= repetitiveSize {
		s.recent = new([1024]recentValue)
	}
	_, err = s.Run(nil, options, func() error {
		value, err = s.value(v.Field, 0, data, v.Depth)
		return err
	})
	return value, err
}

// repetitiveSize is the size from which a message is likely to have the same values again and again.
const repetitiveSize = 64 << 10

// shaper makes Go values. Its writer's output has only the value that is being read back.
type shaper struct {
	writer
	text reader
	// recent is nil, or holds scalars by their hash, since to put a value in an interface allocates.
	recent *[1024]recentValue
	// elements and digits are what is left of the blocks from which short arrays and numbers are cut.
	elements []any
	digits   []byte
}

// cut returns an empty slice with room for n items. In a large message it comes from a block, to save allocations.
func cut[T any](s *shaper, block *[]T, n int) []T {
	const size = 512
	if s.recent == nil || n > size/8 || n == 0 {
		return make([]T, 0, n)
	}
	if len(*block) < n {
		*block = make([]T, size)
	}
	items := (*block)[:0:n]
	*block = (*block)[n:]
	return items
}

type recentValue struct {
	field *wire.Field
	bits  uint64
	text  string
	value any
}

var recentSeed = maphash.MakeSeed()

// value makes one value. The depth is the value's own, if it is a message.
func (s *shaper) value(f *wire.Field, bits uint64, data []byte, depth wire.Depth) (any, error) {
	const longestRecent = 64
	if f.Class == wire.Message && f.Message.WellKnown == wire.Ordinary {
		return s.object(encoding.NamesOf(f.Message), data, depth)
	}
	if s.recent == nil || f.Class == wire.Message || len(data) > longestRecent || f.Class.IsPackable() && f.Enum == nil && bits < smallIntegers {
		return s.leaf(f, bits, data, depth)
	}
	hash := (bits + uint64(f.Number)<<32) * 0x9e3779b97f4a7c15 >> 32
	if len(data) > 0 {
		hash = maphash.Bytes(recentSeed, data)
	}
	slot := &s.recent[hash%uint64(len(s.recent))]
	if slot.field != f || slot.bits != bits || slot.text != string(data) {
		value, err := s.leaf(f, bits, data, depth)
		if err != nil {
			return nil, err
		}
		slot.field, slot.bits, slot.text, slot.value = f, bits, strs.UnsafeString(data), value
	}
	return slot.value, nil
}

// leaf is value for a scalar or a well-known type.
func (s *shaper) leaf(f *wire.Field, bits uint64, data []byte, depth wire.Depth) (any, error) {
	if value := s.plain(f, bits, data); value != nil {
		return value, nil
	}
	if err := s.writer.value(f, bits, data, depth); err != nil {
		return nil, err
	}
	s.text.Src, s.text.Pos, s.Out = s.Out, 0, s.Out[:0]
	return s.parse(), nil
}

// plain returns a value whose JSON is no more than the value itself, or else nil.
func (s *shaper) plain(f *wire.Field, bits uint64, data []byte) any {
	switch {
	case f.Class == wire.String && utf8.Valid(data):
		return strs.UnsafeString(data)
	case f.Class == wire.Bool:
		return bits != 0
	case f.Kind == protoreflect.DoubleKind && !s.Int64Numbers && math.Abs(f.Float(bits)) <= math.MaxFloat64:
		return f.Float(bits)
	case f.Enum != nil:
		if _, isRenamed := f.Enum.JSONName(int32(bits)); !isRenamed && !f.Enum.Null && !s.EnumNumbers && f.Enum.Name(bits) != "" {
			return f.Enum.Name(bits)
		}
		return nil
	case !f.Class.IsInteger() || s.Int64Numbers:
		return nil
	case bits < smallIntegers && f.Is32():
		return boxedIntegers()[bits].number
	case bits < smallIntegers:
		return boxedIntegers()[bits].text
	case f.Is32():
		return float64(int64(bits))
	}
	var room [len("-9223372036854775808")]byte
	text := encoding.AppendInteger(room[:0], f, bits)
	return strs.UnsafeString(append(cut(s, &s.digits, len(text)), text...))
}

const smallIntegers = 256

// boxedIntegers has the two forms of each small integer, so that to use one allocates nothing.
var boxedIntegers = sync.OnceValue(func() (boxed *[smallIntegers]struct{ number, text any }) {
	boxed = new([smallIntegers]struct{ number, text any })
	for i := range boxed {
		boxed[i].number, boxed[i].text = float64(i), strconv.Itoa(i)
	}
	return boxed
})

func (s *shaper) object(names *encoding.Names, b []byte, depth wire.Depth) (any, error) {
	set, _, err := s.Parts(names, b)
	if err != nil {
		return nil, err
	}
	parts := set
	if s.EmitDefaults || s.EmitNulls {
		parts = s.withUnset(names, set)
	}
	object := make(map[string]any, len(parts))
	for i := range parts {
		m := &names.Members[parts[i].Member]
		name := m.JSONName(s.ProtoNames)
		if name == "" {
			return nil, errs.PrependPath(names.Clash(m.Field), m.Step())
		}
		if strings.Contains(name, `\`) {
			s.text.Src, s.text.Pos = []byte(name), 0
			name = `"` + string(s.text.string()) + `"`
		}
		if object[name[1:len(name)-1]], err = s.field(m, &parts[i], b, depth); err != nil {
			return nil, err
		}
	}
	s.Release(set)
	return object, nil
}

// field makes the value of a whole field of the message b, which lies at the depth.
func (s *shaper) field(m *encoding.Member, part *encoding.Part, b []byte, depth wire.Depth) (any, error) {
	switch {
	case part.End == 0 && m.Presence:
		return nil, nil
	case m.IsMap():
		return s.entries(m, part, b, depth)
	case !m.Repeated:
		bits, data := part.Value(m, b)
		value, err := s.value(m.Field, bits, data, depth.Below())
		if err != nil {
			return nil, errs.PrependPath(err, m.Step())
		}
		return value, nil
	}
	c := m.Elements(b[part.Start:part.End])
	array := cut(s, &s.elements, c.Count())
	for c.Next() {
		element, err := s.value(m.Field, c.Bits, c.Data, depth.Below())
		if err != nil {
			return nil, errs.PrependPath(err, m.Step(), errs.Index(len(array)))
		}
		array = append(array, element)
	}
	return array, nil
}

func (s *shaper) entries(m *encoding.Member, part *encoding.Part, b []byte, depth wire.Depth) (any, error) {
	entries, err := s.Entries(m, part, b)
	if err != nil {
		return nil, err
	}
	object := make(map[string]any, len(entries))
	for i := range entries {
		e, key := &entries[i], entries[i].Key.Text
		if m.Key.Class != wire.String {
			key = m.KeyText(e.Key)
		} else if !utf8.ValidString(key) {
			err = s.string(key) // which refuses it
		}
		if err == nil {
			object[key], err = s.value(m.Value, e.Bits, e.Data, depth.Below().Below())
		}
		if err != nil {
			return nil, errs.PrependPath(err, m.Step(), m.KeyStep(e.Key))
		}
	}
	s.ReleaseEntries(entries)
	return object, nil
}

// parse reads back the next value that the writer has written.
func (s *shaper) parse() any {
	r := &s.text
	switch r.peek() {
	case '"':
		return string(r.string())
	case '{':
		object := map[string]any{}
		for more := r.first('}'); more; more = r.more('}') {
			name, _ := r.name()
			key := string(name)
			object[key] = s.parse()
		}
		return object
	case '[':
		array := []any{}
		for more := r.first(']'); more; more = r.more(']') {
			array = append(array, s.parse())
		}
		return array
	case 't':
		return r.word("true")
	case 'f':
		return !r.word("false")
	case 'n':
		r.word("null")
		return nil
	}
	var d encoding.Decimal
	size, negative := scanNumber(&d, r.Src[r.Pos:])
	r.Pos += size
	switch {
	case s.Int64Numbers:
		return stdjson.Number(r.Src[r.Pos-size : r.Pos])
	case negative:
		return -d.Float(64)
	}
	return d.Float(64)
}
