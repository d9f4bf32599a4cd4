package inspect_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
)

func TestUnreadTextHasNoNumber(t *testing.T) {
	m := must(loadType().Decode(dynamic.Text, []byte("later: 1"), dynamic.KeepLayout()))
	for name, report := range map[string]any{
		"Show":    shown(t, m),
		"Check":   slices.Collect(inspect.Check(m)),
		"Diff":    must(inspect.Diff(m, text(""))),
		"Sizes":   inspect.Sizes(m),
		"Largest": inspect.Largest(m, 1, 0),
	} {
		if got := fmt.Sprint(report); strings.Contains(got, "19999") || !strings.Contains(got, "unread") {
			t.Errorf("%s gives %s", name, got)
		}
	}
}
