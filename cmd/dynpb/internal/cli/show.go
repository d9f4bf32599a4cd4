package cli

import (
	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/view"
)

func newShow(con *console.Console) *cobra.Command {
	var o view.Options
	in := feed.Options{FindsForm: true, ShowsMisfit: true, DiscardOnRead: true}
	cmd := &cobra.Command{
		Use:        "show [FILE...]",
		Short:      "Print a message for people, with or without its schema",
		SuggestFor: []string{"cat", "print", "view", "dump", "decode", "inspect"},
		Example: examples(`
			# A model of any size, in a few screens
			dynpb show model.onnx -p onnx/ -t ModelProto

			# One part of it, in more detail
			dynpb show model.onnx -p onnx/ -t ModelProto --at 'graph.node[0]'

			# With no schema, by field number
			echo CgVwZWFycxAM | dynpb show --encoding base64

			# All of the first two records of a stream
			dynpb show train.tfrecord.gz -p tensorflow/ -t Example --limit 2 --full`),
		Long: `Long lists and values are shortened, each with a count of what is hidden, and fields marked debug_redact are
masked. The layout is for people and may change: programs should use get or convert.`,
		RunE: withReader(con, &in, func(r *feed.Reader, args []string) error {
			return view.Show(r, o, args)
		}),
	}
	cmd.Flags().StringVar(&o.At, "at", "", "show only what this `PATH` matches")
	cmd.Flags().BoolVar(&o.Full, "full", false, "shorten and mask nothing")
	addInputFlags(cmd, &in)
	return cmd
}
