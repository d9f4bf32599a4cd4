package cli

import (
	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/edit"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
)

func newNew(con *console.Console) *cobra.Command {
	var (
		o  edit.Options
		in feed.Options
	)
	cmd := &cobra.Command{
		Use:        "new",
		Short:      "Build a message from nothing",
		SuggestFor: []string{"create", "build", "make"},
		Example: examples(`
			# A binary file
			dynpb new -p onnx/ -t OperatorSetIdProto --set domain=ai.onnx.ml --set version=3 -o opset.binpb

			# A request in a gRPC frame, as base64
			dynpb new -p shop.proto -t Order --set buyer.name=Al --add 'crates={label: "pears" mass: 12}' \
			    --to-framing grpc --to-encoding base64`),
		Long: valueHelp + " The output is binary unless a flag or its name says otherwise.",
		Args: operands(0, 0),
		RunE: withReader(con, &in, func(r *feed.Reader, _ []string) error { return edit.New(r, o) }),
	}
	addEditFlags(cmd, &o)
	addOutputFlags(cmd, &o.Output)
	addMessageFlags(cmd, &in)
	hideFlags(cmd, "secret", "insert", "clear")
	return cmd
}
