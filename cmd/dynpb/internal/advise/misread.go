package advise

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// This file finds inputs that read without an error, but may not read as they were meant.

var errMerged = errors.New("each line is a whole message, and they would merge into one")

// CheckOneReading refuses an input that reads two ways. Call it before Next. typ may be nil.
func CheckOneReading(src *input.Source, typ *dynamic.Type) error {
	if src.Framing != form.Unframed {
		return checkWidth(src, typ)
	}
	if !src.HoldsOne() || src.Options.Framing.Given || len(src.Peek(1)) == 0 {
		return nil
	}
	const ifOne = "If they are one message, give --framing none."
	switch {
	case src.Live && src.IsEmpty():
		return src.Fail(errors.New("it is empty, as after a program that has failed"), "If it is a message with no fields, give --framing none.")
	case src.Format != form.Binary:
	case src.Peek(1)[0].MergesLines():
		return src.Fail(errMerged, "To read one a line, give --framing lines. "+ifOne)
	case mergesMembers(src, typ):
		return src.Fail(fmt.Errorf("each %s member is a whole message, and later values would replace earlier ones", src.Compression),
			"Give each member as a file of its own. "+ifOne)
	}
	return nil
}

// mergesMembers reports whether each member of the compression is a whole message, and two set the same
// singular field. Where members only add to lists, as in a trace, they are a way to write one message.
func mergesMembers(src *input.Source, typ *dynamic.Type) bool {
	rec := src.Peek(1)[0]
	if typ == nil || src.Wrapped || len(src.Margins.Ends) < 2 || len(rec.Prefix) > 0 {
		return false
	}
	setBy := map[protowire.Number]int{}
	start, overlap := int64(0), false
	for i, end := range src.Margins.Ends {
		if end > int64(len(rec.Data)) || !fits(typ, rec.Data[start:end]) {
			return false
		}
		for found := range input.Fields(rec.Data[start:end]) {
			if field := typ.Descriptor().Fields().ByNumber(found.Number); field != nil && field.Cardinality() != protoreflect.Repeated {
				if member, isSet := setBy[found.Number]; isSet && member != i {
					overlap = true
				}
				setBy[found.Number] = i
			}
		}
		start = end
	}
	return overlap
}

// checkWidth refuses a stream whose empty records may be the zeros of wider lengths.
func checkWidth(src *input.Source, typ *dynamic.Type) error {
	isMarked := src.Framing == record.GRPC || src.Framing == record.TFRecord || src.Framing == record.Confluent || src.ValuePerLine()
	if src.Options.Force || isMarked || src.Options.SkipBytes.Value > 0 || src.IsEmpty() || src.Head[0] != 0 {
		return nil
	}
	if first := src.Peek(1); len(first) == 0 || len(first[0].Data) > 0 {
		return nil
	}
	for _, r := range otherReadings(src.Sample(), src.Options, src.Form, typ) {
		if r.Framing != record.Confluent && r.empty == 0 && r.misfits == 0 && !r.damaged {
			return src.Fail(errors.New("its empty records may be only the zeros of wider lengths"), r.advice(src.Options)+" If they are records, give --force.")
		}
	}
	return nil
}
