package input_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/advise"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic/record"
)

func given[T comparable](value T) form.Choice[T] {
	var zero T
	return form.Choice[T]{Value: value, Given: value != zero}
}

func options(f form.Form) input.Options {
	return input.Options{Format: form.Choice[form.Format]{Value: f.Format, Given: true}, Framing: given(f.Framing), Encoding: given(f.Encoding)}
}

// read returns the data of each record before the first error. It reads both a
// file and a pipe, which must agree.
func read(t testing.TB, content string, options input.Options) (records []string, err error) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "data")
	file, err := os.Create(name)
	if err != nil {
		t.Fatal(err)
	}
	r, w, err := os.Pipe()
	if _, writeErr := file.WriteString(content); errors.Join(err, writeErr) != nil {
		t.Fatal(err, writeErr)
	}
	go func() { _, _ = w.WriteString(content); _ = w.Close() }()
	defer func() { _, _ = r.Close(), file.Close() }()

	con := console.New(r, os.Stdout, os.Stderr)
	records, err = readSource(con, name, options)
	piped, pipeErr := readSource(con, input.Stdin, options)
	if !slices.Equal(records, piped) || (err == nil) != (pipeErr == nil) {
		t.Fatalf("a file gives %q, %v; a pipe gives %q, %v", records, err, piped, pipeErr)
	}
	return records, err
}

func open(con *console.Console, name string, options input.Options) (*input.Source, error) {
	file, err := input.Open(con, name)
	if err != nil {
		return nil, err
	}
	src, err := file.Records(options)
	if err != nil {
		_ = file.Close()
	}
	return src, err
}

func readSource(con *console.Console, name string, options input.Options) (records []string, _ error) {
	src, err := open(con, name, options)
	if err != nil {
		return nil, err
	}
	defer func() { _ = src.Close() }()
	src.Header()
	for src.Peek(3); ; {
		rec, err := src.Next()
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		if err != nil {
			advise.Diagnose(src, nil)
			return records, err
		}
		if rec.Kind == input.Message {
			records = append(records, string(rec.Data))
		}
	}
}

func gzipped(data string) string {
	var out bytes.Buffer
	zw := gzip.NewWriter(&out)
	_, _ = io.WriteString(zw, data)
	_ = zw.Close()
	return out.String()
}

func zstded(data string) string { return string(zstd.EncodeTo(nil, []byte(data))) }

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func tfrecord(data string) string {
	var out strings.Builder
	_ = record.NewWriter(&out, record.TFRecord).Write(record.Record{Data: []byte(data)})
	return out.String()
}

var (
	binary    = form.Form{Format: form.Binary}
	json      = form.Form{Format: form.JSON}
	text      = form.Form{Format: form.Text}
	inBase64  = form.Form{Format: form.Binary, Encoding: form.Base64}
	inHex     = form.Form{Format: form.Binary, Encoding: form.Hex}
	delimited = form.Form{Format: form.Binary, Framing: record.Delimited}
)

const payload = "\x0a\x02\xfb\xff\xbf"

var specimens = []struct {
	name    string
	form    form.Form
	content string
	want    []string
}{
	{"empty message", binary, "", []string{""}},
	{"empty stream", delimited, "", nil},
	{"gzip", binary, gzipped(payload), []string{payload}},
	{"gzip members", delimited, gzipped("\x01a") + gzipped("") + gzipped("\x01b"), []string{"a", "b"}},
	{"zstd frames", delimited, zstded("\x01a") + zstded("\x01b"), []string{"a", "b"}},
	{"half of gzip's magic", binary, "\x1f\x8b", []string{"\x1f\x8b"}},
	{"TFRecord in gzip", binary, gzipped(tfrecord("a") + tfrecord("")), []string{"a", ""}},

	{"base64", inBase64, "CgL7/78=\n", []string{payload}},
	{"base64 for URLs, unpadded", inBase64, "CgL7_78", []string{payload}},
	{"base64 wrapped and indented", inBase64, "  CgL\r\n\t7/7\u00a08=\r\n\r\n", []string{payload}},
	{"base64 from PowerShell", inBase64, utf16(unicode.LittleEndian, "CgL7/78=\r\n"), []string{payload}},
	{"base64 of gzip", inBase64, base64.StdEncoding.EncodeToString([]byte(gzipped(payload))), []string{payload}},
	{"gzip of base64", inBase64, gzipped("CgL7/78="), []string{payload}},
	{"base64 frame by frame", form.Form{Format: form.Binary, Framing: record.Delimited, Encoding: form.Base64}, "AWE=AWI=", []string{"a", "b"}},
	{"hex", inHex, "0a02FBffBF", []string{payload}},
	{"hex spaced", inHex, "0a02 fb\r\n ff bf \n", []string{payload}},
	{"hex from Wireshark", inHex, "0a:02:fb:ff:bf", []string{payload}},
	{"hex from C", inHex, "0x0a, 0x02, 0XFB,\n0xff, 0xbf,", []string{payload}},
	{"hex from PostgreSQL", inHex, `\x0a02fbffbf`, []string{payload}},
	{"hex of a TFRecord", inHex, hex.EncodeToString([]byte(tfrecord("a"))), []string{"a"}},
	{"Confluent lines", form.Form{Format: form.Binary, Framing: record.Confluent, Encoding: form.Hex}, "00000000010061\r\n\r\n000000000100", []string{"a", ""}},
	{"lines with any end", form.Form{Format: form.Binary, Framing: record.Lines, Encoding: form.Hex}, "61\r62\r\n63\n64\r", []string{"a", "b", "c", "d"}},

	{"no JSON", json, " \r\n", nil},
	{"JSON Lines", json, "{\"a\":1}\r\n\r\n{}\r\n", []string{`{"a":1}`, "{}"}},
	{"JSON run together", json, `{"a":"}\"{\\"}[{}]"x"1 true"y"`, []string{`{"a":"}\"{\\"}`, "{}", `"x"`, "1", "true", `"y"`}},
	{"JSON with a BOM", json, "\ufeff{}", []string{"{}"}},
	{"JSON in UTF-16LE", json, utf16(unicode.LittleEndian, "{\"é\":\"😀\"}\r\n{}"), []string{`{"é":"😀"}`, "{}"}},
	{"JSON in gzip and UTF-16BE", json, gzipped(utf16(unicode.BigEndian, "{}")), []string{"{}"}},
	{"text with a BOM", text, "\ufeffa: 1\r\n", []string{"a: 1\r\n"}},
	{"text in UTF-16", text, utf16(unicode.LittleEndian, `a: "é"`), []string{`a: "é"`}},
	{"text that is not UTF-8", text, "a: \"\xe8\"", []string{"a: \"\xe8\""}},
}

func TestSpecimens(t *testing.T) {
	for _, c := range specimens {
		if got, err := read(t, c.content, options(c.form)); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

// A TFRecord of 0x088b1f bytes starts with gzip's magic.
func TestTFRecordIsTestedFirst(t *testing.T) {
	data := strings.Repeat("x", 0x088b1f)
	if got, err := read(t, tfrecord(data), options(binary)); err != nil || !slices.Equal(got, []string{data}) {
		t.Errorf("got %d records, %v", len(got), err)
	}
}

func TestLongJSONValue(t *testing.T) {
	long := `{"a":"` + strings.Repeat(`é\"`, 100_000) + `"}`
	if got, err := read(t, long+long, options(json)); err != nil || !slices.Equal(got, []string{long, long}) {
		t.Errorf("got %d records, %v", len(got), err)
	}
}

func TestFaults(t *testing.T) {
	badSum := []byte(gzipped(payload))
	badSum[len(badSum)-5]++
	for _, c := range []struct {
		form          form.Form
		content, want string
	}{
		{inBase64, "CgL7\n/7*8", "line 2, column 3: '*' is not base64"},
		{inBase64, "CgL7/", "ends in the middle of a byte"},
		{inBase64, "EAw=\nEA0=", "line 2, column 1: a second base64 value"},
		{inHex, "0a0", "ends in the middle of a byte"},
		{inHex, "a 2 fb", "line 1, column 2: a byte of hex needs two digits"},
		{inHex, "0a0g", "line 1, column 4: 'g' is not hex"},
		{inHex, "00000000: 0a02 fbff", "offset in a hex dump"},
		{binary, gzipped(payload)[:14], "the gzip data ends too soon"},
		{binary, string(badSum), "the gzip data is damaged"},
		{binary, gzipped(payload) + "trailing rubbish", "the gzip data is followed by bytes that are not gzip"},
		{binary, zstded(payload)[:8], "the zstd data ends too soon"},
		{binary, "\x28\xb5\x2f\xfd\x00\xa8\x01\x00\x00", "window over the limit of 128 MiB"},
		{binary, "\x28\xb5\x2f\xfd\x80\x00\x00\x00\x00\x80\x01\x00\x00", "the zstd data is damaged"},
		{text, "a: '#\\'#'\r# note\rb: 1\r", "column 11: the line ends in a bare carriage return"},
		{delimited, gzipped("\x01a\x05b"), "record 2, byte 2 of the decompressed data: the record needs 5 bytes"},
	} {
		if _, err := read(t, c.content, options(c.form)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.content, err, c.want)
		}
	}
}

func TestMaxSizeIsExact(t *testing.T) {
	data := `"` + strings.Repeat("x", 98) + `"`
	for _, c := range []struct {
		form    form.Form
		content string
	}{
		{binary, data}, {binary, gzipped(data)}, {binary, zstded(data)}, {binary, tfrecord(data)},
		{inHex, hex.EncodeToString([]byte(data))}, {json, "\n" + data + "\n"}, {text, data},
	} {
		for limit, want := range map[form.Size]error{100: nil, 99: record.ErrLimit} {
			o := options(c.form)
			o.MaxSize = limit
			if _, err := read(t, c.content, o); !errors.Is(err, want) {
				t.Errorf("%.8q as %+v, limit %d: got %v, want %v", c.content, c.form, limit, err, want)
			}
		}
	}
}
