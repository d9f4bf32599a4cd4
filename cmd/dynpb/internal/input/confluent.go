package input

import (
	"errors"
	"fmt"
	"strconv"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// NamedMessage returns what the record's Confluent header names in file, as record.MessageAt does.
//
// Indexes that name nothing, and read as fields, are fields: some producers write
// no list. The record is then changed to say so. With no list, the result is nil.
func (r *Record) NamedMessage(file protoreflect.FileDescriptor) (protoreflect.MessageDescriptor, error) {
	if len(r.Indexes) == 0 {
		return nil, nil
	}
	named, err := record.MessageAt(file, r.Indexes)
	list := r.Prefix + 1 + 4 // after the magic byte and the id
	if r.Frame[r.Prefix] != 0 {
		list = r.Prefix + 1 + len(r.SchemaGUID)
	}
	if errors.Is(err, dynamic.ErrName) && IsMessage(r.Frame[list:]) {
		r.Indexes, r.Data = []int{}, r.Frame[list:]
		return nil, nil
	}
	return named, err
}

// ConfluentType returns the type of a Confluent value whose schema is file.
func (r *Record) ConfluentType(file protoreflect.FileDescriptor) (protoreflect.MessageDescriptor, error) {
	named, err := r.NamedMessage(file)
	switch {
	case named != nil:
		return named, nil
	case err == nil && file.Messages().Len() == 1:
		return file.Messages().Get(0), nil
	case err == nil:
		err = fmt.Errorf("the Confluent header has no indexes to say which message of %s it holds", file.Path())
	}
	e := r.Fail(err)
	e.Advice = "Say which with -t."
	if errors.Is(err, dynamic.ErrName) {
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
