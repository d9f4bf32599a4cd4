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
		to  convert.Target
	)
	cmd := &cobra.Command{
		Use:        "convert [FILE...]",
		Short:      "Change the format, framing, compression or schema of messages",
		SuggestFor: []string{"decode", "encode", "cat"},
		Example: examples(`
			# Binary to JSON, and back
			dynpb convert model.onnx -p onnx/ -t ModelProto -o model.json
			dynpb convert model.json -p onnx/ -t ModelProto -o model.onnx

			# The first ten records of a compressed TFRecord, as JSON Lines
			dynpb convert train.tfrecord.gz -p tensorflow/ -t Example --to json --limit 10

			# To the next version of the schema, by field name
			dynpb convert model.onnx -p onnx/ -t ModelProto --to-proto onnx-next/ -o next.onnx

			# A Kafka value pasted from a log
			echo AAAAACkACgVwZWFycxAM | dynpb convert -p yard.proto --encoding base64 --framing confluent --to text`),
		Long: `With no file, or "-", the input is standard input. The output's form follows the flags, else its name, else
the input. A field that the output cannot hold stops the command, unless --discard-unknown is given.
From binary to binary, no schema is needed.`,
		RunE: withReader(con, &in, func(r *feed.Reader, files []string) error {
			r.Schema.KeepApartFrom(to.Protos)
			return convert.Run(r, out, to, files)
		}),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&to.Protos, "to-proto", nil, "move the messages to the schema at this `PATH`, by field name; repeatable")
	flags.StringVar(&to.Type, "to-type", "", "move the messages to the type with this `NAME`")
	flags.StringArrayVar(&to.Renames, "rename", nil, "move a field or an enum's value to another name, as `OLD=NEW`; OLD= drops it; repeatable")
	flags.BoolVar(&to.AllowRounding, "allow-rounding", false, "let the move round a number to the nearest float")
	flags.BoolVar(&to.AllowPartial, "allow-partial", false, "let the move leave a required field unset")
	addOutputFlags(cmd, &out)
	addInputFlags(cmd, &in)
	return cmd
}
