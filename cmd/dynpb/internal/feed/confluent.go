package feed

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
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

// filterByHeader sets f.confluent from the first values.
func (f *Feed) filterByHeader() {
	c := &confluentFilter{chosen: f.Type.Descriptor()}
	f.confluent = c
	first := slices.DeleteFunc(f.Peek(sampled), func(rec *input.Record) bool { return c.named(rec) == nil && len(rec.Indexes) == 0 })
	for _, rec := range first {
		if named := c.named(rec); slices.Contains(named, c.chosen) && (c.indexes == nil || len(named) == 1) {
			c.indexes = rec.Indexes
		}
	}
	if c.indexes != nil || len(first) == 0 {
		return
	}
	c.indexes, c.overridden = first[0].Indexes, true
	if named := c.named(first[0]); len(named) > 0 {
		f.reader.Console.Warnf("%v: the Confluent header names %s, but -t says %v", first[0], named[0].FullName(), f.Type)
	}
}

func (c *confluentFilter) named(rec *input.Record) []protoreflect.MessageDescriptor {
	return rec.ConfluentTypes(c.chosen.ParentFile())
}

// otherType names the type of a value, if that is not the chosen one. If strict, a
// header that names another message counts for more than -t. c may be nil.
func (c *confluentFilter) otherType(rec *input.Record, strict bool) string {
	if c == nil {
		return ""
	}
	named := c.named(rec)
	isChosen, usual := slices.Contains(named, c.chosen), c.indexes == nil || slices.Equal(rec.Indexes, c.indexes)
	switch {
	case len(rec.Indexes) == 0 || isChosen && (len(named) == 1 || usual || c.overridden):
		return ""
	case len(named) == 0 && usual, usual && c.overridden && !strict:
		return ""
	case len(named) == 0:
		return fmt.Sprintf("the unknown type at %v", rec.Indexes)
	case named[0] == c.chosen:
		return string(named[1].FullName())
	}
	return string(named[0].FullName())
}

// FiltersByHeader reports whether the feed may leave out Confluent values of other types.
func (f *Feed) FiltersByHeader() bool { return f.confluent != nil && !f.Single }
