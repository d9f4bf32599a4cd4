package input

import (
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// ConfluentTypes returns the messages that the record's Confluent header may name in file.
//
// Confluent's Java client counts nested messages as the source shows them, and
// its other clients count the hidden entry types of maps too, so there may be two.
//
// Indexes that name nothing, and read as fields, are fields: some producers write
// no list. The record is then changed to say so.
func (r *Record) ConfluentTypes(file protoreflect.FileDescriptor) (named []protoreflect.MessageDescriptor) {
	for _, countEntries := range []bool{false, true} {
		if message := messageAt(file, r.Indexes, countEntries); message != nil && !slices.Contains(named, message) {
			named = append(named, message)
		}
	}
	list := r.Prefix + 1 + 4 // after the magic byte and the id
	if r.Frame[r.Prefix] != 0 {
		list = r.Prefix + 1 + len(r.SchemaGUID)
	}
	if named == nil && len(r.Indexes) > 0 && IsMessage(r.Frame[list:]) {
		r.Indexes, r.Data = []int{}, r.Frame[list:]
	}
	return named
}

// ConfluentType returns the one message that the record's Confluent header names in file.
func (r *Record) ConfluentType(file protoreflect.FileDescriptor) (protoreflect.MessageDescriptor, error) {
	var e *Error
	switch named := r.ConfluentTypes(file); {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		e = r.Fail(fmt.Errorf("the Confluent header's indexes %v mean %s or %s, depending on the producer", r.Indexes, named[0].FullName(), named[1].FullName()))
		e.Advice = "Say which with -t."
	case len(r.Indexes) == 0 && file.Messages().Len() == 1:
		return file.Messages().Get(0), nil
	case len(r.Indexes) == 0:
		e = r.Fail(fmt.Errorf("the Confluent header has no indexes to say which message of %s it holds", file.Path()))
		e.Advice = "Say which with -t."
	default:
		e = r.Fail(fmt.Errorf("the Confluent header's indexes %v name no message in %s", r.Indexes, file.Path()))
		e.Advice = fmt.Sprintf("The value was written with schema %s of its registry. Give that file with -p, or the type with -t.", r.SchemaName())
	}
	return nil, e
}

// SchemaName gives the id or the GUID in the record's Confluent header, as its registry spells it.
func (r *Record) SchemaName() string {
	if g := r.SchemaGUID; g != [16]byte{} {
		return fmt.Sprintf("%x-%x-%x-%x-%x", g[:4], g[4:6], g[6:8], g[8:10], g[10:])
	}
	return strconv.FormatUint(uint64(r.SchemaID), 10)
}

func messageAt(file protoreflect.FileDescriptor, indexes []int, countEntries bool) (found protoreflect.MessageDescriptor) {
	messages := file.Messages()
	for _, index := range indexes {
		found = nil
		for i := 0; i < messages.Len() && found == nil; i++ {
			if message := messages.Get(i); countEntries || !message.IsMapEntry() {
				if index--; index < 0 {
					found = message
				}
			}
		}
		if found == nil || found.IsMapEntry() {
			return nil
		}
		messages = found.Messages()
	}
	return found
}
