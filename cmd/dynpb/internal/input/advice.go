package input

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// This file says what an input seems to be, if it does not read as the flags describe it.

// otherFiles are known by their start.
var otherFiles = []struct {
	starts []string
	advice string
}{
	{[]string{"version https://git-lfs.github.com/spec/"}, "This is a Git LFS pointer, not the data that it stands for. Fetch the data with: git lfs pull"},
	{[]string{"<!DOCTYPE html", "<!doctype html", "<html"}, "This is a web page, perhaps saved in place of a download."},
	{[]string{"PK\x03\x04"}, "This is a zip archive. Unpack it first."},
	{[]string{"BZh", "\xfd7zXZ\x00"}, "This is compressed with bzip2 or xz, which dynpb does not read. Unpack it first."},
	{[]string{"syntax =", "edition ="}, "This is a .proto file. The schema goes after -p."},
}

// Diagnose names what the input seems to be, and the flags that would read it as typ, which
// may be nil. It returns "" without evidence.
func (s *Source) Diagnose(typ *dynamic.Type) string {
	for _, file := range otherFiles {
		if slices.ContainsFunc(file.starts, func(start string) bool { return bytes.HasPrefix(s.head, []byte(start)) }) {
			return file.advice
		}
	}
	isBinary := s.Format == dynamic.Binary
	if message, cut := bytes.CutSuffix(s.head, []byte("\n")); cut && isBinary && s.HoldsOne() && !IsMessage(s.head) {
		if message = bytes.TrimSuffix(message, []byte("\r")); len(message) > 0 && fits(typ, message) {
			return "This is a whole message with a newline after it, as echo or an editor adds. Write the file without it; --salvage reads past it."
		}
	}
	if all := s.readings(typ); len(all) > 0 {
		return s.advice(all[0])
	}
	if isBinary && (bytes.HasPrefix(s.head, []byte("\xff\xfe")) || bytes.HasPrefix(s.head, []byte("\xef\xbb\xbf"))) {
		return "This starts with a byte order mark, so it was saved as text. PowerShell's > ruins binary data in this way."
	}
	return ""
}

// IsText reports whether the content starts with printable text.
func (s *Source) IsText() bool { return isPrintable(s.head) }

// FindForm opens the source anew, and says so, if it does not read as it is and just one other
// way does that the flags allow. Call it before Next. typ may be nil.
func (s *Source) FindForm(typ *dynamic.Type) error {
	if s.Format != dynamic.Binary || !s.HoldsOne() || s.options.Framing.Given {
		return nil
	}
	if first := s.Peek(1); len(first) > 0 && IsMessage(first[0].Data) && !s.mergesLines(first[0]) {
		return nil
	}
	all := s.readings(typ)
	raw, _, whole := s.again()
	if len(all) == 0 || len(all) > 1 && all[0].compare(all[1]) == 0 || !whole {
		return nil
	}
	r := all[0]
	with, overruled := s.flagsFor(r)
	if r.damaged || r.misfits > 0 || r.Format != dynamic.Binary || len(overruled) > 0 {
		return nil
	}
	s.con.Notef("%s: reading it as %s, as with %s", s.Name, r, strings.Join(with, " "))
	s.options.Encoding, s.options.Compression, s.options.Framing = r.options.Encoding, r.options.Compression, r.options.Framing
	s.ahead, s.end, s.decoder = nil, nil, nil
	return s.begin(raw)
}

// String describes the layers of a reading, from the inside out.
func (r *reading) String() string {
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
	layers := []string{string(r.Compression), r.Encoding.Noun()}
	if r.Wrapped || r.ValuePerLine() {
		slices.Reverse(layers)
	}
	for _, layer := range layers {
		if layer != "" {
			what += ", inside " + layer
		}
	}
	return what
}

// advice says what a reading has found, and which flags give it.
func (s *Source) advice(r *reading) string {
	text := "It reads as " + r.String()
	switch {
	case r.Format != dynamic.Binary:
		text = "This looks like " + r.String()
	case r.damaged:
		text += fmt.Sprintf(", of which %d come before some damage", r.filled+r.empty)
	}
	with, overruled := s.flagsFor(r)
	without := slices.DeleteFunc(overruled, func(name string) bool { return slices.Contains(with, name) })
	switch {
	case len(without) == 0:
		return text + ". Try " + strings.Join(with, " ") + "."
	case len(with) == 0:
		return text + ". Try it without " + strings.Join(without, " and ") + "."
	}
	return text + ". Try it without " + strings.Join(without, " and ") + ", and with " + strings.Join(with, " ") + "."
}

// flagsFor returns the flags and values that give a reading, and the names of the given flags that disagree.
func (s *Source) flagsFor(r *reading) (with, overruled []string) {
	given := s.options.flags()
	for i, flag := range r.options.flags() {
		if flag.value != "" {
			with = append(with, flag.name, flag.value)
		}
		if given[i].value != "" && given[i] != flag {
			overruled = append(overruled, flag.name)
		}
	}
	return with, overruled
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
