package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/view"
)

func newDiff(con *console.Console) *cobra.Command {
	var (
		o   view.DiffOptions
		git bool
	)
	in := feed.Options{GuessOnce: true, PerFile: true, DiscardOnRead: true}
	cmd := &cobra.Command{
		Use:        "diff A B",
		Short:      "Compare two messages, or two streams, by meaning",
		SuggestFor: []string{"compare", "cmp"},
		Example: examples(`
			# What has changed in a model?
			dynpb diff old.onnx new.onnx -p onnx/ -t ModelProto

			# Match nodes by name, and overlook comments and rounding
			dynpb diff old.onnx new.onnx -p onnx/ -t ModelProto --key graph.node=name --ignore ..doc_string --tolerance 1e-6

			# The two may have different formats
			dynpb diff config.json config.binpb -p envoy/ -t Bootstrap --json`),
		Long: `A line starts with ~ for a change, - for what only A has and + for what only B has. Its path is for get on A, or
after + on B. The records of streams are aligned, as the elements of a list are. The exit status is 1 if there are differences.`,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case git:
				return operands(1, -1)(cmd, args)
			case len(args) == 7:
				return console.Usagef("diff takes two files. As git's diff driver, it needs --git")
			case slices.Contains(args, ""):
				return console.Usagef("the name of a file is empty")
			}
			return operands(2, 2)(cmd, args)
		},
		RunE: withReader(con, &in, func(r *feed.Reader, args []string) error {
			if git {
				return view.GitDiff(r, o, args)
			}
			return view.Diff(r, o, args[0], args[1])
		}),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&o.Keys, "key", nil, "match the elements of a list by a field of theirs, as `LIST=FIELD`, or records by FIELD; repeatable")
	flags.StringArrayVar(&o.Ignores, "ignore", nil, "leave out what this `PATH` matches; repeatable")
	flags.StringArrayVar(&o.Unordered, "unordered", nil, "compare the lists at this `PATH` in any order, or with . the records; repeatable")
	flags.StringArrayVar(&o.ReadAs, "as", nil, "compare bytes as this `PATH` reads them, as in raw_data.as(float32); repeatable")
	flags.Float64Var(&o.Tolerance, "tolerance", 0, "take floats for the same if they are at most `X` apart")
	flags.BoolVar(&o.Stat, "stat", false, "count the changes by field")
	flags.BoolVar(&o.JSON, "json", false, "print each change as a line of JSON")
	flags.BoolVar(&o.Full, "full", false, "shorten and mask no value")
	flags.BoolVarP(&o.Quiet, "quiet", "q", false, "print nothing, and stop at the first difference")
	flags.BoolVar(&git, "git", false, "be git's diff driver: take its arguments, name the file, and exit 0 on differences")
	addInputFlags(cmd, &in)
	return cmd
}
