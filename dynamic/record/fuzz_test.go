package record_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/dynpb/dynpb/dynamic/record"
)

// FuzzReader holds that the size of reads does not matter, that the frames are all of the input,
// past damage too, and that the sound records survive rewriting.
func FuzzReader(f *testing.F) {
	for _, c := range specimens {
		f.Add(uint8(c.framing-1), false, unhex(f, c.frame))
	}
	for _, name := range []string{"gzip", "deflate", "zstd", "snappy", "snappy-block"} {
		f.Add(uint8(record.GRPC-1), false, write(f, record.GRPC, record.Record{Data: bytes.Repeat([]byte("pears"), 30), Compressed: true, Compression: name}))
	}
	f.Add(uint8(record.GRPC-1), false, []byte(grpcFrame(0x80, "grpc-status:5\r\ngrpc-message:a%20b\r\n")+grpcFrame(2, `{"error":{"code":"x"}}`)))
	pears := write(f, record.TFRecord, record.Record{Data: []byte("pears")})
	f.Add(uint8(record.TFRecord-1), true, slices.Concat(pears, pears[:15], pears, pears[1:], pears))

	f.Fuzz(func(t *testing.T, which uint8, resync bool, stream []byte) {
		framing := framings[int(which)%len(framings)]
		read := func(src io.Reader) (sound []record.Record, frames []byte, end error) {
			r := record.NewReader(src, framing)
			r.MaxSize, r.Resync = 1<<16, resync
			r.OnTrailers = func(rec record.Record, _ error) { frames = append(frames, rec.Frame...) }
			for rec, err := range r.All() {
				switch {
				case rec.Frame == nil:
					end = err
				case rec.Offset != int64(len(frames)):
					t.Fatalf("the frame at %d has the offset %d", len(frames), rec.Offset)
				case err == nil:
					sound = append(sound, rec)
				}
				frames = append(frames, rec.Frame...)
			}
			return sound, frames, end
		}
		got, frames, err := read(bytes.NewReader(stream))
		slow, _, slowErr := read(iotest.OneByteReader(bytes.NewReader(stream)))
		if !slices.EqualFunc(got, slow, sameContent) || (err == nil) != (slowErr == nil) {
			t.Fatalf("the size of reads matters: %v against %v", err, slowErr)
		}
		end := int64(len(stream))
		if place, ok := errors.AsType[*record.Error](err); ok {
			end = place.Offset
		}
		if !bytes.Equal(frames, stream[:end]) {
			t.Fatalf("the frames are %x before %v", frames, err)
		}
		if framing == record.Lines && bytes.Contains(stream, []byte("\r\r")) {
			return // a line may then end in a carriage return, which cannot be written
		}
		again, _, err := read(bytes.NewReader(write(t, framing, got...)))
		if err != nil || !slices.EqualFunc(got, again, sameContent) {
			t.Fatalf("the records do not survive rewriting: %v", err)
		}
	})
}
