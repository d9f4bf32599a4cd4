package documents

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/test/proof/sample"
)

// typist writes a message as JSON or text in a random layout, with none of dynpb's code.
type typist struct {
	*sample.Maker
	json     bool
	newline  string
	out      strings.Builder
	comments int
	// places holds each field, element and entry that was written.
	places []typed
}

// typed is where a place lies in a document. Its name starts at start, and its value
// runs from value to end. Its separator and its trailing comment end at tail.
type typed struct {
	path                    string
	field                   protoreflect.FieldDescriptor
	start, value, end, tail int
}

func typeOut(maker *sample.Maker, m protoreflect.Message, isJSON bool) *typist {
	y := &typist{Maker: maker, json: isJSON, newline: sample.Pick(maker, []string{"\n", "\n", "\r\n"})}
	y.gap(0, true)
	if isJSON {
		y.message(m, "", 0)
	} else {
		y.items(y.fields(m, "", 0), 0, false)
	}
	y.gap(0, true)
	return y
}

// gap writes white space, and comments on lines of their own.
func (y *typist) gap(depth int, spread bool) {
	if !spread || y.OneIn(8) {
		y.out.WriteString(sample.Pick(y.Maker, []string{" ", " ", "  ", "\t"}))
		return
	}
	margin := y.newline + strings.Repeat("  ", depth)
	y.out.WriteString(margin)
	if !y.json && y.OneIn(5) {
		y.comment()
		y.out.WriteString(margin)
	}
}

func (y *typist) comment() {
	y.comments++
	fmt.Fprintf(&y.out, "# c%d \"}, .", y.comments)
}

// item writes one member or element, and returns its index in places, or -1.
type item func() int

// items writes what is between two brackets.
func (y *typist) items(items []item, depth int, commas bool) {
	spread := !y.OneIn(3)
	for i, write := range items {
		if spread || y.OneIn(2) || i > 0 && !commas {
			y.gap(depth, spread)
		}
		place := write()
		switch {
		case !commas:
			y.out.WriteString(sample.Pick(y.Maker, []string{"", "", "", ",", ";", " ,"}))
		case i < len(items)-1:
			if y.OneIn(10) {
				y.gap(depth, spread)
			}
			y.out.WriteByte(',')
		}
		commented := !y.json && spread && y.OneIn(3)
		if commented {
			y.out.WriteByte(' ')
			y.comment()
		}
		if place >= 0 {
			y.places[place].tail = y.out.Len()
		}
		if commented {
			y.out.WriteString(y.newline)
		}
	}
	if spread || y.OneIn(2) {
		y.gap(max(0, depth-1), spread)
	}
}

func (y *typist) block(brackets string, items []item, depth int) {
	y.out.WriteByte(brackets[0])
	y.items(items, depth+1, y.json || brackets == "[]")
	y.out.WriteByte(brackets[1])
}

// place returns an item that is noted under the path, unless that is "".
func (y *typist) place(path, name string, fd protoreflect.FieldDescriptor, value func()) item {
	return func() int {
		at := typed{path: path, field: fd, start: y.out.Len()}
		if name != "" {
			colons := []string{":", ": ", ": ", " : "}
			if !y.json && fd.Message() != nil {
				colons = append(colons, " ", "")
			}
			y.out.WriteString(name + sample.Pick(y.Maker, colons))
		}
		at.value = y.out.Len()
		value()
		if path == "" {
			return -1
		}
		at.end = y.out.Len()
		y.places = append(y.places, at)
		return len(y.places) - 1
	}
}

func (y *typist) message(m protoreflect.Message, path string, depth int) {
	switch {
	case y.json && m.Descriptor().FullName().Parent() == "google.protobuf":
		// protojson spaces its output at random.
		compact := must(json.Marshal(json.RawMessage(must(protojson.MarshalOptions{AllowPartial: true, Resolver: resolver()}.Marshal(m.Interface())))))
		y.out.Write(compact)
	case !y.json && y.OneIn(6):
		y.block("<>", y.fields(m, path+".", depth+1), depth)
	default:
		y.block("{}", y.fields(m, path+".", depth+1), depth)
	}
}

// fields returns the items of a message in any order that keeps each list in its own.
func (y *typist) fields(m protoreflect.Message, path string, depth int) (items []item) {
	var set []protoreflect.FieldDescriptor
	for fd := range m.Range {
		set = append(set, fd)
	}
	slices.SortFunc(set, func(a, b protoreflect.FieldDescriptor) int { return int(a.Number() - b.Number()) })
	var queues [][]item
	for _, fd := range set {
		step := string(fd.Name())
		if fd.IsExtension() {
			step = "(" + string(fd.FullName()) + ")"
		}
		queues = append(queues, y.field(fd, m.Get(fd), strings.TrimPrefix(path+step, "."), depth))
	}
	for len(queues) > 0 {
		i := y.IntN(len(queues))
		items, queues[i] = append(items, queues[i][0]), queues[i][1:]
		queues = slices.DeleteFunc(queues, func(queue []item) bool { return len(queue) == 0 })
	}
	return items
}

func (y *typist) field(fd protoreflect.FieldDescriptor, v protoreflect.Value, path string, depth int) (items []item) {
	name := fd.TextName()
	if y.json && y.Python && fd.Kind() == protoreflect.GroupKind && !fd.IsExtension() {
		name = string(fd.Name())
	}
	if y.json {
		name = `"` + sample.Pick(y.Maker, []string{name, fd.JSONName()}) + `"`
	}
	if !fd.IsList() && !fd.IsMap() {
		return []item{y.place(path, name, fd, func() { y.value(fd, v, path, depth) })}
	}
	elements := y.elements(fd, v, path, depth)
	brackets := "[]"
	if y.json && fd.IsMap() {
		brackets = "{}"
	}
	for len(elements) > 0 {
		n := len(elements)
		if !y.json {
			n = y.IntN(n + 1)
		}
		if n == 0 {
			items, elements = append(items, elements[0](name)), elements[1:]
			continue
		}
		var list []item
		for _, element := range elements[:n] {
			list = append(list, element(""))
		}
		items, elements = append(items, y.place("", name, fd, func() { y.block(brackets, list, depth) })), elements[n:]
	}
	return items
}

// elements returns a way to write each element or entry, with or without the field's name.
func (y *typist) elements(fd protoreflect.FieldDescriptor, v protoreflect.Value, path string, depth int) (elements []func(name string) item) {
	if fd.IsList() {
		for i := range v.List().Len() {
			path := fmt.Sprintf("%s[%d]", path, i)
			elements = append(elements, func(name string) item {
				return y.place(path, name, fd, func() { y.value(fd, v.List().Get(i), path, depth) })
			})
		}
		return elements
	}
	var keys []protoreflect.MapKey
	for key := range v.Map().Range {
		keys = append(keys, key)
	}
	slices.SortFunc(keys, func(a, b protoreflect.MapKey) int { return strings.Compare(a.String(), b.String()) })
	y.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	for _, key := range keys {
		path := path + "[" + key.String() + "]"
		if fd.MapKey().Kind() == protoreflect.StringKind {
			path = strings.TrimSuffix(path, key.String()+"]") + quoted(key.String(), '"') + "]"
		}
		value := func() { y.value(fd.MapValue(), v.Map().Get(key), path, depth+1) }
		elements = append(elements, func(name string) item {
			if y.json {
				return y.place(path, string(must(json.Marshal(key.String()))), fd, value)
			}
			parts := []item{
				y.place("", "key", fd.MapKey(), func() { y.value(fd.MapKey(), key.Value(), "", depth) }),
				y.place("", "value", fd.MapValue(), value),
			}
			if y.OneIn(4) {
				slices.Reverse(parts)
			}
			return y.place(path, name, fd, func() { y.block("{}", parts, depth) })
		})
	}
	return elements
}

func (y *typist) value(fd protoreflect.FieldDescriptor, v protoreflect.Value, path string, depth int) {
	if fd.Message() != nil {
		y.message(v.Message(), path, depth)
	} else {
		y.out.WriteString(sample.Pick(y.Maker, y.spellings(fd, v)))
	}
}

func (y *typist) spellings(fd protoreflect.FieldDescriptor, v protoreflect.Value) []string {
	plain := v.String()
	switch x := v.Interface().(type) {
	case string:
		if y.json {
			return []string{string(must(json.Marshal(x)))}
		}
		return []string{quoted(x, '"'), quoted(x, '\''), quoted(x[:len(x)/2], '"') + " " + quoted(x[len(x)/2:], '\'')}
	case []byte:
		if y.json {
			return []string{`"` + base64.StdEncoding.EncodeToString(x) + `"`, `"` + base64.RawURLEncoding.EncodeToString(x) + `"`}
		}
		return []string{quoted(string(x), '"'), quoted(string(x), '\'')}
	case bool:
		if y.json {
			return []string{plain}
		}
		return []string{plain, plain[:1], strings.ToUpper(plain[:1]) + plain[1:]}
	case protoreflect.EnumNumber:
		if named := fd.Enum().Values().ByNumber(x); named != nil && y.json {
			return []string{plain, `"` + string(named.Name()) + `"`}
		} else if named != nil {
			return []string{plain, string(named.Name())}
		}
		return []string{plain}
	case float32, float64:
		if f := v.Float(); math.IsNaN(f) || math.IsInf(f, 0) {
			word := strings.NewReplacer("+Inf", "Infinity", "Inf", "Infinity").Replace(strconv.FormatFloat(f, 'g', -1, 64))
			if y.json {
				word = `"` + word + `"`
			}
			return []string{word}
		}
		if y.json && y.Python && plain == "-0" {
			return []string{"-0.0"}
		}
		if y.json {
			return []string{plain, `"` + plain + `"`}
		}
		return []string{plain, plain + "f"}
	}
	if y.json && y.Python && len(plain) > 15 {
		return []string{plain, `"` + plain + `"`}
	}
	if y.json {
		return []string{plain, `"` + plain + `"`, plain + ".0", plain + "00e-2"[:5*min(1, len(strings.Trim(plain, "0")))]}
	}
	return []string{plain, plain, fmt.Sprintf("%#x", v.Interface()), fmt.Sprintf("%#o", v.Interface())}
}

// quoted writes a string of text format.
func quoted(s string, quote byte) string {
	out := []byte{quote}
	for _, c := range []byte(s) {
		switch {
		case c == quote || c == '\\':
			out = append(out, '\\', c)
		case c < ' ' || c > '~':
			out = fmt.Appendf(out, `\%03o`, c)
		default:
			out = append(out, c)
		}
	}
	return string(append(out, quote))
}
