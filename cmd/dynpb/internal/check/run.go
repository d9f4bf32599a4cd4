package check

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/strs"
)

// Run reports the problems of each file, or else what the next schema would do to its values.
func Run(r *feed.Reader, next feed.Next, files []string) (err error) {
	var (
		nextType feed.PerType[*dynamic.Type]
		prepare  feed.Prepare
	)
	if len(next.Protos) > 0 {
		if nextType, err = r.NextTypes(next); err != nil {
			return err
		}
		prepare = nextType.Prepare
	}
	out := bufio.NewWriter(r.Console.Text())
	failed := false
	err = r.Files(files, prepare, func(f *feed.Feed) error {
		if nextType != nil && !f.HasSchema() {
			return fmt.Errorf("--against compares two schemas, and %w", load.ErrNoSchema)
		}
		var report Report
		records := 0
		err := f.Each(out, feed.EachOptions{Incomplete: true, OnDamage: report.Damaged}, func(it feed.Item, sink *feed.Sink) error {
			var found Report
			if nextType != nil {
				typ, err := nextType(it.Message.Type())
				if err != nil {
					return err
				}
				found = against(r, it, typ)
			} else if f.HasSchema() { // with none, every field is unknown, and only damage is a problem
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
		failed = failed || report.harmful() > 0
		printReport(out, r, f, records, &report)
		return out.Flush()
	})
	err = cmp.Or(err, out.Flush())
	switch {
	case err != nil:
		return err
	case failed:
		return console.ErrNo
	}
	return r.NoneChosen()
}

func printReport(out io.Writer, r *feed.Reader, f *feed.Feed, records int, report *Report) {
	verdict := "ok"
	if r.Chooses() && records == 0 {
		verdict = "nothing checked"
	}
	if report.harmful() > 0 {
		verdict = strs.Count(report.harmful(), "problem")
	}
	if !f.Single {
		verdict += ", " + strs.Count(records, "record") + " read"
	}
	fmt.Fprintf(out, "%s: %s\n", f.Name, verdict)
	harmful := slices.DeleteFunc(slices.Clone(report.Problems), func(p Problem) bool { return p.Harmless })
	harmless := slices.DeleteFunc(report.Problems, func(p Problem) bool { return !p.Harmless })
	for _, p := range append(harmful, harmless...) {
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
