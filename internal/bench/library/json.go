package library

import (
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
)

// convert is dynpb's side of each row that changes the format.
func (in *input) convert(from dynamic.Format, data []byte, to dynamic.Format) side {
	return func(a *answer) error {
		msg, err := in.typ.Decode(from, data)
		if err == nil {
			a.output, err = msg.Encode(to)
		}
		return err
	}
}

// newPeer returns an empty message of generated code if there is any, and else of dynamicpb.
func (in *input) newPeer() proto.Message {
	if in.generated.New != nil {
		return in.generated.New()
	}
	return dynamicpb.NewMessage(in.typ.Descriptor())
}

// toJSON writes JSON without indentation. Both sides copy the input.
func toJSON(in *input) (contest, error) { return in.toJSONBeside(in.newPeer) }

func toJSONDynamic(in *input) (contest, error) {
	return in.toJSONBeside(func() proto.Message { return dynamicpb.NewMessage(in.typ.Descriptor()) })
}

func (in *input) toJSONBeside(empty func() proto.Message) (contest, error) {
	theirs := func(a *answer) (err error) {
		msg := empty()
		if err := proto.Unmarshal(in.data, msg); err != nil {
			return err
		}
		a.output, err = protojson.Marshal(msg)
		return err
	}
	return contest{in.convert(dynamic.Binary, in.data, dynamic.JSON), []side{theirs}, sameJSON}, nil
}

// fromJSON reads the JSON that protojson writes for the sample.
func fromJSON(in *input) (contest, error) {
	desc := in.typ.Descriptor()
	original, err := in.unmarshal(desc, in.data)
	if err != nil {
		return contest{}, err
	}
	document, err := protojson.MarshalOptions{Resolver: in.types}.Marshal(original)
	theirs := func(a *answer) (err error) {
		msg := dynamicpb.NewMessage(desc)
		if err := (protojson.UnmarshalOptions{Resolver: in.types}).Unmarshal(document, msg); err != nil {
			return err
		}
		a.output, err = proto.Marshal(msg)
		return err
	}
	return contest{in.convert(dynamic.JSON, document, dynamic.Binary), []side{theirs}, in.sameMessage(desc, nil)}, err
}

// editDocument sets the sample's number in a JSON document.
func editDocument(p *pair) (contest, error) {
	style, name, set := protojson.MarshalOptions{Multiline: true}, p.middle(p.number), setter(p.number[0])
	document, err := style.Marshal(p.theirs.Interface())
	ours := func(a *answer) error {
		m, err := p.typ.Decode(dynamic.JSON, document, dynamic.KeepLayout())
		if err == nil {
			m, err = m.ToBuilder().SetField(name, NewNumber).Build()
		}
		if err == nil {
			a.output, err = m.Encode(dynamic.JSON)
		}
		return err
	}
	theirs := func(a *answer) error {
		m := p.theirs.New()
		err := protojson.Unmarshal(document, m.Interface())
		if set(m, NewNumber); err == nil {
			a.output, err = style.Marshal(m.Interface())
		}
		return err
	}
	return contest{ours, []side{theirs}, sameJSON}, err
}
