package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/diff"
	"github.com/dynpb/dynpb/internal/inspect/show"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/strs"
)

type diffCommand struct {
	reader        *feed.Reader
	input         feed.Options
	keys, ignores []string
	tolerance     float64
	json, quiet   bool
	options       show.Options

	rules   feed.PerType[*diff.Rules]
	out     *bufio.Writer
	streams bool
	changes int64
	// titled is whether the current pair of records has had its heading.
	titled bool
}

func newDiff(con *console.Console) *cobra.Command {
	var c diffCommand
	cmd := &cobra.Command{
		Use:        "diff A B",
		Short:      "Compare two messages, or two streams, by meaning",
		SuggestFor: []string{"compare", "cmp"},
		Example: examples(`
			# What has changed in a model?
			dynpb diff old.onnx new.onnx -p onnx/ -t ModelProto

			# Match nodes by name, and overlook comments and rounding
			dynpb diff old.onnx new.onnx -p onnx/ -t ModelProto --key graph.node=name --ignore ..doc_string --tolerance 1e-6

			# The two may have different formats
			dynpb diff config.json config.binpb -p envoy/ -t Bootstrap --json`),
		Long: `A line starts with ~ for a change, - for what only A has and + for what only B has. Its path is for get on A, or
after + on B. Streams are compared record by record. The exit status is 1 if there are differences.`,
		Args: operands(2, 2),
		RunE: withReader(con, &c.input, func(r *feed.Reader, args []string) error {
			c.reader = r
			return c.run(args[0], args[1])
		}),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&c.keys, "key", nil, "match the elements of a list by a field of theirs, as `LIST=FIELD`; repeatable")
	flags.StringArrayVar(&c.ignores, "ignore", nil, "leave out what this `PATH` matches; repeatable")
	flags.Float64Var(&c.tolerance, "tolerance", 0, "take floats for the same if they are at most `X` apart")
	flags.BoolVar(&c.json, "json", false, "print each change as a line of JSON")
	flags.BoolVar(&c.options.Full, "full", false, "shorten and mask no value")
	flags.BoolVarP(&c.quiet, "quiet", "q", false, "print nothing, and stop at the first difference")
	c.input.GuessOnce, c.input.DiscardOnRead = true, true
	addInputFlags(cmd, &c.input)
	return cmd
}

func (c *diffCommand) run(nameA, nameB string) (err error) {
	r := c.reader
	c.rules.Make, c.out = c.compile, bufio.NewWriter(r.Console.Data())
	c.options.Colour = strs.Colour(r.Console.Colour())
	a, err := r.Open(nameA, c.rules.Prepare)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(a.Close(), err) }()
	b, err := r.Open(nameB, c.rules.Prepare)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(b.Close(), err) }()
	c.streams = !a.Single || !b.Single
	a.OnWait = func() { _ = c.out.Flush() } // an error stays
	b.OnWait = a.OnWait
	err = input.Guard(func() error { return c.feeds(a, b) }, a.Source, b.Source)
	if err = cmp.Or(err, c.out.Flush()); err == nil && c.changes > 0 {
		return console.ErrNo
	}
	return err
}

func (c *diffCommand) compile(typ *dynamic.Type) (*diff.Rules, error) {
	rules := diff.NewRules(bridge.Table(typ), path.Dialect{Hex: c.reader.Hex})
	if err := rules.Tolerate(c.tolerance); err != nil {
		return nil, console.Usagef("--tolerance: %w", err)
	}
	for _, expr := range c.ignores {
		_, _ = c.reader.Compile(typ, expr) // for its warnings
		if err := rules.Ignore(expr); err != nil {
			return nil, console.InPath("--ignore ", expr, bridge.Error(err))
		}
	}
	for _, pair := range c.keys {
		list, key, ok := strs.CutPath(pair, "=")
		if !ok {
			return nil, console.Usagef("--key %s: give a list and a field of its elements, as in --key graph.node=name", pair)
		}
		if err := rules.Key(list, key); err != nil {
			if e, ok := errors.AsType[*errs.Error](err); ok && e.Column > 0 && e.Path != list {
				e.Column += len([]rune(list + "="))
			}
			return nil, console.InPath("--key ", pair, bridge.Error(err))
		}
	}
	return rules, nil
}

func (c *diffCommand) feeds(a, b *feed.Feed) error {
	for !c.quiet || c.changes == 0 {
		x, err := a.Take()
		if err != nil {
			return err
		}
		y, err := b.Take()
		if err != nil || x.Record == nil && y.Record == nil {
			return err
		}
		if err := c.records(x, y); err != nil {
			return err
		}
	}
	return nil
}

func (c *diffCommand) records(x, y feed.Item) (err error) {
	c.titled = false
	switch {
	case y.Record == nil:
		return c.print(x, y, &diff.Change{Kind: diff.Removed, OldPath: ".", Old: *bridge.Tree(x.Message)})
	case x.Record == nil:
		return c.print(x, y, &diff.Change{Kind: diff.Added, NewPath: ".", New: *bridge.Tree(y.Message)})
	case x.Message.Type().String() != y.Message.Type().String():
		c.reader.Console.WarnOncef("%v has the type %v, and %v has %v", x.Record, x.Message.Type(), y.Record, y.Message.Type())
		return c.print(x, y, &diff.Change{Kind: diff.Changed, OldPath: ".", NewPath: ".", Old: *bridge.Tree(x.Message), New: *bridge.Tree(y.Message)})
	case x.Message.Type() != y.Message.Type():
		// Two text files may each name a schema of their own.
		if y.Message, err = x.Message.Type().Decode(dynamic.Binary, bridge.Tree(y.Message).Bytes(), c.reader.FormatOptions(false)...); err != nil {
			return y.Fail(err)
		}
	}
	rules, err := c.rules.Get(x.Message.Type())
	if err != nil {
		return err
	}
	if failed := rules.Compare(bridge.Tree(x.Message), bridge.Tree(y.Message), func(change *diff.Change) bool {
		err = c.print(x, y, change)
		return err == nil && !c.quiet
	}); failed != nil {
		return fmt.Errorf("comparing %v with %v: %w", x.Record, y.Record, console.Explained(bridge.Error(failed)))
	}
	return err
}

func (c *diffCommand) print(x, y feed.Item, change *diff.Change) error {
	var numbers [2]int64
	for i, it := range []feed.Item{x, y} {
		if c.streams && it.Record != nil {
			numbers[i] = it.Number
		}
	}
	switch c.changes++; {
	case c.quiet:
		return nil
	case c.json:
		line := change.JSON(c.options.Full, encoding.WriteOptions{Hex: c.reader.Hex})
		line.OldRecord, line.NewRecord = numbers[0], numbers[1]
		return writeJSON(c.out, line)
	case c.streams && !c.titled:
		title := fmt.Sprintf("# record %d", cmp.Or(numbers[0], numbers[1]))
		if numbers[0] != numbers[1] && min(numbers[0], numbers[1]) > 0 {
			title += fmt.Sprintf(", now %d", numbers[1])
		}
		fmt.Fprintln(c.out, c.options.Colour.Paint(strs.Bold, title))
		c.titled = true
	}
	_, err := fmt.Fprintln(c.out, change.Line(c.options))
	return err
}

// writeJSON writes one line of JSON that is safe on a terminal.
func writeJSON(w io.Writer, value any) error {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, console.Escape(line.String()))
	return err
}
