package view

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/errs"
)

// Stats prints a profile of the values in the files.
func Stats(r *feed.Reader, o Options, files []string) (err error) {
	parts := newParts(r, o.At)
	all := inspect.Stats(func(yield func(dynamic.Value) bool) {
		err = r.Files(files, parts.paths.Prepare, func(f *feed.Feed) error {
			if !f.HasSchema() {
				return fmt.Errorf("%w\n  dynpb infer writes a schema for %s", load.ErrNoSchema, f.Name)
			}
			return f.Each(nil, feed.EachOptions{}, func(it feed.Item, sink *feed.Sink) error {
				return parts.in(it.Message, func(part dynamic.Match) error {
					value := part.Value
					sink.InOrder(func() { yield(value) }) // Stats takes all that there is
					return nil
				})
			})
		})
	})
	if err == nil {
		err = parts.noneFound()
	}
	if err != nil {
		return err
	}
	if slices.ContainsFunc(all, func(s inspect.Stat) bool { return s.Omitted > 0 }) {
		return errors.New("the data has too many different paths to profile, as that of a recursive type may\n  Choose a part with --at, such as --at ..name")
	}
	for i := range all {
		all[i].Path = cmp.Or(errs.JoinPath(parts.path(), all[i].Path), ".")
	}
	out := bufio.NewWriter(r.Console.Data())
	if !o.JSON {
		printProfile(out, r.Console, all)
		return out.Flush()
	}
	for _, s := range all {
		err = cmp.Or(err, writeJSON(out, s))
	}
	return cmp.Or(err, out.Flush())
}
