package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/fileio"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"

	"github.com/dynpb/dynpb/dynamic/record"
)

// This file reads and writes TFRecord shards, for which Beam's Go SDK has no transform.

func init() {
	beam.RegisterDoFn(&readFn{})
	beam.RegisterDoFn(&writeFn{})
}

// entry is a record, and its number in its shard.
type entry struct {
	Number int64
	Data   []byte
}

var damagedRecords = beam.NewCounter("dynpb", "records damaged")

// describeDamage returns a line of JSON that has the record's bytes, which are not redacted.
func describeDamage(ctx context.Context, shard string, e entry, cause error) string {
	damagedRecords.Inc(ctx, 1)
	line, _ := json.Marshal(map[string]any{"shard": shard, "record": e.Number, "error": cause.Error(), "data": e.Data}) // these types cannot fail
	return string(line)
}

// readFn gives each shard's path and its records under the name that it is written to.
type readFn struct{}

func (*readFn) ProcessElement(ctx context.Context, file fileio.ReadableFile, shard func(string, string), emit func(string, entry), damaged func(string)) error {
	in, err := file.Open(ctx)
	if err != nil {
		return err
	}
	defer in.Close() //nolint:errcheck // it is only read
	name := strings.TrimSuffix(path.Base(filepath.ToSlash(file.Metadata.Path)), ".gz")
	shard(name, file.Metadata.Path)
	records := record.NewReader(in, record.TFRecord)
	records.Resync = true
	for r, err := range records.All() {
		switch e, _ := errors.AsType[*record.Error](err); {
		case err == nil:
			emit(name, entry{r.Number, r.Data})
		case errors.Is(err, record.ErrMalformed):
			damaged(describeDamage(ctx, name, entry{e.Number, r.Frame}, err))
		default:
			return fmt.Errorf("%s: %w", file.Metadata.Path, err)
		}
	}
	return nil
}

// writeFn writes one shard, even an empty one. It holds the shard in memory, to put the
// records back in their order.
type writeFn struct{ Folder string }

func (f *writeFn) ProcessElement(ctx context.Context, name string, sources func(*string) bool, entries func(*entry) bool) error {
	target := f.Folder + "/" + name
	var source, rival string
	sources(&source)
	sources(&rival)
	if rival != "" {
		return fmt.Errorf("%s and %s would both be written to %s", source, rival, target)
	}
	from, _ := filepath.Abs(source)
	if to, _ := filepath.Abs(target); from == to {
		return fmt.Errorf("%s would be overwritten", source)
	}
	var all []entry
	for e := (entry{}); entries(&e); e = (entry{}) {
		all = append(all, e)
	}
	slices.SortFunc(all, func(a, b entry) int { return cmp.Compare(a.Number, b.Number) })

	fs, err := filesystem.New(ctx, target)
	if err != nil {
		return err
	}
	defer fs.Close() //nolint:errcheck // the file's own Close reports the write
	file, err := fs.OpenWrite(ctx, target)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	records := record.NewWriter(out, record.TFRecord)
	for _, e := range all {
		if err := records.Write(record.Record{Data: e.Data}); err != nil {
			return errors.Join(err, file.Close())
		}
	}
	return errors.Join(out.Flush(), file.Close())
}
