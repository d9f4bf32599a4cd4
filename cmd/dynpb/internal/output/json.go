package output

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dynpb/dynpb/dynamic"
)

// JSONStyle is a choice among the ways to write JSON.
type JSONStyle struct {
	ProtoNames, EmitDefaults, EnumNumbers, Int64Numbers, Pretty bool
}

// jsonFlags is the JSONStyle of the command line.
type jsonFlags struct {
	JSONStyle
	flags *pflag.FlagSet
}

// jsonChoices has each flag, its part of a JSONStyle and its option.
var jsonChoices = []struct {
	flag, help string
	of         func(*JSONStyle) *bool
	option     dynamic.Option
}{
	{"proto-names", "name fields as the .proto file does, not in camelCase", func(s *JSONStyle) *bool { return &s.ProtoNames }, dynamic.ProtoNames()},
	{"emit-defaults", "write zero values and empty lists too", func(s *JSONStyle) *bool { return &s.EmitDefaults }, dynamic.EmitDefaults()},
	{"enum-numbers", "write enums as numbers", func(s *JSONStyle) *bool { return &s.EnumNumbers }, dynamic.EnumNumbers()},
	{"int64-numbers", "write 64-bit integers as numbers, not strings", func(s *JSONStyle) *bool { return &s.Int64Numbers }, dynamic.Int64Numbers()},
	{"pretty", "indent over many lines", func(s *JSONStyle) *bool { return &s.Pretty }, dynamic.Pretty()},
}

func (j *jsonFlags) register(cmd *cobra.Command) {
	j.flags = cmd.Flags()
	for _, c := range jsonChoices {
		j.flags.BoolVar(c.of(&j.JSONStyle), c.flag, false, "JSON: "+c.help)
	}
}

// options follows each flag that was given, and otherwise the defaults.
func (j *jsonFlags) options(defaults JSONStyle) []dynamic.Option {
	var options []dynamic.Option
	for _, c := range jsonChoices {
		if *c.of(&j.JSONStyle) || *c.of(&defaults) && !j.flags.Changed(c.flag) {
			options = append(options, c.option)
		}
	}
	return options
}

func (j *jsonFlags) given() bool {
	for _, c := range jsonChoices {
		if j.flags.Changed(c.flag) {
			return true
		}
	}
	return false
}
