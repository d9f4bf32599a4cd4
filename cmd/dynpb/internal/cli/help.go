package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mitchellh/go-wordwrap"
	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
)

// examples turns an indented raw string into the text of a command's examples.
func examples(text string) string {
	var out strings.Builder
	for line := range strings.Lines(strings.TrimSpace(text)) {
		line = strings.TrimLeft(line, "\t")
		if line != "\n" {
			out.WriteString("  ")
		}
		out.WriteString(line)
	}
	return out.String()
}

// printHelp lays a command's help out for the width of the terminal. The examples come
// first, since most readers need no more. It uses none of cobra's templates, which would
// keep the linker from dropping unused methods, and add megabytes to the program.
func printHelp(con *console.Console, cmd *cobra.Command) {
	width := helpWidth(con)
	wrap := func(text string) string {
		return wordwrap.WrapString(strings.Join(strings.Fields(text), " "), uint(width))
	}
	sections := []string{wrap(cmd.Short)}
	if cmd.HasExample() {
		sections = append(sections, "Examples:\n"+cmd.Example)
	}
	if cmd.HasAvailableSubCommands() {
		sections = append(sections, "Usage:\n  "+cmd.CommandPath()+" COMMAND [flags]")
	} else {
		sections = append(sections, "Usage:\n  "+cmd.UseLine())
	}
	if cmd.Long != "" {
		sections = append(sections, wrap(cmd.Long))
	}
	if cmd.HasAvailableSubCommands() {
		list := "Commands:"
		for _, sub := range cmd.Commands() {
			if sub.IsAvailableCommand() {
				list += fmt.Sprintf("\n  %-*s %s", sub.NamePadding(), sub.Name(), sub.Short)
			}
		}
		sections = append(sections, list)
	}
	sections = append(sections, flagSections(cmd, width)...)
	if cmd.Flags().Lookup("reflect") != nil {
		sections = append(sections, wrap(`For a schema from a gRPC server or a Confluent registry, see "dynpb help network".`))
	}
	fmt.Fprintln(con.Text(), strings.Join(sections, "\n\n"))
}

// helpWidth is that of the terminal, within what is good to read.
func helpWidth(con *console.Console) int {
	const widest, narrowest = 110, 60
	return max(min(cmp.Or(con.Columns(), widest), widest), narrowest)
}
