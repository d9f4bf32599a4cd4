package proof

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/model"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
)

const irregularSamples = 600 // for each syntax

// specimen is irregular bytes and what the model says that they mean.
type specimen struct {
	*sample.Maker
	typ  *dynamic.Type
	data []byte
	want *model.Message
}

func newSpecimen(maker *sample.Maker, syntax string) *specimen {
	desc := allDesc(syntax)
	data := maker.Bytes(maker.Message(desc, 2))
	return &specimen{maker, typeOf(desc), data, must(model.Decode(desc, data))}
}

// forSeeds checks a property for n seeds on each syntax, or for as many times
// more as $DYNPB_PROOF_SCALE says.
func forSeeds(t *testing.T, n int, property func(maker *sample.Maker, syntax string) error) {
	t.Parallel()
	if scale := os.Getenv("DYNPB_PROOF_SCALE"); scale != "" {
		n *= must(strconv.Atoi(scale))
	}
	for _, syntax := range syntaxes {
		for seed := range rounds(n) {
			if err := try(func() error { return property(sample.Seeded(seed), syntax) }); err != nil {
				t.Errorf("%s, seed %d: %v", syntax, seed, err)
				break
			}
		}
	}
}

func forSpecimens(t *testing.T, n int, property func(*specimen) error) {
	forSeeds(t, n, func(maker *sample.Maker, syntax string) error {
		return onSpecimen(newSpecimen(maker, syntax), property)
	})
}

// forReadable is forSpecimens for those in which each declared field has only values that it can hold. A
// path fails on any other.
func forReadable(t *testing.T, n int, property func(*specimen) error) {
	forSeeds(t, n, func(maker *sample.Maker, syntax string) error {
		return onSpecimen(newSpecimen(readable(maker), syntax), property)
	})
}

func readable(maker *sample.Maker) *sample.Maker {
	maker.Quirks = slices.DeleteFunc(slices.Clone(maker.Quirks), func(q sample.Quirk) bool {
		return q == sample.WrongWireType || q == sample.UndeclaredEnum
	})
	return maker
}

func onSpecimen(s *specimen, property func(*specimen) error) error {
	if err := try(func() error { return property(s) }); err != nil {
		return fmt.Errorf("%x\nmeans %s\n%w", s.data, s.want, err)
	}
	return nil
}

// rounds returns n, or a tenth of it under -short.
func rounds(n int) int {
	if testing.Short() {
		return n / 10
	}
	return n
}

// try turns a panic into an error.
func try(f func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
		}
	}()
	return f()
}
