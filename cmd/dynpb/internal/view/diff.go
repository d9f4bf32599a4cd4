package view

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"iter"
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
	options feed.PerType[[]inspect.Option]
	colour  console.Colour
	out     *bufio.Writer
	streams bool
	changes int64
	stat    stat
	// titled is whether the current pair of records has had its heading.
	titled bool
}

// Diff prints the changes from one file to another. A name of "" stands for no
// file, which has no records.
func Diff(r *feed.Reader, o DiffOptions, nameA, nameB string) (err error) {
	c := differ{DiffOptions: o, reader: r, colour: r.Console.Colour(), out: bufio.NewWriter(r.Console.Data())}
	c.options = feed.OncePerType(c.compile)
	var (
		feeds   [2]*feed.Feed
		sources []*input.Source
	)
	for i, name := range []string{nameA, nameB} {
		if name == "" {
			continue
		}
		f, failed := r.Open(name, c.options.Prepare)
		if failed != nil {
			return failed
		}
		defer func() { err = cmp.Or(f.Close(), err) }()
		if r.DiscardUnknown && f.Type.String() == untyped {
			return console.Usagef("with no schema every field is unknown, so --discard-unknown would leave nothing to compare")
		}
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

// compile turns the flags into options, and finds their faults for the type.
func (c *differ) compile(typ *dynamic.Type) ([]inspect.Option, error) {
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
			return nil, console.Usagef("--key %s: give a list and a field of its elements, as in --key graph.node=name", pair)
		}
		if e, ok := errors.AsType[*dynamic.Error](add(inspect.Key(list, key))); ok {
			if e.Column > 0 && e.Path != list {
				e.Column += len([]rune(list + "="))
			}
			return nil, console.InPath("--key ", pair, e)
		}
	}
	return options, nil
}

// compare takes the records of two feeds, of which one may be nil, in pairs.
func (c *differ) compare(feeds [2]*feed.Feed) error {
	var next [2]func() (feed.Item, error, bool)
	for i, f := range feeds {
		if f != nil {
			var stop func()
			next[i], stop = iter.Pull2(f.All(c.out))
			defer stop()
		}
	}
	for !c.Quiet || c.changes == 0 {
		var (
			items [2]feed.Item
			err   error
		)
		for i := range next {
			if next[i] != nil && err == nil {
				items[i], err, _ = next[i]()
			}
		}
		if err != nil || items[0].Record == nil && items[1].Record == nil {
			return err
		}
		if err := c.records(items[0], items[1]); err != nil {
			return err
		}
	}
	return nil
}

func (c *differ) records(x, y feed.Item) error {
	c.titled = false
	if a, b := x.Message.Type(), y.Message.Type(); a != nil && b != nil && a.String() != b.String() {
		c.reader.Console.WarnOncef("%v has the type %v, and %v has %v", x.Record, a, y.Record, b)
	}
	options, err := c.options(cmp.Or(x.Message, y.Message).Type())
	if err != nil {
		return err
	}
	for change, err := range inspect.DiffSeq(x.Message, y.Message, options...) {
		if err != nil {
			return fmt.Errorf("comparing %v with %v: %w", x.Record, y.Record, console.Explained(err))
		}
		c.changes++
		if c.Quiet {
			break
		}
		if err := c.print(c.number(x), c.number(y), change); err != nil {
			return err
		}
	}
	return nil
}

// number returns a record's number in its stream, or 0.
func (c *differ) number(it feed.Item) int64 {
	if !c.streams || it.Record == nil {
		return 0
	}
	return it.Number
}

func (c *differ) print(before, after int64, change inspect.Change) error {
	var line string
	switch {
	case c.Stat:
		c.stat.add(change)
		return nil
	case c.JSON:
		line = console.Escape("{" + member("oldRecord", before) + member("newRecord", after) + string(change.JSON()[1:]))
	case c.streams && !c.titled:
		title := fmt.Sprintf("# record %d", cmp.Or(before, after))
		if before != after && min(before, after) > 0 {
			title += fmt.Sprintf(", now %d", after)
		}
		line, c.titled = c.colour.Paint(console.Bold, title)+"\n"+change.String(), true
	default:
		line = change.String()
	}
	_, err := fmt.Fprintln(c.out, line)
	return err
}

// member writes a number, unless it is 0, as a member of JSON that another follows.
func member(name string, number int64) string {
	if number == 0 {
		return ""
	}
	return `"` + name + `":` + strconv.FormatInt(number, 10) + ","
}
