package inspect_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/yard"
)

func TestWalkSkipsAndStops(t *testing.T) {
	m := yard.Text(`crates {mass: 1} crates {mass: 2} counts {key: "a"} extra {[type.googleapis.com/yard.Crate] {mass: 3}} tags: "t"`)
	all := []string{
		"0 .", "1 crates", "1 crates[0]", "2 crates[0].mass", "1 crates[1]", "2 crates[1].mass", "1 counts", `1 counts["a"]`,
		"1 extra", "2 extra.as(yard.Crate)", "3 extra.as(yard.Crate).mass", "1 tags", "1 tags[0]",
	}
	inside := []int{12, 4, 1, 0, 1, 0, 1, 0, 2, 1, 0, 1, 0}
	for at := range all {
		for _, stop := range []bool{false, true} {
			var got []string
			for place := range inspect.Walk(m) {
				got = append(got, fmt.Sprint(place.Depth(), " ", place.Path()))
				if len(got) == at+1 && stop {
					break
				} else if len(got) == at+1 {
					place.Skip()
				}
			}
			want := slices.Clone(all[:at+1])
			if !stop {
				want = append(want, all[at+1+inside[at]:]...)
			}
			if !slices.Equal(got, want) {
				t.Errorf("at %s, stop %v: got %q, want %q", all[at], stop, got, want)
			}
		}
	}
}

func TestWalkSaysWhyAnAnyStaysShut(t *testing.T) {
	for name, want := range map[string]error{"yard.Barrel": dynamic.ErrUnresolved, "yard.Crate": dynamic.ErrMalformed} {
		var paths, failed []string
		for place := range inspect.Walk(yard.Binary(yard.Field(4, yard.Field(1, "x/"+name)+yard.Field(2, "\xff")))) {
			paths = append(paths, place.Path())
			if errors.Is(place.Err(), want) {
				failed = append(failed, place.Path())
			}
		}
		if !slices.Equal(paths, []string{".", "extra", "extra.type_url", "extra.value"}) || !slices.Equal(failed, []string{"extra"}) {
			t.Errorf("%s: visited %q, with errors at %q", name, paths, failed)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
