package input

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/strs"
)

// sign is a start that gives a file away, and what to say about it.
type sign struct {
	start  *regexp.Regexp
	advice string
}

var otherFiles = sync.OnceValue(func() []sign {
	return []sign{
		{regexp.MustCompile(`^version https://git-lfs\.github\.com/spec/`), "This is a Git LFS pointer, not the data that it stands for. Fetch the data with: git lfs pull"},
		{regexp.MustCompile(`(?i)^\s*<(!doctype html|html)`), "This is a web page, perhaps saved in place of a download."},
		{regexp.MustCompile(`^PK\x03\x04`), "This is a zip archive. Unpack it first."},
		{regexp.MustCompile(`^(BZh[1-9]1AY|.7zXZ\x00)`), "This is compressed with bzip2 or xz, which dynpb does not read. Unpack it first."},
		{regexp.MustCompile(`^\s*((//.*|/\*(?s:.*?)\*/)\s*)*(syntax|edition)\s*=`), "This is a .proto file. The schema goes after -p."},
	}
})

// Diagnose names what the input seems to be, if that is not what it was read as,
// and the flags that would help. It returns "" without evidence. first is the
// record that has failed, or the first; it and typ may be nil.
func (s *Source) Diagnose(first *Record, typ *dynamic.Type) string {
	text := headAsText(s.head)
	for _, sign := range otherFiles() {
		if sign.start.Match(text) {
			return sign.advice
		}
	}
	a := s.advisor(typ)
	if a.endsInNewline(first) {
		return "This is a whole message with a newline after it, as echo or an editor adds. Write the file without it; --salvage reads past it."
	}
	best := a.best()
	if start := textFormats()[s.Format]; start != nil && start.Match(text) && best != nil && best.Encoding == form.Escaped {
		return "" // its strings have escapes, as any document's may
	}
	// These readings may also succeed on bytes that have been changed, and then give other values.
	if best == nil || best.options.SkipBytes.Given || best.Encoding == form.Escaped || best.grade < mostlyKnown {
		if cause := a.cause(); cause != "" {
			return cause
		}
	}
	if best != nil {
		return a.advice(best)
	}
	if s.Format == dynamic.Binary && (bytes.HasPrefix(s.head, []byte("\xff\xfe")) || bytes.HasPrefix(s.head, []byte("\xef\xbb\xbf"))) {
		return "This starts with a byte order mark, so it was saved as text. PowerShell's > ruins binary data in this way."
	}
	return ""
}

func (s *Source) advisor(typ *dynamic.Type) *advisor {
	if typ != nil && typ.Descriptor().Fields().Len() == 0 {
		typ = nil // which tells nothing from anything else
	}
	return &advisor{source: s, typ: typ}
}

// ReadsUpToCut reports whether an input that ends too soon reads as typ until then, as one
// that is cut short does. rec is the message that is cut, or nil if the frame of that number is.
func (s *Source) ReadsUpToCut(rec *Record, number int64, typ *dynamic.Type) bool {
	desc := s.advisor(typ).descriptor()
	switch {
	case s.Format != dynamic.Binary:
		return true
	case rec != nil:
		return startsAs(desc, rec.Data)
	case number > 1 || s.Framing == record.TFRecord || s.Framing == record.Confluent || s.ValuePerLine():
		return true
	}
	start := s.head[min(s.Skipped, len(s.head)):]
	_, header := protowire.ConsumeVarint(start)
	if s.Framing != record.Delimited {
		var empty bytes.Buffer
		_ = record.NewWriter(&empty, s.Framing).Write(record.Record{}) // without a framing, there is no header
		header = empty.Len()
	}
	isCompressed := s.Framing == record.GRPC && bytes.HasPrefix(start, []byte{1})
	return isCompressed || startsAs(desc, start[min(max(header, 0), len(start)):])
}

func headAsText(head []byte) []byte {
	text, _ := io.ReadAll(utf8Text(bytes.NewReader(head))) // it reads memory
	return text
}

// endsInNewline reports whether a message that is alone in its file is sound but for a line end.
func (a *advisor) endsInNewline(rec *Record) bool {
	if rec == nil || !a.source.HoldsOne() || a.source.Format != dynamic.Binary || a.grade(rec.Data) > unreadable {
		return false
	}
	for _, end := range []string{"\n", "\r\n"} {
		if message, ok := bytes.CutSuffix(rec.Data, []byte(end)); ok && len(message) > 0 && a.grade(message) >= mostlyKnown {
			return true
		}
	}
	return false
}

// IsNewlineAt reports whether all that a plain stream has from an offset on is a line end.
func (s *Source) IsNewlineAt(offset int64) bool {
	raw, size, whole := s.again()
	if !whole || s.Compression != "" || s.Encoding != "" || s.Format != dynamic.Binary || offset <= 0 || size-offset > 2 {
		return false
	}
	if file, ok := raw.(io.Seeker); ok {
		_, _ = file.Seek(offset, io.SeekStart) // a failure leaves more than a line end
	} else {
		_, _ = io.CopyN(io.Discard, raw, offset)
	}
	rest, _ := io.ReadAll(io.LimitReader(raw, 3))
	return string(rest) == "\n" || string(rest) == "\r\n"
}

// advice says what a reading has found, and which flags give it.
func (a *advisor) advice(r *reading) string {
	var layers []string
	add := func(present bool, name string) {
		if present {
			layers = append(layers, name)
		}
	}
	compression := string(r.Compression)
	if r.Compression == form.Zlib {
		compression = "bare zlib"
	}
	outside := r.Wrapped || r.ValuePerLine()
	add(r.Compression != "" && outside, compression)
	add(r.Encoding == form.Base64 || r.Encoding == form.Hex, r.Encoding.Noun())
	add(r.Encoding == form.Escaped || r.Encoding == form.Decimal, "a "+r.Encoding.Noun())
	add(r.Compression != "" && !outside, compression)
	what := "one binary message"
	switch {
	case r.Format == dynamic.JSON:
		what = "JSON"
	case r.Format == dynamic.Text:
		what = "protobuf's text format"
	case r.Framing == record.Lines:
		what = "one message a line"
	case r.Framing != form.Unframed:
		what = r.Framing.String() + " records"
	}
	skip := r.options.SkipBytes.Value
	if skip > 0 {
		what += " after the first " + strs.Count(skip, "byte")
	}
	if len(layers) > 0 {
		slices.Reverse(layers)
		what += ", inside " + strings.Join(layers, " inside ")
	}
	text := "It reads as " + what
	switch {
	case r.Format != dynamic.Binary:
		text = "This looks like " + what
	case r.options.SkipDamaged:
		text += ", of which the first is damaged"
	case r.strays > 0:
		text += fmt.Sprintf(", with damage in %s, which --skip-damaged goes past", strs.Count(r.strays, "line"))
	case r.damage != nil:
		text += fmt.Sprintf(", of which %d come before some damage", r.records)
	case r.grade == wellFormed && a.typ != nil && r.Framing != record.Confluent:
		text += fmt.Sprintf(", though not of the type %v", a.typ)
	}
	if skip > 0 {
		text += ". That may be a header, or damaged data that skipping would lose"
	}
	flags := flagsFor(r.options, a.source.options)
	if r.options.SkipDamaged {
		flags += " --skip-damaged"
	}
	return text + ". Try " + flags + "."
}

// flagsFor spells the flags of wanted, and names those of given that must go.
func flagsFor(wanted, given Options) string {
	var with, without []string
	changed := false
	for i, flag := range wanted.flags() {
		old := given.flags()[i]
		switch {
		case flag.value != "":
			with, changed = append(with, flag.name+" "+flag.value), changed || flag != old
		case old.value != "":
			without = append(without, flag.name)
		}
	}
	switch {
	case !changed:
		return "it without " + strings.Join(without, " and ")
	case len(without) > 0:
		return "it without " + strings.Join(without, " and ") + ", and with " + strings.Join(with, " ")
	}
	return strings.Join(with, " ")
}

// flag has no value if it is not given.
type flag struct{ name, value string }

func (o Options) flags() []flag {
	return []flag{
		flagOf("--from", o.Format), flagOf("--encoding", o.Encoding), flagOf("--decompress", o.Compression),
		flagOf("--skip-bytes", o.SkipBytes), flagOf("--framing", o.Framing),
	}
}

func flagOf[T comparable](name string, choice form.Choice[T]) flag {
	if !choice.Given {
		return flag{name: name}
	}
	return flag{name, cmp.Or(fmt.Sprint(choice.Value), "none")}
}
