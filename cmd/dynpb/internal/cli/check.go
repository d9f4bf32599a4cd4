package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/check"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/internal/strs"
)

func newCheck(con *console.Console) *cobra.Command {
	var in feed.Options
	cmd := &cobra.Command{
		Use:        "check [FILE...]",
		Short:      "Report damage, missing required fields, unknown fields and unresolved Any",
		SuggestFor: []string{"validate", "verify", "lint"},
		Example: examples(`
			# Is the schema as new as the file?
			dynpb check model.onnx -p onnx/ -t ModelProto

			# Verify the checksums and contents of many streams
			dynpb check train-*.tfrecord.gz -p tensorflow/ -t Example`),
		Long: `Each kind of problem is listed once a file, with its count and its first place. The exit status is 1 if there is any.`,
		RunE: withReader(con, &in, runCheck),
	}
	addInputFlags(cmd, &in)
	// The sound part of a damaged message may have problems of its own.
	in.Salvage, in.DiscardOnRead = true, true
	return cmd
}

func runCheck(r *feed.Reader, files []string) error {
	out, err := output.Stdout(r.Console)
	if err != nil {
		return err
	}
	defer out.Discard()
	failed := false
	err = r.Files(files, nil, func(f *feed.Feed) error {
		var report check.Report
		records := 0
		err := f.Each(out, feed.EachOptions{Incomplete: true, OnDamage: report.Damaged}, func(it feed.Item, sink *feed.Sink) error {
			found := check.Message(it.Record, it.Message, !it.Salvaged)
			sink.InOrder(func() {
				report.Add(found)
				if !it.Salvaged {
					records++
				}
			})
			return nil
		})
		if err != nil {
			return err
		}
		failed = failed || len(report.Problems) > 0
		printReport(out, f, records, &report)
		return out.Flush()
	})
	if err = errors.Join(err, out.Commit()); err == nil && failed {
		return console.ErrNo
	}
	return err
}

func printReport(out io.Writer, f *feed.Feed, records int, report *check.Report) {
	verdict := "ok"
	if len(report.Problems) > 0 {
		verdict = strs.Count(len(report.Problems), "problem")
	}
	if !f.Single {
		verdict += ", " + strs.Count(records, "record") + " read"
	}
	fmt.Fprintf(out, "%s: %s\n", f.Name, verdict)
	for _, p := range report.Problems {
		place := p.First.String()
		switch {
		case p.Count > 1 && place == "":
			place = fmt.Sprintf(" (%d times)", p.Count)
		case p.Count > 1:
			place = fmt.Sprintf(" (%d times; first: %s)", p.Count, place)
		case place != "":
			place = " (" + place + ")"
		}
		fmt.Fprintf(out, "  %s%s\n", p.Text, place)
		if p.Advice != "" {
			fmt.Fprintf(out, "    %s\n", p.Advice)
		}
	}
	if report.Others > 0 {
		fmt.Fprintf(out, "  and %d more, of other kinds\n", report.Others)
	}
}
