package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/complete"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
)

func newCompletion(con *console.Console) *cobra.Command {
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the script that completes type names and paths in your shell",
		Example: examples(`
			# In ~/.bashrc
			eval "$(dynpb completion bash)"

			# In ~/.zshrc, after compinit
			source <(dynpb completion zsh)

			# In ~/.config/fish/config.fish
			dynpb completion fish | source`),
		Long:      "SHELL is bash, zsh, fish or powershell.\nNames come from the schema on the line so far, so give -p and -t first, or set $DYNPB_PROTO.",
		Args:      operands(1, 1),
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		RunE: func(cmd *cobra.Command, args []string) error {
			if script, ok := complete.Script(args[0]); ok {
				_, err := con.Out.Write(script)
				return err
			}
			if args[0] == "powershell" {
				return cmd.Root().GenPowerShellCompletionWithDesc(con.Out)
			}
			return console.Usagef("there is no completion for %q, only for %s", args[0], strings.Join(cmd.ValidArgs, ", "))
		},
	}
}

// completionTimeout keeps a slow server from freezing the shell.
const completionTimeout = 5 * time.Second

// A proposer completes a word, given the schema and the operands before it.
type proposer func(loaded *load.Schema, typ string, operands []string, typed string) []complete.Choice

// flagProposers serve the flags of these names, on whichever command has them.
var flagProposers = map[string]proposer{
	"type":      proposeTypes,
	"where":     inType(func(root complete.Context, _ []string, typed string) []complete.Choice { return root.Filter(typed) }),
	"at":        proposePaths,
	"clear":     proposePaths,
	"ignore":    proposePaths,
	"unordered": proposePaths,
	"as":        proposePaths,
	"insert":    proposeTargets,
	"update":    proposeTargets,
	"set":       proposeTargets,
	"set-file":  proposeTargets,
	"add":       proposeTargets,
	"key":       proposeTargets,
	"column": inType(func(root complete.Context, operands []string, typed string) []complete.Choice {
		if len(operands) > 0 {
			root = root.Follow(operands[0])
		}
		return root.Path(typed)
	}),
}

// operandProposers serve the first operand of the commands of these names.
var operandProposers = map[string]proposer{
	"get": proposePaths,
	"describe": func(loaded *load.Schema, _ string, _ []string, typed string) []complete.Choice {
		return complete.Names(loaded.Symbols(), typed)
	},
}

func proposeTypes(loaded *load.Schema, _ string, _ []string, typed string) []complete.Choice {
	return complete.Names(complete.Messages(loaded), typed)
}

var proposePaths = inType(func(root complete.Context, _ []string, typed string) []complete.Choice { return root.Path(typed) })

// proposeTargets completes the P of P=V.
var proposeTargets = inType(func(root complete.Context, _ []string, typed string) []complete.Choice {
	choices := root.Path(typed)
	for i := range choices {
		if choices[i].Final {
			choices[i].Text, choices[i].Final = choices[i].Text+"=", false
		}
	}
	return choices
})

// inType makes a proposer of one that starts from the type named by -t.
func inType(propose func(root complete.Context, operands []string, typed string) []complete.Choice) proposer {
	return func(loaded *load.Schema, name string, operands []string, typed string) []complete.Choice {
		typ, err := loaded.Type(name)
		if err != nil {
			return nil
		}
		return propose(complete.Root(loaded, typ), operands, typed)
	}
}

// addCompletion has the shell complete cmd's type names and paths from the
// schema that the command line has named so far.
func addCompletion(cmd *cobra.Command, flags *load.Options) {
	for name, propose := range flagProposers {
		_ = cmd.RegisterFlagCompletionFunc(name, completer(flags, propose)) // it fails if cmd has no such flag
	}
	_ = cmd.MarkFlagDirname("import-path")
	if propose := operandProposers[cmd.Name()]; propose != nil {
		cmd.ValidArgsFunction = func(cmd *cobra.Command, operands []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(operands) > 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return completer(flags, propose)(cmd, operands, typed)
		}
	}
}

func completer(flags *load.Options, propose proposer) cobra.CompletionFunc {
	return func(cmd *cobra.Command, operands []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		directive := cobra.ShellCompDirectiveNoFileComp
		flags.Lazy, flags.Stdin = true, nil // the keyboard is the shell's
		loaded, err := flags.Load(ctx, func(string) {})
		if err != nil {
			return nil, directive
		}
		choices := propose(loaded, flags.Type, operands, typed)
		if slices.ContainsFunc(choices, func(c complete.Choice) bool { return !c.Final }) {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		var completions []cobra.Completion
		for _, c := range choices {
			hint, _, _ := strings.Cut(console.Escape(c.Hint), "\n")
			completions = append(completions, cobra.CompletionWithDesc(c.Text, hint))
		}
		return completions, directive
	}
}
