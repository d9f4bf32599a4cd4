package limits

import (
	"bytes"
	"io"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/dynamic"
)

func TestMovingElementsIsLinear(t *testing.T) {
	const list = "many_int32"
	capped(t, map[string]func(*testing.T){
		"at the front": func(t *testing.T) {
			linear(t, million/2, func(n int, stage func(func())) {
				b := named("All").NewBuilder()
				stage(func() {
					for i := range n {
						b.InsertRepeatedField(list, 0, i)
					}
				})
				stage(func() {
					for range n - 1 {
						b.ClearField(list + "[0]")
					}
				})
				equal(t, must(dynamic.Get[int](b, list+"[*]")), 0)
			})
		},
		"in a loop over matches": func(t *testing.T) {
			linear(t, million/20, func(n int, stage func(func())) {
				b := must(named("All").Decode(dynamic.Binary, bytes.Repeat([]byte("\xf8\x01\x01\xf8\x01\x02"), n))).ToBuilder()
				stage(func() {
					for match, err := range b.Select(list + "[@ == 1]") {
						if err != nil {
							panic(err)
						}
						b.ClearField(match)
					}
				})
				equal(t, must(b.Count(list+"[@ == 2]")), n)
				equal(t, must(b.Len(list)), n)
			})
		},
	})
}

func TestAWideWriteTakesOneCopy(t *testing.T) {
	capped(t, map[string]func(*testing.T){
		"a million floats": func(t *testing.T) {
			data := protowire.AppendBytes(protowire.AppendTag(nil, 41, protowire.BytesType), zeros(4*million))
			m := must(must(resolver().Type("proof.proto3.All")).Decode(dynamic.Binary, data, dynamic.Lend()))
			for _, path := range []string{"41[*]", "41[@ < 1]"} {
				n := within(t, 20*time.Second, func() { must(must(m.ToBuilder().SetField(path, 1).Build()).WriteTo(io.Discard)) })
				if n > 2*len(data) {
					t.Errorf("%s: allocated %d bytes for a message of %d", path, n, len(data))
				}
			}
		},
	})
}
