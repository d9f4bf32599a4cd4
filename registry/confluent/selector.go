package confluent

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/errs"
)

// A Selector tells the Kafka values of one type from the others in a topic, by their headers
// and with no registry. It is safe for concurrent use.
type Selector struct {
	want protoreflect.MessageDescriptor
	// unplaced are indexes that name nothing in the file of want, and are taken to mean want.
	unplaced []int
}

// NewSelector returns a Selector of the values that hold the message want.
//
// The file of want may be only a part of the producer's file, so that the producer's indexes
// name nothing in it. If some of the first values have such indexes, and none names want, the
// first such indexes are taken to mean want.
func NewSelector(want protoreflect.MessageDescriptor, first ...*record.Record) *Selector {
	s := &Selector{want: want}
	for _, value := range first {
		switch named, err := s.named(value); {
		case named == want && err == nil && len(value.Indexes) > 0:
			s.unplaced = nil
			return s
		case errors.Is(err, dynamic.ErrName) && s.unplaced == nil:
			s.unplaced = value.Indexes
		}
	}
	return s
}

// Other returns the name of the type that a value holds, if that is not the wanted type.
// Otherwise it returns "", as it does for a value with no indexes. It may change the value as
// [record.MessageOf] does.
func (s *Selector) Other(value *record.Record) string {
	switch named, err := s.named(value); {
	case errors.Is(err, dynamic.ErrValue):
		return "no type"
	case len(value.Indexes) == 0 || named == s.want:
		return ""
	case named != nil:
		return string(named.FullName())
	case slices.Equal(value.Indexes, s.unplaced) || mayName(value.Indexes, s.want):
		return ""
	}
	return fmt.Sprintf("the type at %v", value.Indexes)
}

func (s *Selector) named(value *record.Record) (protoreflect.MessageDescriptor, error) {
	if s == nil || errs.IsNil(s.want) {
		return record.MessageOf(nil, value)
	}
	return record.MessageOf(s.want.ParentFile(), value)
}

// mayName reports whether indexes name a message in either of the ways that clients count.
func mayName(indexes []int, message protoreflect.MessageDescriptor) bool {
	var withEntries []int
	for d := protoreflect.Descriptor(message); d.Parent() != nil; d = d.Parent() {
		withEntries = slices.Insert(withEntries, 0, d.Index())
	}
	return slices.Equal(indexes, withEntries) || slices.Equal(indexes, record.IndexesOf(message))
}
