// Package json reads and writes protobuf's JSON mapping.
package json

import (
	"io"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/parse"
	"github.com/dynpb/dynpb/internal/encoding/print"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Read turns a message of type t that lies at the depth into checked bytes. complete
// is as in wire.Table.Check.
func Read(t *wire.Table, src []byte, depth wire.Depth, options encoding.ReadOptions) (data []byte, complete bool, err error) {
	return parse.JSON(t, src, depth, options)
}

// Write writes v to w, or returns it if w is nil.
func Write(w io.Writer, v *tree.Value, options encoding.WriteOptions) ([]byte, error) {
	return print.JSON(w, v, options)
}

// Time reads a Timestamp or a Duration, whichever t is, as people type one.
func Time(t *wire.Table, text string) (seconds int64, nanos int32, _ *errs.Error) {
	return parse.Time(t, text)
}
