package view

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/strs"
)

// DiffOptions say how Diff compares, and what it prints.
type DiffOptions struct {
	Options
	Keys, Ignores, Unordered, ReadAs []string
	Tolerance                        float64
	Quiet, Stat                      bool
}

type differ struct {
	DiffOptions
	reader  *feed.Reader
	colour  console.Colour
	out     *bufio.Writer
	streams bool
	changes int64
	stat    stat
	// titled has the numbers of the last pair of records that has had its heading.
	titled [2]int
}

// Diff prints the changes from one file to another. A name of "" stands for no
// file, which has no records.
func Diff(r *feed.Reader, o DiffOptions, nameA, nameB string) (err error) {
	c := differ{DiffOptions: o, reader: r, colour: r.Console.Colour(), out: bufio.NewWriter(r.Console.Data())}
	var (
		feeds   [2]*feed.Feed
		sources []*input.Source
	)
	for i, name := range []string{nameA, nameB} {
		if name == "" {
			continue
		}
		f, failed := r.Open(name, func(typ *dynamic.Type) error { _, err := c.options(typ); return err })
		if failed != nil {
			return failed
		}
		defer func() { err = cmp.Or(f.Close(), err) }()
		feeds[i], sources, c.streams = f, append(sources, f.Source), c.streams || !f.Single
	}
	err = input.Guard(func() error { return c.compare(feeds) }, sources...)
	err = cmp.Or(err, r.CheckTypeOccurred())
	if err == nil && c.Stat && !c.Quiet {
		err = c.stat.print(c.out, c.JSON, c.colour)
	}
	err = cmp.Or(err, c.out.Flush())
	if err == nil && c.changes > 0 {
		return console.ErrNo
	}
	if err == nil {
		return r.NoneChosen()
	}
	return err
}

// options turns the flags into options, and finds their faults for the type, unless that is nil.
func (c *differ) options(typ *dynamic.Type) ([]inspect.Option, error) {
	hex := inspect.Hex(c.reader.Hex...)
	options := []inspect.Option{hex}
	if c.Full {
		options = append(options, inspect.Full())
	}
	if c.colour {
		options = append(options, inspect.Highlight(c.colour.Highlight))
	}
	add := func(option inspect.Option) error {
		options = append(options, option)
		if typ == nil {
			return nil
		}
		_, err := inspect.Diff(typ.Default(), typ.Default(), hex, option)
		return err
	}
	if err := add(inspect.Tolerance(c.Tolerance)); err != nil {
		return nil, console.Usagef("--tolerance: %w", console.Explained(err))
	}
	for _, flag := range []struct {
		name   string
		paths  []string
		option func(string) inspect.Option
	}{{"--ignore ", c.Ignores, inspect.Ignore}, {"--unordered ", c.Unordered, inspect.Unordered}, {"--as ", c.ReadAs, inspect.ReadAs}} {
		for _, expr := range flag.paths {
			if err := add(flag.option(expr)); err != nil {
				return nil, console.InPath(flag.name, expr, err)
			}
		}
	}
	for _, pair := range c.Keys {
		list, key, ok := strs.CutPath(pair, "=")
		if !ok {
			list, key = ".", pair
		}
		if e, failed := errors.AsType[*dynamic.Error](add(inspect.Key(list, key))); failed {
			if ok && e.Column > 0 && e.Path != list {
				e.Column += len([]rune(list + "="))
			}
			return nil, console.InPath("--key ", pair, e)
		}
	}
	return options, nil
}

// compare aligns the records of two feeds, of which one may be nil.
func (c *differ) compare(feeds [2]*feed.Feed) error {
	hasRecords := slices.ContainsFunc(feeds[:], func(f *feed.Feed) bool { return f != nil && !f.IsDocument() })
	for _, key := range c.Keys {
		if _, _, ofList := strs.CutPath(key, "="); ofList {
			continue
		}
		if !hasRecords {
			return console.Usagef("--key %s: give a list and a field of its elements, as in --key graph.node=name", key)
		}
		c.streams = true // also if each has only one record
	}
	options, readErr := c.options(nil)
	records := func(f *feed.Feed) iter.Seq2[int, *dynamic.Message] {
		return func(yield func(int, *dynamic.Message) bool) {
			if f == nil {
				return
			}
			for it, err := range f.All(c.out) {
				if readErr = cmp.Or(readErr, err); err != nil || !yield(int(it.Number), it.Message) || readErr != nil {
					return
				}
			}
		}
	}
	for change, err := range inspect.DiffStreams(records(feeds[0]), records(feeds[1]), options...) {
		if err != nil {
			return cmp.Or(readErr, fmt.Errorf("comparing the files: %w", console.Explained(err)))
		}
		// After damage, a record that seems to be in only one file may lie in the rest of the other.
		if readErr != nil && min(change.OldRecord, change.NewRecord) < 0 {
			continue
		}
		if change.Kind == inspect.Changed && change.OldPath == "." && change.Old.TypeName() != change.New.TypeName() {
			c.reader.Console.WarnOncef("%s has the type %s, and %s has %s", feeds[0].Name, change.Old.TypeName(), feeds[1].Name, change.New.TypeName())
		}
		if c.changes++; c.Quiet {
			return nil
		}
		if err := c.print(change); err != nil {
			return err
		}
	}
	return readErr
}

func (c *differ) print(change inspect.Change) error {
	var (
		line          string
		before, after int // 0 for no record, or for one that is no part of a stream
	)
	if c.streams {
		before, after = max(change.OldRecord, 0), max(change.NewRecord, 0)
	}
	switch {
	case c.Stat:
		c.stat.add(change)
		return nil
	case c.JSON:
		line = console.Escape("{" + member("oldRecord", before) + member("newRecord", after) + string(change.JSON()[1:]))
	case before+after > 0 && c.titled != [2]int{before, after}:
		title := fmt.Sprintf("# record %d", cmp.Or(before, after))
		if before != after && min(before, after) > 0 {
			title += fmt.Sprintf(", now %d", after)
		}
		line, c.titled = c.colour.Paint(console.Bold, title)+"\n"+change.String(), [2]int{before, after}
	default:
		line = change.String()
	}
	_, err := fmt.Fprintln(c.out, line)
	return err
}

// member writes a number, unless it is 0, as a member of JSON that another follows.
func member(name string, number int) string {
	if number == 0 {
		return ""
	}
	return `"` + name + `":` + strconv.Itoa(number) + ","
}
