package cli

import (
	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
)

// addOutputFlags adds the flags that say where messages go, and in what form.
func addOutputFlags(cmd *cobra.Command, o *output.Options) {
	cmd.Flags().StringVarP(&o.Name, "output", "o", "", "write to this `FILE`, whose name may set the format and compression")
	addChoice(cmd, &o.Format, "to", form.Formats, "the output's format")
	addChoice(cmd, &o.Framing, "to-framing", form.Framings, "how to frame binary output")
	addChoice(cmd, &o.Compression, "compress", form.Compressions, "how to compress the output")
	addChoice(cmd, &o.Encoding, "to-encoding", form.Encodings, "how to spell the output's bytes as text")
	cmd.Flags().Var(&o.SchemaID, "schema-id", "write Confluent values, with this `ID` or GUID in the header; with --schema-registry, also the schema of input that names none")
	cmd.Flags().BoolVar(&o.Canonical, "canonical", false, "binary: write fields by number and map keys in order, with nothing shadowed")
	cmd.Flags().BoolVar(&o.DiscardComments, "discard-comments", false, "let text or YAML be written without the comments of the input")
	addSwitch(cmd, &o.JSON.ProtoNames, "proto-names", "name fields as the .proto file does, not in camelCase")
	addSwitch(cmd, &o.JSON.EmitDefaults, "emit-defaults", "write zero values and empty lists too")
	addSwitch(cmd, &o.JSON.EmitNulls, "emit-nulls", "write null for unset messages and optional fields")
	addSwitch(cmd, &o.JSON.EnumNumbers, "enum-numbers", "write enums as numbers")
	addSwitch(cmd, &o.JSON.Int64Numbers, "int64-numbers", "write 64-bit integers as numbers, not strings")
	addSwitch(cmd, &o.JSON.Pretty, "pretty", "indent over many lines")
}
