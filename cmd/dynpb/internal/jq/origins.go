package jq

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/itchyny/gojq"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
)

// This file tells which message each object of a result was, so that unknown fields, which jq
// does not see, stay with their message wherever jq moves it.
//
// The program runs a second time, on an input in which each object has one more member: a mark
// that names its message. If that result is the first one but for the marks, then they have made
// no difference to the program, and have gone wherever their objects went.

// markKey sorts after all other keys, so that it decides only the order of equal objects.
const markKey = "\U0010ffff"

// origin is a message, and the object that jq was given for it.
type origin struct {
	message *dynamic.Message
	given   map[string]any
	// kept is whether the result has the message.
	kept bool
}

func (c *conversion) mark(object map[string]any, m *dynamic.Message) {
	if c.origins != nil {
		// Marks of one length sort in the order in which they are made.
		mark := markKey + strconv.Itoa(1e9+len(c.origins))
		object[markKey], c.origins[mark] = mark, &origin{message: m, given: object}
	}
}

// originOf returns nil for a value that has no mark.
func (c *conversion) originOf(value any) *origin {
	object, _ := value.(map[string]any)
	mark, _ := object[markKey].(string)
	return c.origins[mark]
}

// keep notes that the result has all the messages in a value.
func (c *conversion) keep(value any) {
	if c.origins == nil {
		return
	}
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			c.keep(element)
		}
	case map[string]any:
		if o := c.originOf(value); o != nil {
			o.kept = true
		}
		for _, member := range value {
			c.keep(member)
		}
	}
}

// dropsData reports whether the result lacks a message that has unknown fields.
func (c *conversion) dropsData() bool {
	for _, o := range c.origins {
		if o.kept {
			continue
		}
		m := o.message
		if _, step := payloadOf(m); step != "" && !hasUnknown(m) {
			m, _ = dynamic.Get[*dynamic.Message](m, step) // it has been opened before
		}
		if hasUnknown(m) {
			return true
		}
	}
	return false
}

func errUntraceable() error {
	e := errs.New(errs.ErrUnknownField, "there are unknown fields here, which jq does not see, and no telling which of its results they belong to")
	e.Advice = "Change the messages in place, as .n += 1 does, and add or remove any in an edit of their own. --discard-unknown drops the fields."
	return &dynamic.Error{Offset: -1, Err: e}
}

// unmarked returns a copy of a value without its marks.
func unmarked(value any) any {
	switch value := value.(type) {
	case []any:
		list := make([]any, len(value))
		for i, element := range value {
			list[i] = unmarked(element)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(value))
		for key, member := range value {
			if key != markKey {
				object[key] = unmarked(member)
			}
		}
		return object
	}
	return value
}

// same reports whether two values are equal. Unlike in jq, NaN is itself, -0.0 is not 0.0, and
// no float64 is an integer that it may have been rounded from.
func same(a, b any) bool {
	switch a := a.(type) {
	case []any:
		list, ok := b.([]any)
		return ok && slices.EqualFunc(a, list, same)
	case map[string]any:
		object, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, object, same)
	}
	x, aIsFloat := a.(float64)
	y, bIsFloat := b.(float64)
	if aIsFloat && bIsFloat {
		return math.Float64bits(x) == math.Float64bits(y)
	}
	return math.Abs(x+y) < maxExact && gojq.Compare(a, b) == 0 && isNegativeZero(a) == isNegativeZero(b)
}

func isNegativeZero(value any) bool {
	x, _ := value.(float64)
	if text, ok := value.(json.Number); ok {
		x, _ = text.Float64()
	}
	return x == 0 && math.Signbit(x)
}
