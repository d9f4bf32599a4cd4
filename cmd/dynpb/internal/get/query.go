package get

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/jq"
)

// query runs --jq on what would otherwise be printed.
type query struct {
	program     *jq.Program
	converter   *jq.Converter
	raw, pretty bool
	// end follows each result.
	end string
	// all holds the inputs under --slurp, in order.
	slurp bool
	all   []any
}

// take runs the program on an input, or keeps that under --slurp.
func (q *query) take(sink *feed.Sink, input any) error {
	if q.slurp {
		sink.InOrder(func() { q.all = append(q.all, input) })
		return nil
	}
	return q.run(sink, input)
}

func (q *query) run(w io.Writer, input any) error {
	for result, err := range q.program.Run(input) {
		if err != nil {
			return err
		}
		var out bytes.Buffer
		switch text, isText := result.(string); {
		case isText && q.raw:
			out.WriteString(text)
		case q.pretty:
			_ = json.Indent(&out, jq.Format(result), "", "  ") // it is valid
		default:
			out.Write(jq.Format(result))
		}
		out.WriteString(q.end)
		if _, err := out.WriteTo(w); err != nil {
			return err
		}
	}
	return nil
}
