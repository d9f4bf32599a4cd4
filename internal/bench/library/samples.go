// Package library times dynpb's public API against other Go libraries, on five files
// of the corpus and on small messages. Command cmd/library gives it the generated code and runs it.
package library

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/schema"
)

// A Sample is a file of the corpus, and the fields that the work uses.
type Sample struct {
	Name string

	// A small sample has its text in place of a file. Without a root, its schema is in ownSchemas.
	// prefix is what its imports have before their path from the root.
	file, text, root, prefix, entry, message string

	// field is the dotted names of one field in each element of the file's main
	// list. If that field is itself a list, its first element stands for it.
	field string
	// value is what the edits write there.
	value any

	// small is a type of the same schema, and settings is what to build it with.
	small    string
	settings []setting

	// uses is for the operations on a message that is held.
	uses uses
	// source is the schema itself, for a sample that has no file for it.
	source string
}

// uses has the dotted names of fields: a number of the message itself, a scalar of a message inside it,
// a string in the elements of a list, and a list of strings.
type uses struct{ number, nested, element, values string }

// Package returns the name of the Go package that has the sample's generated code.
func (s Sample) Package() string {
	name, _, _ := strings.Cut(s.Name, "-")
	return name
}

// A setting is a field's dotted names and its value, which for a list is a []any.
type setting struct {
	field string
	value any
}

// What the edits write.
const (
	NewText         = "edited"
	NewNumber int64 = 7
)

// NthText is what an element gets when each gets a value of its own.
func NthText(n int) string { return NewText + strconv.Itoa(n) }

// Samples are the files. Each target holds for the first, and for the mean of all.
var Samples = []Sample{
	{
		Name: "densenet", file: "onnx/data/light_densenet121.onnx",
		root: "onnx/proto", entry: "onnx/onnx-ml.proto", message: "onnx.ModelProto",
		field: "graph.node.op_type", value: NewText,
		small: "onnx.NodeProto", settings: []setting{
			{"input", []any{"data_0", "conv1_w_0"}}, {"output", []any{"conv1_1"}}, {"name", "conv1"}, {"op_type", "Conv"},
		},
		uses: uses{"ir_version", "graph.name", "graph.node.op_type", "graph.node.input"},
	},
	{
		Name: "snips", file: "tensorflow/data/hey_snips.frozen.pb",
		root: "tensorflow/proto", entry: "tensorflow/core/framework/graph.proto", message: "tensorflow.GraphDef",
		field: "node.op", value: NewText,
		small: "tensorflow.NodeDef", settings: []setting{
			{"name", "dense/add"}, {"op", "Add"}, {"input", []any{"dense/mul", "dense/bias"}}, {"device", "/cpu:0"},
		},
	},
	{
		Name: "traces", file: "otlp/data/traces_large.pb",
		root: "otlp/proto", entry: "opentelemetry/proto/collector/trace/v1/trace_service.proto",
		message: "opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest",
		field:   "resource_spans.scope_spans.spans.name", value: NewText,
		small: "opentelemetry.proto.trace.v1.Span", settings: []setting{
			{"trace_id", []byte("0123456789abcdef")}, {"span_id", []byte("01234567")}, {"name", "GET /cart"},
			{"start_time_unix_nano", uint64(1_700_000_000e9)}, {"end_time_unix_nano", uint64(1_700_000_001e9)},
			{"status.message", "timed out"},
		},
	},
	{
		Name: "pprof", file: "pprof/data/large.cpu.pb.gz",
		root: "pprof/proto", entry: "profile.proto", message: "perftools.profiles.Profile",
		field: "sample.value", value: NewNumber,
		small: "perftools.profiles.Sample", settings: []setting{
			{"location_id", []any{uint64(1), uint64(20), uint64(300), uint64(4000)}}, {"value", []any{int64(1), int64(1e7)}},
		},
	},
	{
		Name: "transit", file: "gtfs-realtime/data/a_division.nyct.pb",
		root: "gtfs-realtime/proto", entry: "nyct-subway.proto", message: "transit_realtime.FeedMessage",
		field: "entity.id", value: NewText,
		small: "transit_realtime.FeedEntity", settings: []setting{
			{"id", "000001"}, {"vehicle.trip.trip_id", "090300_1"}, {"vehicle.trip.route_id", "1"},
			{"vehicle.timestamp", uint64(1_700_000_000)},
		},
	},
}

// Schema loads the sample's .proto files from the corpus.
func (s Sample) Schema(ctx context.Context, corpus string) (*schema.Set, error) {
	root := filepath.Join(corpus, s.root)
	loader := schema.Loader{Paths: []string{filepath.Join(root, s.entry)}, ImportPaths: []string{s.prefix + root}, DiscardComments: true}
	if s.source != "" {
		loader = schema.Loader{Sources: map[string]string{s.entry: s.source}, Paths: []string{s.entry}}
	} else if s.root == "" {
		loader = schema.Loader{FS: ownSchemas, Paths: []string{s.entry}}
	}
	return loader.Load(ctx)
}

// Generated is a sample's message type in generated code.
type Generated struct {
	// New returns an empty message.
	New func() Message
	// SetOne edits the field of one element, taking the middle one of each list.
	SetOne func(Message)
	// SetAll edits the field of every element.
	SetAll func(Message)
	// SetEach gives the field of the nth element [NthText], or n if it is a number.
	SetEach func(Message)

	// Build and Serve are for small samples. Build makes a message from the values in w. Serve reads
	// five fields of a request, sets three and appends to a list.
	Build func(w *Words) Message
	Serve func(m Message, w *Words) int
	// NewLazy and ServeLazy are New and Serve for the opaque API, with every message field marked lazy.
	NewLazy   func() proto.Message
	ServeLazy func(m proto.Message, w *Words) int
}

// Message is a generated message with vtprotobuf's methods.
type Message interface {
	proto.Message
	UnmarshalVTUnsafe([]byte) error
	MarshalVT() ([]byte, error)
}

// An input is a loaded sample.
type input struct {
	Sample
	data      []byte
	typ       *dynamic.Type
	files     *protoregistry.Files // the schema as the peers take it
	types     *dynamicpb.Types
	generated Generated
}

func (s Sample) load(ctx context.Context, corpus string, generated Generated) (*input, error) {
	set, err := s.Schema(ctx, corpus)
	if err != nil {
		return nil, err
	}
	in := &input{Sample: s, files: new(protoregistry.Files), generated: generated}
	for _, file := range set.Files() {
		if err := in.files.RegisterFile(file); err != nil {
			return nil, err
		}
	}
	in.types = dynamicpb.NewTypes(in.files)
	in.typ, err = dynamic.NewResolver(set.Files()...).Type(s.message)
	if err != nil {
		return nil, err
	}
	if s.file != "" {
		in.data, err = readData(filepath.Join(corpus, s.file))
		return in, err
	}
	m := dynamicpb.NewMessage(in.typ.Descriptor())
	if err := prototext.Unmarshal([]byte(s.text), m); err != nil {
		return nil, err
	}
	in.data, err = proto.MarshalOptions{Deterministic: true}.Marshal(m)
	return in, err
}

func readData(name string) ([]byte, error) {
	data, err := os.ReadFile(name)
	if err != nil || filepath.Ext(name) != ".gz" {
		return data, err
	}
	plain, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(plain)
}

// unmarshal decodes with dynamicpb.
func (in *input) unmarshal(desc protoreflect.MessageDescriptor, data []byte) (*dynamicpb.Message, error) {
	m := dynamicpb.NewMessage(desc)
	return m, proto.UnmarshalOptions{Resolver: in.types}.Unmarshal(data, m)
}

// A route is the fields that lead from a message to a value in it.
type route []protoreflect.FieldDescriptor

func newRoute(desc protoreflect.MessageDescriptor, dotted string) route {
	var r route
	if dotted == "" {
		return nil
	}
	for name := range strings.SplitSeq(dotted, ".") {
		field := desc.Fields().ByName(protoreflect.Name(name))
		r, desc = append(r, field), field.Message()
	}
	return r
}

// path writes the route as a path, with index for each list on the way.
func (r route) path(index func(list protoreflect.FieldDescriptor) string) string {
	steps := make([]string, len(r))
	for i, field := range r {
		steps[i] = string(field.Name())
		switch {
		case field.IsList() && i == len(r)-1:
			steps[i] += "[0]"
		case field.IsList():
			steps[i] += "[" + index(field) + "]"
		}
	}
	return strings.Join(steps, ".")
}

func every(protoreflect.FieldDescriptor) string { return "*" }
