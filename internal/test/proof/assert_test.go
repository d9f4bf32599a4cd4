package proof

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/model"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must is for calls that cannot fail if dynpb is right. The callers that play
// random cases recover, and report the case.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// holds checks the content of r, as its reads show it and as it encodes.
func holds(r reader, want string) error {
	if got := read(r).String(); got != want {
		return fmt.Errorf("reads as %s\n    want %s", got, want)
	}
	m := snapshot(r)
	data := encode(m)
	got, err := model.Decode(r.Type().Descriptor(), data)
	if err != nil || got.String() != want || m.Size() != len(data) {
		return fmt.Errorf("encodes as %x (Size %d, error %w)\nwhich is %s\n    want %s", data, m.Size(), err, got, want)
	}
	return nil
}

// tidy reports an error that is not a *dynamic.Error.
func tidy(err error) error {
	if _, ok := errors.AsType[*dynamic.Error](err); err != nil && !ok {
		return fmt.Errorf("%w is a %[1]T", err)
	}
	return nil
}

func unhex(text string) []byte { return must(hex.DecodeString(strings.ReplaceAll(text, " ", ""))) }

func wantBytes(t *testing.T, got []byte, want string) {
	t.Helper()
	if !bytes.Equal(got, unhex(want)) {
		t.Errorf("got %x, want %s", got, want)
	}
}

func wantContent(t *testing.T, r reader, want string) {
	t.Helper()
	if err := holds(r, want); err != nil {
		t.Error(err)
	}
}

// wantError checks that err is a *dynamic.Error of the kind, and what it says.
func wantError(t *testing.T, err, kind error, phrases ...string) {
	t.Helper()
	if _, ok := errors.AsType[*dynamic.Error](err); !ok || !errors.Is(err, kind) {
		t.Errorf("got %v, want a *dynamic.Error that is %q", err, kind)
		return
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("%q does not say %q", err, phrase)
		}
	}
}

// givesOnlyItsError checks that a builder whose write has failed has a tidy error, and no content.
func givesOnlyItsError(b *dynamic.Builder) error {
	if _, err := b.GetField("."); b.Err() == nil || !errors.Is(err, b.Err()) {
		return fmt.Errorf("a read gives %w after a write gave %w", err, b.Err())
	}
	return tidy(b.Err())
}
