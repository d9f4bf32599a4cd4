package main

import (
	"context"
	"errors"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/schema"
)

func init() {
	beam.RegisterDoFn(&redactFn{})
}

var keptRecords = beam.NewCounter("dynpb", "records kept")

// redactFn keeps the records that meet a condition, and clears paths in them. Beam ships
// its exported fields to the workers, which so need no .proto file.
type redactFn struct {
	// Schema is a FileDescriptorSet.
	Schema []byte
	Type   string
	Where  string
	Clear  []string

	typ    *dynamic.Type
	filter *dynamic.Filter
	paths  []*dynamic.Path
}

// Setup compiles the type and the paths, once for all the records of a worker's thread.
func (f *redactFn) Setup(ctx context.Context) error {
	files := new(descriptorpb.FileDescriptorSet)
	if err := proto.Unmarshal(f.Schema, files); err != nil {
		return err
	}
	reg, err := registry.New(ctx, &schema.Loader{Descriptors: files})
	if err != nil {
		return err
	}
	f.typ, err = reg.Type(f.Type)
	if err == nil && f.Where != "" {
		f.filter, err = f.typ.Filter(f.Where)
	}
	if err != nil {
		return err
	}
	f.paths = nil
	for _, text := range f.Clear {
		path, err := f.typ.Path(text)
		if err != nil {
			return err
		}
		f.paths = append(f.paths, path)
	}
	return nil
}

func (f *redactFn) ProcessElement(ctx context.Context, shard string, e entry, keep func(string, entry), damaged func(string)) error {
	m, err := f.typ.Decode(dynamic.Binary, e.Data)
	if err != nil {
		damaged(describeDamage(ctx, shard, e, err))
		return nil
	}
	if f.filter != nil {
		if meets, err := f.filter.Match(m); !meets {
			return err
		}
	}
	b := m.ToBuilder()
	for _, path := range f.paths {
		b.ClearField(path)
	}
	redacted, err := b.BuildPartial()
	if errors.Is(err, dynamic.ErrUnknownField) || errors.Is(err, dynamic.ErrUnresolved) {
		// A newer schema may have put a field there that a path was meant to clear.
		damaged(describeDamage(ctx, shard, e, err))
		return nil
	}
	if err != nil {
		return err
	}
	if e.Data, err = redacted.Encode(dynamic.Binary); err != nil {
		return err
	}
	keptRecords.Inc(ctx, 1)
	keep(shard, e)
	return nil
}
