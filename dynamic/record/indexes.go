package record

import (
	"slices"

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
