package strs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// This file finds the names that a shortened or misspelt one may mean.

const (
	most = 3
	// longest bounds the quadratic comparison; nobody mistypes a longer name.
	longest = 256
)

// IsNameSuffix reports whether name can stand for a full name: it is that name, or a
// suffix of it that breaks at a dot. After a leading dot it must be all of it.
func IsNameSuffix(name, full string) bool {
	if exact, ok := strings.CutPrefix(name, "."); ok {
		return exact == full
	}
	rest, ok := strings.CutSuffix(full, name)
	return ok && (rest == "" || strings.HasSuffix(rest, "."))
}

// Near returns the few candidates closest to name, or none if none is close.
// Case and underscores do not count, and a dotted candidate is compared by as
// many trailing parts as name has.
func Near(name string, candidates []string) []string {
	if len(name) > longest {
		return nil
	}
	want, parts := fold(name), strings.Count(name, ".")+1
	best := min(max(2, len(want)/3), len(want)-1)
	var near []string
	for _, candidate := range candidates {
		split := strings.Split(candidate, ".")
		have := fold(strings.Join(split[max(0, len(split)-parts):], "."))
		contained := len(want) >= 3 && strings.Contains(have, want)
		// The distance is at least the difference in length, which is much quicker to tell.
		if gap := utf8.RuneCountInString(have) - utf8.RuneCountInString(want); max(gap, -gap) > best && !contained {
			continue
		}
		distance := levenshtein.ComputeDistance(want, have)
		// Two letters that changed places are one slip, not two.
		if distance == 2 && sorted(want) == sorted(have) {
			distance = 1
		}
		if contained {
			distance = min(distance, 2)
		}
		if distance < best {
			best, near = distance, nil
		}
		if distance == best {
			near = append(near, candidate)
		}
	}
	// The package may be wrong while the last part is right.
	if last := strings.LastIndexByte(name, '.'); near == nil && last >= 0 {
		return Near(name[last+1:], candidates)
	}
	slices.SortFunc(near, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	near = slices.Compact(near)
	return near[:min(len(near), most)]
}

// DidYouMean returns `. Did you mean "x"?` to end a sentence with, or "".
func DidYouMean(name string, candidates []string) string {
	near := Near(name, candidates)
	if len(near) == 0 {
		return ""
	}
	for i, candidate := range near {
		near[i] = strconv.Quote(candidate)
	}
	return ". Did you mean " + strings.Join(near, " or ") + "?"
}

func sorted(name string) string { return string(slices.Sorted(slices.Values([]byte(name)))) }

func fold(name string) string {
	return strings.ToLower(strings.ReplaceAll(name, "_", ""))
}
