package output

import (
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
)

// JSONStyle is a choice among the ways to write JSON.
type JSONStyle struct {
	ProtoNames, EnumNumbers, Int64Numbers, Pretty bool
}

// JSONOptions are what the user has said about that.
type JSONOptions struct {
	ProtoNames, EmitDefaults, EmitNulls, EnumNumbers, Int64Numbers, Pretty form.Choice[bool]
}

// Options follows each choice that was given, and otherwise the defaults.
func (j *JSONOptions) Options(defaults JSONStyle) []dynamic.Option {
	var options []dynamic.Option
	add := func(wanted bool, option dynamic.Option) {
		if wanted {
			options = append(options, option)
		}
	}
	add(j.ProtoNames.Or(defaults.ProtoNames), dynamic.ProtoNames())
	add(j.EmitDefaults.Value, dynamic.EmitDefaults())
	add(j.EmitNulls.Value, dynamic.EmitNulls())
	add(j.EnumNumbers.Or(defaults.EnumNumbers), dynamic.EnumNumbers())
	add(j.Int64Numbers.Or(defaults.Int64Numbers), dynamic.Int64Numbers())
	add(j.Pretty.Or(defaults.Pretty), dynamic.Pretty())
	return options
}

// given names the flags that ask for something.
func (j *JSONOptions) given() (flags []string) {
	names := []string{"--proto-names", "--emit-defaults", "--emit-nulls", "--enum-numbers", "--int64-numbers", "--pretty"}
	for i, choice := range []form.Choice[bool]{j.ProtoNames, j.EmitDefaults, j.EmitNulls, j.EnumNumbers, j.Int64Numbers, j.Pretty} {
		if choice.Value {
			flags = append(flags, names[i])
		}
	}
	return flags
}
