package record

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"sync"

	"github.com/dynpb/dynpb/internal/errs"
)

// A gRPC frame is a flag, a big-endian length and the message:
// https://github.com/grpc/grpc/blob/master/doc/PROTOCOL-HTTP2.md
const (
	grpcHeader = 5

	grpcPlain       = 0
	grpcCompressed  = 1
	grpcWebTrailers = 0x80

	// trusted is how far a frame may expand before its size is measured first.
	trusted = 4 << 20
)

// The state of a gzip stream costs more to make than a small frame does to pack.
var (
	gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}
	gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
)

func (r *Reader) readGRPC(rec *Record) error {
	header, err := r.header(grpcHeader)
	if err != nil {
		return err
	}
	switch flag := header[0]; flag {
	case grpcPlain, grpcCompressed:
		rec.Compressed = flag == grpcCompressed
	case grpcWebTrailers:
		return errs.New(ErrMalformed, "the frame's flag is 0x80, which marks gRPC-Web's trailers and no message")
	default:
		return errs.New(ErrMalformed, "the frame's flag is %#02x, but must be 0 or 1", flag)
	}
	err = r.take(rec, grpcHeader, uint64(binary.BigEndian.Uint32(header[1:])), 0)
	if err == nil && rec.Compressed {
		rec.Data, err = gunzip(rec.Data, r.limit())
	}
	return err
}

// gunzip expands packed, without holding much of what proves to be over limit.
func gunzip(packed []byte, limit int) ([]byte, error) {
	zr := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(zr)
	if err := zr.Reset(bytes.NewReader(packed)); err != nil {
		return nil, errs.New(ErrMalformed, "the frame is compressed, but not with gzip")
	}
	src := io.LimitReader(zr, int64(limit)+1)
	data, err := io.ReadAll(io.LimitReader(src, trusted))
	var rest int64
	if err == nil {
		rest, err = io.Copy(io.Discard, src)
	}
	switch {
	case err != nil:
		return nil, errs.New(ErrMalformed, "the frame's gzip data is damaged: %v", err)
	case int64(len(data))+rest > int64(limit):
		return nil, errs.New(ErrLimit, "the record expands past the size limit of %d bytes", limit)
	case rest == 0:
		return data, nil
	}
	data = make([]byte, len(data)+int(rest))
	if err = zr.Reset(bytes.NewReader(packed)); err == nil {
		_, err = io.ReadFull(zr, data)
	}
	return data, err
}

func appendGRPC(frame []byte, rec *Record) ([]byte, error) {
	flag, data := byte(grpcPlain), rec.Data
	if rec.Compressed {
		var packed bytes.Buffer
		zw := gzipWriters.Get().(*gzip.Writer)
		defer gzipWriters.Put(zw)
		zw.Reset(&packed)
		if _, err := zw.Write(data); err != nil {
			return nil, err
		}
		if err := zw.Close(); err != nil {
			return nil, err
		}
		flag, data = grpcCompressed, packed.Bytes()
	}
	return append(binary.BigEndian.AppendUint32(append(frame, flag), uint32(len(data))), data...), nil
}
