package feed

import (
	"errors"
	"io"
	"math"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/usage"
	"github.com/dynpb/dynpb/dynamic"
)

// Preview yields the messages that Each will select, in this feed and in the named
// files after it, without using them up. Of a pipe it sees only the first record.
// It stops at any error, which Each will then meet and report.
func (f *Feed) Preview(later []string, yield func(*dynamic.Message) bool) {
	var seen int64
	visit := func(from *Feed, rec *input.Record, readErr error) bool {
		it, err := from.filter(from.decode(rec, readErr))
		if it.Selected {
			seen++
		}
		return (!it.Selected || yield(it.Message)) && err == nil && (seen == 0 || seen != f.reader.Limit)
	}
	if f.Live || f.Path == "" || f.Single {
		for _, rec := range f.Peek(math.MaxInt) {
			if !visit(f, rec, nil) {
				return
			}
		}
	} else {
		later = append([]string{f.Path}, later...)
	}
	for _, name := range later {
		if !usage.IsFile(name) || name == input.Stdin || !f.previewFile(name, visit) {
			return
		}
	}
}

// previewFile reads a file as if it had the feed's type, and reports whether it got to the end.
func (f *Feed) previewFile(name string, visit func(*Feed, *input.Record, error) bool) bool {
	src, err := input.Open(f.reader.Console, name, f.reader.input)
	if err != nil {
		return false
	}
	again, more := newFeed(f.reader, src), true
	again.typeOf = f.typeOf
	err = input.Guard(func() error {
		for more {
			rec, err := src.Next()
			if err == io.EOF { //nolint:errorlint // io.EOF is never wrapped
				break
			}
			more = visit(again, rec, err)
		}
		return nil
	}, src)
	return errors.Join(err, src.Close()) == nil && more
}
