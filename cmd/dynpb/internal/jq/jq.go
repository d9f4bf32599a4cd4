// Package jq computes on values with gojq: the checked path selects, and jq computes.
package jq

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/itchyny/gojq"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
)

// Program is a compiled expression. It is safe for concurrent use.
type Program struct {
	// maxDepth is how deeply a result may nest.
	maxDepth int
	text     string
	query    *gojq.Query
	code     *gojq.Code
	// idle holds the machines that have given all the results for their last input.
	idle sync.Pool
}

// Compile checks an expression for messages of at most so many levels. An error is a *dynamic.Error, with a Column if it is one of syntax.
func Compile(text string, levels int) (*Program, error) {
	query, err := gojq.Parse(text)
	if e, ok := errors.AsType[*gojq.ParseError](err); ok {
		start := min(max(e.Offset-len(e.Token), 0), len(text))
		return nil, &dynamic.Error{Column: utf8.RuneCountInString(text[:start]) + 1, Err: fmt.Errorf("jq: %w", err)}
	}
	// A level of messages is a list and an object, and the expression may add as many of its own.
	p := &Program{maxDepth: 4 * (levels + 1), text: text, query: query}
	if err == nil {
		p.code, err = compileLoop(text)
	}
	if err != nil {
		return nil, &dynamic.Error{Err: fmt.Errorf("jq: %w", err)}
	}
	return p, nil
}

// Parse returns a JSON document as Run takes it, with every digit of its numbers.
func Parse(document []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// Format is the inverse of Parse, for any result of Run. It spells NaN and the infinities as Spelt does.
func Format(value any) []byte {
	document, _ := gojq.Marshal(value) // it never fails
	// gojq writes null for NaN, and the largest float64 for infinity.
	if bytes.Contains(document, []byte("null")) || bytes.Contains(document, []byte("e+308")) {
		if hasLeaf(value, isNotFinite) {
			document, _ = gojq.Marshal(withLeaves(value, Spelt))
		}
	}
	return document
}

// Spelt returns NaN and the infinities as the strings that protobuf's JSON has for them, and all else as it is.
func Spelt(value any) any {
	switch x, _ := value.(float64); {
	case math.IsNaN(x):
		return "NaN"
	case math.IsInf(x, 1):
		return "Infinity"
	case math.IsInf(x, -1):
		return "-Infinity"
	}
	return value
}

// Run yields the results for one input. An error, a *dynamic.Error, is the last thing that it yields.
func (p *Program) Run(input any) iter.Seq2[any, error] {
	return func(yield func(any, error) bool) {
		m, ok := p.idle.Get().(*machine)
		if !ok {
			m = new(machine)
			m.results = p.code.Run(m)
		}
		for m.input = input; ; {
			result, _ := m.results.Next()
			if err, failed := result.(error); failed {
				if halt, ok := errors.AsType[*gojq.HaltError](err); !ok || halt.Value() != nil {
					yield(nil, errOfRun(err))
				}
				return
			}
			if _, ended := result.(endOfResults); ended {
				p.idle.Put(m)
				return
			}
			if room := maxValues; !isWithin(result, p.maxDepth, &room) {
				yield(nil, &dynamic.Error{Offset: -1, Err: errs.New(errs.ErrLimit, "jq's result has over %d levels or %d values", p.maxDepth, maxValues).Lifted("MaxDepth")})
				return
			}
			if !yield(result, nil) {
				return
			}
		}
	}
}

// errOfRun words an error from gojq. The text of a halt_error stands by itself, as it does in jq.
func errOfRun(err error) error {
	if halt, ok := errors.AsType[*gojq.HaltError](err); ok {
		if text, isText := halt.Value().(string); isText {
			return feed.ValueErrorf("jq: %s", text)
		}
	}
	return feed.ValueErrorf("jq: %v", err)
}

// maxValues is as many values as JSON of the usual size limit can hold. A result that shares
// its parts may stand for far more than it takes in memory.
const maxValues = int(form.RecordLimit) / 2

// isWithin reports whether a value has at most so many levels, and takes its parts from room.
func isWithin(value any, levels int, room *int) bool {
	*room--
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			if levels == 0 || !isWithin(element, levels-1, room) {
				return false
			}
		}
	case map[string]any:
		for _, member := range value {
			if levels == 0 || !isWithin(member, levels-1, room) {
				return false
			}
		}
	}
	return *room >= 0
}

// Mentions reports whether the expression has the name anywhere in its text.
func (p *Program) Mentions(name string) bool { return strings.Contains(p.text, name) }

// HideSecrets returns err without what may quote a secret of the input: the keys in its path, and a cause that is about a value.
func HideSecrets(err error, hasSecret func() bool) error {
	if err == nil || !hasSecret() {
		return err
	}
	if e, ok := errors.AsType[*dynamic.Error](err); ok {
		e.Path = errs.PlaceOf(e).Starred().String()
	}
	if !errors.Is(err, dynamic.ErrValue) {
		return err
	}
	return feed.ValueErrorf("jq fails, or its result does not fit. The cause is not shown, since it may quote a secret field")
}
