package infer_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
)

func TestSamplesOfSeveralVersions(t *testing.T) {
	sample := func(fields, data string) *dynamic.Message {
		return must(compiled(t, `syntax = "proto3"; message M { `+fields+` }`, "M").Decode(dynamic.Binary, []byte(data)))
	}
	first := sample(`string a = 1;`, "\x0a\x01x")
	wider := sample(`string a = 1; int32 b = 2 [debug_redact = true];`, "\x0a\x01y\x10\x05")
	for _, samples := range [][]*dynamic.Message{{first, wider}, {wider, first}} {
		file, err := inspect.Infer(slices.Values(samples))
		if err != nil || !strings.Contains(file, "string a = 1; // seen 2 times") || !strings.Contains(file, "int32 b = 2 [debug_redact = true];") {
			t.Errorf("got %v and\n%s", err, file)
		}
	}
	for _, other := range []*dynamic.Message{sample(`string a = 1; sint32 b = 2;`, "\x10\x05"), sample(`string a = 1;`, "\x12\x01z")} {
		file, err := inspect.Infer(slices.Values([]*dynamic.Message{other, wider}))
		if !errors.Is(err, dynamic.ErrUnknownField) {
			t.Errorf("got %v and\n%s", err, file)
		}
		compiled(t, file, "M")
	}
}
