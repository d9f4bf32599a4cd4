package input_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic/record"
)

var (
	inLiteral = form.Form{Format: form.Binary, Encoding: form.Escaped}
	inList    = form.Form{Format: form.Binary, Encoding: form.Decimal}
)

func TestBytesAsProgramsPrintThem(t *testing.T) {
	for _, c := range []struct {
		form          form.Form
		content, want string
	}{
		{inLiteral, `"\n\002\373\377\277"`, payload},
		{inLiteral, "  \"\\n\\2\"\r\n  \"\\373\\xFf\\xbf\";\r\n", payload},
		{inLiteral, `bytearray(b'\n\x02\xfb\xff\xbf')`, payload},
		{inLiteral, `[]byte("\n\x02" + "\xfb\xff\xbf")`, payload},
		{inLiteral, `\n\002\373\377\277` + "\r\n", payload},
		{inLiteral, ` \001`, " \x01"},
		{inLiteral, `b"it's \"\\"`, `it's "\`},
		{inLiteral, `"é\u00a0\U0001f600\a\?\0001"`, "é\u00a0\U0001f600\a?\x001"},
		{inList, "[10 2 251 255 191]\n", payload},
		{inList, "[10, 2, -5,\r\n -1, -65]", payload},
		{inList, "[]byte{0xa, 0x2, 0xfb, 0xff, 0xbf}", payload},
		{inList, "new byte[] {10, 2, (byte) 0xFB, -1, -65};", payload},
		{inList, "10,2,251,255,191", payload},
	} {
		if got, err := read(t, c.content, options(c.form)); err != nil || !slices.Equal(got, []string{c.want}) {
			t.Errorf("%s: got %q, %v", c.content, got, err)
		}
	}
	for _, c := range []struct {
		form          form.Form
		content, want string
	}{
		{inLiteral, `"\n\002`, `before its closing "`},
		{inLiteral, `"\400"`, "more than a byte"},
		{inLiteral, `"a\q"`, `column 3: \q is no escape`},
		{inLiteral, `"a"...`, "outside the quotes"},
		{inLiteral, `\n\`, "ends in a backslash"},
		{inList, "[10 256]", "256 is not a byte"},
		{inList, "[10 -129]", "-129 is not a byte"},
		{inList, "[10, 2, ...]", "no part of a list"},
		{inList, "[10 2", "before its closing ]"},
		{inList, "[8 1]\n[8 2]", "line 2, column 1: a second list"},
	} {
		if _, err := read(t, c.content, options(c.form)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.content, err, c.want)
		}
	}
}

func TestEachDecompressorKeepsToTheLimit(t *testing.T) {
	data := strings.Repeat("\x08\x01", 50)
	for _, c := range []struct {
		flag    form.Compression
		content string
	}{
		{form.Gzip, gzipped(data)}, {form.Zstd, zstded(data)}, {form.Zlib, zlibbed(data)},
		{form.Snappy, snappyStream(data)}, {form.Snappy, string(snappy.Encode(nil, []byte(data)))},
	} {
		onALine := form.Form{Format: form.Binary, Framing: record.Lines, Encoding: form.Base64}
		for in, content := range map[form.Form]string{binary: c.content, onALine: encodings[0].wrap(c.content)} {
			for limit, want := range map[form.Size]error{100: nil, 99: record.ErrLimit} {
				o := options(in)
				o.Compression, o.MaxSize = form.Given(c.flag), limit
				if _, err := read(t, content, o); !errors.Is(err, want) {
					t.Errorf("%s as %+v, limit %d: got %v, want %v", c.flag, in, limit, err, want)
				}
			}
		}
	}
}

// A pipe is gathered in pieces, and must come out as the file does.
func TestLongPipe(t *testing.T) {
	for _, size := range []int{1 << 20, 5<<20 + 2} {
		data := strings.Repeat("\x08\x01\x10\x02\x18\x03", size/6+1)[:size]
		if got, err := read(t, data, options(binary)); err != nil || !slices.Equal(got, []string{data}) {
			t.Errorf("%d bytes: got %d records, %v", size, len(got), err)
		}
	}
}
