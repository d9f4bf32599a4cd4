package view

import (
	"bufio"
	"cmp"
	"io"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
)

// Infer prints a .proto file that fits the messages of the files.
func Infer(r *feed.Reader, allowReordering bool, files []string) error {
	if r.DiscardUnknown {
		return console.Usagef("infer declares the unknown fields, so it takes no --discard-unknown")
	}
	var (
		readErr error
		option  inspect.Option
	)
	if allowReordering {
		option = inspect.AllowReordering()
	}
	out := bufio.NewWriter(r.Console.Data())
	file, err := inspect.Infer(func(yield func(*dynamic.Message) bool) {
		readErr = r.Files(files, nil, func(f *feed.Feed) error {
			if err := f.OrUntyped(); err != nil {
				return err
			}
			return f.Each(out, feed.EachOptions{Serial: true}, func(it feed.Item, _ *feed.Sink) error {
				yield(it.Message)
				return nil
			})
		})
	}, option)
	if readErr != nil {
		return readErr
	}
	_, _ = io.WriteString(out, file) // Flush reports an error
	return cmp.Or(out.Flush(), console.Explained(err))
}
