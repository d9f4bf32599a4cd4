package record

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
)

// MessageAt returns the message of a file that the Indexes of a Confluent header
// name. An empty list names the first.
//
// Confluent's Java client counts nested messages as the source shows them, and its
// other clients count the hidden entry types of maps too. Where the two ways give
// different messages the error matches dynamic.ErrAmbiguous, and where neither gives
// one, dynamic.ErrName.
func MessageAt(file protoreflect.FileDescriptor, indexes []int) (protoreflect.MessageDescriptor, error) {
	if errs.IsNil(file) {
		return nil, errs.New(errs.ErrValue, "the file is nil")
	}
	if len(indexes) == 0 {
		indexes = []int{0}
	}
	written, compiled := follow(file, indexes, false), follow(file, indexes, true)
	switch {
	case written == nil && compiled == nil:
		return nil, errs.New(errs.ErrName, "the Confluent header's indexes %v name no message in %s", indexes, file.Path())
	case written == nil:
		return compiled, nil
	case compiled != nil && compiled != written:
		return nil, errs.New(errs.ErrAmbiguous, "the Confluent header's indexes %v mean %s or %s, depending on the producer",
			indexes, written.FullName(), compiled.FullName())
	}
	return written, nil
}

// MessageOf returns the message of a file that a Confluent value holds. Its errors are those
// of [MessageAt].
//
// Some producers write no indexes. If what was taken for them names nothing and reads as
// fields, MessageOf changes the value: Data then starts with those fields, and Indexes is
// empty. A value with no indexes holds the file's only message. If the file has several, the
// error matches dynamic.ErrAmbiguous.
func MessageOf(file protoreflect.FileDescriptor, value *Record) (protoreflect.MessageDescriptor, error) {
	if errs.IsNil(file) || value == nil {
		return nil, errs.New(errs.ErrValue, "the file or the value is nil")
	}
	if len(value.Indexes) > 0 {
		named, err := MessageAt(file, value.Indexes)
		if !errors.Is(err, errs.ErrName) || !value.dropIndexes() {
			return named, err
		}
	}
	if file.Messages().Len() != 1 {
		return nil, errs.New(errs.ErrAmbiguous, "the Confluent header has no indexes to say which message of %s it holds", file.Path())
	}
	return file.Messages().Get(0), nil
}

// dropIndexes makes the indexes a part of the message, if they read as fields.
func (r *Record) dropIndexes() bool {
	start := confluentIDSize
	if len(r.Frame) > 0 && r.Frame[0] == confluentGUID {
		start = confluentGUIDSize
	}
	if len(r.Frame) < start || !isMessage(r.Frame[start:]) {
		return false
	}
	r.Indexes, r.Data = []int{}, r.Frame[start:]
	return true
}

// SchemaName returns the id or the GUID in a Confluent header, as its registry spells it.
func (r Record) SchemaName() string {
	if g := r.SchemaGUID; g != [16]byte{} {
		return fmt.Sprintf("%x-%x-%x-%x-%x", g[:4], g[4:6], g[6:8], g[8:10], g[10:])
	}
	return strconv.FormatUint(uint64(r.SchemaID), 10)
}

func follow(file protoreflect.FileDescriptor, indexes []int, countEntries bool) (found protoreflect.MessageDescriptor) {
	messages := file.Messages()
	for _, index := range indexes {
		found = nil
		for i := 0; i < messages.Len() && index >= 0; i++ {
			if message := messages.Get(i); countEntries || !message.IsMapEntry() {
				found, index = message, index-1
			}
		}
		if found == nil || index >= 0 || found.IsMapEntry() {
			return nil
		}
		messages = found.Messages()
	}
	return found
}

// IndexesOf returns the Indexes that name a message in its own file, as Confluent's Java client counts.
func IndexesOf(message protoreflect.MessageDescriptor) []int {
	var indexes []int
	for !errs.IsNil(message) {
		index := message.Index()
		outer, _ := message.Parent().(protoreflect.MessageDescriptor)
		for i := 0; outer != nil && i < message.Index(); i++ {
			if outer.Messages().Get(i).IsMapEntry() {
				index--
			}
		}
		indexes, message = append(indexes, index), outer
	}
	slices.Reverse(indexes)
	return indexes
}
