// Package jq computes on values with gojq: the checked path selects, and jq computes.
package jq

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"regexp"
	"unicode/utf8"

	"github.com/itchyny/gojq"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
)

// Program is a compiled expression. It is safe for concurrent use.
type Program struct {
	text string
	code *gojq.Code
}

// Compile checks an expression. An error is a *dynamic.Error, with a Column if it is one of syntax.
func Compile(text string) (*Program, error) {
	query, err := gojq.Parse(text)
	if e, ok := errors.AsType[*gojq.ParseError](err); ok {
		start := min(max(e.Offset-len(e.Token), 0), len(text))
		return nil, &dynamic.Error{Column: utf8.RuneCountInString(text[:start]) + 1, Err: fmt.Errorf("jq: %w", err)}
	}
	p := &Program{text: text}
	if err == nil {
		p.code, err = gojq.Compile(query, gojq.WithEnvironLoader(os.Environ))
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

// Format is the inverse of Parse, for any result of Run.
func Format(value any) []byte {
	document, _ := gojq.Marshal(value) // it never fails
	return document
}

// Run yields the results for one input. An error, a *dynamic.Error, is the last thing that it yields.
func (p *Program) Run(input any) iter.Seq2[any, error] {
	return func(yield func(any, error) bool) {
		for results := p.code.Run(input); ; {
			result, more := results.Next()
			if err, failed := result.(error); failed {
				if halt, ok := errors.AsType[*gojq.HaltError](err); !ok || halt.Value() != nil {
					yield(nil, &dynamic.Error{Offset: -1, Err: errs.New(errs.ErrValue, "jq: %v", err)})
				}
				return
			}
			if !more || !yield(result, nil) {
				return
			}
		}
	}
}

// member finds the names that an expression reads, as in .name or {name}, and skips its strings.
var member = regexp.MustCompile(`"(?:\\[^(]|[^"\\])*"|\.([A-Za-z_]\w*)|[{,]\s*([A-Za-z_]\w*)\s*[,}]`)

// CheckNames refuses an expression that reads a field of values like the prototypes by the name that
// their JSON does not use. To jq that is null, and select( ) would quietly drop everything.
func (p *Program) CheckNames(prototypes []dynamic.Value, protoNames bool) error {
	names := map[string]string{} // from either name to the one in use
	seen := map[protoreflect.MessageDescriptor]bool{nil: true}
	var learn func(protoreflect.MessageDescriptor)
	learn = func(message protoreflect.MessageDescriptor) {
		if seen[message] {
			return
		}
		seen[message] = true
		for i := range message.Fields().Len() {
			field := message.Fields().Get(i)
			used, other := field.JSONName(), field.TextName()
			if protoNames {
				used, other = other, used
			}
			names[other] = cmp.Or(names[other], used)
			names[used] = used
			learn(field.Message())
		}
	}
	for _, v := range prototypes {
		if typ := feed.TypeOf(v); typ != nil {
			learn(typ.Descriptor())
		} else if v.Descriptor() != nil {
			learn(v.Descriptor().Message())
		}
	}
	for _, found := range member.FindAllStringSubmatch(p.text, -1) {
		if name := found[1] + found[2]; names[name] != "" && names[name] != name {
			flag := "give --proto-names"
			if protoNames {
				flag = "leave out --proto-names"
			}
			return fmt.Errorf("jq sees the field %s as %s\n  Write that, or %s. For a key of that name, write .[%[1]q]", name, names[name], flag)
		}
	}
	return nil
}
