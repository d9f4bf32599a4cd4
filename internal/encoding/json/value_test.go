package json

import (
	"bytes"
	stdjson "encoding/json"
	"reflect"
	"testing"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// For any JSON that a google.protobuf.Value can hold, the ways to and from Go values
// agree with the way through encoding/json.
func FuzzValuesAgreeWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{`{"a\n":["\t","é\"",{},[],null,true,false],"b":{"c":-0.0,"d":1e-7}}`, `[1e21,9007199254740992,-3.5]`, `""`} {
		f.Add([]byte(seed))
	}
	typ := table("Value")
	f.Fuzz(func(t *testing.T, src []byte) {
		data, _, err := Read(typ, src, wire.Top, encoding.ReadOptions{AllowRounding: true})
		var want any
		if err != nil || stdjson.Unmarshal(src, &want) != nil {
			t.Skip()
		}
		if got := ReadValue(typ, want, encoding.MaxSize, wire.Top, encoding.ReadOptions{}); !got.OK || !bytes.Equal(got.Data, data) {
			t.Errorf("the value reads as %x, %v, and the text as %x", got.Data, got.Errors, data)
		}
		got, err := ToValue(&tree.Value{Field: typ.Self, Data: data, Depth: wire.Top}, encoding.WriteOptions{})
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, %v, want %#v", got, err, want)
		}
	})
}
