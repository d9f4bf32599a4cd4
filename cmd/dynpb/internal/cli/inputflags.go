package cli

import (
	"errors"
	"slices"
	"strconv"
	"strings"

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
	addChoice(cmd, &o.Input.Compression, "decompress", form.Compressions, "the input's compression, whatever its start says")
	flags.IntVar(&o.Input.SkipBytes.Value, "skip-bytes", 0, "pass over a header of `N` bytes, which an edit keeps")
	flags.StringArrayVar(&o.Where, "where", nil, "take only the records that satisfy this `FILTER`; repeatable")
	flags.Int64Var(&o.Limit, "limit", 0, "take only the first `N` records; a file of one message is one record")
	flags.Int64Var(&o.Skip, "skip", 0, "leave out the first `N` records that would be taken")
	flags.Var(sampleFlag{o}, "sample", "take a random share of the records, such as 0.01 or 80%; 80%-100% takes the rest")
	flags.Uint64Var(&o.Seed, "seed", 0, "draw another --sample; the same `N` gives the same records")
	flags.BoolVar(&o.SkipOthers, "skip-others", false, "leave out Kafka's tombstones, and its values of another type than -t")
	flags.BoolVar(&o.Input.SkipDamaged, "skip-damaged", false, "go on past damaged records, count them, and still exit with an error")
	flags.BoolVar(&o.Salvage, "salvage", false, "use what comes before any damage, and still exit with an error")
	flags.BoolVar(&o.Input.Force, "force", false, "read the input as the flags say, even if it seems to have another type or framing")
	flags.Var(&o.Input.MaxSize, "max-size", "the largest message to read (default 256MiB for a record, JSON or text, 16MiB for YAML, else 2GiB)")
	flags.BoolVar(&o.KeepUnknown, "keep-unknown", false, "let .. pass over what the schema does not know, and leave that as it is")
	addMessageFlags(cmd, o)
}

// addMessageFlags adds those that apply even without input.
func addMessageFlags(cmd *cobra.Command, o *feed.Options) {
	flags := cmd.Flags()
	flags.BoolVar(&o.DiscardUnknown, "discard-unknown", false, "drop the fields and names that the schema does not know")
	flags.BoolVar(&o.AllowUnresolved, "allow-unresolved", false, "read and write an Any of an unknown type as its URL and bytes")
	flags.StringSliceVar(&o.Hex, "hex", nil, "read and write the bytes `FIELD` as hex in JSON, as OpenTelemetry does its ids; repeatable")
	flags.IntVar(&o.MaxDepth, "max-depth", feed.DefaultDepth, "the deepest nesting to read, `N` levels")
	addSchemaFlags(cmd, &o.Schema)
	flags.Var(eitherFlag{&o.Schema.Secret}, "secret", "treat as debug_redact each field whose options pass this `FILTER`, such as acme.pii; repeatable")
}

// withReader returns the RunE of a command that reads messages as o will say.
func withReader(con *console.Console, o *feed.Options, run func(r *feed.Reader, operands []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, operands []string) error {
		switch {
		case cmd.Flags().Changed("limit") && o.Limit < 1:
			return console.Usagef("--limit must be at least 1")
		case slices.Contains(o.Where, ""):
			return console.Usagef("--where is empty; leave it out to take every record")
		case o.Skip < 0 || o.Input.SkipBytes.Value < 0:
			return console.Usagef("--skip and --skip-bytes must not be negative")
		case cmd.Flags().Changed("seed") && cmd.Flags().Lookup("sample") != nil && o.Sample == 0:
			return console.Usagef("--seed is for --sample")
		case o.KeepUnknown && o.DiscardUnknown:
			return console.Usagef("--keep-unknown and --discard-unknown contradict each other")
		case o.MaxDepth < 1 || o.MaxDepth > feed.DepthLimit:
			return console.Usagef("--max-depth must be from 1 to %d", feed.DepthLimit)
		}
		o.Input.SkipBytes.Given = cmd.Flags().Changed("skip-bytes")
		r := feed.NewReader(cmd.Context(), con, *o)
		return r.Outcome(run(r, operands))
	}
}

// sampleFlag is a share of the records, or a range of two shares.
type sampleFlag struct{ *feed.Options }

func (s sampleFlag) Set(text string) error {
	from, to := 0.0, shareOf(text)
	for i, c := range text { // an exponent may have a dash too
		if c == '-' && shareOf(text[:i]) >= 0 {
			from, to = shareOf(text[:i]), shareOf(text[i+1:])
		}
	}
	if to <= from {
		return errors.New("it is a probability such as 0.01 or 80%, or a range such as 80%-100%; --limit takes a number of records")
	}
	s.SampleFrom, s.Sample = from, to
	return nil
}

// shareOf reads a number from 0 to 1, or a percentage. It returns -1 for anything else.
func shareOf(text string) float64 {
	if percent, ok := strings.CutSuffix(text, "%"); ok {
		text = percent + "e-2" // so that 7% is exactly what 0.07 is
	}
	if share, err := strconv.ParseFloat(text, 64); err == nil && share >= 0 && share <= 1 {
		return share
	}
	return -1
}

func (sampleFlag) String() string { return "" }
func (sampleFlag) Type() string   { return "P" }
