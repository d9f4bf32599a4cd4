// Package record reads and writes sequences of protobuf messages.
//
// A binary message does not say where it ends, so a file or connection that
// holds several puts each in a frame. This package handles the frames alone: a
// record's Data is the bytes of one message, ready to be decoded. It does not
// decompress a file: put a gzip or zstd reader under the Reader for that.
package record

import (
	"fmt"
	"strconv"

	"github.com/dynpb/dynpb/internal/errs"
)

// Framing is a way to mark where each message ends.
type Framing int

const (
	// Delimited puts a varint length before each message, as Java's
	// writeDelimitedTo does.
	Delimited Framing = iota + 1
	// TFRecord is TensorFlow's format: a 64-bit length and the message, each
	// followed by a checksum.
	TFRecord
	// GRPC is gRPC's length-prefixed message: a flag, a 32-bit length and the
	// message, which is compressed if the flag is set. The bodies of gRPC-Web
	// and of Connect's streams have it too: see [Reader.OnTrailers].
	GRPC
	// Confluent is a Kafka value written for Confluent's Schema Registry: a
	// header that names the type, then the message. It has no length, so the
	// whole input is one record.
	Confluent
	// Lines ends each record with LF or CRLF. It is for what cannot hold those
	// bytes: JSON Lines, or a message in base64 or hex, which is the caller's
	// to decode. An empty line is an empty record.
	Lines
	// U16BE puts a big-endian length of 16 bits before each message.
	U16BE
	// U16LE puts a little-endian length of 16 bits before each message.
	U16LE
	// U32BE puts a big-endian length of 32 bits before each message.
	U32BE
	// U32LE puts a little-endian length of 32 bits before each message.
	U32LE
	// U64BE puts a big-endian length of 64 bits before each message.
	U64BE
	// U64LE puts a little-endian length of 64 bits before each message.
	U64LE
)

var framingNames = [...]string{
	Delimited: "delimited", TFRecord: "tfrecord", GRPC: "grpc", Confluent: "confluent", Lines: "lines",
	U16BE: "u16be", U16LE: "u16le", U32BE: "u32be", U32LE: "u32le", U64BE: "u64be", U64LE: "u64le",
}

// String returns the constant's name in lower case, such as "delimited" or "u32be".
func (f Framing) String() string {
	if f > 0 && int(f) < len(framingNames) {
		return framingNames[f]
	}
	return "Framing(" + strconv.Itoa(int(f)) + ")"
}

// Record is one message and what its frame says about it.
type Record struct {
	// Data is the message, never compressed.
	Data []byte
	// Compressed is whether a GRPC frame holds Data compressed.
	Compressed bool
	// Compression is how: "gzip", "deflate", "zstd", "snappy" (the framing
	// format) or "snappy-block". A Writer takes "" for "gzip".
	Compression string
	// SchemaID is the registry's number for the schema, in a Confluent header.
	SchemaID uint32
	// SchemaGUID names the schema in the newer header, which has no SchemaID.
	// It is all zeros in the older one.
	SchemaGUID [16]byte
	// Indexes locate the type in that schema: {1, 0} is the first message
	// nested in the file's second. Some producers leave the list out, and then
	// Indexes is empty but not nil.
	Indexes []int

	// Number counts the records of the input from 1. It and the fields after
	// it are set by a Reader and ignored by a Writer.
	Number int64
	// Offset is where the frame starts in the input.
	Offset int64
	// Frame is the record as it stood in the input, so that copying the frames
	// copies the input exactly. Unless Compressed, Data is a part of it.
	Frame []byte
}

// The kinds of [Error]. They are those of package dynamic, so one test with
// [errors.Is] serves for a frame and for the message in it.
var (
	// ErrMalformed is a frame that breaks its format's rules or fails its checksum.
	// If the input ends inside it, the error is also [io.ErrUnexpectedEOF].
	ErrMalformed error
	// ErrLimit is a record that is larger than allowed.
	ErrLimit error
)

// The kinds are set here, so that the documentation shows no internal name.
func init() {
	ErrMalformed = errs.ErrMalformed
	ErrLimit = errs.ErrLimit
}

// Error is a failure to read or write a record.
type Error struct {
	// Number counts the records from 1.
	Number int64
	// Offset is where the record's frame starts.
	Offset int64
	// Err is the cause: one of this package's kinds under [errors.Is], a wrong
	// argument, or the error of the underlying reader or writer.
	Err error
}

// Error gives the record, the byte offset and the cause.
func (e *Error) Error() string {
	if e == nil {
		return "no error"
	}
	return fmt.Sprintf("record %d, byte %d: %v", e.Number, e.Offset, e.Err)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error {
	if e == nil {
		return nil
	}
	return e.Err
}
