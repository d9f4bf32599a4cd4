package dynamic

import (
	"fmt"
	"log/slog"
	"math"
	"strconv"
	"time"

	"github.com/dynpb/dynpb/internal/coerce"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// LogValue gives package slog the fields that are set, as a group under their JSON names.
// It implements [slog.LogValuer], and never fails. A secret field is
// "[REDACTED]", also inside an Any. What the schema does not know may be secret too, so
// of unknown fields and of an Any that cannot be opened it gives only the size.
//
// slog does not look for a LogValuer inside a slice, a map or a struct, and its JSON handler
// gives those to encoding/json, which masks nothing. To log several messages, give each a key,
// or give their list as a [Value].
func (m *Message) LogValue() slog.Value { return logOf(m) }

// LogValue is [Message.LogValue] of the message as it is now.
func (b *Builder) LogValue() slog.Value { return logOf(b) }

// LogValue is [Message.LogValue] for any value.
func (v Value) LogValue() slog.Value {
	if !v.IsValid() {
		return slog.AnyValue(nil)
	}
	return logValue(v.open())
}

// LogValue is [Value.LogValue] of the match's value.
func (m Match) LogValue() slog.Value { return m.Value.LogValue() }

func logOf(r MessageOrBuilder) slog.Value {
	v, err := currentOf(r)
	if err != nil {
		return slog.StringValue("<" + err.Error() + ">")
	}
	return logValue(&v)
}

func logValue(v *tree.Value) slog.Value {
	switch f := v.Field; {
	case isMasked(v):
		return slog.StringValue(wire.Redacted)
	case v.Shape != tree.Single && f.IsMap():
		// A group could not have every key.
		entries := map[string]any{}
		for key, value := range v.Entries {
			entries[fmt.Sprint(plain(new(tree.KeyValue(f.Key, key))))] = ungrouped(logValue(&value))
		}
		return slog.AnyValue(entries)
	case v.Shape != tree.Single:
		elements := []any{}
		for _, element := range v.Elements {
			elements = append(elements, ungrouped(logValue(&element)))
		}
		return slog.AnyValue(elements)
	case f.Class == wire.Message:
		return logMessage(v)
	case f.Class == wire.Float:
		// JSON has only finite numbers, and a float32 would show digits that it does not have.
		text := fmt.Sprint(plain(v))
		if x, _ := strconv.ParseFloat(text, 64); !math.IsNaN(x) && !math.IsInf(x, 0) {
			return slog.Float64Value(x)
		}
		return slog.StringValue(text)
	}
	return slog.AnyValue(plain(v))
}

func logMessage(v *tree.Value) slog.Value {
	t := v.Table()
	if inner, ok := v.Unwrapped(); ok && inner.Field.Enum == nil {
		return logValue(&inner)
	}
	if t.WellKnown == wire.JSONValue {
		return slog.AnyValue(nil)
	}
	if t.IsTime() {
		switch x := plainMessage(v).(type) {
		case time.Time:
			return slog.TimeValue(x)
		case time.Duration:
			return slog.StringValue(x.String())
		}
	}
	attrs := logFields(v)
	if len(attrs) == 0 { // handlers leave out an empty group
		return slog.AnyValue(map[string]any{})
	}
	return slog.GroupValue(attrs...)
}

func logFields(v *tree.Value) (attrs []slog.Attr) {
	size := func(n int64) slog.Value { return slog.StringValue(strconv.FormatInt(n, 10) + " bytes") }
	if v.Table().WellKnown == wire.Any {
		url, data := v.Any()
		attrs = []slog.Attr{slog.String(coerce.TypeKey, url)}
		switch payload, _, ok := opened(v); {
		case !ok:
			return append(attrs, slog.Attr{Key: "@unknown", Value: size(data.Size())})
		case payload.Table().WellKnown == wire.Ordinary:
			return append(attrs, logFields(&payload)...)
		default:
			return append(attrs, slog.Attr{Key: coerce.PayloadKey, Value: logMessage(&payload)})
		}
	}
	for value := range v.Fields {
		attrs = append(attrs, slog.Attr{Key: value.Field.Desc.JSONName(), Value: logValue(&value)})
	}
	if unknown := v.Unknown(); len(unknown) > 0 {
		attrs = append(attrs, slog.Attr{Key: "@unknown", Value: size(int64(len(unknown)))})
	}
	return attrs
}

// ungrouped returns v for a list or a map, inside which handlers do not know slog's types.
func ungrouped(v slog.Value) any {
	if v.Kind() != slog.KindGroup {
		return v.Any()
	}
	fields := map[string]any{}
	for _, attr := range v.Group() {
		fields[attr.Key] = ungrouped(attr.Value)
	}
	return fields
}
