package cli

import (
	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/view"
)

func newGuess(con *console.Console) *cobra.Command {
	var o view.Options
	in := feed.Options{RanksTypes: true, FindsForm: true}
	cmd := &cobra.Command{
		Use:        "guess [FILE]",
		Short:      "Rank the schema's types by how well the data fits them",
		SuggestFor: []string{"detect", "identify", "type", "which"},
		Example: examples(`
			# What is this file?
			dynpb guess export.meta -p tensorflow/

			# And this payload from a log?
			echo CgVwZWFycxAM | dynpb guess --encoding base64 -p protos/`),
		Long: `Each line has a rank, a type and its evidence; types that the data cannot tell apart share a rank, marked =.
The exit status is 1 unless one type clearly wins. That is the type which the other commands, except edit, use without -t.`,
		Args: operands(0, 1),
		RunE: withReader(con, &in, func(r *feed.Reader, args []string) error {
			return view.Guess(r, o, args)
		}),
	}
	cmd.Flags().BoolVar(&o.Full, "full", false, "list every type that explains any of the data")
	cmd.Flags().BoolVar(&o.JSON, "json", false, "print each type as a line of JSON")
	addInputFlags(cmd, &in)
	// These need a type, or go past the first records, which are all that is read.
	unfit := []string{"type", "where", "limit", "skip", "sample", "seed", "skip-others"}
	hideFlags(cmd, append(unfit, "keep-unknown")...)
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		for _, name := range unfit {
			if cmd.Flags().Changed(name) {
				return console.Usagef("guess finds the type from the first records, so it takes no --%s", name)
			}
		}
		return nil
	}
	return cmd
}
