package view

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/schema"
)

// Describe prints the file or the declaration of a name as .proto source, or with no name lists all.
func Describe(out io.Writer, loaded *load.Schema, name string) error {
	if name == "" {
		return listDeclarations(out, loaded)
	}
	if strings.HasSuffix(name, ".proto") {
		return printFile(out, loaded, name)
	}
	found, err := loaded.Declaration(name)
	if err != nil {
		return err
	}
	declarations := []protoreflect.Descriptor{found}
	for _, extension := range loaded.Extensions(found) {
		declarations = append(declarations, extension)
	}
	return printDeclarations(out, loaded, declarations)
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

func printFile(out io.Writer, loaded *load.Schema, path string) error {
	file, err := loaded.File(path)
	if err != nil {
		return err
	}
	source, err := loaded.Source(file)
	if err == nil {
		_, err = io.WriteString(out, source)
	}
	return err
}

func printDeclarations(out io.Writer, loaded *load.Schema, declarations []protoreflect.Descriptor) error {
	var parts []string
	for _, d := range declarations {
		source, err := loaded.Source(d)
		if err != nil {
			return err
		}
		parts = append(parts, fmt.Sprintf("// %s, in %q\n\n%s", d.FullName(), d.ParentFile().Path(), source))
	}
	_, err := io.WriteString(out, strings.Join(parts, "\n"))
	return err
}
