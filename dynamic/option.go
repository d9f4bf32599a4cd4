package dynamic

import (
	"strconv"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/option"
)

// Format is one of protobuf's standard encodings.
type Format int

// The formats.
const (
	// Binary is the wire format, and the only one that holds unknown fields.
	Binary Format = iota
	// JSON is protobuf's canonical JSON mapping.
	JSON
	// Text is the text format.
	Text
)

// String returns "binary", "json" or "text".
func (f Format) String() string {
	if f < Binary || f > Text {
		return "Format(" + strconv.Itoa(int(f)) + ")"
	}
	return [...]string{"binary", "json", "text"}[f]
}

func errFormat(f Format) error { return errs.New(ErrValue, "%v is not a format", f) }

// Option changes what an operation does. One that does not apply to the operation, such as
// [Redact] to Decode, is [ErrValue]. One for another format is ignored, so that the format
// can be chosen at run time, and so is the zero Option.
type Option optionContent

type optionContent = option.Option

func flag(f option.Flag) Option { return Option(option.New(f, 0)) }

// AllowPartial lets Decode accept a message that lacks required fields. Encode takes it
// too, and always does so.
func AllowPartial() Option { return flag(option.AllowPartial) }

// Salvage lets Decode return a message beside its error, if binary input is damaged:
// all that comes before the damage, which may be nothing and may lack required fields.
// A string that is not UTF-8 ends nothing: it is kept as it is, to be read, set or cleared.
func Salvage() Option { return flag(option.Salvage) }

// AllowMissing lets a [Path] take a missing element or key, or an Any of another type,
// as no match, where it would be [ErrNotFound]. Select then yields nothing, and a write
// does nothing.
func AllowMissing() Option { return flag(option.AllowMissing) }

// KeepUnknown lets the ".." of a [Path] pass over what it cannot read, and leave it as it is. Otherwise
// an Any of an unknown type is [ErrUnresolved], and in a write unknown fields are [ErrUnknownField].
func KeepUnknown() Option { return flag(option.KeepUnknown) }

// KeepOneofs makes a write through a [Path] to one place as careful as a write to many, for a path
// that is applied to many messages. It does not match through a member of a oneof where another is
// set, and it fails rather than discard a message by setting another member.
func KeepOneofs() Option { return flag(option.KeepOneofs) }

// AllErrors lets Decode go on past each fault in JSON or text that leaves the syntax
// whole. Its error then joins an [*Error] for each, in the document's order, and comes
// with the message of what could be read, if the reading reached the end.
//
// With [KeepLayout] the errors also list what that keeps unread, and there is a
// message only if that is all they list.
func AllErrors() Option { return flag(option.AllErrors) }

// AllowUnresolved lets JSON carry an Any whose type the schema lacks, as
// {"@type": URL, "@value": its bytes in base64}, and lets Decode read that form.
func AllowUnresolved() Option { return flag(option.AllowUnresolved) }

// Lend lets Decode keep binary input where it would copy it. The caller must
// not change those bytes while the message, or anything read or built from it,
// is in use. That includes strings.
func Lend() Option { return flag(option.Lend) }

// DiscardUnknown drops what the schema does not know: unknown and reserved names when
// decoding JSON or text, and unknown fields otherwise. Binary that has any is
// rewritten as under [Canonical]. In JSON input, an Any of an unknown type keeps
// only its URL.
func DiscardUnknown() Option { return flag(option.DiscardUnknown) }

// SkipReserved lets Decode drop a field of text whose name the type has reserved, as
// protoc and the specification do. Other unknown names are still errors.
func SkipReserved() Option { return flag(option.SkipReserved) }

// AllowRounding lets Decode round an integer in a Struct or a google.protobuf.Value of JSON
// to the nearest double, as protojson does. Otherwise one that would change is [ErrValue].
func AllowRounding() Option { return flag(option.AllowRounding) }

// LooseEnums lets JSON, text, a filter and a [Literal] name an enum's value as people spell it, such as
// strict_dns for STRICT_DNS or RunStarted for STEP_KIND_RUN_STARTED. Just one value must fit
// once case, underscores and the enum's prefix are ignored.
func LooseEnums() Option { return flag(option.LooseEnums) }

// MaxDepth sets how many levels of messages may lie below the decoded one, from
// 0 to 10,000. The default is 100. A map's entry and the payload of an Any or
// of as( ) each count as a level. The message keeps the limit for later reads
// and edits.
func MaxDepth(levels int) Option { return Option(option.New(option.MaxDepth, levels)) }

// MaxSize sets the most bytes that Decode takes. The default is 256 MiB for
// JSON and text. For binary it is 2 GiB - 1, which is also the most there can be.
func MaxSize(bytes int) Option { return Option(option.New(option.MaxSize, bytes)) }

// Canonical encodes binary in one regular form, whatever it was decoded from:
// fields by number, map keys sorted, lists packed as declared, nothing shadowed,
// and unknown fields last. A map's entry keeps only its key and value. That goes
// for the payload of an Any too, if its type is known.
func Canonical() Option { return flag(option.Canonical) }

// Redact encodes no byte of the secret fields (see [Resolver.WithSecrets]), also inside an Any.
// One that holds strings or bytes has "[REDACTED]" for its only value. Any other could not hold
// that, and is left out. Binary has the order of [Canonical], and [KeepLayout] does not apply.
//
// What the schema cannot read may be secret too, so unknown fields are [ErrUnknownField], and
// an Any of an unknown type is [ErrUnresolved]. Add [DiscardUnknown] to leave them out. A
// damaged payload is always left out.
func Redact() Option { return flag(option.Redact) }

// Pretty encodes JSON with one value a line, indented by two spaces. Text
// always has that form.
func Pretty() Option { return flag(option.Pretty) }

// ProtoNames encodes JSON with the names of the .proto file, not lowerCamelCase.
func ProtoNames() Option { return flag(option.ProtoNames) }

// EmitDefaults encodes JSON with the zero values, empty lists and empty maps
// that it would leave out. An unset field that has presence stays out.
func EmitDefaults() Option { return flag(option.EmitDefaults) }

// EmitNulls encodes JSON with null for each unset field that has presence. Extensions stay out,
// and so does an unset google.protobuf.Value, for which null is a value.
func EmitNulls() Option { return flag(option.EmitNulls) }

// EmitUnknown encodes text with unknown fields by number, as protoc does. Such
// text is for people: no parser reads it back.
func EmitUnknown() Option { return flag(option.EmitUnknown) }

// EnumNumbers encodes JSON with enums as numbers.
func EnumNumbers() Option { return flag(option.EnumNumbers) }

// Int64Numbers encodes JSON with 64-bit integers as bare numbers, not strings.
func Int64Numbers() Option { return flag(option.Int64Numbers) }

// Hex decodes and encodes some bytes fields of JSON in hex, not base64, as
// OpenTelemetry does its ids. A name is a field's own name, its JSON name or a
// suffix of its full name. One that no bytes field of the load has is [ErrName].
func Hex(fields ...string) Option { return Option(option.New(option.Hex, 0, fields...)) }
