package main

import (
	"errors"

	"github.com/dynpb/dynpb/dynamic"
)

// formats has each format's name in the enum WireFormat, and its field in a
// request or response.
var formats = []struct {
	format      dynamic.Format
	name, field string
}{
	{dynamic.Binary, "PROTOBUF", "protobuf_payload"},
	{dynamic.JSON, "JSON", "json_payload"},
	{dynamic.Text, "TEXT_FORMAT", "text_payload"},
}

// request is a ConformanceRequest. The formats are positions in formats, or -1.
type request struct {
	messageType, category string
	payload               []byte
	input, output         int
	printUnknown          bool
}

// respond turns an encoded ConformanceRequest into an encoded ConformanceResponse.
func respond(types *dynamic.Resolver, data []byte) ([]byte, error) {
	r, err := readRequest(types, data)
	if err != nil {
		return nil, err
	}
	responseType, err := types.Type("conformance.ConformanceResponse")
	if err != nil {
		return nil, err
	}
	response, err := responseType.NewBuilder().SetField(r.run(types)).Build()
	if err != nil {
		return nil, err
	}
	return response.Encode(dynamic.Binary)
}

func readRequest(types *dynamic.Resolver, data []byte) (*request, error) {
	requestType, err := types.Type("conformance.ConformanceRequest")
	if err != nil {
		return nil, err
	}
	m, err := requestType.Decode(dynamic.Binary, data)
	if err != nil {
		return nil, err
	}
	r := &request{input: -1, output: -1}
	var output string
	err = errors.Join(
		get(m, "message_type", &r.messageType),
		get(m, "test_category", &r.category),
		get(m, "requested_output_format", &output),
		get(m, "print_unknown_fields", &r.printUnknown),
	)
	payload, oneofErr := m.WhichOneof("payload")
	for i, f := range formats {
		if f.name == output {
			r.output = i
		}
		if payload != nil && f.field == string(payload.Name()) {
			r.input, err = i, errors.Join(err, get(m, f.field, &r.payload))
		}
	}
	return r, errors.Join(err, oneofErr)
}

func get[T any](m *dynamic.Message, field string, into *T) (err error) {
	*into, err = dynamic.Get[T](m, field)
	return err
}

// run returns the member of the response's oneof to set, and its value.
func (r *request) run(types *dynamic.Resolver) (field string, value []byte) {
	typ, err := types.Type(r.messageType)
	if err != nil {
		return "skipped", []byte(err.Error())
	}
	if r.input < 0 || r.output < 0 {
		return "skipped", []byte("only binary, JSON and text are supported")
	}
	var options []dynamic.Option
	if formats[r.input].format == dynamic.Text {
		options = append(options, dynamic.SkipReserved())
	}
	if r.category == "JSON_IGNORE_UNKNOWN_PARSING_TEST" {
		options = append(options, dynamic.DiscardUnknown())
	}
	m, err := typ.Decode(formats[r.input].format, r.payload, options...)
	if err != nil {
		return "parse_error", []byte(err.Error())
	}
	switch output := formats[r.output]; {
	case output.format == dynamic.Binary:
		// Without this option dynpb would hand back its input, which tests nothing.
		value, err = m.Encode(dynamic.Binary, dynamic.Canonical())
	case r.printUnknown:
		value, err = m.Encode(output.format, dynamic.EmitUnknown())
	default:
		value, err = m.Encode(output.format, dynamic.DiscardUnknown())
	}
	if err != nil {
		return "serialize_error", []byte(err.Error())
	}
	return formats[r.output].field, value
}
