package record_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/dynpb/dynpb/dynamic/record"
)

var (
	streams  = []record.Framing{record.Delimited, record.TFRecord, record.GRPC, record.U32BE, record.U64LE}
	framings = []record.Framing{
		record.Delimited, record.TFRecord, record.GRPC, record.Confluent, record.Lines,
		record.U16BE, record.U16LE, record.U32BE, record.U32LE, record.U64BE, record.U64LE,
	}
)

func unhex(t testing.TB, text string) []byte {
	t.Helper()
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// readAll returns the records before the first error, and nil for a clean end.
func readAll(r *record.Reader) ([]record.Record, error) {
	var records []record.Record
	for {
		rec, err := r.Next()
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		if err != nil {
			return records, err
		}
		records = append(records, rec)
	}
}

func write(t testing.TB, framing record.Framing, records ...record.Record) []byte {
	t.Helper()
	var out bytes.Buffer
	w := record.NewWriter(&out, framing)
	for _, rec := range records {
		if err := w.Write(rec); err != nil {
			t.Fatal(err)
		}
	}
	return out.Bytes()
}

func sameContent(a, b record.Record) bool {
	return bytes.Equal(a.Data, b.Data) && a.Compressed == b.Compressed &&
		a.SchemaID == b.SchemaID && a.SchemaGUID == b.SchemaGUID && slices.Equal(a.Indexes, b.Indexes)
}

// The TFRecord frames are those of tf.io.TFRecordWriter; the rest follow from the specifications.
var specimens = []struct {
	framing record.Framing
	frame   string
	want    record.Record
}{
	{record.Delimited, "00", record.Record{}},
	{record.Delimited, "02 100c", record.Record{Data: []byte{0x10, 0x0c}}},
	{record.Delimited, "ac02" + strings.Repeat("00", 300), record.Record{Data: make([]byte, 300)}},
	{record.TFRecord, "0000000000000000 29039807 d8ea82a2", record.Record{}},
	{record.TFRecord, "0200000000000000 78270b34 100c a6f28935", record.Record{Data: []byte{0x10, 0x0c}}},
	{record.GRPC, "00 00000000", record.Record{}},
	{record.GRPC, "00 00000002 100c", record.Record{Data: []byte{0x10, 0x0c}}},
	{record.Confluent, "00 00000029 00", record.Record{SchemaID: 41, Indexes: []int{0}}},
	{record.Confluent, "00 01020304 02 02 1003", record.Record{SchemaID: 0x01020304, Indexes: []int{1}, Data: []byte{0x10, 3}}},
	{record.Confluent, "00 00000029 06 00 8001 04", record.Record{SchemaID: 41, Indexes: []int{0, 64, 2}}},
	{record.Confluent, "00 00000029 0a 04 00 02 00 00", record.Record{SchemaID: 41, Indexes: []int{2, 0, 1, 0, 0}}},
	{record.Confluent, "00 00000029 0a0442323034 101f", record.Record{SchemaID: 41, Indexes: []int{}, Data: []byte("\n\x04B204\x10\x1f")}},
	{record.Confluent, "00 00000029 1003", record.Record{SchemaID: 41, Indexes: []int{}, Data: []byte{0x10, 3}}},
	{record.Confluent, "01 0102030405060708090a0b0c0d0e0f10 00 1003", record.Record{
		SchemaGUID: [16]byte{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}, Indexes: []int{0}, Data: []byte{0x10, 3},
	}},
	{record.Lines, "7b7d 0a", record.Record{Data: []byte("{}")}},
	{record.U16BE, "0002 100c", record.Record{Data: []byte{0x10, 0x0c}}},
	{record.U16LE, "0200 100c", record.Record{Data: []byte{0x10, 0x0c}}},
	{record.U32BE, "0000012c" + strings.Repeat("00", 300), record.Record{Data: make([]byte, 300)}},
	{record.U32LE, "2c010000" + strings.Repeat("00", 300), record.Record{Data: make([]byte, 300)}},
	{record.U64BE, "0000000000000002 100c", record.Record{Data: []byte{0x10, 0x0c}}},
	{record.U64LE, "0200000000000000 100c", record.Record{Data: []byte{0x10, 0x0c}}},
}

func TestSpecimens(t *testing.T) {
	for _, c := range specimens {
		frame := unhex(t, c.frame)
		if got := write(t, c.framing, c.want); !bytes.Equal(got, frame) {
			t.Errorf("%v: wrote %x, want %x", c.framing, got, frame)
		}
		got, err := readAll(record.NewReader(bytes.NewReader(frame), c.framing))
		if err != nil || len(got) != 1 || !sameContent(got[0], c.want) || !bytes.Equal(got[0].Frame, frame) {
			t.Errorf("%v: read %x as %+v, %v", c.framing, frame, got, err)
		}
	}
}

func TestRecordsKeepTheirBytesAndPlaces(t *testing.T) {
	var want []record.Record
	for i, size := range []int{0, 1, 127, 128, 65535, 3, 65536, 200_000, 0, 5 << 20, 9} {
		want = append(want, record.Record{Data: bytes.Repeat([]byte{byte(i)}, size)})
	}
	for _, framing := range streams {
		for i := range want {
			want[i].Compressed = framing == record.GRPC && i%2 == 1
		}
		stream := write(t, framing, want...)
		got, err := readAll(record.NewReader(iotest.DataErrReader(iotest.HalfReader(bytes.NewReader(stream))), framing))
		if err != nil || !slices.EqualFunc(got, want, sameContent) {
			t.Fatalf("%v: got %d records, %v", framing, len(got), err)
		}
		var frames []byte
		for i, rec := range got {
			_ = append(rec.Data, "must not reach the next record"...)
			if rec.Number != int64(i+1) || rec.Offset != int64(len(frames)) {
				t.Errorf("%v: record %d at %d calls itself %d at %d", framing, i+1, len(frames), rec.Number, rec.Offset)
			}
			frames = append(frames, rec.Frame...)
		}
		if !bytes.Equal(frames, stream) {
			t.Errorf("%v: the frames do not add up to the stream", framing)
		}
	}
}

func TestACutDiffersFromACleanEnd(t *testing.T) {
	rec := record.Record{Data: make([]byte, 200)}
	for _, framing := range streams {
		stream := write(t, framing, rec, rec)
		size := len(stream) / 2
		for cut := range len(stream) + 1 {
			got, err := readAll(record.NewReader(bytes.NewReader(stream[:cut]), framing))
			if len(got) != cut/size || (err == nil) != (cut%size == 0) {
				t.Fatalf("%v cut at %d: %d records, %v", framing, cut, len(got), err)
			}
			if err == nil {
				continue
			}
			place, _ := errors.AsType[*record.Error](err)
			if !errors.Is(err, io.ErrUnexpectedEOF) || place.Number != int64(cut/size+1) || place.Offset != int64(cut/size*size) {
				t.Fatalf("%v cut at %d: %v", framing, cut, err)
			}
		}
	}
}

func TestBadFrames(t *testing.T) {
	for _, c := range []struct {
		framing record.Framing
		frame   string
		want    error
		text    string
	}{
		{record.Delimited, "ffffffffffffffffffff01", record.ErrMalformed, "overflows"},
		{record.Delimited, "ffffffffffffffffff01", record.ErrLimit, "claims 18446744073709551615 bytes"},
		{record.Delimited, "8180808001", record.ErrLimit, "limit of 268435456"},
		{record.GRPC, "02 00000000", record.ErrMalformed, "0x02"},
		{record.GRPC, "80 00000000", record.ErrMalformed, "gRPC-Web"},
		{record.GRPC, "00 ffffffff", record.ErrLimit, "claims 4294967295"},
		{record.GRPC, "01 00000002 100c", record.ErrMalformed, "not with gzip"},
		{record.GRPC, "01 0000000b 1f8b08000000000000ff 01", record.ErrMalformed, "damaged"},
		{record.Confluent, "0a", record.ErrMalformed, "zero byte"},
		{record.Confluent, "00 000000", io.ErrUnexpectedEOF, "header"},
		{record.Confluent, "00 00000029", io.ErrUnexpectedEOF, "header"},
		{record.Confluent, "00 00000029 04 02", io.ErrUnexpectedEOF, "header"},
		{record.Confluent, "00 00000029 7b", record.ErrMalformed, "Avro or JSON"},
		{record.Confluent, "00 00000029 feffffff0f", record.ErrMalformed, "indexes"},
		{record.Confluent, "00 00000029 02 01", record.ErrMalformed, "indexes"},
	} {
		_, err := record.NewReader(bytes.NewReader(unhex(t, c.frame)), c.framing).Next()
		if !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.text) {
			t.Errorf("%v %s: got %v, want %v with %q", c.framing, c.frame, err, c.want, c.text)
		}
	}
}

func TestEveryBitOfATFRecordIsChecked(t *testing.T) {
	rec := record.Record{Data: []byte("pears")}
	stream := write(t, record.TFRecord, rec, rec)
	for bit := range 8 * len(stream) / 2 {
		damaged := slices.Clone(stream)
		damaged[bit/8] ^= 1 << (bit % 8)
		r := record.NewReader(bytes.NewReader(damaged), record.TFRecord)
		first, err := r.Next()
		if !errors.Is(err, record.ErrMalformed) || first.Data != nil {
			t.Fatalf("bit %d: %q, %v", bit, first.Data, err)
		}
		// Only a sound header tells where the next record starts.
		second, err := r.Next()
		if sound := bit >= 8*12; sound != (err == nil) || sound != (first.Frame != nil) || sound && !sameContent(second, rec) {
			t.Fatalf("bit %d: then %q, %v", bit, second.Data, err)
		}
	}
}

func TestMaxSizeIsExact(t *testing.T) {
	for _, framing := range framings {
		for _, compressed := range []bool{false, true} {
			stream := write(t, framing, record.Record{Data: make([]byte, 1000), Indexes: []int{0}, Compressed: compressed})
			for limit, want := range map[int]error{1000: nil, 999: record.ErrLimit} {
				r := record.NewReader(bytes.NewReader(stream), framing)
				r.MaxSize = limit
				if _, err := r.Next(); !errors.Is(err, want) {
					t.Errorf("%v, limit %d: got %v, want %v", framing, limit, err, want)
				}
			}
		}
	}
}

func TestClaimsTakeNoMemory(t *testing.T) {
	var member bytes.Buffer
	zw := gzip.NewWriter(&member)
	if _, err := zw.Write(make([]byte, 1<<20)); errors.Join(err, zw.Close()) != nil {
		t.Fatal("cannot compress")
	}
	bomb := bytes.Repeat(member.Bytes(), 65)
	for _, c := range []struct {
		framing record.Framing
		stream  []byte
		want    error
	}{
		{record.Delimited, append(binary.AppendUvarint(nil, 64<<20), "few"...), io.ErrUnexpectedEOF},
		{record.GRPC, append(binary.BigEndian.AppendUint32([]byte{0}, 64<<20), "few"...), io.ErrUnexpectedEOF},
		{record.GRPC, append(binary.BigEndian.AppendUint32([]byte{1}, uint32(len(bomb))), bomb...), record.ErrLimit},
	} {
		r := record.NewReader(bytes.NewReader(c.stream), c.framing)
		r.MaxSize = 64 << 20
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := r.Next()
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, c.want) || taken > 24<<20 {
			t.Errorf("%v: took %d bytes to say %v", c.framing, taken, err)
		}
	}
}

func TestNextDoesNotWaitForTheNextRecord(t *testing.T) {
	tooFar := errors.New("read past the record")
	for _, framing := range streams {
		src := bytes.NewReader(append(write(t, framing, record.Record{}), "next"...))
		r := record.NewReader(io.MultiReader(iotest.OneByteReader(io.LimitReader(src, src.Size()-4)), iotest.ErrReader(tooFar)), framing)
		if _, err := r.Next(); err != nil {
			t.Errorf("%v: %v", framing, err)
		}
		if _, err := r.Next(); !errors.Is(err, tooFar) {
			t.Errorf("%v: the reader's error became %v", framing, err)
		}
	}
}

func TestMisuseIsAnError(t *testing.T) {
	confluent := record.NewWriter(io.Discard, record.Confluent)
	if err := confluent.Write(record.Record{Indexes: []int{0}}); err != nil {
		t.Fatal(err)
	}
	next := func(r *record.Reader) error { _, err := r.Next(); return err }
	for name, err := range map[string]error{
		"nil reader":       next(record.NewReader(nil, record.GRPC)),
		"zero Reader":      next(new(record.Reader)),
		"read no framing":  next(record.NewReader(strings.NewReader("x"), 0)),
		"nil writer":       record.NewWriter(nil, record.GRPC).Write(record.Record{}),
		"write no framing": record.NewWriter(io.Discard, 99).Write(record.Record{}),
		"no indexes":       record.NewWriter(io.Discard, record.Confluent).Write(record.Record{}),
		"negative index":   record.NewWriter(io.Discard, record.Confluent).Write(record.Record{Indexes: []int{-1}}),
		"second Confluent": confluent.Write(record.Record{Indexes: []int{0}}),
	} {
		if _, ok := errors.AsType[*record.Error](err); !ok {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// tearing takes half of its second write.
type tearing struct{ writes int }

func (w *tearing) Write(p []byte) (int, error) {
	if w.writes++; w.writes == 2 {
		return len(p) / 2, io.ErrShortWrite
	}
	return len(p), nil
}

func TestNoRecordFollowsOneThatIsTorn(t *testing.T) {
	out := new(tearing)
	w := record.NewWriter(out, record.Delimited)
	for i, fails := range []bool{false, true, true, true} {
		if err := w.Write(record.Record{Data: []byte("\x08\x01")}); (err != nil) != fails {
			t.Errorf("write %d gives %v", i+1, err)
		}
	}
	if out.writes != 2 {
		t.Errorf("%d writes have gone out", out.writes)
	}
}
