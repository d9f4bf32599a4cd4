// Package advise works out what an input is, when the flags may describe it wrongly. Its one
// mechanism is the trial: it reads the start of the input under other flags, and sees
// whether messages come out. The number of trials and the size of each are fixed.
package advise

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/layer"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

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

// Diagnose names what an input that does not read seems to be, and the flags that would read
// it as typ, which may be nil. It returns "" if it has no evidence.
func Diagnose(src *input.Source, typ *dynamic.Type) string {
	for _, file := range otherFiles {
		if slices.ContainsFunc(file.starts, func(start string) bool { return bytes.HasPrefix(src.Head, []byte(start)) }) {
			return file.advice
		}
	}
	if src.Format == form.YAML && formatOfText(src.Head) != form.Binary {
		return "" // JSON is YAML, and much YAML looks like text format
	}
	isBinary := src.Format == form.Binary
	if message, cut := bytes.CutSuffix(src.Head, []byte("\n")); cut && isBinary && src.HoldsOne() && !input.IsMessage(src.Head) {
		if message = bytes.TrimSuffix(message, []byte("\r")); len(message) > 0 && fits(typ, message) {
			return "This is a whole message with a newline after it, as echo or an editor adds. Write the file without it; --salvage reads past it."
		}
	}
	if all := otherReadings(src.Sample(), src.Options, src.Form, typ); len(all) > 0 {
		return all[0].advice(src.Options)
	}
	if isBinary && layer.CharsetOf(src.Head) != "" {
		return "This starts with a byte order mark, so it was saved as text. PowerShell's > ruins binary data in this way."
	}
	if isBinary && src.Encoding == "" && len(src.Head) > 0 && IsText(src.Head) {
		return "This looks like plain text. If it is a log, cut each payload out of its line first."
	}
	return ""
}

// FindForm returns the options under which to read a file. They are the given ones, unless
// those take it for one binary message, it is none, and just one other way reads it that they
// allow. The note then says which. typ may be nil.
func FindForm(file *input.File, given input.Options, typ *dynamic.Type) (_ input.Options, note string) {
	if given.Framing.Given {
		return given, ""
	}
	var (
		sample input.Sample
		src    *input.Source
		err    error
	)
	// A pipe is waited for only if its first bytes show it to hold one message.
	for _, size := range []int{1, 64, input.SampleSize} {
		sample = file.WaitForSample(size)
		src, err = sample.Records(given)
		if err != nil || src.Format != form.Binary || !src.HoldsOne() {
			return given, ""
		}
	}
	if isOneMessage(src) {
		return given, ""
	}
	all := otherReadings(sample, given, src.Form, typ)
	if len(all) == 0 || len(all) > 1 && all[0].compare(all[1]) == 0 {
		return given, ""
	}
	best := all[0]
	with, overruled := best.flags(given)
	if best.damaged || best.misfits > 0 || best.Format != form.Binary || len(overruled) > 0 {
		return given, ""
	}
	given.Encoding, given.Compression, given.Framing = best.options.Encoding, best.options.Compression, best.options.Framing
	return given, fmt.Sprintf("reading it as %s, as with %s", best, strings.Join(with, " "))
}

// isOneMessage reports whether a sample that is read as one message is that, as far as it goes.
func isOneMessage(src *input.Source) bool {
	switch rec, err := src.Next(); {
	case rec != nil && rec.MergesLines():
		return false
	case err == nil:
		return input.IsMessage(rec.Data)
	default:
		return ranOut(src, err) && input.MayStartMessage(startOf(src, rec))
	}
}

// String describes the layers of a reading, from the inside out.
func (r *reading) String() string {
	what := "one binary message"
	switch {
	case r.Format == form.JSON:
		what = "JSON"
	case r.Format == form.YAML:
		what = "YAML"
	case r.Format == form.Text:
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

// advice says what a reading has found, and how the given flags must change for it.
func (r *reading) advice(given input.Options) string {
	text := "It reads as " + r.String()
	switch {
	case r.Format != form.Binary:
		text = "This looks like " + r.String()
	case r.damaged:
		text += fmt.Sprintf(", of which %d come before some damage", r.filled+r.empty)
	}
	with, overruled := r.flags(given)
	without := slices.DeleteFunc(overruled, func(name string) bool { return slices.Contains(with, name) })
	switch {
	case len(without) == 0:
		return text + ". Try " + strings.Join(with, " ") + "."
	case len(with) == 0:
		return text + ". Try it without " + strings.Join(without, " and ") + "."
	}
	return text + ". Try it without " + strings.Join(without, " and ") + ", and with " + strings.Join(with, " ") + "."
}

// flags returns the flags and values that give a reading, and the names of the given flags that disagree.
func (r *reading) flags(given input.Options) (with, overruled []string) {
	names := []string{"--from", "--encoding", "--decompress", "--skip-bytes", "--framing"}
	old := flagValues(given)
	for i, value := range flagValues(r.options) {
		if value != "" {
			with = append(with, names[i], value)
		}
		if old[i] != "" && old[i] != value {
			overruled = append(overruled, names[i])
		}
	}
	return with, overruled
}

func flagValues(o input.Options) []string {
	return []string{flagValue(o.Format), flagValue(o.Encoding), flagValue(o.Compression), flagValue(o.SkipBytes), flagValue(o.Framing)}
}

// flagValue returns "" for a flag that is not given.
func flagValue[T comparable](choice form.Choice[T]) string {
	if !choice.Given {
		return ""
	}
	return cmp.Or(fmt.Sprint(choice.Value), "none")
}
