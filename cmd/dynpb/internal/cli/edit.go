package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/pipeline"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/diff"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/view"
)

const valueHelp = `Edits apply in the order given. A VALUE is read by its field's type: a number, true, an enum's name, an RFC 3339
time, 1.5s, a string or bytes (with escapes if in double quotes), a message as {...} in JSON or text format,
or a list as [...].`

type editCommand struct {
	reading         reading
	editing         editing
	writing         writing
	inPlace, dryRun bool

	options []dynamic.Option
	// style is that of the first records of a JSON file.
	style input.Style
}

func newEdit(con *console.Console) *cobra.Command {
	var c editCommand
	cmd := &cobra.Command{
		Use:        "edit [FILE]",
		Short:      "Change fields in a message or a stream, keeping every other byte",
		SuggestFor: []string{"set", "patch", "update", "redact"},
		Example: examples(`
			# Make a model's batch dimension symbolic, in place
			dynpb edit model.onnx -p onnx/ -t ModelProto -i \
			    --set 'graph.input[0].type.tensor_type.shape.dim[0].dim_param=N' \
			    --add 'metadata_props={key: "owner" value: "vision"}'

			# Remove every email from a stream, at any depth; first see what would go
			dynpb edit orders.tfrecord.gz -p shop.proto -t Order --clear ..email --dry-run
			dynpb edit orders.tfrecord.gz -p shop.proto -t Order --clear ..email -o clean.tfrecord.gz`),
		Long: valueHelp + ` --where and --limit choose the records that change, and the others pass through.
The exit status is 1 if an edit matches nothing.`,
		Args: func(cmd *cobra.Command, args []string) error {
			for _, arg := range args {
				if strings.Contains(arg, "=") && isMissing(arg) {
					return usageError(cmd, "%s is no file. To set a field, write: --set %[1]s", arg)
				}
			}
			return operands(0, 1)(cmd, args)
		},
		RunE: func(_ *cobra.Command, args []string) error { return c.writing.finish(c.run(args)) },
	}
	c.editing.register(&c.reading, cmd)
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "list the changes as diff would, and write nothing")
	cmd.Flags().BoolVarP(&c.inPlace, "in-place", "i", false, "replace the file, all at once")
	c.writing.register(&c.reading, cmd)
	c.reading.register(con, cmd)
	return cmd
}

func (c *editCommand) run(files []string) error {
	r, w := &c.reading, &c.writing
	c.editing.stdinUsed = len(files) == 0 || files[0] == input.Stdin
	switch {
	case len(c.editing.edits) == 0:
		return usageError(r.cmd, "there is no edit to make: give --set, --set-file, --add, --clear or --merge")
	case !c.inPlace:
	case c.editing.stdinUsed:
		return usageError(r.cmd, "-i needs a file to replace")
	case w.output.Name != "":
		return usageError(r.cmd, "-i and -o both say where to write; give one")
	case r.salvage:
		return usageError(r.cmd, "--salvage drops what follows the damage, so it refuses -i; write another file with -o")
	default:
		w.output.Name, w.output.InPlace = files[0], true
	}
	if err := r.files(files, c.editFeed); err != nil {
		return err
	}
	if len(r.damage) > 0 && c.editing.matched == nil {
		return errNo
	}
	return c.editing.checkMatches()
}

func (c *editCommand) editFeed(f *feed) error {
	w := &c.writing
	f.unselected, f.incomplete, f.serial = true, true, f.single
	visit := func(it item, sink *pipeline.Sink) error { return c.visit(f, it, sink) }
	if c.dryRun {
		out, err := output.CreateText(c.reading.con, "")
		if err != nil {
			return err
		}
		defer out.Discard()
		if err := f.each(out, visit); err != nil {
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
	if err := w.openFor(f, f.single && !c.reading.salvage); err != nil {
		return err
	}
	c.options = w.options(jsonFlags{pretty: f.single && w.forPeople()})
	if f.Format == dynamic.JSON {
		const sample = 16
		for _, rec := range f.Peek(sample) {
			c.style = c.style.Or(rec.Style(f.typ))
		}
	}
	return f.each(w.out, visit)
}

func (c *editCommand) visit(f *feed, it item, sink *pipeline.Sink) error {
	w, message, changed := &c.writing, it.message, it.salvaged
	if it.selected {
		made, err := c.editing.apply(message.ToBuilder(), c.reading.warner(it.Record, sink), f.single)
		if err != nil {
			return err
		}
		sink.InOrder(func() { c.editing.note(made) })
		// Even an edit that matches nothing may remove a shadowed copy of its field.
		message, changed = made.message, changed || slices.Contains(made.matched, true) || f.Format == dynamic.Text ||
			f.Format == dynamic.Binary && !bytes.Equal(bridge.Tree(made.message).Bytes(), it.Data)
		f.warnIncomplete(it.Record, message, sink)
		if c.dryRun {
			return listChanges(sink, it, message, !f.single)
		}
	}
	// The output of one message can wait until it is known to be wanted.
	if c.dryRun || f.single && c.editing.wanting() {
		return nil
	}
	out := output.Item{Message: message, Options: c.options, From: it.Record, Untouched: !changed && !w.rewrites()}
	if f.Format == dynamic.JSON && w.out.Format == dynamic.JSON {
		spread := bytes.ContainsRune(it.Data, '\n')
		indent := spread && f.single && !w.asLines()
		if out.Untouched = out.Untouched && spread == indent; !out.Untouched {
			out.Options = c.jsonOptions(it, indent)
		}
	}
	return w.out.Put(sink, out)
}

// jsonOptions write a message of JSON the way that it was written.
func (c *editCommand) jsonOptions(it item, indent bool) []dynamic.Option {
	style := c.style
	if style.ProtoNames == 0 {
		style = style.Or(it.Style(it.message.Type()))
	}
	return c.writing.options(jsonFlags{
		protoNames: style.ProtoNames > 0, enumNumbers: style.EnumNumbers > 0, int64Numbers: style.Int64Numbers > 0, pretty: indent,
	})
}

// listChanges prints what diff would for a record and its edited message.
func listChanges(w io.Writer, it item, after *dynamic.Message, stream bool) (err error) {
	failed := diff.NewRules(bridge.Table(after.Type()), path.Dialect{}).Compare(bridge.Tree(it.message), bridge.Tree(after), func(change *diff.Change) bool {
		if stream {
			fmt.Fprintf(w, "# record %d\n", it.Number)
			stream = false
		}
		_, err = fmt.Fprintln(w, change.Line(view.Options{}))
		return err == nil
	})
	return cmp.Or(bridge.Error(failed), err)
}
