package wire

import (
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/apipb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/sourcecontextpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/typepb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/dynpb/dynpb/internal/errs"
)

// WellKnown tells apart the types that have a JSON form of their own.
type WellKnown uint8

// The well-known types. Every other type is Ordinary.
const (
	Ordinary WellKnown = iota
	Any
	Timestamp
	Duration
	FieldMask
	Wrapper
	Struct
	ListValue
	JSONValue
)

// HoldsJSON reports whether the type holds free-form JSON.
func (k WellKnown) HoldsJSON() bool { return k == Struct || k == ListValue || k == JSONValue }

// Wraps reports whether the type stands for the value of one of its fields.
func (k WellKnown) Wraps() bool { return k == Wrapper || k.HoldsJSON() }

// builtIn holds the files whose types resolve in every schema.
var builtIn = []protoreflect.FileDescriptor{
	anypb.File_google_protobuf_any_proto,
	apipb.File_google_protobuf_api_proto,
	descriptorpb.File_google_protobuf_descriptor_proto,
	durationpb.File_google_protobuf_duration_proto,
	emptypb.File_google_protobuf_empty_proto,
	fieldmaskpb.File_google_protobuf_field_mask_proto,
	sourcecontextpb.File_google_protobuf_source_context_proto,
	structpb.File_google_protobuf_struct_proto,
	timestamppb.File_google_protobuf_timestamp_proto,
	typepb.File_google_protobuf_type_proto,
	wrapperspb.File_google_protobuf_wrappers_proto,
}

var wellKnownNames = map[protoreflect.Name]WellKnown{
	"Any": Any, "Timestamp": Timestamp, "Duration": Duration, "FieldMask": FieldMask,
	"Struct": Struct, "ListValue": ListValue, "Value": JSONValue,
	"BoolValue": Wrapper, "StringValue": Wrapper, "BytesValue": Wrapper, "FloatValue": Wrapper, "DoubleValue": Wrapper,
	"Int32Value": Wrapper, "Int64Value": Wrapper, "UInt32Value": Wrapper, "UInt64Value": Wrapper,
}

// wellKnown returns which well-known type desc is. A type counts only if its fields match Google's definition as
// well as its name, so that the code for that type can rely on the fields.
func wellKnown(desc protoreflect.MessageDescriptor) WellKnown {
	if desc.FullName().Parent() != "google.protobuf" {
		return Ordinary
	}
	for _, file := range builtIn {
		if genuine := file.Messages().ByName(desc.Name()); genuine != nil && sameFields(desc, genuine) {
			return wellKnownNames[desc.Name()]
		}
	}
	return Ordinary
}

func sameFields(a, b protoreflect.MessageDescriptor) bool {
	if a.Fields().Len() != b.Fields().Len() || a.ExtensionRanges().Len() > 0 {
		return false
	}
	for i := range a.Fields().Len() {
		x := a.Fields().Get(i)
		y := b.Fields().ByNumber(x.Number())
		if y == nil || x.Kind() != y.Kind() || x.IsList() != y.IsList() || x.IsMap() != y.IsMap() {
			return false
		}
	}
	return true
}

// IsTime reports whether t is a Timestamp or a Duration. t may be nil.
func (t *Table) IsTime() bool {
	return t != nil && (t.WellKnown == Timestamp || t.WellKnown == Duration)
}

// ReadTime returns the two fields of b, which is a Timestamp or a Duration. It
// fails if they are outside the type's range.
func (t *Table) ReadTime(b []byte) (seconds int64, nanos int32, err error) {
	first, _, _ := t.Fields[0].Read(b)
	second, _, _ := t.Fields[1].Read(b)
	seconds, nanos = int64(first), int32(second)
	if t.WellKnown == Timestamp {
		err = (&timestamppb.Timestamp{Seconds: seconds, Nanos: nanos}).CheckValid()
	} else {
		err = (&durationpb.Duration{Seconds: seconds, Nanos: nanos}).CheckValid()
	}
	if err != nil {
		return 0, 0, errs.New(errs.ErrValue, "%d seconds and %d nanoseconds are outside the range of a %s", seconds, nanos, t.Name())
	}
	return seconds, nanos, nil
}
