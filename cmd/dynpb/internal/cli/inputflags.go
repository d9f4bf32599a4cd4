package cli

import (
	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
)

// addInputFlags adds the flags that describe the input and its schema.
func addInputFlags(cmd *cobra.Command, o *feed.Options) {
	flags := cmd.Flags()
	addChoice(cmd, &o.Input.Format, "from", form.Formats, "the input's format, if its name does not say")
	addChoice(cmd, &o.Input.Framing, "framing", form.Framings, "how binary input is cut into records")
	addChoice(cmd, &o.Input.Encoding, "encoding", form.Encodings, "how the input spells its bytes as text")
	flags.StringVar(&o.Where, "where", "", "take only the records that satisfy this `FILTER`")
	flags.Int64Var(&o.Limit, "limit", 0, "take only the first `N` records; a file of one message is one record")
	flags.BoolVar(&o.Salvage, "salvage", false, "use what comes before any damage, and still exit with an error")
	flags.Var(&o.Input.MaxSize, "max-size", "the largest message to read (default 256MiB for a record, JSON or text, else 2GiB)")
	addMessageFlags(cmd, o)
}

// addMessageFlags adds those that apply even without input.
func addMessageFlags(cmd *cobra.Command, o *feed.Options) {
	flags := cmd.Flags()
	flags.BoolVar(&o.DiscardUnknown, "discard-unknown", false, "drop the fields and names that the schema does not know")
	flags.StringSliceVar(&o.Hex, "hex", nil, "read and write the bytes `FIELD` as hex in JSON, as OpenTelemetry does its ids; repeatable")
	flags.IntVar(&o.MaxDepth, "max-depth", feed.DefaultDepth, "the deepest nesting to read, `N` levels")
	addSchemaFlags(cmd, &o.Schema)
}

// withReader returns the RunE of a command that reads messages as o will say.
func withReader(con *console.Console, o *feed.Options, run func(r *feed.Reader, operands []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, operands []string) error {
		switch {
		case cmd.Flags().Changed("limit") && o.Limit < 1:
			return console.Usagef("--limit must be at least 1")
		case cmd.Flags().Changed("where") && o.Where == "":
			return console.Usagef("--where is empty; leave it out to take every record")
		case o.MaxDepth < 1 || o.MaxDepth > feed.DepthLimit:
			return console.Usagef("--max-depth must be from 1 to %d", feed.DepthLimit)
		}
		r := feed.NewReader(cmd.Context(), con, *o)
		return r.Outcome(run(r, operands))
	}
}
