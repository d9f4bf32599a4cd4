package proof

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/model"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
	"github.com/dynpb/dynpb/internal/test/proof/script"
)

func TestReadingEqualsTheModel(t *testing.T) {
	forSpecimens(t, irregularSamples, (*specimen).readsRight)
}

func (s *specimen) readsRight() error {
	m := decode(s.typ, s.data)
	if err := holds(m, s.want.String()); err != nil {
		return err
	}
	if got := read(must(s.typ.From(m.Proto()))); got.String() != s.want.String() {
		return fmt.Errorf("through Proto and From it is %s", got)
	}
	regular := decode(s.typ, s.want.Encode())
	if !m.Equal(regular) || !regular.Equal(m) || m.Hash() != regular.Hash() {
		return errors.New("Equal or Hash tells it from its regular form")
	}
	_, err := s.typ.Decode(dynamic.Binary, s.data)
	if missing := s.want.Missing(); errors.Is(err, dynamic.ErrRequired) != (len(missing) > 0) {
		return fmt.Errorf("it lacks %q, and Decode says: %w", missing, err)
	}
	return nil
}

func TestCanonicalEqualsTheModel(t *testing.T) {
	forSpecimens(t, irregularSamples, func(s *specimen) error {
		got := encode(decode(s.typ, s.data), dynamic.Canonical())
		back := must(model.Decode(s.want.Desc, got))
		if back.String() != s.want.String() || !bytes.Equal(got, back.Encode()) {
			return fmt.Errorf("canonical is %x\n        want %x", got, s.want.Encode())
		}
		return nil
	})
}

func TestUntouchedBytesComeBack(t *testing.T) {
	forSpecimens(t, irregularSamples, func(s *specimen) error {
		m := decode(s.typ, s.data)
		read(m)
		b := m.ToBuilder()
		read(b)
		opened := m.ToBuilder()
		if s.Used[sample.SplitMessage]+s.Used[sample.BareEntry]+s.Used[sample.OddEntry]+s.Used[sample.RepeatedKey] == 0 {
			openAll(opened, s.want) // this is a write, which leaves one record for the message
		}
		missed := m.ToBuilder()
		isReadable := s.Used[sample.WrongWireType]+s.Used[sample.UndeclaredEnum] == 0
		if q := newQuery(s); isReadable && q.anywhere == "" && len(q.hits(s.want, true)) == 0 {
			missed.ClearField(q.path)
		}
		holder := s.typ.NewBuilder().AddRepeatedField("many_all", m)
		var written bytes.Buffer
		must(m.WriteTo(&written))
		for name, got := range map[string][]byte{
			"Encode":                encode(m),
			"WriteTo":               written.Bytes(),
			"ToBuilder":             encode(snapshot(b)),
			"Clone":                 encode(snapshot(b.Clone())),
			"FieldBuilder":          encode(snapshot(opened)),
			"a write with no match": encode(snapshot(missed)),
			"a field of another":    encode(must(dynamic.Get[*dynamic.Message](holder, "many_all[0]"))),
			"a merge of no content": encode(snapshot(m.ToBuilder().MergeFrom(s.typ.Default()).MergeBytes(nil))),
		} {
			if !bytes.Equal(got, s.data) {
				return fmt.Errorf("through %s it becomes\n%x", name, got)
			}
		}
		return nil
	})
}

// openAll asks for a builder of every message in b, whose content is m.
func openAll(b *dynamic.Builder, m *model.Message) {
	for _, f := range m.Fields {
		for i, v := range f.Values {
			if v.Message != nil {
				openAll(b.FieldBuilder(f.Step(i)), v.Message)
			}
		}
	}
}

// TestEditingCommutesWithDecoding edits irregular bytes with dynpb and decodes
// the result with the model, which must give what decoding first and editing the
// model gives. Unlike TestJava it covers editions, and child builders for map
// values and extensions.
func TestEditingCommutesWithDecoding(t *testing.T) {
	forSeeds(t, 300, func(maker *sample.Maker, syntax string) error {
		return play(script.Generate(maker, allDesc(syntax), 1+maker.IntN(30)))
	})
}

// TestEditingInsideAPayload plays scripts on a message that lies in an Any or in
// a bytes field, and reads the result from that field's bytes.
func TestEditingInsideAPayload(t *testing.T) {
	forSeeds(t, 150, func(maker *sample.Maker, syntax string) error {
		s := script.Generate(maker, allDesc(syntax), 1+maker.IntN(20))
		name := string(s.Desc.FullName())
		field := sample.Pick(maker, []string{"one_any", "one_bytes", "one_all.map_uint64_bytes[7]", "many_bytes[0]"})
		raw, holder := field, allType("proto3").NewBuilder().AddRepeatedField("many_bytes", "")
		if field == "one_any" {
			raw = "one_any.value"
			holder.SetField("one_any.type_url", "x/"+name)
		}
		data := encode(snapshot(holder.SetField(raw, append([]byte{}, s.Start...))))
		return playOn(s, func() (start, outer *dynamic.Builder) {
			outer = decode(holder.Type(), data).ToBuilder()
			return outer.FieldBuilder(field + ".as(" + name + ")"), outer
		}, func(outer *dynamic.Builder) []byte {
			return must(dynamic.Get[[]byte](decode(holder.Type(), encode(snapshot(outer))), raw))
		})
	})
}

// TestPrintingAgreesWithProtobufGo gives dynpb's JSON and text to protojson and
// prototext, and theirs to dynpb.
func TestPrintingAgreesWithProtobufGo(t *testing.T) {
	forSpecimens(t, 300, func(s *specimen) error {
		known := s.want.Clone()
		known.Contains(func(m *model.Message) bool { m.Unknown = nil; return false })
		m, types := decode(s.typ, s.data), resolver()
		for _, c := range []struct {
			format    dynamic.Format
			marshal   func(proto.Message) ([]byte, error)
			unmarshal func([]byte, proto.Message) error
		}{
			{
				dynamic.JSON, protojson.MarshalOptions{AllowPartial: true, Resolver: types}.Marshal,
				protojson.UnmarshalOptions{AllowPartial: true, Resolver: types}.Unmarshal,
			},
			{
				dynamic.Text, prototext.MarshalOptions{AllowPartial: true, Resolver: types}.Marshal,
				prototext.UnmarshalOptions{AllowPartial: true, Resolver: types}.Unmarshal,
			},
		} {
			// An odd map entry may have a stray record, which the model does not keep.
			certain := s.want.HasUnknown() || s.Used[sample.OddEntry] == 0
			if _, err := m.Encode(c.format, dynamic.AllowPartial()); certain && errors.Is(err, dynamic.ErrUnknownField) != s.want.HasUnknown() {
				return fmt.Errorf("%s without DiscardUnknown gives: %w", c.format, err)
			}
			ours := must(m.Encode(c.format, dynamic.AllowPartial(), dynamic.DiscardUnknown()))
			parsed := dynamicpb.NewMessage(s.want.Desc)
			if err := c.unmarshal(ours, parsed); err != nil {
				return fmt.Errorf("%s\nis refused: %w", ours, err)
			}
			got := must(model.Decode(s.want.Desc, must(proto.MarshalOptions{AllowPartial: true}.Marshal(parsed))))
			if got.String() != known.String() {
				return fmt.Errorf("%s\nmeans %s", ours, got)
			}
			theirs := must(c.marshal(parsed))
			if err := holds(must(s.typ.Decode(c.format, theirs, dynamic.AllowPartial())), known.String()); err != nil {
				return fmt.Errorf("%s\n%w", theirs, err)
			}
		}
		return nil
	})
}

// EncodeValue gives what encoding/json makes of the message's JSON, and fails where that does.
// The last style has the message many times over, since a large one shares its equal values.
func TestValuesEqualTheParsedJSON(t *testing.T) {
	styles := [][]dynamic.Option{
		{},
		{dynamic.DiscardUnknown(), dynamic.ProtoNames(), dynamic.EmitDefaults()},
		{dynamic.DiscardUnknown(), dynamic.EnumNumbers(), dynamic.EmitNulls()},
	}
	forSpecimens(t, 200, func(s *specimen) error {
		for i, style := range styles {
			m := decode(s.typ, bytes.Repeat(s.data, 1+i/2*(70_000/max(len(s.data), 100))))
			style = append(style, dynamic.AllowPartial())
			text, wantErr := m.Encode(dynamic.JSON, style...)
			var want any
			if wantErr == nil {
				wantErr = json.Unmarshal(text, &want)
			}
			if got, err := m.EncodeValue(style...); (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(got, want) {
				return fmt.Errorf("the value is %v, %w, and the JSON %s, %w", got, err, text, wantErr)
			}
		}
		return nil
	})
}
