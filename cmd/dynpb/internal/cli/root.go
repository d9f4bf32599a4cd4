// Package cli is the dynpb command line: one file a command, each of which
// joins its flags to the machinery in the sibling packages.
package cli

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/usage"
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
	newGuess,
	newDescribe,
	newCompile,
	newCompletion,
}

// Main runs the command line args and returns the exit status. An empty
// version stands for the one that Go recorded in the binary.
func Main(version string, args []string) int {
	con := console.New(os.Stdin, os.Stdout, os.Stderr)
	root := newRoot(con, version)
	if err := usage.SingleDash(root, args); err != nil {
		return console.Report(con, err)
	}
	root.SetArgs(args)
	return console.Report(con, root.Execute())
}

func newRoot(con *console.Console, version string) *cobra.Command {
	cobra.EnableCommandSorting = false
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
		Long:          "Exit status: 0 for success, 1 for a plain no (differences, a failed check, no match), 2 for an error.",
		Version:       versionOrBuild(version),
		Args:          usage.UnknownCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("dynpb {{.Version}}\n")
	setHelp(root, con)
	root.SetFlagErrorFunc(usage.FlagError)
	for _, command := range commands {
		cmd := command(con)
		cmd.Flags().SortFlags = false
		addCompletion(cmd)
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
