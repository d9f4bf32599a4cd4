package guess_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/fixture"
	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/internal/test/yard"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestCheckTypeAndGuessDocuments(t *testing.T) {
	crate, data := must(yard.Registry().Type("Crate")), must(yard.Text(`levels: [1.5] tags: "north"`).Encode(dynamic.Binary))
	if better, err := inspect.CheckType(crate, data); !errors.Is(err, dynamic.ErrUnknownField) || !slices.Equal(better, []*dynamic.Type{yard.Type()}) {
		t.Errorf("a Load as a Crate gives %v, %v", better, err)
	}
	if _, err := inspect.CheckType(yard.Type(), data); err != nil {
		t.Error(err)
	}
	guess := func(document string) ([]inspect.Fit, error) {
		return inspect.GuessDocuments(crate.Resolver(), dynamic.JSON, [][]byte{[]byte(document)})
	}
	if fits := must(guess(`{"label": "pears", "mass": 1}`)); fits[0].Type != crate || !fits[0].Winner {
		t.Errorf("got %v", fits)
	}
	if fits, err := guess(`{"label": "pears", "msas": 1}`); !errors.Is(err, dynamic.ErrUnknownField) || fits[0].Type != crate {
		t.Errorf("with a slip, got %v, %v", fits, err)
	}
}

func TestGuessFindsATypeWithMoreFieldsThanItSamples(t *testing.T) {
	var source strings.Builder
	var data []byte
	for number := range protowire.Number(5000) {
		fmt.Fprintf(&source, "string f%d = %[1]d;", number+1)
		data = protowire.AppendString(protowire.AppendTag(data, number+1, protowire.BytesType), "some text")
	}
	types := fixture.Compile(`syntax = "proto3"; message Wide {` + source.String() + `}`)
	if fits := inspect.Guess(types, data); len(fits) == 0 || fits[0].Type.String() != "Wide" || fits[0].Share != 1 {
		t.Errorf("got %v", fits)
	}
}

func TestGuessOnTheCorpus(t *testing.T) {
	t.Parallel()
	var files, first, isClear, strangers, fooled int
	manifest := testenv.Manifest(t)
	dirs := map[string]bool{}
	for _, file := range manifest {
		dirs[file.Root] = true
	}
	for _, file := range manifest {
		if file.Format != "binary" {
			continue
		}
		files++
		messages := yard.MessagesOf(file, 64)
		fits := inspect.Guess(yard.Root(file.Root), messages...)
		switch best := fits[0]; {
		case best.Type.String() == file.Type && best.Winner:
			first, isClear = first+1, isClear+1
		case best.Type.String() == file.Type:
			first++
			t.Logf("%s: %v is first, but close to %v", file.Name, best.Type, fits[1].Type)
		case best.Winner:
			t.Errorf("%s: %v clearly wins over %s", file.Name, best.Type, file.Type)
		default:
			t.Logf("%s: %v comes before %s", file.Name, best.Type, file.Type)
		}
		for dir := range dirs {
			if dir == file.Root {
				continue
			}
			strangers++
			if fits := inspect.Guess(yard.Root(dir), messages...); len(fits) > 0 && fits[0].Winner {
				fooled++
				t.Logf("%s passes for %v of another schema: %s", file.Name, fits[0].Type, fits[0].Evidence)
			}
		}
	}
	t.Logf("of %d files, %d have their type first and %d clearly; %d of %d wrong schemas give a clear winner", files, first, isClear, fooled, strangers)
	if files == 0 || first*10 < files*9 || fooled*10 > strangers {
		t.Error("want at least 90% first, and at most 10% of wrong schemas to give a winner")
	}
}
