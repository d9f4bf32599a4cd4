package cli

import (
	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/get"
)

func newGet(con *console.Console) *cobra.Command {
	var (
		o  get.Options
		in feed.Options
	)
	cmd := &cobra.Command{
		Use:        "get PATH [FILE...]",
		Short:      "Print the values at a path, as JSON, raw, a table or messages",
		SuggestFor: []string{"query", "select", "grep", "extract"},
		Example: examples(`
			# The name of each convolution
			dynpb get -r 'graph.node[op_type == "Conv"].name' model.onnx -p onnx/ -t ModelProto

			# Every email field, at any depth, and where each is
			dynpb get ..email orders.bin -p shop.proto -t Order --framing delimited
			dynpb get ..email orders.bin -p shop.proto -t Order --framing delimited --paths

			# One tensor, as a message of its own
			dynpb get 'graph.initializer[0]' model.onnx -p onnx/ -t ModelProto -o tensor.binpb

			# Every feature of a tf.Example as a column of CSV
			dynpb get . train.tfrecord -p tensorflow/ -t Example -r --column '*=features.feature[*]..value[0]'

			# TensorBoard's losses as CSV
			dynpb get 'summary.value[tag == "loss"]' run.tfevents -p tensorflow/ -t Event \
			    --column 'step=$.step' --column 'loss=tensor.tensor_content.as(float32)[0]'

			# How many nodes each operator has
			dynpb get -r 'graph.node[*].op_type' model.onnx -p onnx/ -t ModelProto | sort | uniq -c

			# The least and the greatest value of a feature, with jq
			dynpb get 'features.feature["age"]..value[*]' train.tfrecord -p tensorflow/ -t Example --slurp --jq 'min, max'

			# With no schema, by field number
			dynpb get '7.1[*].4' model.onnx`),
		Long: `A path has fields (a.b), elements (a[0], a["key"]), all of them (a[*]), filters (a[n > 1]), searches (..name)
and payloads (a.as(Type)); "." is the whole message, and "dynpb help paths" has the rest. The exit status is 1 if nothing matches.`,
		Args:   operands(1, -1),
		PreRun: func(cmd *cobra.Command, _ []string) { o.JQ.Given = cmd.Flags().Changed("jq") },
		RunE: withReader(con, &in, func(r *feed.Reader, args []string) error {
			return get.Run(r, o, args[0], args[1:])
		}),
	}
	flags := cmd.Flags()
	flags.BoolVarP(&o.Raw, "raw", "r", false, "print strings and bytes as they are, not as JSON")
	flags.BoolVarP(&o.Join, "join", "j", false, "like -r, with no newline after each value")
	flags.BoolVar(&o.Count, "count", false, "print the number of matches, or of the elements of a list or a map")
	flags.BoolVar(&o.Paths, "paths", false, "print the path of each match")
	flags.StringArrayVar(&o.Columns, "column", nil, "print CSV, or JSON with --to json, with a column for this `PATH` from each match; also NAME=PATH, "+
		"^.PATH from the message above, $.PATH from the record, len(), has(), which(), @index, @key, and *=MAP[*] for a column for each key; repeatable")
	flags.BoolVar(&o.Spreadsheet, "spreadsheet", false, "put ' before the text in a table that a spreadsheet would run as a formula")
	flags.StringVar(&o.JQ.Value, "jq", "", "print what this jq `EXPR` makes of each match, or of each row")
	flags.BoolVar(&o.Slurp, "slurp", false, "give jq one array of all the matches or rows")
	addOutputFlags(cmd, &o.Output)
	addInputFlags(cmd, &in)
	hideFlags(cmd, "discard-comments")
	return cmd
}
