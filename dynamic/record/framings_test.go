package record_test

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/dynpb/dynpb/dynamic/record"
)

func TestLines(t *testing.T) {
	long := strings.Repeat("x", 200_000)
	text := "a\r\n\n" + long + "\nb\rc\nlast"
	got, err := readAll(record.NewReader(iotest.HalfReader(strings.NewReader(text)), record.Lines))
	var lines, frames []string
	for _, rec := range got {
		lines, frames = append(lines, string(rec.Data)), append(frames, string(rec.Frame))
	}
	if err != nil || !slices.Equal(lines, []string{"a", "", long, "b\rc", "last"}) || strings.Join(frames, "") != text {
		t.Errorf("got %.20q, %v", lines, err)
	}
	for _, data := range []string{"a\nb", "a\r"} {
		if err := record.NewWriter(io.Discard, record.Lines).Write(record.Record{Data: []byte(data)}); err == nil {
			t.Errorf("%q was written as a line", data)
		}
	}
}

func TestALengthThatDoesNotFitIsRefused(t *testing.T) {
	for size, want := range map[int]error{65535: nil, 65536: record.ErrLimit} {
		if err := record.NewWriter(io.Discard, record.U16LE).Write(record.Record{Data: make([]byte, size)}); !errors.Is(err, want) {
			t.Errorf("%d bytes: got %v, want %v", size, err, want)
		}
	}
}

func grpcFrame(flag byte, content string) string {
	return string(binary.BigEndian.AppendUint32([]byte{flag}, uint32(len(content)))) + content
}

func TestTrailers(t *testing.T) {
	for end, want := range map[string]string{
		grpcFrame(0x80, "grpc-status:0\r\n"):                                   "<nil>",
		grpcFrame(0x80, "Grpc-Message: no%20trip\r\nGrpc-Status: 5\r\n"):       `the call ended with status NOT_FOUND: "no trip"`,
		grpcFrame(0x80, "grpc-status: 99"):                                     "the call ended with status 99",
		grpcFrame(2, `{"metadata":{"a":["b"]}}`):                               "<nil>",
		grpcFrame(2, `{"error":{"code":"unavailable","message":"try later"}}`): `the call ended with status UNAVAILABLE: "try later"`,
	} {
		body := grpcFrame(0, "\x10\x0c") + end
		var ends []string
		r := record.NewReader(strings.NewReader(body+body), record.GRPC)
		r.OnTrailers = func(rec record.Record, status error) { ends = append(ends, string(rec.Frame), fmt.Sprint(status)) }
		got, err := readAll(r)
		if err != nil || len(got) != 2 || got[1].Number != 2 || !slices.Equal(ends, []string{end, want, end, want}) {
			t.Errorf("%q: got %d records, %q, %v", end, len(got), ends, err)
		}
		// A program that does not ask for the status still learns of a failure.
		got, err = readAll(record.NewReader(strings.NewReader(body), record.GRPC))
		if len(got) != 1 || !strings.HasSuffix(fmt.Sprint(err), want) {
			t.Errorf("%q: got %d records, %v", end, len(got), err)
		}
	}
}

func TestCompressedFrames(t *testing.T) {
	for _, name := range []string{"gzip", "deflate", "zstd", "snappy", "snappy-block"} {
		for _, size := range []int{0, 1, 120, 1000, 4<<20 + 1} {
			want := record.Record{Data: bytes.Repeat([]byte{'x'}, size), Compressed: true, Compression: name}
			frame := write(t, record.GRPC, want)
			r := record.NewReader(bytes.NewReader(frame), record.GRPC)
			if got, err := r.Next(); err != nil || !sameContent(got, want) || got.Compression != name {
				t.Errorf("%s of %d bytes: got %d bytes of %s, %v", name, size, len(got.Data), got.Compression, err)
			}
			r = record.NewReader(bytes.NewReader(frame), record.GRPC)
			r.MaxSize = size - 1
			if _, err := r.Next(); size > 1 && !errors.Is(err, record.ErrLimit) {
				t.Errorf("%s of %d bytes is over the limit, but got %v", name, size, err)
			}
		}
	}
}

func TestResyncCostsOneRecord(t *testing.T) {
	frame := func(data string) []byte { return write(t, record.TFRecord, record.Record{Data: []byte(data)}) }
	middle := frame(strings.Repeat("pears", 8))
	long := strings.Repeat("b", 50) // so that no frame that is cut short ends where another does
	var damaged [][]byte
	for at := range middle {
		flipped := slices.Clone(middle)
		flipped[at] ^= 0x10
		damaged = append(damaged, flipped, slices.Concat(middle[:at], []byte{0xee}))
	}
	for _, bad := range damaged {
		stream := slices.Concat(frame("a"), bad, frame(long), frame("c"))
		r := record.NewReader(iotest.OneByteReader(bytes.NewReader(stream)), record.TFRecord)
		r.Resync = true
		var got, frames string
		for rec, err := range r.All() {
			if err != nil {
				got += "!"
			}
			got, frames = got+string(rec.Data), frames+string(rec.Frame)
		}
		if got != "a!"+long+"c" || frames != string(stream) {
			t.Errorf("%x: got %q", bad, got)
		}
	}
}

// These bodies are those that connect-go 1.19.1 has answered with, after one message.
func TestBodiesOfConnectGo(t *testing.T) {
	const failure = `the call ended with status NOT_FOUND: "no more trips: 100% é"`
	for _, c := range []struct{ name, body, status string }{
		{"Connect", "00000000060a044f62616e02000000027b7d", "<nil>"},
		{"Connect in gzip", "010000001e1f8b08000000000000ffe262f14f4acc03040000ffff996511bb0600000003000000551f8b08000000000000ffaa564a2d2a" +
			"ca2f52b2aa564ace4f4955b252cacb2f894fcb2fcd4b51d251ca4d2d2e4e4c87882ae4e617a52a94146516145b29181a18a82a1c5ea954" +
			"5b0b080000ffff11acc68941000000", failure},
		{"gRPC-Web in gzip", "010000001e1f8b08000000000000ffe262f14f4acc03040000ffff996511bb0600000081000000281f8b08000000000000ff4a2f2a48d6" +
			"2d2e492c292db65230e0e502040000fffffd6c24ab10000000", "<nil>"},
		{"gRPC-Web", "00000000060a044f62616e800000003c677270632d6d6573736167653a206e6f206d6f72652074726970733a2031303025323520254333" +
			"2541390d0a677270632d7374617475733a20350d0a", failure},
	} {
		got, err := readAll(record.NewReader(bytes.NewReader(unhex(t, c.body)), record.GRPC))
		if len(got) != 1 || string(got[0].Data) != "\n\x04Oban" || !strings.HasSuffix(fmt.Sprint(err), c.status) {
			t.Errorf("%s: got %d records, %v", c.name, len(got), err)
		}
	}
}

func TestResyncEndsWithItsSource(t *testing.T) {
	pears := write(t, record.TFRecord, record.Record{Data: []byte("pears")})
	for _, rest := range [][]byte{nil, pears[:5], pears[:14]} {
		r := record.NewReader(io.MultiReader(bytes.NewReader(slices.Concat(pears, rest)), iotest.ErrReader(record.ErrMalformed)), record.TFRecord)
		r.Resync = true
		_, err := r.Next()
		if rec, end := r.Next(); err != nil || rec.Frame != nil || !errors.Is(end, record.ErrMalformed) {
			t.Errorf("before %x: got %v, and then %+v, %v", rest, err, rec, end)
		}
	}
}

func TestANewReaderForEachRecordLosesNone(t *testing.T) {
	want := []string{"a", "", strings.Repeat("b", 9000), "c"}
	for _, framing := range []record.Framing{record.Delimited, record.TFRecord, record.GRPC, record.Lines, record.U16BE, record.U64LE} {
		var file bytes.Buffer
		for _, data := range want {
			if err := record.NewWriter(&file, framing).Write(record.Record{Data: []byte(data)}); err != nil {
				t.Fatal(err)
			}
		}
		for _, src := range []io.Reader{bytes.NewReader(file.Bytes()), bufio.NewReader(bytes.NewReader(file.Bytes()))} {
			var got []string
			rec, err := record.NewReader(src, framing).Next()
			for ; err == nil; rec, err = record.NewReader(src, framing).Next() {
				got = append(got, string(rec.Data))
			}
			if !errors.Is(err, io.EOF) || !slices.Equal(got, want) {
				t.Errorf("%v from a %T: got %.10q, %v", framing, src, got, err)
			}
		}
	}
}
