package input

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// This file finds inputs that read without an error, but may not read as they were meant.

var errMerged = errors.New("each line is a whole message, and they would merge into one")

// CheckOneReading refuses an input that reads two ways. Call it before Next. typ may be nil.
func (s *Source) CheckOneReading(typ *dynamic.Type) error {
	if s.Framing != form.Unframed {
		return s.checkWidth(typ)
	}
	if !s.HoldsOne() || s.options.Framing.Given || len(s.Peek(1)) == 0 {
		return nil
	}
	const ifOne = "If they are one message, give --framing none."
	switch rec := s.Peek(1)[0]; {
	case s.Live && s.IsEmpty():
		return s.errorOfFile(errors.New("it is empty, as after a program that has failed"), "If it is a message with no fields, give --framing none.")
	case s.Format != dynamic.Binary:
	case s.mergesLines(rec):
		return s.errorOfFile(errMerged, "To read one a line, give --framing lines. "+ifOne)
	case s.mergesMembers(rec, typ):
		return s.errorOfFile(fmt.Errorf("each %s member is a whole message, and later values would replace earlier ones", s.Compression),
			"Give each member as a file of its own. "+ifOne)
	}
	return nil
}

// mergesLines reports whether rec is all of an encoded input in which each of several lines is a whole message.
// The last line is not looked at, since it is one if the others and the whole are.
func (s *Source) mergesLines(rec *Record) bool {
	if s.decoder == nil || len(s.decoder.lineStarts) < 2 || s.Framing != form.Unframed {
		return false
	}
	if codec := s.Compression.Codec(); s.Compression != "" && !s.Wrapped {
		return codec != nil && codec.Starts(s.decoder.secondLine)
	}
	start := 0
	for _, end := range s.decoder.lineStarts[1:] {
		line := rec.Frame[min(start, len(rec.Frame)):min(end, len(rec.Frame))]
		if len(line) < rec.Prefix || !IsMessage(line[rec.Prefix:]) {
			return false
		}
		start = end
	}
	return true
}

// mergesMembers reports whether each member of the compression is a whole message, and two set the same
// singular field. Where they only add to lists, as in a trace, that is a way to write one message.
func (s *Source) mergesMembers(rec *Record, typ *dynamic.Type) bool {
	if typ == nil || s.Wrapped || len(s.Margins.Ends) < 2 {
		return false
	}
	setBy := map[protowire.Number]int{}
	start, overlap := int64(0), false
	for i, end := range s.Margins.Ends {
		if end > int64(len(rec.Frame)) || !fits(typ, rec.Frame[start:end]) {
			return false
		}
		for fields := rec.Frame[start:end]; len(fields) > 0; {
			number, _, size := protowire.ConsumeField(fields)
			if field := typ.Descriptor().Fields().ByNumber(number); field != nil && !field.IsList() && !field.IsMap() {
				member, isSet := setBy[number]
				overlap, setBy[number] = overlap || isSet && member != i, i
			}
			fields = fields[size:]
		}
		start = end
	}
	return overlap
}

// checkWidth refuses a stream whose empty records may be the zeros of wider lengths.
func (s *Source) checkWidth(typ *dynamic.Type) error {
	isMarked := s.Framing == record.GRPC || s.Framing == record.TFRecord || s.Framing == record.Confluent
	if s.options.Force || isMarked || s.ValuePerLine() || s.Skipped > 0 || s.IsEmpty() || s.head[0] != 0 {
		return nil
	}
	if first := s.Peek(1); len(first) == 0 || len(first[0].Data) > 0 {
		return nil
	}
	for _, r := range s.readings(typ) {
		if r.Framing != record.Confluent && r.empty == 0 && r.misfits == 0 && !r.damaged {
			return s.errorOfFile(errors.New("its empty records may be only the zeros of wider lengths"), s.advice(r)+" If they are records, give --force.")
		}
	}
	return nil
}
