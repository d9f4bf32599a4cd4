package json

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/wire"
)

// The tests use the well-known types, which every schema has. Their bytes follow protobuf's guide
// to the encoding, and their JSON its JSON mapping.
var builtIn = wire.NewSchema(nil)

func table(name string) *wire.Table {
	t, _ := builtIn.Exact("google.protobuf." + name)
	return t
}

func unhex(t *testing.T, text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestRegularBytesAndJSONTurnIntoEachOther(t *testing.T) {
	for _, c := range []struct{ typ, data, json string }{
		{"SourceCodeInfo.Location", "0a 03 01 9601  1a 01 61  32 00 32 01 62", `{"path":[1,150],"leadingComments":"a","leadingDetachedComments":["","b"]}`},
		{"UninterpretedOption", "20 07", `{"positiveIntValue":"7"}`},
		{"Field", "08 09", `{"kind":"TYPE_STRING"}`},
		{"Duration", "08 01 10 80cab5ee01", `"1.500s"`},
		{"Struct", "0a 07 0a0161 1202 2001", `{"a":true}`},
	} {
		data, _, err := Read(table(c.typ), []byte(c.json), wire.Top, encoding.ReadOptions{})
		if !bytes.Equal(data, unhex(t, c.data)) {
			t.Errorf("%s reads as %x, %v", c.json, data, err)
		}
		if got, err := WriteValue(table(c.typ).Self, 0, unhex(t, c.data), wire.Top, encoding.WriteOptions{}); string(got) != c.json {
			t.Errorf("%s is written as %s, %v", c.json, got, err)
		}
	}
}

func TestIrregularBytesAreWrittenAsTheyMerge(t *testing.T) {
	for _, c := range []struct{ name, typ, data, json string }{
		{"fields out of order", "Field", "22 01 61  18 01", `{"number":1,"name":"a"}`},
		{"the last scalar wins", "Field", "18 01 18 02", `{"number":2}`},
		{"a zero without presence", "Field", "18 00", `{}`},
		{"a list in pieces", "SourceCodeInfo.Location", "08 01  1a 00  0a 00  0a 02 0203", `{"path":[1,2,3],"leadingComments":""}`},
		{"a message in pieces", "FileDescriptorProto", "42 02 5001  42 03 0a0161", `{"options":{"javaPackage":"a","javaMultipleFiles":true}}`},
		{"keys out of order", "Struct", "0a07 0a0162 12022001  0a07 0a0161 12022000", `{"a":false,"b":true}`},
		{"a key twice", "Struct", "0a07 0a0161 12022001  0a07 0a0161 12022000", `{"a":false}`},
	} {
		if got, err := WriteValue(table(c.typ).Self, 0, unhex(t, c.data), wire.Top, encoding.WriteOptions{}); string(got) != c.json {
			t.Errorf("%s: got %s, %v", c.name, got, err)
		}
	}
}

func TestAnUnreadEnumNameIsARecordOfItsField(t *testing.T) {
	field := table("Field")
	data, _, err := Read(field, []byte(`{"kind": "NEWER", "later": 1}`), wire.Top, encoding.ReadOptions{KeepLayout: true})
	var numbers []int
	for r := range wire.Records(data) {
		numbers = append(numbers, int(r.Number()))
	}
	if err != nil || !slices.Equal(numbers, []int{1, 19999}) {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestItemsHaveTheirOffsets(t *testing.T) {
	var got []encoding.Item
	Items([]byte(`{"a" : [1], "b":2}`), 0, func(item encoding.Item) { got = append(got, item) })
	want := []encoding.Item{{Name: "a", Start: 1, NameEnd: 4, Value: 7, End: 10, Separator: 10}, {Name: "b", Start: 12, NameEnd: 15, Value: 16, End: 17}}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}
