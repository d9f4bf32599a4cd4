package view

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
)

// Options are those that several commands have.
type Options struct {
	// JSON prints for programs, and Full leaves nothing out.
	JSON, Full bool
	// At is the path of the part of each message to look at, or "".
	At string
}

// writeJSON writes one line of JSON that is safe on a terminal.
func writeJSON(w io.Writer, value any) error {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, console.Escape(line.String()))
	return err
}
