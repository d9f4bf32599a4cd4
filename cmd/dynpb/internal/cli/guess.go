package cli

import (
	"bufio"
	"cmp"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/internal/inspect/guess"
	"github.com/dynpb/dynpb/internal/strs"
)

type guessCommand struct {
	reader     *feed.Reader
	input      feed.Options
	json, full bool
}

func newGuess(con *console.Console) *cobra.Command {
	var c guessCommand
	cmd := &cobra.Command{
		Use:        "guess [FILE]",
		Short:      "Rank the schema's types by how well the data fits them",
		SuggestFor: []string{"detect", "identify", "type", "which"},
		Example: examples(`
			# What is this file?
			dynpb guess export.meta -p tensorflow/

			# And this payload from a log?
			echo CgVwZWFycxAM | dynpb guess --encoding base64 -p protos/`),
		Long: `Each line has a rank, a type and its evidence; types that the data cannot tell apart share a rank, marked =.
The exit status is 1 unless one type clearly wins. That is the type which the other commands use without -t.`,
		Args: operands(0, 1),
		RunE: withReader(con, &c.input, func(r *feed.Reader, args []string) error {
			c.reader = r
			return c.reader.Files(args, nil, c.run)
		}),
	}
	cmd.Flags().BoolVar(&c.full, "full", false, "list every type that explains any of the data")
	cmd.Flags().BoolVar(&c.json, "json", false, "print each type as a line of JSON")
	addInputFlags(cmd, &c.input)
	c.input.Untyped = true
	// These need a type, or go past the first records, which are all that is read.
	unfit := []string{"type", "where", "limit"}
	for _, name := range unfit {
		cmd.Flags().Lookup(name).Hidden = true
	}
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		for _, name := range unfit {
			if cmd.Flags().Changed(name) {
				return console.Usagef("guess finds the type from the first records, so it takes no --%s", name)
			}
		}
		return nil
	}
	return cmd
}

func (c *guessCommand) run(f *feed.Feed) error {
	con := c.reader.Console
	fits, err := f.Rank()
	if err != nil {
		return err
	}
	shown, out := fits, bufio.NewWriter(con.Data())
	if !c.full {
		shown = guess.Leading(fits, 10)
	}
	if c.json {
		for i, fit := range shown {
			err = cmp.Or(err, writeJSON(out, struct {
				Rank     int     `json:"rank"`
				Type     string  `json:"type"`
				File     string  `json:"file"`
				Winner   bool    `json:"winner,omitempty"`
				Share    float64 `json:"share"`
				Evidence string  `json:"evidence"`
			}{fit.Rank, fit.Table.Name(), fit.Table.Desc.ParentFile().Path(), i == 0 && guess.Winner(fits) != nil, fit.Share, fit.Evidence()}))
		}
	} else {
		guess.Print(out, fits, len(shown), "", strs.Colour(con.Colour()))
	}
	if err := cmp.Or(err, out.Flush()); err != nil || guess.Winner(fits) != nil {
		return err
	}
	con.Notef("%s: %s%s", f.Name, guess.Verdict(fits), f.OtherReading(fits))
	return console.ErrNo
}
