package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file finds mistakes in the command line itself, and says what was probably meant.

// unknownCommand refuses any argument of the root, which can only be a
// mistyped command.
func unknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	names := []string{"--version"}
	for _, cmd := range root.Commands() {
		if cmd.IsAvailableCommand() {
			names = append(names, cmd.Name())
		}
		for _, synonym := range cmd.SuggestFor {
			if strings.EqualFold(synonym, args[0]) {
				return console.Usagef("unknown command %q. Did you mean %q?", args[0], cmd.Name())
			}
		}
	}
	return console.Usagef("unknown command %q%s", args[0], strs.DidYouMean(args[0], names))
}

// flagError adds a suggestion to the complaint about a mistyped flag.
func flagError(cmd *cobra.Command, err error) error {
	// The flags after a mistyped command are not the mistake.
	if args := cmd.Flags().Args(); !cmd.HasParent() && len(args) > 0 {
		return unknownCommand(cmd, args)
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return console.Usagef("%w", err)
	}
	name := unknown.GetSpecifiedName()
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, flag.Name)
		}
	})
	// The dashes are no part of the likeness.
	return console.Usagef("unknown flag --%s%s", name, strings.ReplaceAll(strs.DidYouMean(name, names), ` "`, ` "--`))
}

// singleDash refuses a long flag with one dash, which would be taken for a
// short flag and its value: -type for -t ype.
func singleDash(cmd *cobra.Command, args []string) error {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		name, _, _ := strings.Cut(arg, "=")
		if name, ok := strings.CutPrefix(name, "-"); ok && cmd.Flags().Lookup(name) != nil {
			return console.Usagef("-%s needs two dashes: --%[1]s", name)
		}
	}
	return nil
}
