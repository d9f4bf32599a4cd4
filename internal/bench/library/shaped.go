package library

import (
	"encoding/json"

	"github.com/dynpb/dynpb/dynamic"
)

// These rows are for Go values that are shaped as JSON. The peer is the way through
// encoding/json, with dynpb itself reading and writing the text.

// throughJSON returns the sample as encoding/json parses it.
func (in *input) throughJSON() (value any, err error) {
	var text answer
	if err := in.convert(dynamic.Binary, in.data, dynamic.JSON)(&text); err != nil {
		return nil, err
	}
	err = json.Unmarshal(text.output, &value)
	return value, err
}

func fromValue(in *input) (contest, error) {
	value, err := in.throughJSON()
	ours := func(a *answer) error {
		msg, err := in.typ.DecodeValue(value)
		if err == nil {
			a.output, err = msg.Encode(dynamic.Binary)
		}
		return err
	}
	theirs := func(a *answer) error {
		text, err := json.Marshal(value)
		if err != nil {
			return err
		}
		return in.convert(dynamic.JSON, text, dynamic.Binary)(a)
	}
	return contest{ours, []side{theirs}, in.sameMessage(in.typ.Descriptor(), nil)}, err
}

func toValue(in *input) (contest, error) {
	ours := func() (any, error) {
		msg, err := in.typ.Decode(dynamic.Binary, in.data)
		if err != nil {
			return nil, err
		}
		return msg.EncodeValue()
	}
	return contest{valueSide(ours), []side{valueSide(in.throughJSON)}, sameJSON}, nil
}

// valueSide writes the value out only when the answers are compared.
func valueSide(work func() (any, error)) side {
	return func(a *answer) error {
		value, err := work()
		if err == nil && a.thorough {
			a.output, err = json.Marshal(value)
		}
		return err
	}
}
