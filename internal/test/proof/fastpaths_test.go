package proof

import (
	"bytes"
	"fmt"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
)

// randomPlace returns a path from desc, and the field that it ends in. With many set, it may have wildcards.
func randomPlace(m *sample.Maker, desc protoreflect.MessageDescriptor, many bool) (string, protoreflect.FieldDescriptor) {
	fd := sample.Pick(m, m.Fields(desc))
	path := fmt.Sprint(fd.Number())
	if fd.IsMap() || fd.IsList() && !many && m.OneIn(2) {
		return path, fd
	}
	switch {
	case fd.IsList() && many:
		path += sample.Pick(m, []string{"[*]", "[*]", "[@index != 1]", "[0]"})
	case fd.IsList():
		path += sample.Pick(m, []string{"[0]", "[1]", "[-1]"})
	case many && m.OneIn(3):
		path += "[has(@)]"
	}
	if fd.Message() == nil || len(m.Fields(fd.Message())) == 0 || m.OneIn(4) {
		return path, fd
	}
	rest, last := randomPlace(m, fd.Message(), many)
	return path + "." + rest, last
}

// plainValue returns a Go value of the kind that the fast paths take, or nil for a message or a map.
func plainValue(m *sample.Maker, fd protoreflect.FieldDescriptor) any {
	switch fd.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		return nil
	case protoreflect.StringKind:
		return string(bytes.Repeat([]byte("s"), sample.Pick(m, []int{0, 1, 130, sample.LargeSize})))
	case protoreflect.BytesKind:
		return make([]byte, sample.Pick(m, []int{0, 1, 130}))
	case protoreflect.BoolKind:
		return m.OneIn(2)
	case protoreflect.FloatKind:
		return float32(m.IntN(2))
	case protoreflect.DoubleKind:
		return float64(m.IntN(2))
	case protoreflect.EnumKind:
		return int32(fd.Enum().Values().Get(m.IntN(fd.Enum().Values().Len())).Number())
	}
	return sample.Pick(m, []int{0, 1, 300})
}

// randomWrite returns a write that may or may not fit a message of the type desc, and its description.
func randomWrite(m *sample.Maker, desc protoreflect.MessageDescriptor) (string, func(*dynamic.Builder)) {
	path, fd := randomPlace(m, desc, m.OneIn(2))
	value, isList := plainValue(m, fd), fd.IsList() && path[len(path)-1] != ']'
	switch {
	case m.OneIn(4) || fd.IsMap():
		return "clear " + path, func(b *dynamic.Builder) { b.ClearField(path) }
	case value == nil && isList:
		return "add a child to " + path, func(b *dynamic.Builder) { b.AddFieldBuilder(path) }
	case value == nil:
		return "open " + path, func(b *dynamic.Builder) { b.FieldBuilder(path) }
	case isList && m.OneIn(2):
		return "set element 1 of " + path, func(b *dynamic.Builder) { b.SetRepeatedField(path, 1, value) }
	case isList:
		return "add to " + path, func(b *dynamic.Builder) { b.AddRepeatedField(path, value) }
	}
	return "set " + path, func(b *dynamic.Builder) { b.SetField(path, value) }
}

// TestFastPathsWriteTheSameBytes makes the same writes to two builders. The writes to the second are made
// inside a loop over Select, which turns off the fast paths for scalars and for long lists.
func TestFastPathsWriteTheSameBytes(t *testing.T) {
	forSeeds(t, 200, func(m *sample.Maker, syntax string) error {
		typ := allType(syntax)
		var data []byte
		for range sample.Pick(m, []int{1, 2, 12}) { // several messages in a row merge, which makes long lists
			data = append(data, m.Bytes(m.Message(typ.Descriptor(), 3))...)
		}
		start := decode(typ, data)
		fast, slow := start.ToBuilder(), start.ToBuilder()
		var history []string
		built := map[*dynamic.Message][]byte{}
		for range 30 {
			name, write := randomWrite(m, typ.Descriptor())
			trial := slow.Clone()
			if write(trial); trial.Err() != nil {
				continue
			}
			history = append(history, name)
			write(fast)
			for range slow.Select(".") {
				write(slow)
			}
			if m.OneIn(6) { // Build turns the fast path off for the next write
				message := snapshot(fast)
				built[message] = encode(message)
			}
		}
		if got, want := encode(snapshot(fast)), encode(snapshot(slow)); !bytes.Equal(got, want) {
			return fmt.Errorf("after %q the fast paths give\n%x\nand the others\n%x", history, got, want)
		}
		for message, want := range built {
			if !bytes.Equal(encode(message), want) {
				return fmt.Errorf("a message has changed after Build, in %q", history)
			}
		}
		return nil
	})
}

// TestAnIndexChangesNoBytes makes the same writes to a fresh message, and to one that has been read often enough
// to remember where its fields lie.
func TestAnIndexChangesNoBytes(t *testing.T) {
	forSeeds(t, 300, func(m *sample.Maker, syntax string) error {
		if m.OneIn(2) {
			m.Quirks = []sample.Quirk{sample.Interleaved}
		}
		typ := allType(syntax)
		data := m.Bytes(m.Message(typ.Descriptor(), 3))
		known := decode(typ, data)
		for range 10 {
			read(known)
		}
		for range 10 {
			plain, indexed := decode(typ, data).ToBuilder(), known.ToBuilder()
			var history []string
			for range 1 + m.IntN(4) {
				name, write := randomWrite(m, typ.Descriptor())
				trial := indexed.Clone()
				if write(trial); trial.Err() == nil {
					history = append(history, name)
					write(plain)
					write(indexed)
				}
			}
			if got, want := encode(snapshot(indexed)), encode(snapshot(plain)); !bytes.Equal(got, want) {
				return fmt.Errorf("after %q on\n%x\nan index gives\n%x\nand a scan\n%x", history, data, got, want)
			}
		}
		return nil
	})
}
