package cli

import (
	"cmp"
	"strings"

	"github.com/mitchellh/go-wordwrap"
	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
)

// helpTemplate puts the examples first, since most readers need no more.
const helpTemplate = `{{wrap .Short}}
{{if .HasExample}}
Examples:
{{.Example}}
{{end}}
Usage:
  {{if .HasAvailableSubCommands}}{{.CommandPath}} COMMAND [flags]{{else}}{{.UseLine}}{{end}}
{{with .Long}}
{{wrap .}}
{{end}}{{if .HasAvailableSubCommands}}
Commands:{{range .Commands}}{{if .IsAvailableCommand}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}
{{end}}{{if .HasAvailableFlags}}
Flags:
{{.Flags.FlagUsagesWrapped width | trimTrailingWhitespaces}}
{{end}}`

// examples turns an indented raw string into the text of a command's examples.
func examples(text string) string {
	var out strings.Builder
	for line := range strings.Lines(strings.TrimSpace(text)) {
		if line = strings.TrimLeft(line, "\t"); line != "\n" {
			out.WriteString("  ")
		}
		out.WriteString(line)
	}
	return out.String()
}

// setHelp lays the help out for the width of the terminal.
func setHelp(root *cobra.Command, con *console.Console) {
	const widest, narrowest = 110, 60
	width := max(min(cmp.Or(con.Columns(), widest), widest), narrowest)
	cobra.AddTemplateFunc("width", func() int { return width })
	cobra.AddTemplateFunc("wrap", func(text string) string {
		return wordwrap.WrapString(strings.Join(strings.Fields(text), " "), uint(width))
	})
	root.SetHelpTemplate(helpTemplate)
}
