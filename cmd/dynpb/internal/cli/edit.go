package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/edit"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/usage"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/inspect/diff"
	"github.com/dynpb/dynpb/internal/inspect/show"
	"github.com/dynpb/dynpb/internal/path"
)

const valueHelp = `Edits apply in the order given. A VALUE is read by its field's type: a number, true, an enum's name, an RFC 3339
time, 1.5s, a string or bytes (with escapes if in double quotes), a message as {...} in JSON or text format,
or a list as [...].`

type editCommand struct {
	reader          feed.Reader
	script          edit.Script
	writer          output.Writer
	inPlace, dryRun bool

	options []dynamic.Option
	// style is that of the first records of a JSON file.
	style input.Style
}

func newEdit(con *console.Console) *cobra.Command {
	var c editCommand
	cmd := &cobra.Command{
		Use:        "edit [FILE]",
		Short:      "Change fields in a message or a stream; binary keeps every other byte",
		SuggestFor: []string{"set", "patch", "update", "redact"},
		Example: examples(`
			# Make a model's batch dimension symbolic, in place
			dynpb edit model.onnx -p onnx/ -t ModelProto -i \
			    --set 'graph.input[name == "x"].type.tensor_type.shape.dim[0].dim_param=N' \
			    --add 'metadata_props={key: "owner" value: "vision"}'

			# Remove every email from a stream, at any depth; first see what would go
			dynpb edit orders.tfrecord.gz -p shop.proto -t Order --clear ..email --dry-run
			dynpb edit orders.tfrecord.gz -p shop.proto -t Order --clear ..email -o clean.tfrecord.gz`),
		Long: valueHelp + ` --where and --limit choose the records that change, and the others pass through.
The exit status is 1 if an edit matches nothing.`,
		Args: func(cmd *cobra.Command, args []string) error {
			for _, arg := range args {
				if strings.Contains(arg, "=") && usage.IsMissing(arg) {
					return usage.Errorf(cmd, "%s is no file. To set a field, write: --set %[1]s", arg)
				}
			}
			return usage.Operands(0, 1)(cmd, args)
		},
		RunE: func(_ *cobra.Command, args []string) error { return c.writer.Finish(c.run(args)) },
	}
	c.script.Register(&c.reader, &c.writer.Options, cmd)
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "list the changes as diff would, and write nothing")
	cmd.Flags().BoolVarP(&c.inPlace, "in-place", "i", false, "replace the file, all at once")
	c.writer.Register(&c.reader, cmd)
	c.reader.Register(con, cmd)
	return cmd
}

func (c *editCommand) run(files []string) error {
	r, w := &c.reader, &c.writer
	switch {
	case c.script.Empty():
		return usage.Errorf(r.Command, "there is no edit to make: give --set, --set-file, --add, --clear or --merge")
	case !c.inPlace:
	case len(files) == 0 || files[0] == input.Stdin:
		return usage.Errorf(r.Command, "-i needs a file to replace")
	case w.Name != "":
		return usage.Errorf(r.Command, "-i and -o both say where to write; give one")
	case r.Salvage:
		return usage.Errorf(r.Command, "--salvage drops what follows the damage, so it refuses -i; write another file with -o")
	default:
		w.Name, w.InPlace = files[0], true
	}
	if err := r.Files(files, c.editFeed); err != nil {
		return err
	}
	return c.script.CheckMatches()
}

func (c *editCommand) editFeed(f *feed.Feed) error {
	w := &c.writer
	f.Unselected, f.Incomplete, f.Serial = true, true, f.Single
	visit := func(it feed.Item, sink *feed.Sink) error { return c.visit(f, it, sink) }
	if c.dryRun {
		out, err := output.Stdout(c.reader.Console)
		if err != nil {
			return err
		}
		defer out.Discard()
		if err := f.Each(out, visit); err != nil {
			return err
		}
		return out.Commit()
	}
	switch {
	case c.inPlace && f.Live:
		return fmt.Errorf("-i needs a file to replace, and %s is a pipe or a device", f.Name)
	case c.inPlace && f.Wrapped:
		return fmt.Errorf("%s is compressed %s, which -i cannot write back\n  Write to another file with -o", f.Name, f.Encoding)
	}
	if err := w.OpenFor(f, f.Single && !c.reader.Salvage); err != nil {
		return err
	}
	c.options = w.EncodeOptions(output.JSONStyle{Pretty: f.Single && w.ForPeople()})
	if f.Format == dynamic.JSON {
		const sample = 16
		for _, rec := range f.Peek(sample) {
			c.style = c.style.Or(rec.Style(f.Type))
		}
	}
	return f.Each(w.Out, visit)
}

func (c *editCommand) visit(f *feed.Feed, it feed.Item, sink *feed.Sink) error {
	w, message, changed := &c.writer, it.Message, it.Salvaged
	if it.Selected {
		made, err := c.script.Apply(message.ToBuilder(), c.reader.Warner(it.Record, sink), f.Single)
		if err != nil {
			return err
		}
		sink.InOrder(func() { c.script.Note(made) })
		// Even an edit that matches nothing may remove a shadowed copy of its field.
		message, changed = made.Message, changed || made.Matched() || f.Format == dynamic.Text ||
			f.Format == dynamic.Binary && !bytes.Equal(bridge.Tree(made.Message).Bytes(), it.Data)
		f.WarnIncomplete(it.Record, message, sink)
		if c.dryRun {
			return listChanges(sink, it, message, !f.Single)
		}
	}
	// The output of one message can wait until it is known to be wanted.
	if c.dryRun || f.Single && c.script.HasUnmatched() {
		return nil
	}
	out := output.Item{Message: message, Options: c.options, From: it.Record, Untouched: !changed && !w.Rewrites()}
	if f.Format == dynamic.JSON && w.Out.Format == dynamic.JSON {
		spread := bytes.ContainsRune(it.Data, '\n')
		indent := spread && f.Single && !w.AsLines()
		if out.Untouched = out.Untouched && spread == indent; !out.Untouched {
			out.Options = c.jsonOptions(it, indent)
		}
	}
	return w.Out.Put(sink, out)
}

// jsonOptions write a message of JSON the way that it was written.
func (c *editCommand) jsonOptions(it feed.Item, indent bool) []dynamic.Option {
	style := c.style
	if style.ProtoNames == 0 {
		style = style.Or(it.Style(it.Message.Type()))
	}
	return c.writer.EncodeOptions(output.JSONStyle{
		ProtoNames: style.ProtoNames > 0, EnumNumbers: style.EnumNumbers > 0, Int64Numbers: style.Int64Numbers > 0, Pretty: indent,
	})
}

// listChanges prints what diff would for a record and its edited message.
func listChanges(w io.Writer, it feed.Item, after *dynamic.Message, stream bool) (err error) {
	failed := diff.NewRules(bridge.Table(after.Type()), path.Dialect{}).Compare(bridge.Tree(it.Message), bridge.Tree(after), func(change *diff.Change) bool {
		if stream {
			fmt.Fprintf(w, "# record %d\n", it.Number)
			stream = false
		}
		_, err = fmt.Fprintln(w, change.Line(show.Options{}))
		return err == nil
	})
	return cmp.Or(bridge.Error(failed), err)
}
