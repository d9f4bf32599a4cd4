package view

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/jhump/protoreflect/v2/protoprint"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/schema"
)

// Describe prints the file or the declaration of a name as .proto source, or with no name lists all.
func Describe(out io.Writer, loaded *load.Schema, name string) error {
	if name == "" {
		return listDeclarations(out, loaded)
	}
	if file := loaded.File(name); file != nil {
		return new(protoprint.Printer).PrintProtoFile(file, out)
	}
	found, err := loaded.Declaration(name)
	if err != nil {
		return err
	}
	declarations := []protoreflect.Descriptor{found}
	for _, extension := range loaded.Extensions(found) {
		declarations = append(declarations, extension)
	}
	return printDeclarations(out, declarations)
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
