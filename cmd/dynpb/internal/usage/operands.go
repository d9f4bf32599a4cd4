package usage

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
)

// Operands checks that a command has from least to most arguments, or any
// number from least if most is negative.
func Operands(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return Errorf(cmd, "too few arguments for: dynpb %s", cmd.Use)
		case most >= 0 && len(args) > most:
			return Errorf(cmd, "%q is one argument too many for: dynpb %s", args[most], cmd.Use)
		}
		return nil
	}
}

// IsFile reports whether an operand names a regular file.
func IsFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// IsMissing reports whether an operand names neither a file nor standard input.
func IsMissing(name string) bool {
	_, err := os.Stat(name)
	return errors.Is(err, fs.ErrNotExist) && name != input.Stdin
}

// OnlyFiles adds advice if a command's first operand is no file, and unlike the
// next, so that it may have been meant as a path.
func OnlyFiles(command string, operands []string, err error) error {
	e, ok := errors.AsType[*input.Error](err)
	if ok && len(operands) > 1 && e.Name == operands[0] && errors.Is(err, fs.ErrNotExist) && filepath.Ext(e.Name) != filepath.Ext(operands[1]) {
		e.Advice = command + " takes files, and no path. For one part of a message: dynpb get PATH FILE"
	}
	return err
}

// IsAmong reports whether name is a regular file that one of the operands names too.
func IsAmong(name string, operands []string) bool {
	file, err := os.Stat(name)
	return err == nil && file.Mode().IsRegular() && slices.ContainsFunc(operands, func(operand string) bool {
		other, err := os.Stat(operand)
		return err == nil && os.SameFile(file, other)
	})
}
