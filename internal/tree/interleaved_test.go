package tree_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/fixture"
)

func set(field, value any) func(*dynamic.Builder) *dynamic.Builder {
	return func(b *dynamic.Builder) *dynamic.Builder { return b.SetField(field, value) }
}

func unset(field any) func(*dynamic.Builder) *dynamic.Builder {
	return func(b *dynamic.Builder) *dynamic.Builder { return b.ClearField(field) }
}

func add(field any, values ...any) func(*dynamic.Builder) *dynamic.Builder {
	return func(b *dynamic.Builder) *dynamic.Builder { return b.AddRepeatedField(field, values...) }
}

// A write to many elements encodes a list anew, together with the records of other fields that lie among its
// elements. If it removes the first or the last elements, such a record is then at the edge of the list.
func TestAFieldAmongTheElementsOfAListKeepsItsBytesAndItsPlace(t *testing.T) {
	const id = "0a0161" // order_id: "a"
	ones, twos, threes := strings.Repeat("2801", 10), strings.Repeat("2802", 10), strings.Repeat("2803", 10)
	for name, c := range map[string]struct {
		first, second func(*dynamic.Builder) *dynamic.Builder
		want          string
	}{
		"the last elements go, and one is added":  {unset("sizes[@ == 2]"), add("sizes", 3), ones + "2803" + id},
		"all the elements go, and one is added":   {unset("sizes[*]"), add("sizes", 3), "2a0103" + id},
		"the first elements go, and one is set":   {unset("sizes[@ == 1]"), set("sizes[0]", 2), id + twos},
		"the first elements go, and all are set":  {unset("sizes[@ == 1]"), set("sizes[*]", 3), id + threes},
		"the first elements go, and one is added": {unset("sizes[@ == 1]"), add("sizes", 3), id + twos + "2803"},
	} {
		// Build encodes a small message, and copies the cells of a message with a large blob.
		for _, blob := range []string{"", "5a808001" + strings.Repeat("00", 1<<14)} {
			m := must(fixture.Type("Order").Decode(dynamic.Binary, fixture.Unhex(ones+id+twos+blob)))
			m = must(c.second(c.first(m.ToBuilder())).Build())
			got, hasBlob := bytes.CutSuffix(must(m.Encode(dynamic.Binary)), fixture.Unhex(blob))
			if !hasBlob || !bytes.Equal(got, fixture.Unhex(c.want)) {
				t.Errorf("%s, with a blob of %d bytes: got %.80x, want %s", name, len(blob)/2, got, c.want)
			}
		}
	}
}
