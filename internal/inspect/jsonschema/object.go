package jsonschema

import (
	"strings"

	"github.com/dynpb/dynpb/internal/strs"
)

// object is a JSON object that keeps its order, since a form shows fields in the order of the schema.
type object []member

// member has its value as JSON text.
type member struct{ name, value string }

func (o *object) add(name, value string) { *o = append(*o, member{name, value}) }

func (o object) String() string {
	members := make([]string, len(o))
	for i, m := range o {
		members[i] = quote(m.name) + ":" + m.value
	}
	return braces(members)
}

func braces(members []string) string { return "{" + strings.Join(members, ",") + "}" }

func array(values []string) string { return "[" + strings.Join(values, ",") + "]" }

// quote takes any bytes, since the comments of a .proto file need not be UTF-8.
func quote(text string) string {
	return string(strs.AppendJSON(nil, strings.ToValidUTF8(text, "\uFFFD")))
}
