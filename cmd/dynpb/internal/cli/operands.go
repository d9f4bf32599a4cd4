package cli

import (
	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
)

// operands checks that a command has from minArgs to maxArgs arguments, or any
// number from minArgs if maxArgs is negative.
func operands(minArgs, maxArgs int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < minArgs:
			return console.Usagef("too few arguments for: dynpb %s", cmd.Use)
		case maxArgs >= 0 && len(args) > maxArgs:
			return console.Usagef("%q is one argument too many for: dynpb %s", args[maxArgs], cmd.Use)
		}
		return nil
	}
}
