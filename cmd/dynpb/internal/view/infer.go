package view

import (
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
	file, err := inspect.Infer(func(yield func(*dynamic.Message) bool) {
		readErr = r.Files(files, nil, func(f *feed.Feed) error {
			return f.Each(nil, feed.EachOptions{Serial: true}, func(it feed.Item, _ *feed.Sink) error {
				yield(it.Message) // Infer takes all that there is
				return nil
			})
		})
	}, option)
	if readErr == nil {
		readErr = r.NoneChosen()
	}
	if readErr != nil {
		return readErr
	}
	_, writeErr := io.WriteString(r.Console.Data(), file)
	return cmp.Or(writeErr, console.Explained(err))
}
