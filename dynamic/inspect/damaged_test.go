package inspect_test

import (
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/yard"
)

func TestDiffDoesNotQuoteADamagedPayload(t *testing.T) {
	packed := func(value string) string {
		return `extra { type_url: "x/` + yard.Type().String() + `" value: "` + value + `" }`
	}
	// Each has a password, and all but the last end in a string that is cut short.
	for _, other := range []string{`\072\006secreT\012\011`, `\072\006secreT`} {
		changes := must(inspect.Diff(yard.Text(packed(`\072\006secret\012\011`)), yard.Text(packed(other))))
		if len(changes) != 1 {
			t.Fatalf("got %v", changes)
		}
		line, object := changes[0].String(), string(changes[0].JSON())
		if !strings.HasSuffix(line, "first differing at byte 7 (cannot be opened)") || strings.Contains(object, `"old"`) || strings.Contains(object, `"new"`) {
			t.Errorf("got %s\nand %s", line, object)
		}
	}
}
