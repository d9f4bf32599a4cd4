package dynamic_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/fixture"
)

func TestEncodeByNumber(t *testing.T) {
	raw := func(hex string) *dynamic.Message { return must(inspect.Raw(fixture.Unhex(hex))) }
	for want, m := range map[string]*dynamic.Message{
		`{}`:                               raw(""),
		`{"1":"Oban","2":[200,7],"3":-1}`:  raw("10c801 0a044f62616e 18ffffffffffffffffff01 1007"),
		`{"4":[{"1":"hi"},{"2":[1,2]}]}`:   raw("2204 0a026869 2204 1001 1002"),
		`{"5":"AP8=","6":1.5,"7":{"1":9}}`: raw("3b 0809 3c 35 0000c03f 2a02 00ff"),
		`{"100":5}`:                        must(fixture.Type("Order").Decode(dynamic.Binary, fixture.Unhex("0a0161 a00605"))),
	} {
		var got strings.Builder
		if err := m.EncodeByNumber(&got); err != nil || got.String() != want {
			t.Errorf("got %s and %v, want %s", &got, err, want)
		}
		var pretty, indented bytes.Buffer
		err := errors.Join(m.EncodeByNumber(&pretty, dynamic.Pretty()), json.Indent(&indented, []byte(want), "", "  "))
		if err != nil || pretty.String() != indented.String() {
			t.Errorf("with Pretty: got %s and %v, want %s", &pretty, err, &indented)
		}
	}
	if err := raw("0801").EncodeByNumber(new(strings.Builder), dynamic.Redact()); !errors.Is(err, dynamic.ErrValue) {
		t.Errorf("with Redact: got %v, want ErrValue", err)
	}
}
