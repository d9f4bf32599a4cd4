package record_test

import (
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
