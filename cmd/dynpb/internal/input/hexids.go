package input

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/layer"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// otelIDs are the bytes fields that OpenTelemetry's JSON writes as hex, with
// their sizes: https://opentelemetry.io/docs/specs/otlp/#json-protobuf-encoding
var otelIDs = map[protoreflect.Name]int{"trace_id": 16, "span_id": 8, "parent_span_id": 8, "profile_id": 16}

// HexIDs are OpenTelemetry ids that would be read as base64. Hex is valid
// base64, so nothing else would notice that the bytes are wrong.
type HexIDs []protoreflect.FieldDescriptor

// FindHexIDs returns the ids that a message of the type can hold, but for those
// that asHex names.
func FindHexIDs(typ *dynamic.Type, asHex []string) HexIDs {
	var ids HexIDs
	seen := map[protoreflect.MessageDescriptor]bool{}
	for queue := []protoreflect.MessageDescriptor{typ.Descriptor()}; len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		for i := range queue[0].Fields().Len() {
			f := queue[0].Fields().Get(i)
			switch {
			case f.Message() != nil:
				queue = append(queue, f.Message())
			case f.Kind() != protoreflect.BytesKind || otelIDs[f.Name()] == 0 || strs.NamesField(asHex, f):
			case !strings.HasPrefix(string(f.FullName()), "opentelemetry.proto."):
			case !slices.ContainsFunc(ids, func(id protoreflect.FieldDescriptor) bool { return id.Name() == f.Name() }):
				ids = append(ids, f)
			}
		}
	}
	return ids
}

// Check fails if the record, which is JSON or YAML of the type, has one of the ids in hex.
func (ids HexIDs) Check(rec *Record, typ *dynamic.Type) error {
	if len(ids) == 0 {
		return nil
	}
	text, _ := rec.InLibraryFormat(typ) // decoding reports the error
	first := -1
	var found protoreflect.FieldDescriptor
	for _, id := range ids {
		for _, key := range []string{id.JSONName(), string(id.Name())} {
			if at := findHex(text, key, 2*otelIDs[id.Name()]); at >= 0 && (first < 0 || at < first) {
				first, found = at, id
			}
		}
	}
	if found == nil {
		return nil
	}
	size := otelIDs[found.Name()]
	e := rec.Fail(errs.New(errs.ErrAmbiguous, "%s looks like hex, as OpenTelemetry writes it, but standard JSON would read it as base64 and get %d wrong bytes", found.Name(), size*3/2))
	if rec.Source.Format == form.JSON {
		e.Line, e.Column = layer.PositionAfter(text[:first], rec.Line, rec.Column)
	}
	e.Advice = "Add"
	for _, id := range ids {
		e.Advice += " --hex " + string(id.Name())
	}
	return e
}

// findHex returns where the key first has a value of just so many hex digits,
// or -1. Inside a string the key's closing quote would be escaped, and not match.
func findHex(text []byte, key string, digits int) int {
	for rest, found := text, true; found; {
		_, rest, found = bytes.Cut(rest, []byte(key+`"`))
		keyAt := len(text) - len(rest) - len(key) - 2
		value := bytes.TrimLeft(rest, ": \t\r\n")
		if len(value) < digits+2 || keyAt < 0 || text[keyAt] != '"' || value[0] != '"' || value[digits+1] != '"' {
			continue
		}
		if _, err := hex.AppendDecode(nil, value[1:digits+1]); err == nil {
			return len(text) - len(value)
		}
	}
	return -1
}
