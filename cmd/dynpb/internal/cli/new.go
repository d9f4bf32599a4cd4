package cli

import (
	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/edit"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
)

func newNew(con *console.Console) *cobra.Command {
	var (
		o     edit.Options
		in    feed.Options
		start edit.Start
	)
	cmd := &cobra.Command{
		Use:        "new",
		Short:      "Build a message from nothing, or from an example",
		SuggestFor: []string{"create", "build", "make"},
		Example: examples(`
			# A binary file
			dynpb new -p onnx/ -t OperatorSetIdProto --set domain=ai.onnx.ml --set version=3 -o opset.binpb

			# Every field with a plausible value, to edit by hand
			dynpb new -p shop.proto -t Order --example --proto-names -o order.yaml

			# Varied records for a test, which are the same each time
			dynpb new -p shop.proto -t Order --example --count 1000 --seed 7 -o fixtures.jsonl

			# A request in a gRPC frame, as base64
			dynpb new -p shop.proto -t Order --set buyer.name=Al --add 'crates={label: "pears" mass: 12}' \
			    --to-framing grpc --to-encoding base64`),
		Long: valueHelp + " The output is binary unless a flag or its name says otherwise.",
		Args: operands(0, 0),
	}
	cmd.RunE = withReader(con, &in, func(r *feed.Reader, _ []string) error {
		start.Varied = cmd.Flags().Changed("count") || cmd.Flags().Changed("seed")
		return edit.New(r, o, start)
	})
	cmd.Flags().BoolVar(&start.Example, "example", false, "start with a plausible value in every field")
	cmd.Flags().Int64Var(&start.Count, "count", 1, "write `N` varied examples")
	cmd.Flags().Uint64Var(&start.Seed, "seed", 0, "draw other varied examples; the same `N` gives the same records")
	addEditFlags(cmd, &o)
	addOutputFlags(cmd, &o.Output)
	addMessageFlags(cmd, &in)
	hideFlags(cmd, "secret", "discard-comments")
	return cmd
}
