package proof

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/proof/inline"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
)

// kindred groups the types that a field is likely to change between.
var kindred = [][]string{
	{"int32", "int64", "uint32", "uint64", "sint32", "sint64", "fixed32", "sfixed64", "google.protobuf.Int64Value"},
	{"float", "double", "int32", "google.protobuf.FloatValue"},
	{"string", "google.protobuf.StringValue", "google.protobuf.Value"},
	{"int64", "string", "E"},
	{"bool", "google.protobuf.BoolValue"},
	{"E"}, {"M"}, {"M", "N"}, {"N", "google.protobuf.Struct"},
	{"google.protobuf.Duration", "string"},
}

// twoVersions returns two files whose fields have the same names, and may differ in all else.
// A string never becomes bytes, nor bytes a string: there Convert keeps the contents, and JSON does not.
func twoVersions(maker *sample.Maker) (versions [2]string) {
	labels := []string{"optional %s", "optional %s", "repeated %s", "map<int32, %s>", "map<int64, %s>", "map<string, %s>", "oneof"}
	type field struct {
		label, typ string
		kin        []string
	}
	fields := make([]field, 2+maker.IntN(6))
	for i := range fields {
		kin := sample.Pick(maker, kindred)
		if maker.OneIn(10) {
			kin = []string{"bytes", "google.protobuf.BytesValue"}
		}
		fields[i] = field{sample.Pick(maker, labels), sample.Pick(maker, kin), kin}
	}
	numbers, values := maker.Perm(9), []string{"ONE = 1;", "TWO = 2;"}
	for v := range versions {
		syntax := sample.Pick(maker, []string{"proto2", "proto3"})
		var plain, oneof strings.Builder
		for i, f := range fields {
			switch {
			case f.label == "oneof":
				fmt.Fprintf(&oneof, "%s f%d = %d; ", f.typ, i, 1+numbers[i])
			case f.label == "optional %s" && syntax == "proto3" && maker.OneIn(2):
				fmt.Fprintf(&plain, "%s f%d = %d; ", f.typ, i, 1+numbers[i])
			default:
				fmt.Fprintf(&plain, f.label+" f%d = %d; ", f.typ, i, 1+numbers[i])
			}
			if maker.OneIn(3) {
				fields[i].typ = sample.Pick(maker, f.kin)
			}
			if maker.OneIn(8) {
				fields[i].label = sample.Pick(maker, labels)
			}
		}
		if oneof.Len() > 0 {
			fmt.Fprintf(&plain, "oneof o { %s}", oneof.String())
		}
		versions[v] = fmt.Sprintf(`syntax = %q; message M { %s } message N { optional int32 f0 = 1; } enum E { ZERO = 0; %s }`,
			syntax, plain.String(), strings.Join(values, " "))
		if maker.OneIn(2) {
			numbers = maker.Perm(9)
		}
		if maker.OneIn(6) {
			fields = fields[:len(fields)-1]
		}
		if maker.OneIn(3) {
			values = sample.Pick(maker, [][]string{{"ONE = 2;", "TWO = 1;"}, {"ONE = 1;"}})
		}
	}
	return versions
}

// tripThroughJSON converts with protobuf-go alone.
func tripThroughJSON(m proto.Message, to *dynamic.Type) (proto.Message, error) {
	text, err := protojson.Marshal(m)
	if err != nil {
		return nil, err
	}
	result := dynamicpb.NewMessage(to.Descriptor())
	return result, protojson.Unmarshal(text, result)
}

func TestConvertEqualsTheTripThroughJSON(t *testing.T) {
	t.Parallel()
	compared, refused := 0, 0
	for seed := range 300 {
		maker := sample.Seeded(seed)
		maker.Large = false
		versions := twoVersions(maker)
		from, to := inline.Type(t, versions[0]), inline.Type(t, versions[1])
		for range 20 {
			// The bytes are irregular, and protobuf-go is given their regular form.
			m := decode(from, maker.Bytes(maker.Message(from.Descriptor(), 2)))
			m = snapshot(m.ToBuilder().DiscardUnknownFields())
			source := dynamicpb.NewMessage(from.Descriptor())
			if proto.Unmarshal(encode(m, dynamic.Canonical()), source) != nil {
				continue
			}
			// JSON cannot hold every message. It has one null, for example, where NullValue takes any number.
			if same, err := tripThroughJSON(source, from); err == nil && !proto.Equal(same, source) {
				continue
			}
			got, err := to.Convert(m, dynamic.AllowRounding())
			want, undefined := tripThroughJSON(source, to)
			if err != nil {
				refused++
			} else if _, err := to.Decode(dynamic.Binary, encode(got)); err != nil {
				t.Fatalf("seed %d: %q\nof %v gives invalid bytes: %v", seed, versions, m, err)
			}
			// protobuf-go lets a closed enum take any number, which Convert must refuse.
			// JSON gives a large float only its first digits, where Convert keeps the number.
			if undefined != nil || hasLargeFloat(m) || err != nil && hasUnknown(decode(to, must(proto.Marshal(want)))) {
				continue
			}
			compared++
			if err != nil || !got.Equal(decode(to, must(proto.Marshal(want)))) {
				t.Errorf("seed %d: %s\n%s\nof   %v\ngot  %v, %v\nwant %v", seed, versions[0], versions[1], m, got, err, want)
				break
			}
		}
	}
	if compared < 1000 || refused < 100 {
		t.Errorf("only %d results were compared, and %d refused", compared, refused)
	}
}

func hasLargeFloat(m *dynamic.Message) bool {
	for place := range inspect.Walk(m) {
		if x, isFloat := place.Value().Interface().(float32); isFloat && math.Abs(float64(x)) >= 1<<24 && !math.IsInf(float64(x), 0) {
			return true
		}
	}
	return false
}

func hasUnknown(m *dynamic.Message) bool {
	return !m.Equal(snapshot(m.ToBuilder().DiscardUnknownFields()))
}

// If Against finds nothing, protobuf-go must read the bytes under the new schema, and know every
// field there. If Against finds the bytes unreadable, protobuf-go must refuse them.
func TestAgainstMissesNoLoss(t *testing.T) {
	t.Parallel()
	harmless := 0
	for seed := range 300 {
		maker := sample.Seeded(seed)
		maker.Large = false
		versions := twoVersions(maker)
		from, to := inline.Type(t, versions[0]), inline.Type(t, versions[1])
		for range 20 {
			irregular := decode(from, maker.Bytes(maker.Message(from.Descriptor(), 2)))
			for range inspect.Against(irregular, to) { //nolint:revive // it must not panic
			}
			m := decode(from, encode(irregular, dynamic.Canonical(), dynamic.DiscardUnknown()))
			var worst inspect.Fate
			for effect := range inspect.Against(m, to) {
				worst = max(worst, effect.Fate)
			}
			read := dynamicpb.NewMessage(to.Descriptor())
			err := proto.Unmarshal(encode(m), read)
			switch {
			case worst == inspect.Unreadable && err == nil:
				t.Fatalf("seed %d: %q\n%v is readable", seed, versions, m)
			case worst > inspect.Renamed:
				continue
			}
			harmless++
			written, _ := proto.Marshal(read)
			if err != nil || hasUnknown(decode(to, written)) {
				t.Fatalf("seed %d: %q\n%v is read as %v, %v", seed, versions, m, read, err)
			}
		}
	}
	if harmless < 500 {
		t.Errorf("only %d changes were harmless", harmless)
	}
}
