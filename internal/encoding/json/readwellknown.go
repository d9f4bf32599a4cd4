package json

import (
	"math"
	"regexp"
	"strings"
	"sync"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// The names in the object of an Any, beside those of its payload. The payload is
// under valueName if it has a form of its own, and under bytesName if it is unread.
const (
	typeName  = "@type"
	valueName = "value"
	bytesName = "@value"
)

// examples shows how the types that are one string are written.
var examples = map[wire.WellKnown]string{
	wire.Timestamp: `a google.protobuf.Timestamp, which is a string such as "2006-01-02T15:04:05Z"`,
	wire.Duration:  `a google.protobuf.Duration, which is a string such as "1.5s"`,
	wire.FieldMask: `a google.protobuf.FieldMask, which is a string in camel case such as "user.displayName,photo"`,
}

// wellKnown is message for a type that has a JSON form of its own.
func (r *reader) wellKnown(names *encoding.Names, hex bool) {
	first := &names.Members[0]
	switch kind := names.Table.WellKnown; kind {
	case wire.Any:
		r.any(names)
	case wire.JSONValue:
		r.freeValue(names)
	case wire.Struct:
		r.entries(names, first, false)
	case wire.ListValue:
		r.list(first, false)
	case wire.Wrapper:
		switch {
		case r.peek() == '{':
			r.mismatch(encoding.ValueOf(first.Field) + ", since a " + names.Table.Name() + " is written as its value alone")
		case hex:
			r.bytes(first, true)
		default:
			r.value(first)
		}
	default:
		if r.peek() != '"' {
			r.mismatch(examples[kind])
			return
		}
		at := r.Pos
		if !r.fromString(names, strs.UnsafeString(r.string())) {
			r.Mismatch(at, examples[kind])
		}
	}
}

func (r *reader) fromString(names *encoding.Names, text string) bool {
	parse := parseDuration
	switch names.Table.WellKnown {
	case wire.FieldMask:
		return r.fieldMask(&names.Members[0], text)
	case wire.Timestamp:
		parse = parseTimestamp
	}
	seconds, nanos, ok := parse(text)
	if ok {
		r.Number(&names.Members[0], uint64(seconds))
		r.Number(&names.Members[1], uint64(nanos))
	}
	return ok
}

func (r *reader) fieldMask(paths *encoding.Member, text string) bool {
	text = strings.TrimSpace(text)
	if text == "" {
		return true
	}
	for path := range strings.SplitSeq(text, ",") {
		snake := make([]byte, 0, 2*len(path))
		for _, c := range []byte(path) {
			if 'A' <= c && c <= 'Z' {
				snake, c = append(snake, '_'), c+'a'-'A'
			}
			snake = append(snake, c)
		}
		if strings.Contains(path, "_") || !isMaskPath(string(snake)) {
			return false
		}
		r.Bytes(paths, snake)
	}
	return true
}

// isMaskPath reports whether each step of a path is a name, the wildcard, or a map's key as
// AIP-161 has it: an integer, or text in backquotes. JSON has no way to write a comma in a key.
func isMaskPath(path string) bool { return maskPath().MatchString(path) }

var maskPath = sync.OnceValue(func() *regexp.Regexp {
	const step = "(?:[A-Za-z_]\\w*|\\*|-?\\d+|(?:`[^`,]*`)+)"
	return regexp.MustCompile(`^` + step + `(?:\.` + step + `)*$`)
})

// freeValue reads a google.protobuf.Value.
func (r *reader) freeValue(names *encoding.Names) {
	const null, number, text, boolean, object, array = 0, 1, 2, 3, 4, 5
	switch kinds := names.Members; r.peek() {
	case '"':
		if x, ok := r.standIn().(float64); ok {
			r.skip()
			r.Number(&kinds[number], math.Float64bits(x))
		} else {
			r.Bytes(&kinds[text], r.string())
		}
	case '{':
		r.value(&kinds[object])
	case '[':
		r.value(&kinds[array])
	case 't', 'f':
		r.value(&kinds[boolean])
	case 'n':
		r.value(&kinds[null])
	default:
		at := r.Pos
		bits, size := parseNumber(&kinds[number], r.Src[at:])
		if size == 0 {
			r.mismatch("a number that a double can hold")
			return
		}
		r.Pos += size
		r.Number(&kinds[number], bits)
		const exactDigits = 15
		if size > exactDigits && !r.AllowRounding {
			r.checkExact(&kinds[number], math.Float64frombits(bits), at)
		}
	}
}

const anyExample = `such as {"@type": "type.googleapis.com/google.protobuf.Duration", "value": "1.5s"}`

func (r *reader) any(names *encoding.Names) {
	if r.peek() != '{' {
		r.mismatch("a google.protobuf.Any, " + anyExample)
		return
	}
	start := r.Pos
	if !r.first('}') {
		return
	}
	r.Pos = start
	urlAt := r.find(typeName)
	if r.Stopped() {
		r.ConcealStop()
		return
	}
	if urlAt < 0 {
		if !r.DiscardUnknown {
			r.Fail(start, errs.New(errs.ErrMalformed, `the object of an Any needs "@type", %s`, anyExample))
		}
		r.skip()
		return
	}
	r.Pos = urlAt
	var url []byte
	if r.peek() == '"' {
		url = r.string()
	}
	if len(url) == 0 {
		r.Pos = urlAt
		r.mismatch(`a type's URL, such as "type.googleapis.com/google.protobuf.Duration"`)
		r.Pos = start
		r.skip()
		return
	}
	r.Pos = start
	r.Bytes(&names.Members[0], url)
	inner, unresolved := names.Table.Schema.ByURL(string(url))
	switch {
	case r.AllowUnresolved && r.find(bytesName) >= 0:
		r.wrapped(bytesName, func() { r.bytes(&names.Members[1], false) })
	case errs.LacksType(unresolved):
		r.unresolved(names, urlAt, unresolved)
	case inner == nil:
		r.Fail(urlAt, unresolved)
		r.skip()
	case r.EnterPayload():
		from, body := len(r.Faults), r.Begin(&names.Members[1])
		r.payload(encoding.NamesOf(inner))
		r.End(&names.Members[1], body)
		r.LeavePayload()
		r.PrependPath(from, inner.Self.Step())
	}
}

// find looks ahead in the object at hand, and returns the offset of the value with
// the name, or -1.
func (r *reader) find(wanted string) int {
	start := r.Pos
	for more := r.first('}'); more; more = r.more('}') {
		if name, _ := r.name(); string(name) == wanted {
			at := r.Pos
			r.Pos = start
			return at
		}
		r.skip()
	}
	if !r.Stopped() {
		r.Pos = start
	}
	return -1
}

// skipType moves past the value of "@type", which has been read already.
func (r *reader) skipType(at int, seen *bool) {
	if *seen {
		r.Fail(at, errs.New(errs.ErrMalformed, "%q is given twice", typeName))
	}
	*seen = true
	r.skip()
}

func (r *reader) payload(names *encoding.Names) {
	t, start := names.Table, r.Pos
	switch {
	case t.WellKnown != wire.Ordinary:
		if !r.wrapped(valueName, func() { r.wellKnown(names, false) }) {
			r.Fail(start, errs.New(errs.ErrMalformed, `an Any that holds a %s has it under "value", %s`, t.Name(), anyExample))
		}
	case len(t.Fields) == 0 && t.Name() == "google.protobuf.Empty":
		// Some write it as they do the other well-known types.
		r.wrapped(valueName, func() { r.message(t, false) })
	default:
		r.members(names, true)
	}
}

// wrapped reads the object of an Any that has its payload under one name, and
// reports whether it was there.
func (r *reader) wrapped(wanted string, read func()) (found bool) {
	typed := false
	for more := r.first('}'); more; more = r.more('}') {
		switch name, at := r.name(); {
		case string(name) == typeName:
			r.skipType(at, &typed)
		case string(name) != wanted:
			if !r.DiscardUnknown {
				r.Fail(at, errs.New(errs.ErrUnknownField, "expected %q and %q alone, not %s", typeName, wanted, strs.Brief(string(name))).Lifted("DiscardUnknown"))
			}
			r.skip()
		case found:
			r.Fail(at, errs.New(errs.ErrMalformed, "%q is given twice", wanted))
			r.skip()
		default:
			found = true
			read()
		}
	}
	return found
}

// unresolved reads the object of an Any whose type, at urlAt, the schema lacks.
func (r *reader) unresolved(names *encoding.Names, urlAt int, why *errs.Error) {
	why.Option = "DiscardUnknown"
	if !r.KeepLayout && !r.DiscardUnknown && r.find(bytesName) >= 0 {
		why.Option = "AllowUnresolved"
	}
	r.PassOver(urlAt, why)
	frame := r.Open(names)
	typed := false
	for more := r.first('}'); more; more = r.more('}') {
		if name, at := r.name(); string(name) == typeName {
			r.skipType(at, &typed)
		} else {
			r.skip()
			r.Keep(&frame, nil, at)
		}
	}
	r.Close(&frame)
}
