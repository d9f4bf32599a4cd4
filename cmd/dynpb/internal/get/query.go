package get

import (
	"bytes"
	"encoding/json"
	"io"
	"sync/atomic"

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
	// hasSecret is set once one of those has a secret.
	hasSecret atomic.Bool
}

// take runs the program on an input, or keeps that under --slurp.
func (q *query) take(sink *feed.Sink, input any, hasSecret func() bool) error {
	if !q.slurp {
		return jq.HideSecrets(q.run(sink, input), hasSecret)
	}
	if !q.hasSecret.Load() && hasSecret() {
		q.hasSecret.Store(true)
	}
	sink.InOrder(func() { q.all = append(q.all, input) })
	return nil
}

// runOnAll ends a run under --slurp.
func (q *query) runOnAll(w io.Writer) error {
	return jq.HideSecrets(q.run(w, append([]any{}, q.all...)), q.hasSecret.Load)
}

func (q *query) run(w io.Writer, input any) error {
	for result, err := range q.program.Run(input) {
		if err == nil {
			err = jq.CheckExact(input, result)
		}
		if err != nil {
			return err
		}
		var out bytes.Buffer
		switch text, isText := jq.Spelt(result).(string); {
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
