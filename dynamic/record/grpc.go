package record

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// A gRPC frame is a flag, a big-endian length and the message:
// https://github.com/grpc/grpc/blob/master/doc/PROTOCOL-HTTP2.md
// Two protocols end a call with a frame of their own:
// https://github.com/grpc/grpc/blob/master/doc/PROTOCOL-WEB.md
// https://connectrpc.com/docs/protocol/#error-end-stream
const (
	grpcHeader = 5

	grpcCompressed   = 0x01
	connectEndStream = 0x02
	grpcWebTrailers  = 0x80
)

func (r *Reader) readGRPC(rec *Record) error {
	header, err := r.header(grpcHeader)
	if err != nil {
		return err
	}
	kind := header[0] &^ grpcCompressed
	if kind != 0 && kind != connectEndStream && kind != grpcWebTrailers {
		return errs.New(ErrMalformed, "the frame's flag is %#02x, but must be 0 or 1", header[0])
	}
	rec.Compressed = header[0]&grpcCompressed != 0
	err = r.take(rec, grpcHeader, uint64(binary.BigEndian.Uint32(header[1:])), 0)
	if err == nil && rec.Compressed {
		rec.Data, rec.Compression, err = expand(rec.Data, r.limit())
	}
	if err != nil || kind == 0 {
		return err
	}
	return r.endCall(rec, kind)
}

// callError is the status of a call that has failed.
type callError struct{ code, message string }

func (e *callError) Error() string {
	text := "the call ended with status " + e.code
	if e.message != "" {
		text += ": " + strs.Quote(strs.Shorten(e.message, 500))
	}
	return text
}

// endCall handles a frame that holds a status.
func (r *Reader) endCall(rec *Record, kind byte) error {
	parse, what := parseWebTrailers, "gRPC-Web's trailers"
	if kind == connectEndStream {
		parse, what = parseEndStream, "the end of a Connect stream"
	}
	failure, ok := parse(rec.Data)
	if !ok {
		return errs.New(ErrMalformed, "the frame's flag is %#02x, which marks %s, but it holds no status", rec.Frame[0], what)
	}
	var status error
	if failure != nil {
		status = failure
	}
	if r.OnTrailers != nil {
		rec.Number = 0
		r.OnTrailers(*rec, status)
	} else if status != nil {
		return status
	}
	return errPassed
}

// statusNames are gRPC's codes: https://grpc.io/docs/guides/status-codes/
const statusNames = "OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS PERMISSION_DENIED " +
	"RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED INTERNAL UNAVAILABLE DATA_LOSS UNAUTHENTICATED"

// parseWebTrailers reads a block of HTTP/1 headers.
func parseWebTrailers(block []byte) (failure *callError, ok bool) {
	var status callError
	for line := range strings.Lines(string(block)) {
		name, value, _ := strings.Cut(line, ":")
		value = strings.TrimSpace(value)
		switch strings.ToLower(name) {
		case "grpc-status":
			status.code = value
		case "grpc-message":
			status.message = value
			if text, err := url.PathUnescape(value); err == nil {
				status.message = text
			}
		}
	}
	code, err := strconv.ParseUint(status.code, 10, 32)
	if isNumber := err == nil; !isNumber || code == 0 {
		return nil, isNumber
	}
	if names := strings.Fields(statusNames); code < uint64(len(names)) {
		status.code = names[code]
	}
	return &status, true
}

// parseEndStream reads Connect's JSON object.
func parseEndStream(object []byte) (failure *callError, ok bool) {
	var end struct {
		Error *struct{ Code, Message string }
	}
	if isObject := bytes.HasPrefix(bytes.TrimSpace(object), []byte{'{'}) && json.Unmarshal(object, &end) == nil; !isObject {
		return nil, false
	}
	if end.Error == nil {
		return nil, true
	}
	return &callError{fmt.Sprintf("%.32s", strings.ToUpper(end.Error.Code)), end.Error.Message}, true
}

func appendGRPC(frame []byte, rec *Record) ([]byte, error) {
	flag, data := byte(0), rec.Data
	if rec.Compressed {
		packed, err := pack(data, rec.Compression)
		if err != nil {
			return nil, err
		}
		flag, data = grpcCompressed, packed
	}
	return append(binary.BigEndian.AppendUint32(append(frame, flag), uint32(len(data))), data...), nil
}
