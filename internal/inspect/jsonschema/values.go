package jsonschema

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file describes scalars, enums and the well-known types.

const (
	signedPattern   = `"^-?[0-9]+$"`
	unsignedPattern = `"^[0-9]+$"`
)

func scalar(f *wire.Field, isHex bool) object {
	switch {
	case f.Class == wire.Bool:
		return object{{"type", `"boolean"`}}
	case f.Class == wire.String:
		return object{{"type", `"string"`}}
	case f.Class == wire.Bytes && isHex:
		return object{{"type", `"string"`}, {"contentEncoding", `"base16"`}, {"pattern", `"^([0-9A-Fa-f]{2})*$"`}}
	case f.Class == wire.Bytes:
		return object{{"type", `"string"`}, {"contentEncoding", `"base64"`}, {"pattern", `"^[A-Za-z0-9+/_-]*={0,2}$"`}}
	case f.Class == wire.Float:
		return object{{"anyOf", `[{"type": "number"}, {"enum": ["NaN", "Infinity", "-Infinity"]}]`}}
	case f.Class == wire.Signed && f.Is32():
		return object{{"type", `"integer"`}, {"minimum", "-2147483648"}, {"maximum", "2147483647"}}
	case f.Is32():
		return object{{"type", `"integer"`}, {"minimum", "0"}, {"maximum", "4294967295"}}
	case f.Class == wire.Signed:
		return object{{"type", `["string", "integer"]`}, {"pattern", signedPattern}}
	}
	return object{{"type", `["string", "integer"]`}, {"pattern", unsignedPattern}, {"minimum", "0"}}
}

// keysOf returns the schema of a map's keys, or "" if they may be any string.
func keysOf(key *wire.Field) string {
	switch key.Class {
	case wire.Bool:
		return `{"enum": ["true", "false"]}`
	case wire.Signed:
		return `{"pattern": ` + signedPattern + `}`
	case wire.Unsigned:
		return `{"pattern": ` + unsignedPattern + `}`
	}
	return ""
}

// enum lists the values. JSON Schema has no place for a comment on one, so those
// join the description.
func (w *writer) enum(e *wire.Enum) object {
	var listed []string
	paragraphs := []string{commentOn(e.Desc)}
	values := e.Desc.Values()
	for i := range values.Len() {
		value := values.Get(i)
		text := encoding.QuotedEnum(e, uint64(value.Number()))
		if w.EnumNumbers {
			text = strconv.Itoa(int(value.Number()))
		} else if slices.Contains(listed, text) { // the value is an alias
			text = quote(string(value.Name()))
		}
		if !slices.Contains(listed, text) {
			listed = append(listed, text)
		}
		if comment := commentOn(value); comment != "" {
			paragraphs = append(paragraphs, strings.Trim(text, `"`)+": "+comment)
		}
	}
	s := titled(e.Desc, strings.TrimSpace(strings.Join(paragraphs, "\n\n")))
	if e.Closed {
		s.add("enum", array(listed))
	} else { // a number that has no name is written as it is
		s.add("anyOf", `[{"enum": `+array(listed)+`}, {"type": "integer"}]`)
	}
	return s
}

func (w *writer) wellKnown(t *wire.Table, isHex bool) object {
	switch t.WellKnown {
	case wire.Wrapper:
		return scalar(t.Fields[0], isHex)
	case wire.Timestamp:
		const pattern = `^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?(Z|[+-][0-9]{2}:[0-9]{2})$`
		return object{{"type", `"string"`}, {"format", `"date-time"`}, {"pattern", quote(pattern)}}
	case wire.Duration:
		return object{{"type", `"string"`}, {"pattern", quote(`^-?[0-9]+(\.[0-9]{1,9})?s$`)}, {"examples", `["1.5s"]`}}
	case wire.FieldMask:
		return object{{"type", `"string"`}, {"examples", `["user.displayName,photo"]`}}
	case wire.Any:
		// The other members depend on the URL. An Any that holds nothing is {}.
		return object{
			{"type", `"object"`}, {"properties", `{"@type": {"type": "string"}}`},
			{"anyOf", `[{"required": ["@type"]}, {"maxProperties": 0}]`},
		}
	case wire.Struct:
		return object{{"type", `"object"`}}
	case wire.ListValue:
		return object{{"type", `"array"`}, {"items", "{}"}}
	}
	return nil // a google.protobuf.Value is any JSON
}
