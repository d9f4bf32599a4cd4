package json

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

func TestEnumSpellings(t *testing.T) {
	const refused = -1
	for _, c := range []struct {
		name          string
		strict, loose int
	}{
		{"TYPE_STRING", 9, 9}, {"9", 9, 9},
		{"type_string", refused, 9}, {"TypeString", refused, 9}, {"String", refused, 9}, {"sfixed_32", refused, 15},
		{"Type", refused, refused}, {"Strin", refused, refused}, {"", refused, refused}, {"9.5", refused, refused},
	} {
		for loose, want := range map[bool]int{false: c.strict, true: c.loose} {
			data, _, err := Read(table("Field"), []byte(`{"kind": "`+c.name+`"}`), wire.Top, encoding.ReadOptions{LooseEnums: loose})
			if want == refused && !errors.Is(err, errs.ErrUnknownField) || want != refused && string(data) != string([]byte{8, byte(want)}) {
				t.Errorf("%q, loose %v: got %x, %v", c.name, loose, data, err)
			}
		}
	}
}

func TestAStrictReadingGivesTheRightSpelling(t *testing.T) {
	_, _, err := Read(table("Field"), []byte(`{"kind": "string"}`), wire.Top, encoding.ReadOptions{})
	if err == nil || !strings.Contains(err.Error(), `spells "string" as TYPE_STRING`) {
		t.Errorf("got %v", err)
	}
}

func TestAClosedEnumTakesOnlyItsOwnNumbersInQuotes(t *testing.T) {
	for text, ok := range map[string]bool{`{"label": "3"}`: true, `{"label": "77"}`: false} {
		if _, _, err := Read(table("FieldDescriptorProto"), []byte(text), wire.Top, encoding.ReadOptions{}); (err == nil) != ok {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

// The pairs are those of Python's FieldMask.ToJsonString.
func TestAFieldMaskHasMapKeys(t *testing.T) {
	for path, text := range map[string]string{"user_labels.`a.b c`": "userLabels.`a.b c`", "m.`a_b`.c_d": "m.`aB`.cD", "bays.3": "bays.3"} {
		data, _, err := Read(table("FieldMask"), []byte(`"`+text+`"`), wire.Top, encoding.ReadOptions{})
		if err != nil || string(data[2:]) != path {
			t.Fatalf("%s reads as %q, %v", text, data, err)
		}
		if got, err := WriteValue(table("FieldMask").Self, 0, data, wire.Top, encoding.WriteOptions{}); string(got) != `"`+text+`"` {
			t.Errorf("%s is written as %s, %v", path, got, err)
		}
	}
	if got, err := WriteValue(table("FieldMask").Self, 0, []byte("\n\x07m.`a,b`"), wire.Top, encoding.WriteOptions{}); err == nil {
		t.Errorf("a comma in a key is written as %s", got)
	}
}

func TestNegativeZeroKeepsItsSign(t *testing.T) {
	for name, bits := range map[string]uint64{"DoubleValue": math.Float64bits(math.Copysign(0, -1)), "FloatValue": 1 << 31} {
		if got, err := WriteValue(table(name).Fields[0], bits, nil, wire.Top, encoding.WriteOptions{}); string(got) != "-0.0" {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestNullsStandForUnsetFieldsThatHavePresence(t *testing.T) {
	options := encoding.WriteOptions{EmitNulls: true}
	for name, want := range map[string]string{"Option": `{"value":null}`, "EnumValueDescriptorProto": `{"name":null,"number":null,"options":null}`} {
		got, err := WriteValue(table(name).Self, 0, nil, wire.Top, options)
		if string(got) != want {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
		if data, _, err := Read(table(name), got, wire.Top, encoding.ReadOptions{}); len(data) > 0 || err != nil {
			t.Errorf("%s reads back as %x, %v", got, data, err)
		}
	}
}
