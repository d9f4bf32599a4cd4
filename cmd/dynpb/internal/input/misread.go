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

// MergedLines returns the fault of an input that is read as one message, although each of
// several lines, or members of its compression, is a whole one. Otherwise it returns nil.
func (s *Source) MergedLines(typ *dynamic.Type) *Error {
	switch {
	case s.Format != dynamic.Binary || s.Framing != form.Unframed || s.options.Framing.Given:
		return nil
	case s.decoder == nil && s.Compression == "" || len(s.Peek(1)) == 0:
		return nil
	case s.decoder == nil || s.decoder.lines < 2:
		return s.mergedMembers(typ)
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

// mergedMembers asks that two members set the same singular field. Where they only add
// to lists, as in a trace, appending members is a way to write one message.
func (s *Source) mergedMembers(typ *dynamic.Type) *Error {
	a, content := s.advisor(typ), s.Peek(1)[0].Frame
	if a.typ == nil || s.Wrapped || len(s.Margins.Ends) < 2 {
		return nil
	}
	setBy := map[protowire.Number]int{}
	start, overlap := int64(0), false
	for i, end := range s.Margins.Ends {
		if end > int64(len(content)) || a.grade(content[start:end]) < mostlyKnown {
			return nil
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
	if !overlap {
		return nil
	}
	return s.errorOfFile(fmt.Errorf("each %s member is a whole message, and they merge into one", s.Compression),
		"Later values replace earlier ones, and no flag reads the members apart. If they are one message, give --framing none.")
}

// WarnOfMisreading warns if the flags that were given may yield other records than were written.
func (s *Source) WarnOfMisreading(typ *dynamic.Type) {
	if s.Encoding == form.Escaped && hasAmbiguousEscapes(s.encodedText(bufferSize)) {
		s.con.Warnf("%s: %s", s.Name, ambiguousEscapes)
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
