package check

import (
	"errors"
	"fmt"
	"io"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/internal/strs"
)

// Run reports the problems of each file.
func Run(r *feed.Reader, files []string) error {
	out := output.Stdout(r.Console)
	defer out.Discard()
	failed := false
	err := r.Files(files, nil, func(f *feed.Feed) error {
		var report Report
		records := 0
		err := f.Each(out, feed.EachOptions{Incomplete: true, OnDamage: report.Damaged}, func(it feed.Item, sink *feed.Sink) error {
			var found Report
			if f.HasSchema() { // with none, every field is unknown, and only damage is a problem
				found = Message(it.Record, it.Message, !it.Salvaged)
			}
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
	err = errors.Join(err, out.Commit())
	switch {
	case err != nil:
		return err
	case failed:
		return console.ErrNo
	}
	return r.NoneChosen()
}

func printReport(out io.Writer, f *feed.Feed, records int, report *Report) {
	verdict := "ok"
	if f.Chooses() && records == 0 {
		verdict = "nothing checked"
	}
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
