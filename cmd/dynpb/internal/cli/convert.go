package cli

import (
	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/convert"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
)

func newConvert(con *console.Console) *cobra.Command {
	var (
		in  feed.Options
		out output.Options
	)
	cmd := &cobra.Command{
		Use:        "convert [FILE...]",
		Short:      "Change the format, framing or compression of messages",
		SuggestFor: []string{"decode", "encode", "cat"},
		Example: examples(`
			# Binary to JSON, and back
			dynpb convert model.onnx -p onnx/ -t ModelProto -o model.json
			dynpb convert model.json -p onnx/ -t ModelProto -o model.onnx

			# The first ten records of a compressed TFRecord, as JSON Lines
			dynpb convert train.tfrecord.gz -p tensorflow/ -t Example --to json --limit 10

			# A Kafka value pasted from a log
			echo AAAAACkACgVwZWFycxAM | dynpb convert -p yard.proto --encoding base64 --framing confluent --to text`),
		Long: `With no file, or "-", the input is standard input. The output's form follows the flags, else its name, else
the input. A field that the output cannot hold stops the command, unless --discard-unknown is given.
From binary to binary, no schema is needed.`,
		RunE: withReader(con, &in, func(r *feed.Reader, files []string) error {
			return convert.Run(r, out, files)
		}),
	}
	addOutputFlags(cmd, &out)
	addInputFlags(cmd, &in)
	hideFlags(cmd, "secret")
	return cmd
}
