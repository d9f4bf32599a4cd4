package inspect_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/yard"
)

func TestUnreadTextHasNoNumber(t *testing.T) {
	m := must(yard.Type().Decode(dynamic.Text, []byte("later: 1"), dynamic.KeepLayout()))
	for name, report := range map[string]any{
		"Show":    yard.Shown(t, m),
		"Check":   slices.Collect(inspect.Check(m)),
		"Diff":    must(inspect.Diff(m, yard.Text(""))),
		"Sizes":   inspect.Sizes(m),
		"Largest": inspect.Largest(m, 1, 0),
	} {
		if got := fmt.Sprint(report); strings.Contains(got, "19999") || !strings.Contains(got, "unread") {
			t.Errorf("%s gives %s", name, got)
		}
	}
}

func TestUnreadTextIsNoUnknownFieldOfAChange(t *testing.T) {
	const field100 = "\xa0\x06\x01"
	m := must(yard.Type().Decode(dynamic.Text, []byte("later: 1"), dynamic.KeepLayout()))
	change := must(inspect.Diff(must(m.ToBuilder().MergeUnknownFields([]byte(field100)).Build()), yard.Text("")))[0]
	if got := must(dynamic.As[string](change.Old)); got != field100 {
		t.Errorf("the old value is %q", got)
	}
	if got := string(change.JSON()); !strings.Contains(got, `"old":"oAYB"`) {
		t.Errorf("JSON gives %s", got)
	}
	if got := change.String(); !strings.Contains(got, "(unread)") {
		t.Errorf("String gives %s", got)
	}
}

func TestUnreadTextIsNotInTheBytesOfAnAny(t *testing.T) {
	const document = `extra { [x/yard.Load] { route: "a" later: 1 next { later: 2 } } }`
	const payload = "\x0a\x01a\x5a\x00" // route: "a" next {}
	read := must(yard.Type().Decode(dynamic.Text, []byte(document), dynamic.KeepLayout()))
	unresolved := must(read.ToBuilder().SetField("extra.type_url", "x/yard.Gone").Build())
	for name, m := range map[string]*dynamic.Message{"as read": read, "with an unknown type": unresolved} {
		extra := must(dynamic.Get[*dynamic.Message](m, "extra"))
		for _, format := range []dynamic.Format{dynamic.Binary, dynamic.JSON, dynamic.Text} {
			if got, err := extra.Encode(format, dynamic.AllowUnresolved()); !errors.Is(err, dynamic.ErrUnknownField) {
				t.Errorf("%s, the Any in %v is %q, %v", name, format, got, err)
			}
			if got, err := must(extra.GetField("value")).Encode(format); err == nil {
				t.Errorf("%s, its value in %v is %q", name, format, got)
			}
		}
		if got, err := dynamic.Get[[]byte](extra, "value"); !errors.Is(err, dynamic.ErrUnknownField) {
			t.Errorf("%s, Get gives %q, %v", name, got, err)
		}
		valueField := must(extra.GetField("value")).Descriptor()
		discarded := must(extra.Encode(dynamic.Binary, dynamic.DiscardUnknown()))
		damaged := must(m.ToBuilder().SetField("extra.value", []byte{0xff}).Build())
		for way, got := range map[string]string{
			"Proto":          string(extra.Proto().ProtoReflect().Get(valueField).Bytes()),
			"ProtoReflect":   string(extra.ToBuilder().ProtoReflect().Get(valueField).Bytes()),
			"DiscardUnknown": must(dynamic.Get[string](must(extra.Type().Decode(dynamic.Binary, discarded)), "value")),
			"Interface":      string(must(extra.GetField("value")).Interface().([]byte)),
			"Diff":           must(dynamic.As[string](must(inspect.Diff(m, damaged))[0].Old)),
		} {
			if got != payload {
				t.Errorf("%s, %s gives %q", name, way, got)
			}
		}
	}
}
