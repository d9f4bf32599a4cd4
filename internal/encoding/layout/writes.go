package layout

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/strs"
)

// writes are those to a place and to all below it, in order. They are only hints:
// one that no longer fits the message changes a choice of layout, never a meaning.
type writes []write

// write has the rest of its path, which is "" at the place itself.
type write struct {
	verb encoding.Verb
	path string
}

func writesOf(last *encoding.Write) (all writes) {
	for w := last; w != nil; w = w.Previous {
		all = append(all, write{w.Verb, w.Path})
	}
	slices.Reverse(all)
	return all
}

// next splits off the first step: a name, an index or a key in brackets, or as( ).
func (w write) next() (step string, rest write) {
	end := len(w.path)
	switch i := strings.IndexAny(w.path, ".[("); {
	case i < 0:
	case strings.HasPrefix(w.path, `["`):
		_, size, _ := strs.Unquote(w.path[1:])
		end = min(size+2, end)
	case w.path[i] == '(':
		end = strings.IndexByte(w.path, ')') + 1
	case i == 0:
		end = strings.IndexByte(w.path, ']') + 1
	default:
		end = i
	}
	return w.path[:end], write{w.verb, strings.TrimPrefix(w.path[end:], ".")}
}

// byStep returns the writes below each first step.
func (all writes) byStep() map[string]writes {
	if len(all) == 0 {
		return nil
	}
	groups := map[string]writes{}
	for _, w := range all {
		step, rest := w.next()
		groups[step] = append(groups[step], rest)
	}
	return groups
}

// under is the inverse of byStep.
func (all writes) under(step string) writes {
	longer := make(writes, len(all))
	for i, w := range all {
		longer[i] = write{w.verb, step + "." + w.path}
	}
	return longer
}

// endIn reports whether the last write is to the place itself, with the verb.
func (all writes) endIn(verb encoding.Verb) bool {
	return len(all) > 0 && all[len(all)-1] == write{verb: verb}
}

// slot is an element of an edited list: its index in the document or -1 if it is
// new, and the writes within it.
type slot struct {
	origin int
	writes writes
}

// replay makes the writes again on a list that had some elements and now has others. It
// returns nil if they do not account for the list.
func (all writes) replay(had, has int) []slot {
	// The list is left and then right reversed, so that a write near the last is cheap.
	left, right := make([]slot, had, max(had, has)), []slot(nil)
	for i := range left {
		left[i].origin = i
	}
	appended := false
	for _, w := range all {
		step, rest := w.next()
		index, err := strconv.Atoi(strings.Trim(step, "[]"))
		switch {
		case step == "" && w.verb == encoding.Append:
			appended = true
			continue
		case err != nil || index < 0 || index > had+has+len(all):
			return nil
		}
		for len(left) > index {
			left, right = left[:len(left)-1], append(right, left[len(left)-1])
		}
		inserts := rest == write{verb: encoding.Insert}
		for len(left) < index || len(left) == index && !inserts {
			if len(right) == 0 {
				right = append(right, slot{origin: -1}) // one that was appended
			}
			left, right = append(left, right[len(right)-1]), right[:len(right)-1]
		}
		switch {
		case inserts:
			left = append(left, slot{origin: -1})
		case rest == write{verb: encoding.Clear}:
			left = left[:index]
		default:
			left[index].writes = append(left[index].writes, rest)
		}
	}
	slices.Reverse(right)
	left = append(left, right...)
	for appended && len(left) < has {
		left = append(left, slot{origin: -1})
	}
	if len(left) != has {
		return nil
	}
	return left
}
