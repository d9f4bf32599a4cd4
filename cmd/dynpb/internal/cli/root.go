// Package cli is the dynpb command line: one file a command, each of which
// joins its flags to the machinery in the sibling packages.
package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
)

// commands are listed in the order in which help shows them.
var commands = []func(*console.Console) *cobra.Command{
	newShow,
	newGet,
	newEdit,
	newNew,
	newConvert,
	newCheck,
	newDiff,
	newDu,
	newStats,
	newGuess,
	newInfer,
	newDescribe,
	newCompile,
	newCompletion,
	newPathsHelp,
	newNetworkHelp,
}

// Main runs the command line args and returns the exit status. An empty
// version stands for the one that Go recorded in the binary.
func Main(version string, args []string) int {
	con := console.New(os.Stdin, os.Stdout, os.Stderr)
	root := newRoot(con, version)
	root.SetArgs(args)
	cmd, _, _ := root.Find(args) // running the command reports an error
	con.Page()
	err := singleDash(cmd, args)
	if err == nil {
		err = root.Execute()
	}
	if _, ok := errors.AsType[console.UsageError](err); ok {
		err = fmt.Errorf("%w\n  See %s --help.", err, cmd.CommandPath()) //nolint:staticcheck,revive // advice is a sentence
	}
	status := console.Report(con, err)
	if err := con.Close(); err != nil {
		return console.Report(con, err)
	}
	return status
}

func newRoot(con *console.Console, version string) *cobra.Command {
	cobra.EnableCommandSorting = false
	var wantsVersion bool
	root := &cobra.Command{
		Use:   "dynpb",
		Short: "Read, edit, convert and compare any protobuf message, from .proto files",
		Example: examples(`
			# Look at a file, with or without its schema
			dynpb show model.onnx -p onnx/ -t ModelProto

			# Pick values out of it
			dynpb get 'graph.node[op_type == "Conv"].name' model.onnx -p onnx/ -t ModelProto

			# Change one field and keep every other byte
			dynpb edit model.onnx -p onnx/ -t ModelProto --set producer_name=me -i`),
		Long: "Exit status: 0 for success, 1 for a plain no (differences, a failed check, no match), 2 for an error. " +
			`"dynpb help paths" explains paths and filters, and "dynpb help network" how to get a schema from a server.`,
		Args: unknownCommand,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !wantsVersion {
				return cmd.Help()
			}
			_, err := fmt.Fprintln(con.Out, "dynpb", versionOrBuild(version))
			return err
		},
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.Flags().BoolVarP(&wantsVersion, "version", "v", false, "version for dynpb")
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) { printHelp(con, cmd) })
	root.SetFlagErrorFunc(flagError)
	for _, command := range commands {
		cmd := command(con)
		cmd.Flags().SortFlags = false
		cmd.Flags().VisitAll(refuseRepeats)
		root.AddCommand(cmd)
	}
	return root
}

func versionOrBuild(version string) string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		version = info.Main.Version
	}
	if version == "" {
		return "(devel)"
	}
	return version
}
