package edit

import (
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file carries what jq has changed over to the value that the file holds. Each function takes
// that as old, what jq was given of it as given, and jq's result as changed. old has what JSON does not
// show, such as unknown fields and the order of records, and all that was not changed keeps it.

// patch returns the value to set in the place of old.
func patch(old, given, changed dynamic.Value) (any, error) {
	switch {
	case old.IsList():
		return patchList(old, given, changed)
	case old.IsMap():
		return patchMap(old, given, changed)
	case !feed.IsMessage(old):
		return changed, nil
	}
	return patchMessage(feed.MessageOf(old), feed.MessageOf(given), feed.MessageOf(changed))
}

// fingerprint is the same for equal values of one field.
func fingerprint(v dynamic.Value) string {
	if feed.IsMessage(v) {
		data, _ := v.Encode(dynamic.Binary, dynamic.Canonical()) // it has come from JSON, and so is small enough
		return strs.UnsafeString(data)
	}
	return feed.TextOf(v)
}

func patchMessage(old, given, changed *dynamic.Message) (*dynamic.Message, error) {
	b := old.ToBuilder()
	if payload := sharedPayload(given, changed); payload != "" {
		return patchField(b, payload, given, changed).BuildPartial()
	}
	for field, was := range given.Fields() {
		if kept, _ := changed.HasField(field); kept {
			continue
		}
		if whole, _ := old.GetField(field); !whole.Equal(was) && gainsMessages(given, changed) {
			return nil, errMayHaveMoved(string(field.Name()))
		}
		b.ClearField(field)
	}
	for field, value := range changed.Fields() {
		if had, _ := given.HasField(field); had {
			patchField(b, field, given, changed)
		} else {
			b.SetField(field, value)
		}
	}
	return b.BuildPartial()
}

// gainsMessages reports whether changed has a field of messages that given lacks, or has otherwise.
func gainsMessages(given, changed *dynamic.Message) bool {
	for field, now := range changed.Fields() {
		if was, _ := given.GetField(field); now.Kind() == protoreflect.MessageKind && !was.Equal(now) {
			return true
		}
	}
	return false
}

func errMayHaveMoved(what string) error {
	return feed.ValueErrorf("%s has unknown fields, which jq does not see, and would lose them if jq has moved it. "+
		"If it is to go, remove it in an edit of its own", what)
}

// sharedPayload returns the step into two messages, if they are Any and hold the same type.
func sharedPayload(a, b *dynamic.Message) string {
	if a.Type().String() != "google.protobuf.Any" {
		return ""
	}
	url, _ := dynamic.Get[string](a, "type_url")
	if other, _ := dynamic.Get[string](b, "type_url"); url == "" || url != other {
		return ""
	}
	return "as(." + url[strings.LastIndexByte(url, '/')+1:] + ")"
}

// patchField writes a field that both given and changed have, if it differs.
func patchField(b *dynamic.Builder, field any, given, changed *dynamic.Message) *dynamic.Builder {
	return b.Update(field, func(match dynamic.Match) (any, error) {
		was, err := given.GetField(field)
		if err != nil {
			return nil, err
		}
		now, err := changed.GetField(field)
		if err != nil || fingerprint(was) == fingerprint(now) {
			return dynamic.Keep, err
		}
		return patch(match.Value, was, now)
	})
}

func patchMap(old, given, changed dynamic.Value) (map[any]any, error) {
	byKey := func(m dynamic.Value) map[string]dynamic.Value {
		values := map[string]dynamic.Value{}
		for key, value := range m.All() {
			values[feed.TextOf(key)] = value
		}
		return values
	}
	olds, givens, out := byKey(old), byKey(given), map[any]any{}
	// A value whose key is gone may be under a new one.
	nows, gone := byKey(changed), map[string][]string{}
	for key := range given.All() {
		if _, kept := nows[feed.TextOf(key)]; !kept && !olds[feed.TextOf(key)].Equal(givens[feed.TextOf(key)]) {
			sum := fingerprint(givens[feed.TextOf(key)])
			gone[sum] = append(gone[sum], feed.TextOf(key))
		}
	}
	gains := false
	for key, now := range changed.All() {
		plain, err := dynamic.As[any](key)
		was, had := givens[feed.TextOf(key)]
		switch sum := fingerprint(now); {
		case had && fingerprint(was) == sum:
			out[plain] = olds[feed.TextOf(key)]
		case len(gone[sum]) == 1:
			out[plain] = olds[gone[sum][0]]
			delete(gone, sum)
		case had:
			gains = true
			out[plain], err = patch(olds[feed.TextOf(key)], was, now)
		default:
			out[plain], gains = now, true
		}
		if err != nil {
			return nil, err
		}
	}
	if lost := slices.Concat(slices.Collect(maps.Values(gone))...); gains && len(lost) > 0 {
		return nil, errMayHaveMoved("the value of " + slices.Min(lost))
	}
	return out, nil
}

func elements(list dynamic.Value) (values []dynamic.Value) {
	for _, value := range list.All() {
		values = append(values, value)
	}
	return values
}

// patchList finds each element that jq has left alone, wherever it has moved. If as many others have
// gone as have come, those were changed, each in its turn.
func patchList(old, given, changed dynamic.Value) (_ []any, err error) {
	olds, givens, nows := elements(old), elements(given), elements(changed)
	free := map[string][]int{}
	for i, v := range givens {
		free[fingerprint(v)] = append(free[fingerprint(v)], i)
	}
	out := make([]any, len(nows))
	var come []int
	for j, v := range nows {
		if key := fingerprint(v); len(free[key]) > 0 {
			out[j], free[key] = olds[free[key][0]], free[key][1:]
		} else {
			out[j], come = v, append(come, j)
		}
	}
	gone := slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(free))...)))
	for k, i := range gone {
		paired := len(gone) == len(come)
		hidesData := len(come) > 0 && feed.IsMessage(olds[i]) && !feed.MessageOf(olds[i]).Equal(feed.MessageOf(givens[i]))
		if hidesData && (!paired || !isClosest(givens[i], nows, come, come[k])) {
			return nil, feed.ValueErrorf("element %d has unknown fields, and there is no telling which of jq's results it has become. "+
				"Change the elements in one edit, with [*] in its path, and choose or sort them in another", i)
		}
		if paired {
			out[come[k]], err = patch(olds[i], givens[i], nows[come[k]])
		}
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

// isClosest reports whether none of the candidates shares more fields with a message than the one at j.
func isClosest(message dynamic.Value, values []dynamic.Value, candidates []int, j int) bool {
	own := map[protoreflect.FieldDescriptor]string{}
	for field, value := range feed.MessageOf(message).Fields() {
		own[field] = fingerprint(value)
	}
	shared := func(j int) (n int) {
		for field, value := range feed.MessageOf(values[j]).Fields() {
			if text, ok := own[field]; ok && text == fingerprint(value) {
				n++
			}
		}
		return n
	}
	best := shared(j)
	return best > 0 && best >= len(own)-1 || !slices.ContainsFunc(candidates, func(j int) bool { return shared(j) > best })
}
