package tree

import (
	"bytes"
	"math"
	"testing"

	"github.com/dynpb/dynpb/internal/wire"
)

func TestPackingKeepsAValue(t *testing.T) {
	f, deepest := new(wire.Field), wire.Depth{Level: wire.MaxDepth + 1, Limit: wire.MaxDepth, Secret: true}
	for _, v := range []Value{
		{},
		{Field: f, Bits: math.MaxUint64, Depth: wire.Top},
		{Field: f, Data: []byte{}, Depth: deepest},
		{Field: f, Data: []byte("abcd"), Shape: View},
		{Field: f, Node: new(Node), Shape: Whole, Depth: deepest},
	} {
		for _, exists := range []bool{false, true} {
			packed := v.Pack().If(exists)
			got := packed.Value()
			sameContent := got.Bits == v.Bits && got.Node == v.Node && bytes.Equal(got.Data, v.Data) && (got.Data == nil) == (v.Data == nil)
			if !sameContent || got.Field != v.Field || got.Depth != v.Depth || got.Shape != v.Shape || packed.Exists() != exists {
				t.Errorf("%+v, which exists: %t, came back as %+v, %t", v, exists, got, packed.Exists())
			}
		}
	}
}
