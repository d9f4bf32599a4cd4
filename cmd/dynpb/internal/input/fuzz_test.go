package input_test

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/advise"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// scratch is one file that takes each input in turn, since a new one costs more than reading it.
type scratch struct{ *os.File }

func newScratch(f *testing.F) scratch {
	file, err := os.Create(filepath.Join(f.TempDir(), "data"))
	if err != nil {
		f.Fatal(err)
	}
	// Buffers are all that is allocated, and would have the collector run all the time.
	percent := debug.SetGCPercent(400)
	f.Cleanup(func() { _, _ = file.Close(), debug.SetGCPercent(percent) })
	return scratch{file}
}

// open gives content to a source as a file, or in a pipe that has room for it.
func (s scratch) open(t *testing.T, content string, options input.Options, piped bool) (*input.Source, error) {
	stdin, name := s.File, s.Name()
	var err error
	if piped {
		var w *os.File
		stdin, w, err = os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = stdin.Close() })
		_, err = w.WriteString(content)
		name, err = input.Stdin, errors.Join(err, w.Close())
	} else {
		_, err = s.WriteAt([]byte(content), 0)
		err = errors.Join(err, s.Truncate(int64(len(content))))
	}
	if err != nil {
		t.Fatal(err)
	}
	src, err := open(console.New(stdin, os.Stdout, os.Stderr), name, options)
	if err == nil {
		t.Cleanup(func() { _ = src.Close() })
	}
	return src, err
}

// outcome is all that a source gives, past any damage that it can go past.
type outcome struct {
	messages []string
	errors   int
	// copied is what an edit would write if it changed nothing, but for the layers around the frames.
	copied string
}

func (s scratch) read(t *testing.T, content string, options input.Options, piped bool) (o outcome, src *input.Source) {
	src, err := s.open(t, content, options, piped)
	if err != nil {
		return outcome{errors: 1}, nil
	}
	src.Header()
	src.Peek(3)
	var copied strings.Builder
	for {
		rec, err := src.Next()
		switch {
		case errors.Is(err, io.EOF):
			o.copied = copied.String()
			return o, src
		case err != nil:
			o.errors++
			continue
		case src.Format == form.JSON || src.ValuePerLine():
			copied.Write(rec.Text)
		default:
			copied.Write(rec.Prefix)
			copied.Write(rec.Frame)
		}
		if rec.Kind == input.Message {
			o.messages = append(o.messages, string(rec.Data))
		}
	}
}

// pipeRoom is what a pipe holds on any system.
const pipeRoom = 4 << 10

// FuzzOpen holds that no input hangs or panics, that a file and a pipe read the same, that the
// records are all of the input, and that base64 and hex agree with the standard library where
// it agrees to read.
func FuzzOpen(f *testing.F) {
	add := func(in form.Form, content string) {
		f.Add(uint8(slices.Index(form.Formats, in.Format)), uint8(in.Framing), uint8(slices.Index(form.Encodings, in.Encoding)),
			uint8(slices.Index(form.Compressions, in.Compression)), uint8(0), content)
	}
	for _, c := range specimens {
		add(c.form, c.content)
	}
	for i, framing := range []record.Framing{record.GRPC, record.TFRecord, record.Delimited, record.U16BE, record.U16LE, record.U32BE, record.U32LE, record.U64BE, record.U64LE} {
		add(form.Form{Format: form.Binary, Framing: framing}, strings.Repeat(framings[i].wrap(payload), 3))
	}
	for i, compression := range []form.Compression{form.Gzip, form.Zstd, form.Zlib, form.Snappy, form.Snappy} {
		packed := compressions[i].wrap(strings.Repeat(payload, 20))
		add(form.Form{Format: form.Binary, Compression: compression}, packed)
		add(form.Form{Format: form.Binary, Compression: compression, Framing: record.Lines, Encoding: form.Hex}, hex.EncodeToString([]byte(packed))+"\n")
	}
	add(form.Form{Format: form.Binary, Framing: record.Lines, Encoding: form.Escaped}, "b'\\x08\\1'\n\n\"\\u00e9\"")
	add(form.Form{Format: form.Binary, Framing: record.U16BE, Encoding: form.Decimal}, "[0, 2, 8, -1] []byte{0x0, 0}")
	add(form.Form{Format: form.Binary, Framing: record.GRPC}, "\x80\x00\x00\x00\x0fgrpc-status:5\r\n")
	add(form.Form{Format: form.Binary, Framing: record.Confluent}, confluent.wrap(payload))
	add(binary, "Q*M\x18\x01\x00\x00\x00!"+zstded(payload))
	add(binary, gzipped(payload)+"\x00\x00")
	add(binary, zlibbed(tfrecord(payload)))
	add(binary, "k8s\x00"+payload)
	add(json, "[{}, {\"a\": [1]}]\n")
	add(text, "# proto-file: a.proto\r# proto-message: M\na: '#'")

	file := newScratch(f)
	f.Fuzz(func(t *testing.T, format, framing, encoding, compression, more uint8, content string) {
		if len(content) > pipeRoom {
			return
		}
		in := form.Form{Format: nth(form.Formats, format), Framing: nth(form.Framings, framing), Encoding: nth(form.Encodings, encoding)}
		o := options(in)
		o.Compression, o.SkipBytes = given(nth(form.Compressions, compression)), given(int(more>>5))
		o.MaxSize, o.SkipDamaged, o.ArrayIsMessage = 1<<16, more&1 != 0, more&2 != 0
		if o.Framing.Value == record.Lines && !o.Encoding.Given {
			return // which only asks for advice
		}
		got, src := file.read(t, content, o, false)
		same := func(other outcome) bool {
			return slices.Equal(got.messages, other.messages) && got.errors == other.errors
		}
		if more&12 == 0 { // a pipe doubles the cost
			if piped, _ := file.read(t, content, o, true); !same(piped) {
				t.Fatalf("a file gives %q, and a pipe %q", fmt.Sprint(got), fmt.Sprint(piped))
			}
		}
		if got.errors == 0 && isCopiedWhole(src, content) && got.copied != content && got.copied != strings.TrimPrefix(content, "\ufeff") {
			t.Fatalf("the records add up to %q", got.copied)
		}

		plain, err := []byte(nil), errors.ErrUnsupported
		switch in {
		case inBase64:
			plain, err = base64.StdEncoding.DecodeString(content)
		case inHex:
			plain, err = hex.DecodeString(content)
		}
		if err == nil && !o.Compression.Given {
			o.Encoding = form.Choice[form.Encoding]{}
			if want, _ := file.read(t, string(plain), o, false); !same(want) {
				t.Fatalf("got %q, want %q", fmt.Sprint(got), fmt.Sprint(want))
			}
		}
	})
}

// isCopiedWhole reports whether nothing but a byte order mark lies around the source's records.
func isCopiedWhole(src *input.Source, content string) bool {
	isText := src.Format != form.Binary || src.ValuePerLine()
	return src.Compression == "" && (src.Encoding == "" || src.ValuePerLine()) && (!isText || utf8.ValidString(content))
}

func nth[T any](values []T, n uint8) T { return values[int(n)%len(values)] }

// FuzzDiagnose holds that the search for flags ends, and that those which it advises read the input.
func FuzzDiagnose(f *testing.F) {
	const message = "\x0a\x03a.b\x12\x02\x10\x07"
	for _, l := range slices.Concat(compressions, encodings, framings, headers, []layer{confluent}) {
		f.Add(l.wrap(message), true)
		f.Add(l.wrap(message)+"\n"+l.wrap(message), false)
	}
	anyType, err := dynamic.NewResolver().Type("google.protobuf.Any")
	if err != nil {
		f.Fatal(err)
	}
	file := newScratch(f)
	f.Fuzz(func(t *testing.T, content string, typed bool) {
		src, err := file.open(t, content, input.Options{MaxSize: 1 << 16}, false)
		if err != nil {
			return
		}
		var typ *dynamic.Type
		if typed {
			typ = anyType
		}
		_, _ = src.Next()
		advice := advise.Diagnose(src, typ)
		if !strings.HasPrefix(advice, "It reads as") || strings.Contains(advice, "damage") {
			return
		}
		if got, _ := file.read(t, content, follow(t, advice), false); got.errors > 0 {
			t.Fatalf("%s That fails.", advice)
		}
	})
}
