package example_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/fixture"
	"github.com/dynpb/dynpb/internal/test/yard"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const parcelSource = `syntax = "proto3";
	import "google/protobuf/timestamp.proto";
	enum Mode { MODE_UNSPECIFIED = 0; MODE_RAIL = 1; MODE_SEA = 2; }
	message Stop { string town = 1; int32 port = 2; }
	message Parcel {
		string owner_email = 1; Mode mode = 2; repeated Stop stops = 3; map<int32, bool> bays = 4;
		oneof pay { string cheque = 5 [deprecated = true]; string card = 6; double cash = 7; }
		google.protobuf.Timestamp sent = 8; Parcel inner = 9;
	}`

func TestAnExampleHasEveryFieldAndStopsAtRecursion(t *testing.T) {
	const want = `{"ownerEmail":"user@example.com","mode":"MODE_RAIL","stops":[{"town":"town","port":8080}],"bays":{"1":true},` +
		`"card":"card","sent":"2025-01-01T12:00:00Z","inner":{}}`
	if got := must(must(inspect.Example(must(fixture.Compile(parcelSource).Type("Parcel")))).Encode(dynamic.JSON)); string(got) != want {
		t.Errorf("got %s", got)
	}
}

// People keep seeds in their fixtures, so a change to this record needs a line in the changelog.
func TestASeedAlwaysGivesTheSameRecords(t *testing.T) {
	parcel := must(fixture.Compile(parcelSource).Type("Parcel"))
	const want = `{"ownerEmail":"user-835@example.com","mode":"MODE_RAIL","stops":[{"town":"town-5219","port":8412}],` +
		`"bays":{"54":true,"84":false,"86":false},"card":"card-4783","inner":{}}`
	if got := must(must(inspect.RandomExample(parcel, 7, 2)).Encode(dynamic.JSON)); string(got) != want {
		t.Errorf("got %s", got)
	}
	distinct, payments := map[string]bool{}, map[bool]bool{}
	for i := range uint64(100) {
		m := must(inspect.RandomExample(parcel, i%10, i/10))
		distinct[m.String()], payments[strings.Contains(m.String(), "cash")] = true, true
	}
	if len(distinct) < 100 || len(payments) < 2 {
		t.Errorf("%d distinct records, with %d kinds of payment", len(distinct), len(payments))
	}
}

func TestRequiredFieldsThatCannotBeMet(t *testing.T) {
	source := `syntax = "proto2"; message Hen { required Egg egg = 1; } message Egg { required Hen hen = 1; }
		message Farm { optional Hen hen = 1; oneof food { Egg egg = 2; int32 corn = 3; } } message T40 {}`
	for i := range 40 {
		source += fmt.Sprintf("message T%d { required T%d a = 1; required T%[2]d b = 2; }", i, i+1)
	}
	for name, want := range map[string]error{"Hen": dynamic.ErrRequired, "T0": dynamic.ErrLimit, "Farm": nil, "T31": nil} {
		if _, err := inspect.Example(must(fixture.Compile(source).Type(name))); !errors.Is(err, want) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestEachExampleIsValid(t *testing.T) {
	for typ := range yard.Everything().Resolver().Types() {
		checkExamples(t, typ)
	}
}

func TestEachExampleOfTheCorpusIsValid(t *testing.T) {
	t.Parallel()
	for _, typ := range yard.CorpusTypes(t) {
		checkExamples(t, typ)
	}
}

// checkExamples has protobuf-go judge required fields, strings and the well-known types.
func checkExamples(t *testing.T, typ *dynamic.Type) {
	plain := must(inspect.Example(typ))
	for _, m := range []*dynamic.Message{plain, must(inspect.RandomExample(typ, 1, 0)), must(inspect.RandomExample(typ, 1, 1))} {
		theirs := dynamicpb.NewMessage(typ.Descriptor())
		err := proto.Unmarshal(must(m.Encode(dynamic.Binary)), theirs)
		if err == nil {
			_, err = protojson.Marshal(theirs)
		}
		if err != nil {
			t.Errorf("%v: %v", typ, err)
		}
		for problem := range inspect.Check(m) {
			t.Errorf("%v: %v", typ, problem)
		}
	}
	fields := typ.Descriptor().Fields()
	for i := range fields.Len() {
		f := fields.Get(i)
		onlyZero := f.Enum() != nil && f.Enum().Values().Len() == 1
		if f.ContainingOneof() == nil && !onlyZero && !plain.Proto().ProtoReflect().Has(f) && typ.Descriptor().FullName().Parent() != "google.protobuf" {
			t.Errorf("the example lacks %s", f.FullName())
		}
	}
	if lines := strings.Count(string(must(plain.Encode(dynamic.Text))), "\n"); lines > 600 {
		t.Errorf("the example of %v has %d lines", typ, lines)
	}
}
