package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/view"
)

func newDescribe(con *console.Console) *cobra.Command {
	var (
		flags      load.Options
		jsonSchema bool
		style      output.JSONOptions
		hex        []string
	)
	cmd := &cobra.Command{
		Use:        "describe [NAME]",
		Short:      "List a schema's types, or print one or a file as .proto source",
		SuggestFor: []string{"list", "ls", "types", "schema"},
		Example: examples(`
			# Every message, enum, service and extension, with its file
			dynpb describe -p onnx/

			# One of them with its comments and extensions, by its full name or the end of it
			dynpb describe OperatorSetIdProto -p onnx/

			# The source of a whole file, from a library that came without it
			dynpb describe onnx/onnx-ml.proto -p libonnx_proto.so

			# A message type as JSON Schema, for a form or an editor
			dynpb describe Order -p shop.proto --json-schema

			# What a running server offers
			dynpb describe --reflect localhost:50051 --plaintext`),
		Args: operands(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && flags.Type != "" {
				return console.Usagef("give the name once: as %s or with -t", args[0])
			}
			if !jsonSchema && (style != output.JSONOptions{} || len(hex) > 0) {
				return console.Usagef("the flags for JSON are for --json-schema")
			}
			flags.Type = cmp.Or(append(args, flags.Type)...)
			flags.Comments = flags.Type != ""
			loaded, err := flags.Load(cmd.Context(), con.Warn)
			if err != nil {
				return err
			}
			if jsonSchema {
				return view.JSONSchema(con.Text(), loaded, flags.Type, style, hex)
			}
			return view.Describe(con.Text(), loaded, flags.Type)
		},
	}
	cmd.Flags().BoolVar(&jsonSchema, "json-schema", false, "print a JSON Schema (2020-12) of the message type")
	addSwitch(cmd, &style.ProtoNames, "proto-names", "describe JSON that names fields as the .proto file does")
	addSwitch(cmd, &style.EmitNulls, "emit-nulls", "describe JSON that may have null for unset messages and optional fields")
	addSwitch(cmd, &style.EnumNumbers, "enum-numbers", "describe JSON that has enums as numbers")
	cmd.Flags().StringSliceVar(&hex, "hex", nil, "describe JSON that has the bytes `FIELD` in hex; repeatable")
	addSchemaFlags(cmd, &flags)
	return cmd
}
