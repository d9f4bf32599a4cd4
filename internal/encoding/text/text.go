// Package text reads and writes text format.
package text

import (
	"io"
	"iter"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/parse"
	"github.com/dynpb/dynpb/internal/encoding/print"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Read turns a message of type t that lies at the depth into checked bytes. complete
// is as in wire.Table.Check.
func Read(t *wire.Table, src []byte, depth wire.Depth, options encoding.ReadOptions) (data []byte, complete bool, err error) {
	return parse.Text(t, src, depth, options)
}

// Write writes v to w, or returns it if w is nil.
func Write(w io.Writer, v *tree.Value, options encoding.WriteOptions) ([]byte, error) {
	return print.Text(w, v, options)
}

// Comments yields the offset and the text of each comment.
func Comments(src []byte) iter.Seq2[int, []byte] { return parse.Comments(src) }

// Elements splits "[a, b]" into its elements, each as it was written. It fails
// if text is not one list.
func Elements(text string) (elements []string, ok bool) { return parse.Elements(text) }
