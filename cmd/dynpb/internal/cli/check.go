package cli

import (
	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/check"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
)

func newCheck(con *console.Console) *cobra.Command {
	var (
		in   feed.Options
		next feed.Next
	)
	cmd := &cobra.Command{
		Use:        "check [FILE...]",
		Short:      "Report what is wrong with the data, or what a new schema would do to it",
		SuggestFor: []string{"validate", "verify", "lint"},
		Example: examples(`
			# Is the schema as new as the file?
			dynpb check model.onnx -p onnx/ -t ModelProto

			# Verify the checksums and contents of many streams
			dynpb check train-*.tfrecord.gz -p tensorflow/ -t Example

			# Which values would a new schema lose or alter?
			dynpb check model.onnx -p onnx/ -t ModelProto --against onnx-next/`),
		Long: `It finds damage, missing required fields, unknown fields, numbers too wide for their fields and unresolved Any.
Each kind of problem is listed once a file, with its count and its first place. The exit status is 1 if there is any.
With no schema, it checks the framing, the checksums and that each record is a message.`,
		RunE: withReader(con, &in, func(r *feed.Reader, files []string) error {
			if next.Type != "" && len(next.Protos) == 0 {
				return console.Usagef("--to-type is for --against")
			}
			r.Schema.KeepApartFrom(next.Protos)
			return check.Run(r, next, files)
		}),
	}
	cmd.Flags().StringArrayVar(&next.Protos, "against", nil, "list the values that the schema at this `PATH` would lose or alter; repeatable")
	cmd.Flags().StringVar(&next.Type, "to-type", "", "with --against: the type's `NAME` there, if it has changed")
	addInputFlags(cmd, &in)
	hideFlags(cmd, "salvage")
	// The sound part of a damaged message may have problems of its own.
	in.Salvage, in.DiscardOnRead, in.ShowsMisfit = true, true, true
	in.ExactEnums = true // other programs may refuse what the other commands take
	return cmd
}
