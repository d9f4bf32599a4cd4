package input_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	bin "encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/advise"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/schema"
)

// layer wraps bytes as other programs do, without the code under test.
type layer struct {
	name string
	wrap func(string) string
}

func through(create func(io.Writer) io.WriteCloser) func(string) string {
	return func(data string) string {
		var out strings.Builder
		w := create(&out)
		_, _ = io.WriteString(w, data)
		_ = w.Close()
		return out.String()
	}
}

func prefixed(header func(size int) []byte) func(string) string {
	return func(data string) string { return string(header(len(data))) + data }
}

var (
	plain        = layer{"", func(data string) string { return data }}
	zlibbed      = through(func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) })
	snappyStream = through(func(w io.Writer) io.WriteCloser { return snappy.NewBufferedWriter(w) })

	compressions = []layer{
		{"gzip", gzipped}, {"zstd", zstded}, {"zlib", zlibbed}, {"snappy stream", snappyStream},
		{"snappy block", func(data string) string { return string(snappy.Encode(nil, []byte(data))) }},
	}
	encodings = []layer{
		{"base64", func(data string) string { return base64.StdEncoding.EncodeToString([]byte(data)) }},
		{"base64url", func(data string) string { return base64.RawURLEncoding.EncodeToString([]byte(data)) }},
		{"hex", func(data string) string { return fmt.Sprintf("%x", data) }},
		{"spaced hex", func(data string) string { return fmt.Sprintf("% X", data) }},
		{"Go string", strconv.Quote},
		{"Go list", func(data string) string { return fmt.Sprintf("%d", []byte(data)) }},
		{"Go source", func(data string) string { return fmt.Sprintf("%#v", []byte(data)) }},
		{"Java list", func(data string) string {
			signed := make([]int8, len(data))
			for i := range signed {
				signed[i] = int8(data[i])
			}
			return strings.ReplaceAll(fmt.Sprint(signed), " ", ", ")
		}},
	}
	grpcFrames = layer{"grpc", prefixed(func(n int) []byte { return bin.BigEndian.AppendUint32([]byte{0}, uint32(n)) })}
	framings   = []layer{
		grpcFrames, {"tfrecord", tfrecord},
		{"delimited", prefixed(func(n int) []byte { return bin.AppendUvarint(nil, uint64(n)) })},
		{"u16be", prefixed(func(n int) []byte { return bin.BigEndian.AppendUint16(nil, uint16(n)) })},
		{"u16le", prefixed(func(n int) []byte { return bin.LittleEndian.AppendUint16(nil, uint16(n)) })},
		{"u32be", prefixed(func(n int) []byte { return bin.BigEndian.AppendUint32(nil, uint32(n)) })},
		{"u32le", prefixed(func(n int) []byte { return bin.LittleEndian.AppendUint32(nil, uint32(n)) })},
		{"u64be", prefixed(func(n int) []byte { return bin.BigEndian.AppendUint64(nil, uint64(n)) })},
		{"u64le", prefixed(func(n int) []byte { return bin.LittleEndian.AppendUint64(nil, uint64(n)) })},
	}
	confluent = layer{"confluent", func(data string) string { return "\x00\x00\x01\x86\xa1\x00" + data }}
	headers   = []layer{
		{"k8s", func(data string) string { return "k8s\x00" + data }},
	}
)

// wrapRandomly returns some of the records in random layers, and the names of those from the inside out.
func wrapRandomly(random *rand.Rand, records []string) (wrapped string, want, names []string) {
	pick := func(layers []layer, percent int) layer {
		if random.IntN(100) >= percent {
			return plain
		}
		l := layers[random.IntN(len(layers))]
		names = append(names, l.name)
		return l
	}
	first := random.IntN(len(records) - 1)
	want = records[first:min(len(records), first+2+random.IntN(5))]
	each := func(end string, layers ...layer) (out string) {
		for _, data := range want {
			for _, l := range layers {
				data = l.wrap(data)
			}
			out += data + end
		}
		return out
	}
	switch random.IntN(4) {
	case 0:
		want = want[:1]
		wrapped = each("", pick(append(slices.Clip(headers), confluent), 40), pick(compressions, 50), pick(encodings, 50))
	case 1:
		inner := pick(append(slices.Clip(headers), confluent, grpcFrames), 50)
		wrapped = each("\n", inner, pick(compressions, 25), pick(encodings, 100))
		names = append(names, "lines")
	default:
		wrapped = each("", pick(framings, 100))
		wrapped = pick(compressions, 50).wrap(wrapped)
		if encoding := pick(encodings, 50); encoding.name != "" {
			wrapped = pick(compressions[:4], 20).wrap(encoding.wrap(wrapped))
		}
	}
	return wrapped, want, names
}

// follow returns the options that advice asks for.
func follow(t *testing.T, advice string) (o input.Options) {
	_, flags, _ := strings.Cut(strings.TrimSuffix(advice, "."), "Try ")
	for pair := range slices.Chunk(strings.Fields(flags), 2) {
		switch value := pair[1]; pair[0] {
		case "--encoding":
			o.Encoding = form.Given(form.Encoding(value))
		case "--decompress":
			o.Compression = form.Given(form.Compression(strings.TrimPrefix(value, "none")))
		case "--framing":
			o.Framing = form.Given(form.Framings[slices.IndexFunc(form.Framings, func(f record.Framing) bool { return f.String() == value })])
		default:
			t.Fatalf("unexpected advice: %s", advice)
		}
	}
	return o
}

// readAs returns the records of a file, and the advice if they are not those wanted.
func readAs(name string, o input.Options, typ *dynamic.Type, want []string) (right bool, advice string) {
	src, err := open(console.New(nil, os.Stdout, os.Stderr), name, o)
	if err != nil {
		return false, ""
	}
	defer func() { _ = src.Close() }()
	var got []string
	for {
		rec, err := src.Next()
		switch {
		case errors.Is(err, io.EOF) && slices.Equal(got, want):
			return true, ""
		case err != nil:
			return false, advise.Diagnose(src, typ)
		case rec.Kind == input.Message:
			got = append(got, string(rec.Data))
		}
	}
}

// corpusStreams calls test with the small records of some of the corpus's streams.
func corpusStreams(t *testing.T, test func(t *testing.T, typ *dynamic.Type, records []string)) {
	for _, file := range testenv.Manifest(t) {
		if !slices.Contains([]string{"chicago_taxi_examples.tfrecord.gz", "scalars.tfevents", "tfdbg_events.stack_frames"}, filepath.Base(file.Name)) {
			continue
		}
		t.Run(filepath.Base(file.Name), func(t *testing.T) {
			set, err := schema.Load(t.Context(), file.Entries...)
			if err != nil {
				t.Fatal(err)
			}
			typ, err := dynamic.NewResolver(set.Files()...).Type(file.Type)
			data, readErr := os.ReadFile(file.Path)
			if err := errors.Join(err, readErr); err != nil {
				t.Fatal(err)
			}
			var content io.Reader = bytes.NewReader(data)
			if file.Compression == "gzip" {
				content, _ = gzip.NewReader(content)
			}
			var records []string
			for rec, err := range record.NewReader(content, record.TFRecord).All() {
				if err != nil {
					t.Fatal(err)
				}
				if len(rec.Data) < 1<<10 {
					records = append(records, string(rec.Data))
				}
			}
			test(t, typ, records)
		})
	}
}

func writeFile(t *testing.T, name, content string) {
	if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestAdviceGivesTheRecordsBack(t *testing.T) {
	corpusStreams(t, func(t *testing.T, typ *dynamic.Type, records []string) {
		random, name := rand.New(rand.NewPCG(1, uint64(len(records)))), filepath.Join(t.TempDir(), "data")
		for range *rounds {
			wrapped, want, layers := wrapRandomly(random, records)
			writeFile(t, name, wrapped)
			right, advice := readAs(name, input.Options{}, typ, want)
			if !right {
				right, _ = readAs(name, follow(t, advice), typ, want)
			}
			if !right {
				t.Errorf("%d records in %q: %q", len(want), layers, advice)
			}
		}
	})
}

func TestAMessageThatIsCutGetsNoFlags(t *testing.T) {
	corpusStreams(t, func(t *testing.T, typ *dynamic.Type, records []string) {
		random, name := rand.New(rand.NewPCG(2, uint64(len(records)))), filepath.Join(t.TempDir(), "data")
		for range *rounds {
			whole := records[random.IntN(len(records))]
			cut := whole[:1+random.IntN(len(whole)-1)]
			writeFile(t, name, cut)
			if _, advice := readAs(name, input.Options{}, typ, []string{whole}); strings.Contains(advice, "Try") {
				t.Errorf("%x: %s", cut, advice)
			}
		}
	})
}

var rounds = flag.Int("rounds", 40, "how many random inputs each property tries on each file")

func TestTextIsNotTakenForLengths(t *testing.T) {
	// As u16le, "1 " is a length, and what follows it is a message.
	name := filepath.Join(t.TempDir(), "ones")
	if err := os.WriteFile(name, bytes.Repeat([]byte("1 "), 300_000), 0o600); err != nil {
		t.Fatal(err)
	}
	src, err := open(console.New(nil, os.Stdout, os.Stderr), name, input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = src.Close() }()
	if advice := advise.Diagnose(src, nil); !strings.Contains(advice, "plain text") {
		t.Errorf("the advice is %q", advice)
	}
}
