package example

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/json"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file makes single values. The words of a field's name say what is plausible for it.
// Hosts and addresses are those that are reserved for documentation.

// firstTime is 2025-01-01T12:00:00Z. Varied times lie in the year that follows.
const firstTime, year = 1_735_732_800, 365 * 24 * 60 * 60

// scalar returns a value of f, for a field with the name.
func (m *maker) scalar(f *wire.Field, name string) (bits uint64, data []byte) {
	declaresDefault := f.DefaultBits != 0 || len(f.DefaultBytes) > 0
	switch {
	case m.random == nil && declaresDefault && f.Enum == nil:
		return f.DefaultBits, f.DefaultBytes
	case f.Enum != nil:
		return m.enum(f.Enum), nil
	case f.Class == wire.Bool:
		return uint64(1 - m.pick(2)), nil
	case f.Class.IsText():
		return 0, []byte(m.text(name))
	case f.Class != wire.Float:
		return m.integer(f, name), nil
	}
	x := float64(150+m.pick(8000)) / 100
	if hasWord(name, "ratio", "fraction", "probability", "rate") {
		x = float64(1+(49+m.pick(99))%99) / 100
	}
	if f.Is32() {
		return uint64(math.Float32bits(float32(x))), nil
	}
	return math.Float64bits(x), nil
}

func hasWord(name string, words ...string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return slices.Contains(words, word) })
}

// wordsOf splits a name in snake case or in camel case.
func wordsOf(name string) []string {
	var snake []byte
	for i, c := range []byte(name) {
		if 'A' <= c && c <= 'Z' && i > 0 && name[i-1] >= 'a' {
			snake = append(snake, '_')
		}
		snake = append(snake, c)
	}
	return strings.Split(strings.ToLower(string(snake)), "_")
}

// enum avoids zero, which mostly means "unspecified" and is not written, and deprecated values.
func (m *maker) enum(e *wire.Enum) uint64 {
	values := e.Desc.Values()
	var numbers []protoreflect.EnumNumber
	for i := range values.Len() {
		if v := values.Get(i); v.Number() != 0 && !isDeprecated(v) {
			numbers = append(numbers, v.Number())
		}
	}
	switch {
	case len(numbers) > 0:
		return uint64(numbers[m.pick(len(numbers))])
	case values.Len() > 0:
		return uint64(values.Get(0).Number())
	}
	return 0
}

func (m *maker) integer(f *wire.Field, name string) uint64 {
	if hasWord(name, "port") {
		return uint64(8080 + m.pick(1000))
	}
	if f.Is32() || !hasWord(name, "timestamp", "unix", "epoch") {
		return uint64(1 + m.pick(100))
	}
	seconds := uint64(firstTime + m.pick(year))
	switch {
	case hasWord(name, "nano", "nanos", "ns"):
		return seconds * 1e9
	case hasWord(name, "micros", "us", "usec"):
		return seconds * 1e6
	case hasWord(name, "millis", "ms"):
		return seconds * 1e3
	}
	return seconds
}

// text returns the name itself, unless its last word calls for a form.
func (m *maker) text(name string) string {
	suffix := ""
	if m.random != nil {
		suffix = "-" + strconv.Itoa(1+m.pick(9999))
	}
	words := wordsOf(name)
	switch words[len(words)-1] {
	case "email", "emails":
		return "user" + suffix + "@example.com"
	case "url", "urls", "uri", "uris":
		return "https://example.com/page" + suffix
	case "host", "hosts", "hostname", "domain", "domains":
		return "host" + suffix + ".example.com"
	case "ip", "ips":
		return "192.0.2." + strconv.Itoa(1+m.pick(254))
	case "uuid", "uid", "guid":
		return fmt.Sprintf("%08x-0000-4000-8000-%012x", m.pick(math.MaxInt32), 1+m.pick(math.MaxInt32))
	case "date":
		return m.time().Format(time.DateOnly)
	}
	return name + suffix
}

func (m *maker) time() time.Time { return time.Unix(int64(firstTime+m.pick(year)), 0).UTC() }

// wellKnown returns the bytes of a type that has a JSON form of its own.
func (m *maker) wellKnown(t *wire.Table, name string) []byte {
	quoted := func(name string) string { return string(strs.AppendJSON(nil, m.text(name))) }
	var text string
	switch t.WellKnown {
	case wire.Wrapper:
		var out wire.Buffer
		bits, data := m.scalar(t.Fields[0], name)
		out.Field(t.Fields[0], bits, data)
		return out.Bytes()
	case wire.Timestamp:
		text = `"` + m.time().Format(time.RFC3339) + `"`
	case wire.Duration:
		text = `"` + strconv.Itoa(5+m.pick(55)) + `s"`
	case wire.FieldMask:
		text = `"name"`
	case wire.Any:
		text = `{"@type": "` + wire.URLPrefix + `google.protobuf.StringValue", "value": ` + quoted(name) + `}`
	case wire.Struct:
		text = `{"key": ` + quoted("value") + `}`
	case wire.ListValue:
		text = `[` + quoted(name) + `]`
	default:
		text = quoted(name)
	}
	data, _, _ := json.Read(t, []byte(text), wire.Top, encoding.ReadOptions{}) // each text is of its type
	return data
}
