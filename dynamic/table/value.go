package table

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
)

// This file finds the messages above a match, and answers questions about the type of a value.

type holder struct {
	// steps lead to the message that the match was in.
	steps []dynamic.Step
	place dynamic.Match
}

// above returns the message that lies some levels above the match. It is the zero Match if there is none.
func (r *Row) above(levels int) dynamic.Match {
	if levels == 0 {
		return r.Match
	}
	steps := r.Match.Steps()
	if len(steps) == 0 {
		return dynamic.Match{}
	}
	steps = steps[:len(steps)-1]
	h, known := r.holders[levels]
	if !known || !slices.EqualFunc(h.steps, steps, sameStep) {
		h = holder{steps, r.Match}
		for range levels {
			h.place = messageAbove(h.place)
		}
		if r.holders == nil {
			r.holders = map[int]holder{}
		}
		r.holders[levels] = h
	}
	return h.place
}

func sameStep(a, b dynamic.Step) bool {
	sameKey := a.Key.IsValid() == b.Key.IsValid() && (!a.Key.IsValid() || a.Key.Equal(b.Key))
	return a.Field == b.Field && a.Number == b.Number && a.As == b.As && sameKey
}

// messageAbove returns the message that holds a place. A payload is held by the message that has its Any.
func messageAbove(place dynamic.Match) dynamic.Match {
	for {
		steps := place.Steps()
		parent, exists := place.Parent()
		if !exists {
			return dynamic.Match{}
		}
		message := parent.Value.Message()
		isPayloadOfAny := steps[len(steps)-1].As != nil && message.Type().String() == "google.protobuf.Any"
		if message != nil && !isPayloadOfAny {
			return parent
		}
		place = parent
	}
}

// prototypeOf returns an unset value of the type that p matches. It is not valid if that varies.
func prototypeOf(p *dynamic.Path) dynamic.Value {
	if all := p.Defaults(); len(all) == 1 {
		return all[0]
	}
	return dynamic.Value{}
}

func hasLength(v dynamic.Value) bool {
	return v.IsWhole() || v.Kind() == protoreflect.StringKind || v.Kind() == protoreflect.BytesKind
}

func isBool(v dynamic.Value) bool {
	return v.Kind() == protoreflect.BoolKind && !v.IsWhole() || v.Message().Type().String() == "google.protobuf.BoolValue"
}
