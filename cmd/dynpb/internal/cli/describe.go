package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/jhump/protoreflect/v2/protoprint"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/schema"
)

func newDescribe(con *console.Console) *cobra.Command {
	var flags load.Options
	cmd := &cobra.Command{
		Use:        "describe [NAME]",
		Short:      "List a schema's types, or print one or a file as .proto source",
		SuggestFor: []string{"list", "ls", "types", "schema"},
		Example: examples(`
			# Every message, enum, service and extension, with its file
			dynpb describe -p onnx/

			# One of them with its comments and extensions, by its full name or the end of it
			dynpb describe OperatorSetIdProto -p onnx/

			# The source of a whole file, from a library that came without it
			dynpb describe onnx/onnx-ml.proto -p libonnx_proto.so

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
			if file := loaded.File(flags.Type); file != nil {
				return printFile(con.Text(), file)
			}
			found, err := loaded.Declaration(flags.Type)
			if err != nil {
				return err
			}
			declarations := []protoreflect.Descriptor{found}
			for _, extension := range loaded.Extensions(found) {
				declarations = append(declarations, extension)
			}
			return printDeclarations(con.Text(), declarations)
		},
	}
	addSchemaFlags(cmd, &flags)
	return cmd
}

func listDeclarations(out io.Writer, loaded *load.Schema) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	symbols := loaded.Symbols()
	slices.SortStableFunc(symbols, func(a, b schema.Symbol) int { return cmp.Compare(a.Name, b.Name) })
	for _, symbol := range symbols {
		fmt.Fprintf(table, "%s\t%s\t%s\n", symbol.Kind, symbol.Name, symbol.File)
	}
	return table.Flush()
}

func printFile(out io.Writer, file protoreflect.FileDescriptor) error {
	return new(protoprint.Printer).PrintProtoFile(file, out)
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
