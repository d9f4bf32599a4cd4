package cli

import (
	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/view"
)

func newInfer(con *console.Console) *cobra.Command {
	var allowReordering bool
	in := feed.Options{GuessOnce: true, ShowsMisfit: true}
	cmd := &cobra.Command{
		Use:        "infer [FILE...]",
		Short:      "Print a .proto file that fits the samples",
		SuggestFor: []string{"reverse", "recover", "typedef"},
		Example: examples(`
			# A schema for a payload from a log
			echo CgVwZWFycxAM | dynpb infer --encoding base64

			# One for all the records of a stream
			dynpb infer train.tfrecord.gz

			# What a schema knows, and the fields that it lacks
			dynpb infer model.onnx -p onnx/ -t ModelProto`),
		Long: `The samples' type comes first, and with no schema it is named Message. Each field's comment says how often it was
seen, with an example and any doubt. A wrong guess loses no data: what is in doubt is declared as bytes.`,
		RunE: withReader(con, &in, func(r *feed.Reader, args []string) error { return view.Infer(r, allowReordering, args) }),
	}
	cmd.Flags().BoolVar(&allowReordering, "allow-reordering", false, "declare a message, not bytes, even where JSON would put its fields in another order")
	addInputFlags(cmd, &in)
	hideFlags(cmd, "discard-unknown")
	return cmd
}
