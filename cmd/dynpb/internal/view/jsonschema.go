package view

import (
	"fmt"
	"io"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
)

// JSONSchema prints the JSON Schema of a message type, for JSON in a style and with some fields in hex.
func JSONSchema(out io.Writer, loaded *load.Schema, name string, style output.JSONOptions, hex []string) error {
	typ, err := loaded.Type(name)
	if err != nil {
		return err
	}
	text, err := inspect.JSONSchema(typ, append(style.Options(output.JSONStyle{}), dynamic.Hex(hex...))...)
	if err == nil {
		_, err = fmt.Fprintf(out, "%s\n", text)
	}
	return err
}
