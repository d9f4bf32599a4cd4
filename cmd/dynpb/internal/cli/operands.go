package cli

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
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

// onlyFiles adds advice if a command's first operand is no file, and unlike the
// next, so that it may have been meant as a path.
func onlyFiles(command string, operands []string, err error) error {
	e, ok := errors.AsType[*input.Error](err)
	if ok && len(operands) > 1 && e.Name == operands[0] && errors.Is(err, fs.ErrNotExist) && filepath.Ext(e.Name) != filepath.Ext(operands[1]) {
		e.Advice = command + " takes files, and no path. For one part of a message, give --at PATH"
	}
	return err
}
