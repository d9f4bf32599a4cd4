// Package option has the content of a dynamic.Option, and adds options up for the packages that take them.
package option

import (
	"slices"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Option is a dynamic.Option.
type Option content

type content = struct {
	flag  Flag
	limit int
	names []string
}

// New returns an option. Only MaxDepth and MaxSize have a limit, and only Hex and Rename have names.
func New(flag Flag, limit int, names ...string) Option {
	return Option{flag, limit, slices.Clone(names)}
}

// Flag is one option, or a set of them.
type Flag uint32

// The options, as package dynamic describes them.
const (
	AllowPartial Flag = 1 << iota
	Lend
	DiscardUnknown
	MaxDepth
	MaxSize
	Canonical
	Pretty
	ProtoNames
	EmitDefaults
	EmitUnknown
	EnumNumbers
	Int64Numbers
	Salvage
	AllowMissing
	AllowUnresolved
	AllErrors
	KeepLayout
	SkipReserved
	AllowRounding
	Redact
	KeepUnknown
	KeepOneofs
	Quotes
	Hex
	LooseEnums
	EmitNulls
	Rename
)

// The options that apply to each operation.
const (
	OfDocument = DiscardUnknown | AllowUnresolved | SkipReserved | AllowRounding | Hex | LooseEnums
	OfLiteral  = OfDocument | Quotes
	OfDecode   = OfDocument | AllowPartial | Lend | MaxDepth | MaxSize | Salvage | AllErrors | KeepLayout
	JSONStyles = Pretty | ProtoNames | EmitDefaults | EmitNulls | EnumNumbers | Int64Numbers
	OfEncode   = OfJSON | AllowPartial | Canonical | Redact | EmitUnknown
	OfJSON     = JSONStyles | DiscardUnknown | AllowUnresolved | Hex
	OfBinary   = DiscardUnknown | AllowPartial | Lend | MaxDepth | MaxSize | Salvage
	OfPath     = AllowMissing | KeepUnknown | KeepOneofs | Hex | LooseEnums
	OfConvert  = Rename | DiscardUnknown | AllowRounding | AllowUnresolved | AllowPartial
)

var names = map[Flag]string{
	AllowPartial: "AllowPartial", Lend: "Lend", DiscardUnknown: "DiscardUnknown", MaxDepth: "MaxDepth", MaxSize: "MaxSize",
	Canonical: "Canonical", Pretty: "Pretty", ProtoNames: "ProtoNames", EmitDefaults: "EmitDefaults", EmitUnknown: "EmitUnknown",
	EnumNumbers: "EnumNumbers", Int64Numbers: "Int64Numbers", Salvage: "Salvage", AllowMissing: "AllowMissing",
	AllowUnresolved: "AllowUnresolved", AllErrors: "AllErrors", KeepLayout: "KeepLayout", Redact: "Redact", Quotes: "Quotes",
	Hex: "Hex", SkipReserved: "SkipReserved", AllowRounding: "AllowRounding", KeepUnknown: "KeepUnknown", KeepOneofs: "KeepOneofs",
	LooseEnums: "LooseEnums", EmitNulls: "EmitNulls", Rename: "Rename",
}

// Settings is the sum of some options.
type Settings struct {
	Flags       Flag
	Depth, Size int
	Hex         []string
	// Renames holds old and new names in turn.
	Renames []string
}

// Sum adds up options of any type that is defined as Option.
func Sum[O ~content](options []O) Settings {
	s := Settings{Depth: wire.DefaultDepth}
	for _, each := range options {
		o := Option(each)
		s.Flags |= o.flag
		switch {
		case o.flag == MaxDepth:
			s.Depth = o.limit
		case o.flag == MaxSize:
			s.Size = o.limit
		case o.flag == Rename:
			s.Renames = append(s.Renames, o.names...)
		case s.Hex == nil:
			s.Hex = slices.Clip(o.names)
		default:
			s.Hex = append(s.Hex, o.names...)
		}
	}
	return s
}

// Only fails if there is an option beside those that apply to an operation.
func (s *Settings) Only(applying Flag, operation string) error {
	others := s.Flags &^ applying
	if others == 0 {
		return nil
	}
	first := others & -others
	return errs.New(errs.ErrValue, "the option %s does not apply to %s", names[first], operation)
}

// Has reports whether one of the flags is set.
func (s *Settings) Has(f Flag) bool { return s.Flags&f != 0 }

// Reading returns the options for the readers of JSON and text.
func (s *Settings) Reading() encoding.ReadOptions {
	return encoding.ReadOptions{
		DiscardUnknown: s.Has(DiscardUnknown), AllowUnresolved: s.Has(AllowUnresolved),
		SkipReserved: s.Has(SkipReserved), AllowRounding: s.Has(AllowRounding), LooseEnums: s.Has(LooseEnums),
		KeepLayout: s.Has(KeepLayout), AllErrors: s.Has(AllErrors), Hex: s.Hex,
	}
}

// Printing returns those for their printers.
func (s *Settings) Printing() encoding.WriteOptions {
	return encoding.WriteOptions{
		Pretty: s.Has(Pretty), ProtoNames: s.Has(ProtoNames), EmitDefaults: s.Has(EmitDefaults),
		EnumNumbers: s.Has(EnumNumbers), Int64Numbers: s.Has(Int64Numbers), EmitNulls: s.Has(EmitNulls),
		DiscardUnknown: s.Has(DiscardUnknown), EmitUnknown: s.Has(EmitUnknown),
		AllowUnresolved: s.Has(AllowUnresolved), Hex: s.Hex,
	}
}

// Top returns the depth of a decoded message.
func (s *Settings) Top() wire.Depth { return wire.Depth{Limit: int16(s.Depth)} }
