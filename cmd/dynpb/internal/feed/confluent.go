package feed

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// typeByHeader lets each Confluent value name its own type.
func (f *Feed) typeByHeader() error {
	files := f.schema.Set.Requested()
	if len(files) != 1 {
		return fmt.Errorf("a Confluent header names a message by its place in one .proto file, but the schema has %d\n"+
			"  Give only that file with -p, or the type with -t", len(files))
	}
	f.typeOf = func(rec *input.Record) (*dynamic.Type, error) {
		desc, err := rec.ConfluentType(files[0])
		if err != nil {
			return nil, err
		}
		return f.schema.Resolver.TypeOf(desc)
	}
	return nil
}

// confluentFilter tells the Confluent values that have the type of -t from the others.
type confluentFilter struct {
	chosen protoreflect.MessageDescriptor
	// unplaced are indexes that name no message in the file, as when that is only a part of the producer's.
	// -t says what they mean, if the first values have them and none of those names the chosen type.
	unplaced []int
}

// filterByHeader sets f.otherType from the first values.
func (f *Feed) filterByHeader() {
	c := &confluentFilter{chosen: f.Type.Descriptor()}
	f.otherType = c.otherType
	for _, rec := range f.Peek(sampled) {
		switch named, err := rec.NamedMessage(c.chosen.ParentFile()); {
		case named == c.chosen:
			c.unplaced = nil
			return
		case errors.Is(err, dynamic.ErrName) && c.unplaced == nil:
			c.unplaced = rec.Indexes
		}
	}
}

// mayName reports whether indexes name a message in either of the ways that clients count.
func mayName(indexes []int, message protoreflect.MessageDescriptor) bool {
	var withEntries []int
	for d := protoreflect.Descriptor(message); d.Parent() != nil; d = d.Parent() {
		withEntries = slices.Insert(withEntries, 0, d.Index())
	}
	return slices.Equal(indexes, withEntries) || slices.Equal(indexes, record.IndexesOf(message))
}

// otherType serves Feed.otherType.
func (c *confluentFilter) otherType(rec *input.Record) string {
	switch named, _ := rec.NamedMessage(c.chosen.ParentFile()); {
	case len(rec.Indexes) == 0 || named == c.chosen:
		return ""
	case named != nil:
		return string(named.FullName())
	case slices.Equal(rec.Indexes, c.unplaced) || mayName(rec.Indexes, c.chosen):
		return ""
	}
	return fmt.Sprintf("the type at %v", rec.Indexes)
}
