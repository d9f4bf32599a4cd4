// Package dynamic builds, reads, edits and compares protobuf messages whose
// types are known only at run time.
//
// A [Type] decodes bytes into an immutable [Message], or starts a [Builder].
// Package registry gives Types from .proto files, and [NewResolver] from any
// descriptors.
//
// # Naming a field
//
// Every field parameter takes one of these:
//
//   - a path as a string, of which a field's name is the simplest:
//     "name", "graph.node[0].name", `node[op_type == "Conv"].input[*]`, "..email"
//   - a field number, as any Go integer
//   - a [protoreflect.FieldDescriptor] of the same load as the message
//   - a compiled [*Path]
//   - [At] of a field and a key, an index or a name that is known only at run time
//   - a [Match], which follows its element while the builder's Select runs
//
// # Paths
//
// A path is checked against the schema, so a misspelling is an error. Its steps are:
//
//	graph.node, opsetImport, 7.1   a field, by name, JSON name or number
//	trip.(nyct_trip_descriptor)    an extension, by its full name or a suffix
//	node[0], node[-1], f["age"]    an element, or the value for a key
//	node[*], node[10:20]           every element or value, or a slice
//	node[op_type == "Conv"]        those that meet a condition
//	..email                        every set field or key of the name, at any depth
//	..*, ..option(acme.pii)        every set field, or those with an option
//	detail.as(Error)               the message inside an Any or bytes
//	raw_data.as(float32)           bytes as little-endian numbers, or as(string)
//	.                              the whole message
//
// A condition has == != < <= > >= =~ && || !, has(path) and len(path). In it, @ is
// the element and @key a map's key. A path with [*], a condition or .. can match
// many places, and matches only what exists. Any other names one place, which
// reads as its default if it is unset. docs/paths.md has every rule.
//
// # Nothing is lost
//
// A Message keeps the bytes that it was decoded from and opens only what is
// read or written. Encoding it as binary gives back every byte that no edit
// touched: unknown fields, field order and padding included. A conversion that
// would drop data is an error unless an [Option] allows it.
//
// # With other libraries
//
// [Edit] writes to a generated or dynamicpb message in place, and [Of] reads one.
// A *Builder is a proto.Message, and [Message.ToBuilder] copies nothing, so any
// message can go to grpc-go, protojson, cel-go or protovalidate. [Get] and the writes
// take structs and generated messages, and [Message.AsMap] serves templates.
// String and slog mask secret fields (see [Resolver.WithSecrets]), and no error quotes one.
//
// # Nothing panics
//
// No input or argument causes a panic, and neither does a nil or zero receiver. The
// one exception is misuse of [Builder.ProtoReflect], whose contract demands it.
// Every error is an [*Error]. A method that has no error to return gives its
// zero result for a nil receiver.
//
// # Concurrency
//
// Everything but a Builder and a [Report] is safe for concurrent use. Goroutines may
// read a Builder that nobody writes.
package dynamic
