package wire

import (
	"cmp"
	"encoding/hex"
	"strings"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// IsHex reports whether f is a bytes field that one of the names of the Hex option selects. A name is the field's
// JSON name or a suffix of its full name. The value of a map entry goes by the name of the map.
func (f *Field) IsHex(names []string) bool {
	desc := cmp.Or(f.valueOf, f).Desc
	return f.Class == Bytes && desc != nil && strs.NamesField(names, desc)
}

// HexName returns a name that selects the bytes field f in the Hex option.
func (f *Field) HexName() string { return string(cmp.Or(f.valueOf, f).Desc.Name()) }

// CheckHex refuses a name that no bytes field has. A misspelt name would leave its field in base64, and nothing
// else would notice, because hex digits are valid base64.
func (s *Schema) CheckHex(names []string) error {
	for i, name := range names {
		if _, ok := s.hexNames.Load(name); ok {
			continue
		}
		var known []string
		found := false
		for f := range s.Fields {
			if e := f.Element(); e.Class == Bytes || e.WrapsBytes() {
				known, found = append(known, string(f.Desc.Name())), found || e.IsHex(names[i:i+1]) || e.WrapsHex(names[i:i+1])
			}
		}
		if !found {
			return errs.New(errs.ErrName, "the schema has no bytes field %s to take as hex%s", strs.Brief(name), strs.DidYouMean(name, known))
		}
		s.hexNames.Store(name, true)
	}
	return nil
}

// DecodeHex reads the value of a field that IsHex as people type it, with or without 0x.
func DecodeHex(text string) ([]byte, error) { return hex.DecodeString(strings.TrimPrefix(text, "0x")) }

// WrapsBytes reports whether f holds a google.protobuf.BytesValue.
func (f *Field) WrapsBytes() bool {
	return f.Message != nil && f.Message.WellKnown == Wrapper && f.Message.Fields[0].Class == Bytes
}

// WrapsHex is IsHex for a field that holds a BytesValue. The names select the field itself, not the value inside
// the wrapper.
func (f *Field) WrapsHex(names []string) bool {
	return f.WrapsBytes() && (&Field{Class: Bytes, Desc: cmp.Or(f.valueOf, f).Desc}).IsHex(names)
}
