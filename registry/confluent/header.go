package confluent

// This file leads from the header of a value to its type, and back. A header names a message
// by its place in the schema's text, which is counted here as Confluent's Java client does.

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/registry"
)

// A stored is a schema as the registry has it.
type stored struct {
	id    schemaID
	types *registry.Registry
	// home is the file in which indexes count.
	home protoreflect.FileDescriptor
	// written has the messages that the text spells out. The entry of a map is among them,
	// unless the text says map<K, V>.
	written map[protoreflect.FullName]bool
}

// homeOf returns the schema's own file or, if that has nothing but one public import, the imported file.
func homeOf(file protoreflect.FileDescriptor) protoreflect.FileDescriptor {
	declared := file.Messages().Len() + file.Enums().Len() + file.Services().Len() + file.Extensions().Len()
	if declared == 0 && file.Imports().Len() == 1 && file.Imports().Get(0).IsPublic {
		return file.Imports().Get(0).FileDescriptor
	}
	return file
}

// counted returns the messages of a list that have an index.
func (s *stored) counted(all protoreflect.MessageDescriptors) (messages []protoreflect.MessageDescriptor) {
	for i := range all.Len() {
		if message := all.Get(i); !message.IsMapEntry() || s.written[message.FullName()] {
			messages = append(messages, message)
		}
	}
	return messages
}

// messageAt returns the message that indexes name. Only if they name none are they counted in
// the other way, as by a producer that has the schema in another form than the registry does.
func (s *stored) messageAt(indexes []int) (protoreflect.MessageDescriptor, error) {
	var found protoreflect.MessageDescriptor
	within := s.home.Messages()
	for _, index := range indexes {
		messages := s.counted(within)
		if index < 0 || index >= len(messages) {
			return record.MessageAt(s.home, indexes)
		}
		found, within = messages[index], messages[index].Messages()
	}
	if found == nil || found.IsMapEntry() {
		return record.MessageAt(s.home, indexes)
	}
	return found, nil
}

func (s *stored) indexesOf(message protoreflect.MessageDescriptor) []int {
	outer, isNested := message.Parent().(protoreflect.MessageDescriptor)
	if !isNested {
		return []int{message.Index()}
	}
	return append(s.indexesOf(outer), slices.Index(s.counted(outer.Messages()), message))
}

// TypeOf returns the type that a header names by its SchemaID or SchemaGUID and its Indexes.
// With no Indexes, that is the schema's first message. Use it to read a value that has no
// header of its own, given the id of its schema.
func (c *Client) TypeOf(ctx context.Context, header record.Record) (*dynamic.Type, error) {
	s, err := c.schema(ctx, schemaID{header.SchemaID, header.SchemaGUID})
	if err != nil {
		return nil, err
	}
	desc, err := s.messageAt(header.Indexes)
	if err != nil {
		return nil, fmt.Errorf("schema %v: %w", s.id, err)
	}
	typ, err := s.types.Resolver().TypeOf(desc)
	if _, seen := c.indexes.Load(typ); err == nil && !seen && len(header.Indexes) > 0 {
		c.indexes.Store(typ, slices.Clone(header.Indexes))
	}
	return typ, err
}

// TypeOfValue is [Client.TypeOf] for a whole value from a [record.Reader], whose producer may
// have written no indexes. It treats such a value as [record.MessageOf] does, and may change it.
func (c *Client) TypeOfValue(ctx context.Context, value *record.Record) (*dynamic.Type, error) {
	if value == nil {
		return nil, errTombstone
	}
	if typ, err := c.TypeOf(ctx, *value); err == nil && len(value.Indexes) > 0 {
		return typ, nil
	}
	s, err := c.schema(ctx, schemaID{value.SchemaID, value.SchemaGUID})
	if err != nil {
		return nil, err
	}
	desc, err := record.MessageOf(s.home, value)
	if err != nil {
		return nil, err
	}
	return s.types.Resolver().TypeOf(desc)
}

// HeaderOf returns the id and the indexes that name a type, as a Record with no Data. The type
// must be from this client.
func (c *Client) HeaderOf(typ *dynamic.Type) (record.Record, error) {
	if c == nil || c.server == nil {
		return record.Record{}, errUnmade
	}
	known, _ := c.byResolver.Load(typ.Resolver())
	s, ok := known.(*stored)
	if !ok {
		return record.Record{}, fmt.Errorf("%v has no schema id, as it is not a type from this client", typ)
	}
	if file := typ.Descriptor().ParentFile(); file != s.home {
		return record.Record{}, fmt.Errorf("%v is in %s, which schema %v only refers to. Use the id of that file", typ, file.Path(), s.id)
	}
	header := record.Record{SchemaID: s.id.number, SchemaGUID: s.id.guid}
	if seen, ok := c.indexes.Load(typ); ok {
		header.Indexes = slices.Clone(seen.([]int))
	} else {
		header.Indexes = s.indexesOf(typ.Descriptor())
	}
	return header, nil
}
