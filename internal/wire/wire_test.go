package wire

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/internal/errs"
)

// The tests use the well-known types, which every schema has. Their expected values follow
// protobuf's guide to the encoding.
var builtInSchema = NewSchema(nil)

func table(name string) *Table {
	t, _ := builtInSchema.Exact("google.protobuf." + name)
	return t
}

func unhex(text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return data
}

func TestRecordOffsets(t *testing.T) {
	for _, c := range []struct {
		name, data string
		want       Record
	}{
		{"a varint", "08 9601", Record{Tag: 0x08, Value: 1, Body: 1, Stop: 3, End: 3}},
		{"a string", "12 02 6869", Record{Tag: 0x12, Value: 1, Body: 2, Stop: 4, End: 4}},
		{"a padded length", "12 8200 6869", Record{Tag: 0x12, Value: 1, Body: 3, Stop: 5, End: 5}},
		{"a long tag", "8501 01020304", Record{Tag: 0x85, Value: 2, Body: 2, Stop: 6, End: 6}},
		{"a group", "0b 1001 0c", Record{Tag: 0x0b, Value: 1, Body: 1, Stop: 3, End: 4}},
	} {
		var got Record
		got.Read(unhex(c.data), 0)
		if got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestCheck(t *testing.T) {
	for _, c := range []struct {
		name, typ, data string
		want            error
		offset          int
	}{
		{"an unknown field", "Duration", "1a00", nil, 0},
		{"a wrong wire type", "Duration", "0a00", nil, 0},
		{"field number 0", "Duration", "0801 0001", errs.ErrMalformed, 2},
		{"a cut string", "StringValue", "0a05 61", errs.ErrMalformed, 0},
		{"bad UTF-8 in proto2", "FileDescriptorProto", "0a01ff", nil, 0},
		{"three levels below", "ListValue", "0a04 3202 0a00", errs.ErrLimit, 6},
	} {
		_, err := table(c.typ).Check(unhex(c.data), Depth{Limit: 2})
		if e, _ := errors.AsType[*errs.Error](err); !errors.Is(err, c.want) || e != nil && e.Offset != c.offset {
			t.Errorf("%s: got %#v, want %v at %d", c.name, err, c.want, c.offset)
		}
	}
}

// meaning writes what Scan makes of a message.
func meaning(t *Table, b []byte) string {
	var parts []string
	layout := t.Scan(b, nil)
	for _, run := range layout.Runs {
		for item := range run.Items(b) {
			value := strconv.FormatUint(item.Bits, 10)
			if !run.Field.Element().Class.IsPackable() {
				value = hex.EncodeToString(item.Data)
			}
			parts = append(parts, run.Field.Name+item.Key.Text+"="+value)
		}
	}
	if layout.Unknown {
		parts = append(parts, fmt.Sprintf("unknown=%x", t.AppendUnknown(nil, b)))
	}
	return strings.Join(parts, " ")
}

func TestWhichRecordsCount(t *testing.T) {
	for _, c := range []struct{ name, typ, data, want string }{
		{"fields go by number", "Duration", "1002 0801", "seconds=1 nanos=2"},
		{"the last scalar wins", "Duration", "0801 0802", "seconds=2"},
		{"zero is unset without presence", "Duration", "0801 0800", ""},
		{"zero is set with presence", "FieldDescriptorProto", "1800", "number=0"},
		{"a split message is merged", "Api", "2a03 0a0161 0a0162 2a02 1001", "name=62 source_context=0a01611001"},
		{"the last member of a oneof wins", "Value", "2001 1a0161", "string_value=61"},
		{"a oneof that returns starts afresh", "Value", "3202 0a00 2001 3200", "list_value="},
		{"packed and unpacked elements join", "SourceCodeInfo.Location", "0a020102 1a00 0803", "path=1 path=2 path=3 leading_comments="},
		{"the last key wins", "Struct", "0a07 0a0162 12022001 0a03 0a0161 0a07 0a0162 12022000", "fieldsa= fieldsb=2000"},
		{"a wrong wire type is unknown", "Duration", "0a0161", "unknown=0a0161"},
		{"so is a number that a closed enum lacks", "FieldDescriptorProto", "2001 2009", "label=1 unknown=2009"},
	} {
		if got := meaning(table(c.typ), unhex(c.data)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestBufferWritesLengthsAfterwards(t *testing.T) {
	f := table("BytesValue").Fields[0]
	for size, header := range map[int]string{0: "0a00", 127: "0a7f", 128: "0a8001", longPiece: "0a8008"} {
		var w Buffer
		mark := w.Begin(f)
		w.Add(make([]byte, size))
		w.End(f, mark)
		if got := hex.EncodeToString(w.Bytes()); got != header+strings.Repeat("00", size) {
			t.Errorf("%d bytes: got %.12s…, want %s…", size, got, header)
		}
	}
}

func TestCacheIsBounded(t *testing.T) {
	var c Cache
	for i := range 5000 {
		key := strconv.Itoa(i)
		c.Store(key, i)
		if c.Load(key) != i || c.Load("other") != nil || c.size > 1024 {
			t.Fatalf("after %d keys, it holds %d, and gives %v for the last", i+1, c.size, c.Load(key))
		}
	}
}
