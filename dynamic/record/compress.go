package record

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/dynpb/dynpb/internal/compress"
	"github.com/dynpb/dynpb/internal/errs"
)

// This file compresses the message in a gRPC frame. A call names its compression
// in an HTTP header, which a captured body lacks, so it is known by its start.

const snappyBlock = "snappy-block"

// codecs go by gRPC's names, in which deflate has zlib's wrapper.
var codecs = map[string]*compress.Codec{"gzip": compress.Gzip, "zstd": compress.Zstd, "snappy": compress.Snappy, "deflate": compress.Zlib}

// expand returns the message in packed, and the name of its compression.
func expand(packed []byte, limit int) (data []byte, name string, err error) {
	if len(packed) == 0 { // as Snappy's writers leave an empty message
		return packed, "snappy", nil
	}
	for candidate, codec := range codecs {
		if codec.Starts(packed) {
			name = candidate
			data, err = codec.Expand(packed, limit)
		}
	}
	if name != "" && err == nil {
		return data, name, nil
	}
	// A Snappy block has no magic number, and may start like zlib.
	data, blockErr := compress.ExpandBlock(packed, limit)
	switch {
	case blockErr == nil:
		return data, snappyBlock, nil
	case errors.Is(err, compress.ErrTooLarge), errors.Is(blockErr, compress.ErrTooLarge):
		return nil, name, errs.New(ErrLimit, "the record expands past the size limit of %d bytes", limit)
	case name == "":
		return nil, name, errs.New(ErrMalformed, "the frame is compressed, but not with gzip, deflate, zstd or Snappy")
	}
	return nil, name, errs.New(ErrMalformed, "the frame's %s data is damaged: %v", name, err)
}

func pack(data []byte, name string) ([]byte, error) {
	if name == snappyBlock {
		return compress.PackBlock(data)
	}
	if codec := codecs[cmp.Or(name, "gzip")]; codec != nil {
		return codec.Pack(data)
	}
	return nil, fmt.Errorf("unknown compression %q", name)
}
