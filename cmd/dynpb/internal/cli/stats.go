package cli

import (
	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/view"
)

func newStats(con *console.Console) *cobra.Command {
	var (
		o  view.Options
		to form.Choice[form.Format]
	)
	in := feed.Options{FindsForm: true, DiscardOnRead: true}
	cmd := &cobra.Command{
		Use:        "stats [FILE...]",
		Short:      "Profile the data: how often each field is set, and what its values are like",
		SuggestFor: []string{"profile", "summary", "summarize", "histogram"},
		Example: examples(`
			# What is in this training set?
			dynpb stats train-*.tfrecord.gz -p tensorflow/ -t Example

			# The nodes of one model
			dynpb stats model.onnx -p onnx/ -t ModelProto --at graph.node

			# A line of JSON for each path
			dynpb stats train.tfrecord.gz -p tensorflow/ -t Example --to json`),
		Long: `The figures are summed over the elements of lists, over records and over files. They are exact unless they are
marked with ~. Secret fields are counted, and their values are never shown.`,
		RunE: withReader(con, &in, func(r *feed.Reader, args []string) error {
			o.JSON = to.Given && to.Value == form.JSON
			return view.Stats(r, o, args)
		}),
	}
	cmd.Flags().StringVar(&o.At, "at", "", "profile only what this `PATH` matches")
	addChoice(cmd, &to, "to", []form.Format{form.Text, form.JSON}, "print for people, or a line of JSON for each path")
	addInputFlags(cmd, &in)
	return cmd
}
