package cli

import (
	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/edit"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/usage"
	"github.com/dynpb/dynpb/dynamic"
)

type newCommand struct {
	reader feed.Reader
	script edit.Script
	writer output.Writer
}

func newNew(con *console.Console) *cobra.Command {
	var c newCommand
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
		Args: usage.Operands(0, 0),
		RunE: func(*cobra.Command, []string) error { return c.writer.Finish(c.run()) },
	}
	c.script.Register(&c.reader, &c.writer.Options, cmd)
	c.writer.Register(&c.reader, cmd)
	c.reader.RegisterSchema(con, cmd)
	return cmd
}

func (c *newCommand) run() error {
	r, w := &c.reader, &c.writer
	typ, err := r.NamedType()
	if err != nil {
		return err
	}
	warn := func(w console.Warning) { r.Console.WarnOncef(w.Format, w.Args...) }
	made, err := c.script.Apply(typ.NewBuilder(), warn, true)
	if err != nil {
		return err
	}
	c.script.Note(made)
	if err := c.script.CheckMatches(); err != nil {
		return err
	}
	if missing := made.Message.MissingRequired(); len(missing) > 0 {
		r.Console.Warnf("%s", console.MissingRequired(missing))
	}
	if err := w.Open(form.Form{Format: dynamic.Binary}, true); err != nil {
		return err
	}
	return w.Out.Put(w.Out, output.Item{Message: made.Message, Options: w.EncodeOptions(output.JSONStyle{Pretty: w.ForPeople()})})
}
