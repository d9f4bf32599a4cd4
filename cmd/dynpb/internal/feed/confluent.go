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
	// indexes are those by which the first values name the type, or nil if there are none.
	indexes []int
	// overridden is whether they name it only because -t says so: none of the first
	// values names the type, as when the producer's .proto file has another order.
	overridden bool
}

// filterByHeader sets f.otherType from the first values.
func (f *Feed) filterByHeader() {
	c := &confluentFilter{chosen: f.Type.Descriptor()}
	f.otherType = c.otherType
	var first *input.Record
	for _, rec := range f.Peek(sampled) {
		named, maybe := c.named(rec)
		if named == c.chosen || maybe && c.indexes == nil {
			c.indexes = rec.Indexes
		}
		if first == nil && len(rec.Indexes) > 0 {
			first = rec
		}
	}
	if c.indexes != nil || first == nil {
		return
	}
	c.indexes, c.overridden = first.Indexes, true
	if named, _ := c.named(first); named != nil {
		f.reader.Console.Warnf("%v: the Confluent header names %s, but -t says %v", first, named.FullName(), f.Type)
	}
}

// named returns the message that a header names, or nil. maybe is whether it names
// the chosen one for some clients, and another for the rest.
func (c *confluentFilter) named(rec *input.Record) (named protoreflect.MessageDescriptor, maybe bool) {
	named, err := rec.NamedMessage(c.chosen.ParentFile())
	return named, errors.Is(err, dynamic.ErrAmbiguous) && mayName(rec.Indexes, c.chosen)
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
func (c *confluentFilter) otherType(rec *input.Record, strict bool) string {
	named, maybe := c.named(rec)
	usual := c.indexes == nil || slices.Equal(rec.Indexes, c.indexes)
	switch {
	case len(rec.Indexes) == 0, named == c.chosen, maybe && c.overridden:
		return ""
	case usual && (named == nil || c.overridden && !strict):
		return ""
	case named == nil:
		return fmt.Sprintf("the type at %v", rec.Indexes)
	}
	return string(named.FullName())
}
