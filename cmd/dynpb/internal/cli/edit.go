package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/edit"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
)

const valueHelp = `Edits apply in the order given. A VALUE is read by its field's type: a number, true, an enum's name, an RFC 3339
time, 1.5s, a string (with escapes if in quotes), a message as {...} in JSON or text format,
or a list as [...]. For bytes, end the path in .as(string) or .as(base64).`

func newEdit(con *console.Console) *cobra.Command {
	var o edit.Options
	in := feed.Options{PerFile: true, NeedsType: true}
	cmd := &cobra.Command{
		Use:        "edit [FILE...]",
		Short:      "Change fields in a message or a stream; every other byte stays",
		SuggestFor: []string{"set", "patch", "update", "redact"},
		Example: examples(`
			# Make a model's batch dimension symbolic, in place
			dynpb edit model.onnx -p onnx/ -t ModelProto -i \
			    --set 'graph.input[name == "x"].type.tensor_type.shape.dim[0].dim_param=N' \
			    --add 'metadata_props={key: "owner" value: "vision"}'

			# Compute from the old value, in many files; their comments and layout stay
			dynpb edit models/*/config.pbtxt -p model_config.proto -t ModelConfig -i --update 'max_batch_size=. * 2'

			# Remove every email from a stream, at any depth; first see what would go
			dynpb edit orders.tfrecord.gz -p shop.proto -t Order --clear ..email --dry-run
			dynpb edit orders.tfrecord.gz -p shop.proto -t Order --clear ..email -o clean.tfrecord.gz`),
		Long: valueHelp + ` --where chooses the records that change, and the others pass through.
The exit status is 1 if an edit matches nothing.`,
		Args: func(_ *cobra.Command, args []string) error {
			for _, arg := range args {
				if strings.Contains(arg, "=") && input.IsMissing(arg) {
					return console.Usagef("%s is no file. To set a field, write: --set %[1]s", arg)
				}
			}
			if len(args) > 1 && !o.Output.InPlace && !o.DryRun {
				return console.Usagef("%q is one argument too many: only -i and --dry-run take several files", args[1])
			}
			return nil
		},
		RunE: withReader(con, &in, func(r *feed.Reader, files []string) error { return edit.Run(r, o, files) }),
	}
	addEditFlags(cmd, &o)
	cmd.Flags().BoolVar(&o.DryRun, "dry-run", false, "list the changes as diff would, and write nothing")
	cmd.Flags().BoolVarP(&o.Output.InPlace, "in-place", "i", false, "replace each file, all at once")
	addOutputFlags(cmd, &o.Output)
	addInputFlags(cmd, &in)
	hideFlags(cmd, "skip-others")
	return cmd
}

// editFlag gathers the edits of all kinds in the order given.
type editFlag struct {
	verb  edit.Verb
	edits *[]edit.Edit
}

func (f editFlag) Set(arg string) error {
	*f.edits = append(*f.edits, edit.Edit{Verb: f.verb, Arg: arg})
	return nil
}
func (editFlag) String() string { return "" }
func (editFlag) Type() string   { return "stringArray" }

// addEditFlags adds the flags that edit and new share.
func addEditFlags(cmd *cobra.Command, o *edit.Options) {
	add := func(v edit.Verb, help string) { cmd.Flags().Var(editFlag{v, &o.Edits}, string(v), help) }
	add(edit.Set, "set each place at a path: `PATH=VALUE`")
	add(edit.SetFile, "set a string, bytes or a message from a file: `PATH=FILE`")
	add(edit.Add, "append to a list, or put an entry in a map: `PATH=VALUE`")
	add(edit.Insert, "put a new element before each at a path: `PATH=VALUE`")
	add(edit.Update, "replace each place at a path by what jq makes of it, or remove it for empty: `PATH=EXPR`")
	add(edit.Clear, "unset the field, or remove the element or entry, at a `PATH`")
	add(edit.Merge, "merge in the message in a `FILE`")
	cmd.Flags().BoolVar(&o.AllowNoMatch, "allow-no-match", false, "let an edit match nothing")
	cmd.Flags().BoolVar(&o.AllowPartial, "allow-partial", false, "let the edits leave a required field unset")
}
