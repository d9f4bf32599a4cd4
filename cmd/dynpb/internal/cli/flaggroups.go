package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
)

// flagGroups are the headings in a command's help. The flags that none lists are the command's own, and come first.
var flagGroups = []struct{ heading, names string }{
	{"Schema", "proto import-path type secret"},
	{"Input", "from framing encoding decompress skip-bytes force"},
	{"Choosing records", "where limit skip sample seed skip-others"},
	{"Output", "output in-place to to-framing compress to-encoding schema-id canonical discard-comments"},
	{"JSON", "pretty proto-names emit-defaults emit-nulls enum-numbers int64-numbers hex allow-unresolved"},
	{"Unknown and damaged data", "discard-unknown keep-unknown skip-damaged salvage max-size max-depth"},
}

// isNetworkFlag reports whether a flag is about a server or a registry. Those have a topic of help to themselves.
func isNetworkFlag(cmd *cobra.Command, name string) bool {
	if name == "schema-id" {
		return cmd.Flags().Lookup("to-framing") == nil // or else it is also for the output
	}
	return name == "plaintext" || name == "subject" || strings.HasPrefix(name, "reflect") || strings.HasPrefix(name, "schema-registry") || strings.HasPrefix(name, "tls-")
}

// flagSections lists a command's flags under their headings.
func flagSections(cmd *cobra.Command, width int) (sections []string) {
	headingOf := func(name string) string {
		if isNetworkFlag(cmd, name) {
			return ""
		}
		if name == "seed" && cmd.Flags().Lookup("sample") == nil { // it is that of --example
			return "Flags"
		}
		for _, group := range flagGroups {
			if slices.Contains(strings.Fields(group.names), name) {
				return group.heading
			}
		}
		return "Flags"
	}
	headings := []string{"Flags"}
	for _, group := range flagGroups {
		headings = append(headings, group.heading)
	}
	for _, heading := range headings {
		if list := listFlags(cmd, width, func(name string) bool { return headingOf(name) == heading }); list != "" {
			sections = append(sections, heading+":\n"+list)
		}
	}
	return sections
}

func listFlags(cmd *cobra.Command, width int, isWanted func(name string) bool) string {
	wanted := pflag.FlagSet{}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "help" && isWanted(flag.Name) {
			wanted.AddFlag(flag)
		}
	})
	return strings.TrimRight(wanted.FlagUsagesWrapped(width), " \n")
}

// hideFlags leaves out of a command's help the shared flags that mean nothing to it.
func hideFlags(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		cmd.Flags().Lookup(name).Hidden = true
	}
}

// newNetworkHelp is a topic of help, and no command.
func newNetworkHelp(con *console.Console) *cobra.Command {
	cmd := &cobra.Command{Use: "network", Short: "Schemas from a gRPC server or a Confluent registry"}
	cmd.SetHelpFunc(func(*cobra.Command, []string) {
		model := new(cobra.Command)
		model.Flags().SortFlags = false
		addSchemaFlags(model, new(load.Options))
		list := listFlags(model, helpWidth(con), func(name string) bool { return isNetworkFlag(model, name) })
		fmt.Fprintf(con.Text(), "Every command that takes -p also takes these.\n\n%s\n", list)
	})
	return cmd
}
