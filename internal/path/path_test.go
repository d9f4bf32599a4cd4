package path

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/apipb"

	"github.com/dynpb/dynpb/internal/coerce"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

const sampleAPI = `name: "api" methods { name: "get" } methods { name: "put" request_streaming: true options { name: "x" } }`

var apiTable, _ = wire.NewSchema(nil).Exact("google.protobuf.Api")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// api has protobuf-go encode a google.protobuf.Api.
func api(text string) []byte {
	var m apipb.Api
	must(0, prototext.Unmarshal([]byte(text), &m))
	return must(proto.Marshal(&m))
}

func TestWhatAPathReads(t *testing.T) {
	for text, want := range map[string]string{
		"name":                            "name=api",
		"source_context.file_name":        "",
		"methods[-1].name":                "methods[1].name=put",
		"methods[*].name":                 "methods[0].name=get methods[1].name=put",
		"methods[*].options[0].name":      "methods[1].options[0].name=x",
		"methods[request_streaming].name": "methods[1].name=put",
		"..name":                          "name=api methods[0].name=get methods[1].name=put methods[1].options[0].name=x",
		"methods[2].name":                 "there is no element 2, since the list has 2",
	} {
		var got []string
		if err := must(Compile(apiTable, text, nil)).Select(new(tree.Root(apiTable, api(sampleAPI), wire.Top)), func(v tree.Packed, at Location) bool {
			got = append(got, fmt.Sprintf("%s=%s", at.Place(), new(v.Value()).Bytes()))
			return true
		}); err != nil {
			got = append(got, err.Error())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestWhatAPathWrites(t *testing.T) {
	converter := coerce.Converter{Unwrap: func(any) (tree.Value, error) { return tree.Value{}, nil }}
	for _, c := range []struct {
		path  string
		value any // nil clears
		want  string
		err   error
	}{
		{"source_context.file_name", "f", sampleAPI + ` source_context { file_name: "f" }`, nil},
		{"methods[*].options[*].name", "y", strings.Replace(sampleAPI, `"x"`, `"y"`, 1), nil},
		{"methods[request_streaming]", nil, `name: "api" methods { name: "get" }`, nil},
		{"..name", nil, `methods {} methods { request_streaming: true options {} }`, nil},
		{"..methods[*].name", nil, `name: "api" methods {} methods { request_streaming: true options { name: "x" } }`, nil},
		{"source_context.file_name", nil, sampleAPI, nil},
		{"methods[2].name", "y", sampleAPI, errs.ErrNotFound},
		{"..*", "the strings take this, but a later match does not", sampleAPI, errs.ErrValue},
	} {
		a, p := tree.NewDraft(new(tree.Root(apiTable, api(sampleAPI), wire.Top))), must(Compile(apiTable, c.path, nil))
		var err error
		if c.value == nil {
			err = p.Clear(a)
		} else {
			err = p.Set(a, &converter, c.value)
		}
		if v := a.Value(); !errors.Is(err, c.err) || string(v.Bytes()) != string(api(c.want)) {
			t.Errorf("%s = %v: got %q and %v, want %s and %v", c.path, c.value, v.Bytes(), err, c.want, c.err)
		}
	}
}

func TestWhichWayAPathTakes(t *testing.T) {
	type ways struct{ direct, sweep, doublesBack bool }
	for text, want := range map[string]ways{
		"methods[0].name":       {direct: true},
		"methods[*].name":       {sweep: true},
		"methods[1:].name":      {},
		"..name":                {},
		`..*[@ == "x"]`:         {},
		`..methods[name == ""]`: {doublesBack: true}, // an option's Any may hold a Struct
		"..methods[*].name":     {doublesBack: true},
	} {
		p := must(Compile(apiTable, text, nil))
		if got := (ways{p.direct != nil, p.first.sweep != nil, p.doublesBack}); got != want {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
}
