package dynamic

import (
	"fmt"
	"log/slog"
	"math"
	"strconv"
	"time"

	"github.com/dynpb/dynpb/internal/coerce"
	"github.com/dynpb/dynpb/internal/strs"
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
	return logValue(v.open(), true)
}

// LogValue is [Value.LogValue] of the match's value.
func (m Match) LogValue() slog.Value { return m.Value.LogValue() }

func logOf(r MessageOrBuilder) slog.Value {
	v, err := currentOf(r)
	if err != nil {
		return slog.StringValue("<" + err.Error() + ">")
	}
	return logValue(v, true)
}

// logValue returns v for slog. A message or a map is a group if grouped is set. Otherwise it is a Go map, since
// handlers do not know slog's types inside a slice or a Go map.
func logValue(v tree.Value, grouped bool) slog.Value {
	switch f := v.Field; {
	case isMasked(&v):
		return slog.StringValue(wire.Redacted)
	case v.Shape != tree.Single && f.IsMap():
		return logMap(&v, grouped)
	case v.Shape != tree.Single:
		return logList(&v)
	case f.Class == wire.Message:
		return logMessage(&v, grouped)
	case f.Class == wire.String:
		return slog.StringValue(strs.UnsafeString(v.Bytes()))
	case f.Class == wire.Float:
		return logFloat(f, v.Bits)
	case f.Class == wire.Signed && f.Enum == nil:
		return slog.Int64Value(int64(v.Bits))
	}
	return slog.AnyValue(plainScalar(v.Field, v.Bits, v.Bytes()))
}

func logFloat(f *wire.Field, bits uint64) slog.Value {
	x := f.Float(bits)
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0): // JSON has only finite numbers
		return slog.StringValue(fmt.Sprint(x))
	case f.Is32(): // as a float64, it would show digits that it does not have
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', -1, 32), 64)
	}
	return slog.Float64Value(x)
}

func logList(v *tree.Value) slog.Value {
	elements := make([]any, 0, v.Len())
	for _, element := range v.Elements {
		elements = append(elements, logValue(element, false).Any())
	}
	return slog.AnyValue(elements)
}

func logMap(v *tree.Value, grouped bool) slog.Value {
	const usualSize = 4
	f := v.Field
	// A group cannot have the empty key, which handlers drop.
	if grouped && f.Key.Class == wire.String {
		_, hasEmptyKey := v.Lookup(wire.Key{})
		grouped = !hasEmptyKey
	}
	out := newLoggedFields(grouped, usualSize)
	for key, value := range v.Entries {
		if f.Key.Class != wire.String {
			key.Text = f.KeyText(key)
		}
		out.add(key.Text, logValue(value, grouped))
	}
	return out.value()
}

func logMessage(v *tree.Value, grouped bool) slog.Value {
	t := v.Table()
	if inner, ok := v.Unwrapped(); ok && inner.Field.Enum == nil {
		return logValue(inner, grouped)
	}
	if t.WellKnown == wire.JSONValue {
		return slog.AnyValue(nil)
	}
	if t.IsTime() {
		switch x := plainMessage(new(*v)).(type) {
		case time.Time:
			return slog.TimeValue(x)
		case time.Duration:
			return slog.StringValue(x.String())
		}
	}
	const mostReserved = 16
	out := newLoggedFields(grouped, min(len(t.Fields), mostReserved))
	out.addAll(v)
	return out.value()
}

// loggedFields collects the fields of a message or the entries of a map in byName, or if that is nil in group.
type loggedFields struct {
	group  []slog.Attr
	byName map[string]any
}

func newLoggedFields(grouped bool, size int) loggedFields {
	if grouped {
		return loggedFields{group: make([]slog.Attr, 0, size)}
	}
	return loggedFields{byName: map[string]any{}}
}

func (l *loggedFields) value() slog.Value {
	switch {
	case l.byName != nil:
		return slog.AnyValue(l.byName)
	case len(l.group) == 0: // handlers leave out an empty group
		return slog.AnyValue(map[string]any{})
	}
	return slog.GroupValue(l.group...)
}

func (l *loggedFields) add(name string, value slog.Value) {
	if l.byName != nil {
		l.byName[name] = value.Any()
	} else {
		l.group = append(l.group, slog.Attr{Key: name, Value: value})
	}
}

func (l *loggedFields) addUnknown(size int64) {
	l.add("@unknown", slog.StringValue(strconv.FormatInt(size, 10)+" bytes"))
}

func (l *loggedFields) addAll(v *tree.Value) {
	grouped := l.byName == nil
	if v.Table().WellKnown == wire.Any {
		url, data := v.Any()
		l.add(coerce.TypeKey, slog.StringValue(url))
		switch payload, _, ok := opened(new(*v)); {
		case !ok:
			l.addUnknown(data.Size())
		case payload.Table().WellKnown == wire.Ordinary:
			l.addAll(&payload)
		default:
			l.add(coerce.PayloadKey, logMessage(&payload, grouped))
		}
		return
	}
	mayHaveUnknown := v.EachField(func(value tree.Value) bool {
		l.add(value.Field.Desc.JSONName(), logValue(value, grouped))
		return true
	})
	if !mayHaveUnknown {
		return
	}
	if size := len(v.Unknown()); size > 0 {
		l.addUnknown(int64(size))
	}
}
