package cli

import (
	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/check"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
)

func newCheck(con *console.Console) *cobra.Command {
	var in feed.Options
	cmd := &cobra.Command{
		Use:        "check [FILE...]",
		Short:      "Report damage, missing required fields, unknown fields and unresolved Any",
		SuggestFor: []string{"validate", "verify", "lint"},
		Example: examples(`
			# Is the schema as new as the file?
			dynpb check model.onnx -p onnx/ -t ModelProto

			# Verify the checksums and contents of many streams
			dynpb check train-*.tfrecord.gz -p tensorflow/ -t Example`),
		Long: `Each kind of problem is listed once a file, with its count and its first place. The exit status is 1 if there is any.
With no schema, it checks the framing, the checksums and that each record is a message.`,
		RunE: withReader(con, &in, check.Run),
	}
	addInputFlags(cmd, &in)
	hideFlags(cmd, "salvage", "secret")
	// The sound part of a damaged message may have problems of its own.
	in.Salvage, in.DiscardOnRead, in.ShowsMisfit = true, true, true
	in.ExactEnums = true // other programs may refuse what the other commands take
	return cmd
}
