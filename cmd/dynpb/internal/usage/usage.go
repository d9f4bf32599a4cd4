// Package usage finds mistakes in the command line itself, and says what was
// probably meant.
package usage

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dynpb/dynpb/internal/strs"
)

// Errorf is a mistake in the command line itself, and points to the help.
func Errorf(cmd *cobra.Command, format string, args ...any) error {
	return fmt.Errorf("%w\n  See %s --help.", fmt.Errorf(format, args...), cmd.CommandPath()) //nolint:staticcheck,revive // advice is a sentence
}

// UnknownCommand refuses any argument of the root, which can only be a
// mistyped command.
func UnknownCommand(root *cobra.Command, args []string) error {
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
				return Errorf(root, "unknown command %q. Did you mean %q?", args[0], cmd.Name())
			}
		}
	}
	return Errorf(root, "unknown command %q%s", args[0], strs.DidYouMean(args[0], names))
}

// FlagError adds a suggestion to the complaint about a mistyped flag.
func FlagError(cmd *cobra.Command, err error) error {
	// The flags after a mistyped command are not the mistake.
	if args := cmd.Flags().Args(); !cmd.HasParent() && len(args) > 0 {
		return UnknownCommand(cmd, args)
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		// The words of a flag for the output are no slip for those of the input.
		output := strings.HasPrefix(invalid.GetFlag().Name, "to") && invalid.GetValue() != "csv"
		if meant := meantFlag(cmd, invalid.GetValue()); meant != "" && !output {
			return Errorf(cmd, "--%s does not take %q. Did you mean %s?", invalid.GetFlag().Name, invalid.GetValue(), meant)
		}
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return Errorf(cmd, "%w", err)
	}
	name := unknown.GetSpecifiedName()
	if meant := meantFlag(cmd, name); meant != "" {
		return Errorf(cmd, "unknown flag --%s. Did you mean %s?", name, meant)
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, flag.Name)
		}
	})
	// The dashes are no part of the likeness.
	return Errorf(cmd, "unknown flag --%s%s", name, strings.ReplaceAll(strs.DidYouMean(name, names), ` "`, ` "--`))
}

// synonyms are words that people try for a flag or for its value, and what does that job.
var synonyms = map[string]string{
	"base64": "--encoding base64", "hex": "--encoding hex",
	"delimited": "--framing delimited", "tfrecord": "--framing tfrecord", "grpc": "--framing grpc", "confluent": "--framing confluent",
	"delete": "--clear", "remove": "--clear", "unset": "--clear", "append": "--add",
	"top": "--largest", "filter": "--where", "json": "--to json", "csv": "--column",
}

// meantFlag returns the flag that does what the word suggests, or "".
func meantFlag(cmd *cobra.Command, word string) string {
	flag := synonyms[word]
	name, _, _ := strings.Cut(strings.TrimPrefix(flag, "--"), " ")
	switch {
	case cmd.Flags().Lookup(name) != nil:
		return strconv.Quote(flag)
	case name == "column":
		return `"dynpb get --column"`
	case word == "path":
		return `"dynpb get PATH"`
	}
	return ""
}

// SingleDash refuses a long flag with one dash, which would be taken for a
// short flag and its value: -type for -t ype.
func SingleDash(root *cobra.Command, args []string) error {
	cmd, _, err := root.Find(args)
	for _, arg := range args {
		if err != nil || arg == "--" {
			break
		}
		name, _, _ := strings.Cut(arg, "=")
		if name, ok := strings.CutPrefix(name, "-"); ok && cmd.Flags().Lookup(name) != nil {
			return Errorf(cmd, "-%s needs two dashes: --%[1]s", name)
		}
	}
	return nil //nolint:nilerr // running the command reports err
}
