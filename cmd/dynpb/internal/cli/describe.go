package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/jhump/protoreflect/v2/protoprint"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
)

func newDescribe(con *console.Console) *cobra.Command {
	var flags load.Options
	cmd := &cobra.Command{
		Use:        "describe [NAME]",
		Short:      "List a schema's types, or print one as .proto source",
		SuggestFor: []string{"list", "ls", "types", "schema"},
		Example: examples(`
			# Every message, enum, service and extension, with its file
			dynpb describe -p onnx/

			# One of them with its comments and extensions, by its full name or the end of it
			dynpb describe OperatorSetIdProto -p onnx/

			# What a running server offers
			dynpb describe --reflect localhost:50051 --plaintext`),
		Args: operands(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && flags.Type != "" {
				return console.Usagef("give the name once: as %s or with -t", args[0])
			}
			flags.Type = cmp.Or(append(args, flags.Type)...)
			flags.Comments = flags.Type != ""
			loaded, err := flags.Load(cmd.Context(), func(text string) { con.Warnf("%s", text) })
			if err != nil {
				return err
			}
			if flags.Type == "" {
				return listDeclarations(con.Text(), loaded)
			}
			found, err := loaded.Declaration(flags.Type)
			if err != nil {
				return err
			}
			return printDeclarations(con.Text(), append([]protoreflect.Descriptor{found}, loaded.Extensions(found)...))
		},
	}
	addSchemaFlags(cmd, &flags)
	return cmd
}

func listDeclarations(out io.Writer, loaded *load.Schema) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, d := range loaded.Declarations() {
		fmt.Fprintf(table, "%s\t%s\t%s\n", load.KindOf(d), d.FullName(), d.ParentFile().Path())
	}
	return table.Flush()
}

func printDeclarations(out io.Writer, declarations []protoreflect.Descriptor) error {
	printer := protoprint.Printer{OmitComments: protoprint.CommentsDetached}
	var parts []string
	for _, d := range declarations {
		source, err := printer.PrintProtoToString(d)
		if err != nil {
			return err
		}
		parts = append(parts, fmt.Sprintf("// %s, in %q\n\n%s", d.FullName(), d.ParentFile().Path(), source))
	}
	_, err := io.WriteString(out, strings.Join(parts, "\n"))
	return err
}
