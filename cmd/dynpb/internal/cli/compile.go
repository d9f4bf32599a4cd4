package cli

import (
	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/convert"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
)

func newCompile(con *console.Console) *cobra.Command {
	var (
		in                       = feed.Options{MaxDepth: feed.DepthLimit}
		out                      output.Options
		lenient, discardComments bool
	)
	cmd := &cobra.Command{
		Use:        "compile",
		Short:      "Write the schema as one descriptor set",
		SuggestFor: []string{"build", "descriptor"},
		Example: examples(`
			# One file that loads at once, in dynpb, protoc or grpcurl
			dynpb compile -p tensorflow/ -o tensorflow.binpb

			# Keep a running server's schema
			dynpb compile --reflect api.example.com:443 -o api.binpb

			# Show every fault, and fail if there is one
			dynpb compile -p protos/ >/dev/null`),
		Long: "The set holds every import. With -t, it holds only that type's file and its imports.\n-p takes it in any format, plain or compressed.",
		Args: operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			in.Schema.Strict, in.Schema.Comments = !lenient, !discardComments
			return convert.Compile(feed.NewReader(cmd.Context(), con, in), out)
		},
	}
	cmd.Flags().StringVarP(&out.Name, "output", "o", "", "write to this `FILE`, whose name may set the format and compression")
	addChoice(cmd, &out.Format, "to", form.Formats, "the output's format")
	cmd.Flags().BoolVar(&lenient, "lenient", false, "leave out the files and the options that do not load, instead of failing")
	cmd.Flags().BoolVar(&discardComments, "discard-comments", false, "leave out comments and source positions")
	cmd.Flags().BoolVar(&in.DiscardUnknown, "discard-unknown", false, "leave no trace of the options that did not load, so that JSON or text can hold the set")
	addSchemaFlags(cmd, &in.Schema)
	return cmd
}
