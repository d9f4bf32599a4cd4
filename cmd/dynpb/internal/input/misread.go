package input

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file finds inputs that read without an error, but not as they were meant.

// MergedLines returns the fault of an input that is read as one message, although each
// of several lines is a whole one, and otherwise nil.
func (s *Source) MergedLines(typ *dynamic.Type) *Error {
	if s.decoder == nil || !s.isOneByDefault() || s.decoder.lines < 2 || s.seemsWrapped() {
		return nil
	}
	options := s.options
	options.Framing = form.Given(record.Lines)
	r := (&advisor{source: s, typ: typ}).try(options)
	if r == nil || r.damage != nil || r.strays > 0 {
		return nil //nolint:nilerr // the damage is that of a reading which is not meant
	}
	return s.errorOfFile(fmt.Errorf("each of the %s is a whole message, and they merge into one", strs.Count(r.records, "line")),
		"To read one a line, give --framing lines. If they are one message, give --framing none.")
}

// seemsWrapped reports whether the first line is as long as xxd, od, base64 or PEM make it, and the
// numbers of the fields rise across its end, as they do within one message.
func (s *Source) seemsWrapped() bool {
	data, size := s.Peek(1)[0].Data, s.decoder.firstLine
	if s.Compression != "" || s.Skipped > 0 || size >= len(data) || !slices.Contains([]int{16, 30, 32, 45, 48, 57}, size) {
		return false
	}
	before, _, _ := protowire.ConsumeTag(data[measure(nil, data[:size]).last:])
	after, _, _ := protowire.ConsumeTag(data[size:])
	return after > before
}

// isOneByDefault reports whether the input has been read as one binary message for want of --framing.
func (s *Source) isOneByDefault() bool {
	return s.Format == dynamic.Binary && s.Framing == form.Unframed && !s.options.Framing.Given && len(s.Peek(1)) > 0
}

// mergesMembers reports whether each member of the compression is a whole message, and two set the same
// singular field. Where they only add to lists, as in a trace, that is a way to write one message.
func (s *Source) mergesMembers(typ *dynamic.Type) bool {
	a := s.advisor(typ)
	if a.typ == nil || s.Compression == "" || s.Wrapped || !s.isOneByDefault() || len(s.Margins.Ends) < 2 {
		return false
	}
	content := s.Peek(1)[0].Frame
	setBy := map[protowire.Number]int{}
	start, overlap := int64(0), false
	for i, end := range s.Margins.Ends {
		if end > int64(len(content)) || a.grade(content[start:end]) < mostlyKnown {
			return false
		}
		for fields := content[start:end]; len(fields) > 0; {
			number, _, size := protowire.ConsumeField(fields)
			if field := a.descriptor().Fields().ByNumber(number); field != nil && !field.IsList() && !field.IsMap() {
				member, isSet := setBy[number]
				overlap, setBy[number] = overlap || isSet && member != i, i
			}
			fields = fields[size:]
		}
		start = end
	}
	return overlap
}

// WarnOfMisreading warns if the flags that were given may yield other records than were written.
func (s *Source) WarnOfMisreading(typ *dynamic.Type) {
	if s.Encoding == form.Escaped && hasAmbiguousEscapes(s.encodedText(bufferSize)) {
		s.con.Warnf("%s: %s", s.Name, ambiguousEscapes)
	}
	if s.mergesMembers(typ) {
		s.con.Warnf("%s: each %s member is a whole message, and they merge into one\n"+
			"  Later values replace earlier ones, and no flag reads the members apart. If they are one message, give --framing none.", s.Name, s.Compression)
	}
	// The zeros of a wide length read as empty records.
	if s.Format != dynamic.Binary || s.HoldsOne() || s.ValuePerLine() || len(s.head) <= s.Skipped || s.head[s.Skipped] != 0 {
		return
	}
	records := s.Peek(maxEmpties)
	if len(records) == 0 || len(records[0].Data) > 0 || slices.Contains([]record.Framing{record.GRPC, record.TFRecord}, s.Framing) {
		return
	}
	a := s.advisor(typ)
	if r := a.best(); r != nil && r.Framing != form.Unframed && r.Framing != s.Framing && r.options.SkipBytes.Value == s.Skipped && r.empties == 0 && r.damage == nil {
		s.con.Warnf("%s: the empty records may be only the zeros of wider lengths\n  %s", s.Name, a.advice(r))
	}
}
