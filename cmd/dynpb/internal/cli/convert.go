package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/dynamic"
)

func newConvert(con *console.Console) *cobra.Command {
	var (
		in  feed.Options
		out output.Options
	)
	cmd := &cobra.Command{
		Use:        "convert [FILE...]",
		Short:      "Change the format, framing or compression of messages",
		SuggestFor: []string{"decode", "encode", "cat"},
		Example: examples(`
			# Binary to JSON, and back
			dynpb convert model.onnx -p onnx/ -t ModelProto -o model.json
			dynpb convert model.json -p onnx/ -t ModelProto -o model.onnx

			# The first ten records of a compressed TFRecord, as JSON Lines
			dynpb convert train.tfrecord.gz -p tensorflow/ -t Example --to json --limit 10

			# A Kafka value pasted from a log
			echo AAAAACkACgVwZWFycxAM | dynpb convert -p yard.proto --encoding base64 --framing confluent --to text`),
		Long: `With no file, or "-", the input is standard input. The output's form follows the flags, else its name, else
the input. A field that the output cannot hold stops the command, unless --discard-unknown is given.`,
		RunE: withReader(con, &in, func(r *feed.Reader, files []string) error {
			w := output.NewWriter(r, out)
			return w.Finish(convert(r, w, files))
		}),
	}
	addOutputFlags(cmd, &out)
	addInputFlags(cmd, &in)
	return cmd
}

func convert(r *feed.Reader, w *output.Writer, files []string) error {
	if last := len(files) - 1; last > 0 && w.Name == "" && r.Limit == 0 && input.IsMissing(files[last]) {
		return fmt.Errorf("%s: no such file\n  If it is the output, give it as -o %[1]s", files[last])
	}
	// Some of the files may never be opened, if --limit is reached first.
	dropping := r.Where != "" || r.Limit > 0
	errDropping := fmt.Errorf("--where and --limit leave records out, so they will not overwrite the input %s\n  Write to another file with -o", w.Name)
	if dropping && input.IsAmong(w.Name, files) {
		return errDropping
	}
	err := r.Files(files, nil, func(f *feed.Feed) error {
		if dropping && f.Is(w.Name) {
			return errDropping
		}
		single := len(files) <= 1 && f.Single
		first := w.Out == nil
		if err := w.OpenFor(f, single && r.Where == "" && !r.Salvage); err != nil {
			return err
		}
		if name := w.Name; first && w.Out.Format != dynamic.Binary && !w.Format.Given && name != "" && name != "-" && !form.EndingOf(name).Known {
			r.Console.Notef("writing %s as %v, like the input; --to chooses another format", name, w.Out.Format)
		}
		options := w.EncodeOptions(output.JSONStyle{Pretty: single && w.ForPeople()})
		untouched := f.Format == dynamic.Binary && !w.Rewrites()
		return f.Each(w.Out, feed.EachOptions{Serial: w.Out.HoldsOne()}, func(it feed.Item, sink *feed.Sink) error {
			return w.Out.Put(sink, output.Item{Message: it.Message, Options: options, From: it.Record, Untouched: untouched && !it.Salvaged})
		})
	})
	if err == nil && !r.Selected() && (r.Where != "" || r.Damaged()) {
		if !r.Damaged() {
			r.Console.Notef("no record satisfies --where")
		}
		return console.ErrNo
	}
	return err
}
