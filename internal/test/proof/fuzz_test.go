package proof

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/documents"
	"github.com/dynpb/dynpb/internal/test/proof/model"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
	"github.com/dynpb/dynpb/internal/test/proof/script"
)

// wellKnown is the number of proof.edition.Known for fuzzType.
const wellKnown = 3

// fuzzType picks one of the three All, or the message of well-known types.
func fuzzType(which uint8) *dynamic.Type {
	if i := int(which) % (len(syntaxes) + 1); i < len(syntaxes) {
		return allType(syntaxes[i])
	}
	return must(resolver().Type("proof.edition.Known"))
}

func FuzzBinary(f *testing.F) {
	f.Add(uint8(wellKnown), encode(must(fuzzType(wellKnown).Decode(dynamic.JSON, []byte(documents.KnownJSON)))))
	for i := range 60 {
		maker := sample.Seeded(i)
		maker.Large = false
		f.Add(uint8(i%len(syntaxes)), newSpecimen(maker, syntaxes[i%len(syntaxes)]).data)
	}
	f.Add(uint8(2), nestedAny(3))
	f.Fuzz(func(t *testing.T, which uint8, data []byte) { check(t, anyBytes(fuzzType(which), data)) })
}

// anyBytes checks that dynpb accepts just what the model does, and reads it alike.
func anyBytes(typ *dynamic.Type, data []byte) error {
	m, err := typ.Decode(dynamic.Binary, data, dynamic.AllowPartial())
	if errors.Is(err, dynamic.ErrLimit) {
		return nil
	}
	want, refusal := model.Decode(typ.Descriptor(), data)
	if (err == nil) != (refusal == nil) {
		return fmt.Errorf("%x: dynpb says %w, and the model %w", data, err, refusal)
	}
	merged := typ.NewBuilder().MergeBytes(data)
	if err != nil {
		if !errors.Is(err, dynamic.ErrMalformed) || merged.Err() == nil {
			return fmt.Errorf("%x: Decode says %w, and MergeBytes %w", data, err, merged.Err())
		}
		return errors.Join(tidy(err), givesOnlyItsError(merged))
	}
	if !bytes.Equal(encode(m), data) {
		return fmt.Errorf("%x comes back as %x", data, encode(m))
	}
	return errors.Join((&specimen{typ: typ, data: data, want: want}).readsRight(), holds(merged, want.String()), documents.PrintsAndReadsBack(m))
}

// TestDamagedBytes does a little of FuzzBinary's work on every run.
func TestDamagedBytes(t *testing.T) {
	forSpecimens(t, irregularSamples, func(s *specimen) error {
		data := append(bytes.Clone(s.data), s.Unknown()...)
		switch i := s.IntN(len(data)); s.IntN(4) {
		case 0:
			data = data[:i]
		case 1:
			data = slices.Delete(data, i, i+1)
		default:
			data[i] ^= 1 << s.IntN(8)
		}
		return anyBytes(s.typ, data)
	})
}

const pathTarget = `one_int32: 1 one_string: "a" one_bytes: "\x08\x01\x18\x02" many_int32: [1, 2, 3] many_bytes: ["\x08\x01", "\xff"]
one_leaf { id: 1 all { pick_leaf { name: "b" } } } many_leaf { id: 2 marks: [4, 5] } many_leaf { name: "c" }
one_any { [type.googleapis.com/proof.proto2.Leaf] { id: 3 } } many_any { type_url: "x/absent.Type" value: "\x01" }
map_string_leaf { key: "k" value { id: 4 } } map_int32_all { key: -1 value { one_color: RED } } map_bool_string { key: true }
Box { id: 5 } Row { cells: "d" } [proof.proto2.ext_leaf] { id: 6 } pick_double: 1.5`

func FuzzPath(f *testing.F) {
	for _, path := range []string{
		".", "one_int32", "17.4.207.2", ".oneLeaf.id", "(ext_leaf).id", "many_int32[-1]", `map_string_leaf["k"].id`, "map_bool_string[true]",
		"many_leaf[*].marks[@ > 4]", `many_leaf[id == 2 && !has(name) || len(marks) >= 1].name`, `map_string_leaf[@key =~ "^k"]`,
		"..id", "..all.pick_leaf", "one_any.as(proof.proto2.Leaf).id", "one_bytes.as(proof.proto2.Leaf).marks[0]", "one_bytes.as(float32)[0]",
		"many_bytes[*].as(string)", "map_int32_all[one_color == RED]", `(one_string != "\x61" || @.1 < 2.5e0)`, "row[cells[*] == ?]",
	} {
		f.Add(path)
	}
	typ := allType("proto2")
	m := decode(typ, encode(must(typ.Decode(dynamic.Text, []byte(pathTarget)))))
	f.Fuzz(func(t *testing.T, text string) {
		if filter, err := typ.Filter(text); err == nil {
			_, err = filter.Match(m)
			check(t, tidy(err))
			must(typ.Filter(filter.String()))
		}
		_, err := typ.Path(text, "d")
		check(t, tidy(err))
		path, err := typ.Path(text)
		check(t, tidy(err))
		if err != nil {
			return
		}
		must(typ.Path(path.String()))
		check(t, readsTidily(m, path))
		values := []any{1, "a", map[string]any{}}
		for match, err := range m.Select(path) {
			if err != nil {
				break
			}
			if again := must(m.GetField(match.Path())); again.String() != match.Value.String() {
				t.Fatalf("%s is %s, but was matched as %s", match.Path(), again, match.Value)
			}
			values = append(values[:3], match.Value)
		}
		for _, v := range values {
			check(t, writesTidily(m, path, v))
		}
	})
}

func readsTidily(r reader, field any) error {
	v, getErr := r.GetField(field)
	_, hasErr := r.HasField(field)
	_, lenErr := r.Len(field)
	_, countErr := r.Count(field)
	_, encodeErr := v.Encode(dynamic.JSON)
	_, asErr := dynamic.Get[any](r, field)
	errs := []error{tidy(getErr), tidy(hasErr), tidy(lenErr), tidy(countErr), tidy(encodeErr), tidy(asErr)}
	for _, err := range r.Select(field) {
		errs = append(errs, tidy(err))
	}
	return errors.Join(errs...)
}

// writesTidily tries each write. One that fails must leave only its error, and one
// that succeeds must leave a message that encodes as it reads.
func writesTidily(m *dynamic.Message, field, value any) error {
	for name, write := range map[string]func(*dynamic.Builder) *dynamic.Builder{
		"SetField":            func(b *dynamic.Builder) *dynamic.Builder { return b.SetField(field, value) },
		"ClearField":          func(b *dynamic.Builder) *dynamic.Builder { return b.ClearField(field) },
		"AddRepeatedField":    func(b *dynamic.Builder) *dynamic.Builder { return b.AddRepeatedField(field, value, value) },
		"SetRepeatedField":    func(b *dynamic.Builder) *dynamic.Builder { return b.SetRepeatedField(field, 0, value) },
		"InsertRepeatedField": func(b *dynamic.Builder) *dynamic.Builder { return b.InsertRepeatedField(field, 1, value) },
		"FieldBuilder":        func(b *dynamic.Builder) *dynamic.Builder { return b.FieldBuilder(field) },
		"AddFieldBuilder":     func(b *dynamic.Builder) *dynamic.Builder { return b.AddFieldBuilder(field) },
		"MergeFrom":           func(b *dynamic.Builder) *dynamic.Builder { return b.MergeFrom(value) },
	} {
		b := m.ToBuilder()
		err := write(b).Err()
		if err == nil {
			err = holds(decode(m.Type(), encode(snapshot(b))), read(b).String())
		} else {
			err = givesOnlyItsError(b)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// tape makes a fuzzer's bytes the source of each choice, so that a small change
// to them is a small change to the case. After their end it is pseudo-random.
type tape struct {
	data []byte
	rest rand.PCG
}

func (t *tape) Uint64() uint64 {
	if len(t.data) == 0 {
		return t.rest.Uint64()
	}
	b := t.data[0]
	t.data = t.data[1:]
	return uint64(b)*0x9e3779b97f4a7c15 + 0x632be59bd9b4e019
}

func fuzzChoices(f *testing.F, property func(maker *sample.Maker, syntax string) error) {
	for i := range 6 {
		data := make([]byte, 400)
		must(rand.NewChaCha8([32]byte{byte(i)}).Read(data))
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		maker := sample.New(&tape{data: data})
		check(t, property(maker, sample.Pick(maker, syntaxes)))
	})
}

func FuzzOperations(f *testing.F) {
	fuzzChoices(f, func(maker *sample.Maker, syntax string) error {
		return play(script.Generate(maker, allDesc(syntax), 1+maker.IntN(40)))
	})
}

func FuzzValues(f *testing.F) { fuzzChoices(f, anyGoValue) }
