package cli

import (
	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/view"
)

func newDu(con *console.Console) *cobra.Command {
	var o view.DuOptions
	in := feed.Options{FindsForm: true, ShowsMisfit: true, DiscardOnRead: true}
	cmd := &cobra.Command{
		Use:        "du [FILE...]",
		Short:      "Show which fields take the bytes, with or without a schema",
		SuggestFor: []string{"size", "sizes", "usage"},
		Example: examples(`
			# Why is this model so big?
			dynpb du model.onnx -p onnx/ -t ModelProto

			# Its ten largest elements, with their paths
			dynpb du model.onnx -p onnx/ -t ModelProto --largest 10

			# Summed over the records of many files, by field number
			dynpb du train-*.tfrecord.gz`),
		Long: `Sizes are those of the binary format, uncompressed, with tags and lengths. They are summed over the elements of
lists, over records and over files, and the parts add up to the whole.`,
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("largest") && o.Largest < 1 {
				return console.Usagef("--largest must be at least 1")
			}
			return nil
		},
		RunE: withReader(con, &in, func(r *feed.Reader, args []string) error {
			return view.Du(r, o, args)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.At, "at", "", "measure only the messages that this `PATH` matches")
	flags.IntVar(&o.Largest, "largest", 0, "list the `N` largest single elements instead")
	flags.BoolVar(&o.Full, "full", false, "list the parts below 1% too, and shorten no path")
	flags.BoolVar(&o.JSON, "json", false, "print the whole tree as JSON, or with --largest a line of JSON for each")
	addInputFlags(cmd, &in)
	return cmd
}
