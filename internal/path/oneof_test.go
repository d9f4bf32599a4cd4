package path_test

import (
	"errors"
	"sync"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/fixture"
)

var eventType = sync.OnceValue(func() *dynamic.Type {
	return must(fixture.Compile(`syntax = "proto3";
		message Part { int32 n = 1; repeated int32 list = 2; map<string, int32> counts = 3; }
		message Event {
			oneof kind { Part start = 1; Part stop = 2; string note = 3; int32 code = 4; }
			repeated Event events = 5;
		}`).Type("Event"))
})

func TestAWriteDiscardsNoMessageOfAOneof(t *testing.T) {
	const refused = "refused"
	typ := eventType()
	event := func(text string) *dynamic.Builder { return must(typ.From(fixture.Reference(typ, text))).ToBuilder() }
	setTo := func(value any) func(*dynamic.Builder, any) *dynamic.Builder {
		return func(b *dynamic.Builder, path any) *dynamic.Builder { return b.SetField(path, value) }
	}
	appendOne := func(b *dynamic.Builder, path any) *dynamic.Builder { return b.AddRepeatedField(path, 1) }
	update := func(b *dynamic.Builder, path any) *dynamic.Builder {
		return b.Update(path, func(dynamic.Match) (any, error) { return 1, nil })
	}
	for _, c := range []struct {
		before, path string
		write        func(*dynamic.Builder, any) *dynamic.Builder
		want         string
	}{
		{`start {}`, "start.n", setTo(1), `start { n: 1 }`},
		{`stop { n: 2 }`, "start.n", setTo(1), `stop { n: 2 }`},
		{`note: "a"`, "start.n", setTo(1), `note: "a"`},
		{`stop { n: 2 }`, `start.counts["a"]`, setTo(1), `stop { n: 2 }`},
		{`stop { n: 2 }`, "start.list", appendOne, `stop { n: 2 }`},
		{`stop { n: 2 }`, "start.n", update, `stop { n: 2 }`},
		{`stop { n: 2 }`, "code", update, `stop { n: 2 }`},
		{`stop { n: 2 }`, "start", (*dynamic.Builder).ClearField, `stop { n: 2 }`},
		{``, "code", setTo(1), `code: 1`},
		{`note: "a"`, "code", setTo(1), `code: 1`},
		{`start { n: 2 }`, "start", setTo(map[string]any{"n": 1}), `start { n: 1 }`},
		{`stop { n: 2 }`, "code", setTo(1), refused},
		{`stop {}`, "note", setTo(""), refused},
		{`stop { n: 2 }`, "start", setTo(map[string]any{"n": 1}), refused},
	} {
		check := func(how string, b *dynamic.Builder, want string) {
			t.Helper()
			m, err := b.Build()
			if c.want == refused {
				if !errors.Is(err, dynamic.ErrValue) {
					t.Errorf("%s of {%s}, %s: got %v, %v", c.path, c.before, how, m, err)
				}
			} else if err != nil || !proto.Equal(m.Proto(), fixture.Reference(typ, want)) {
				t.Errorf("%s of {%s}, %s: got %v, %v; want %s", c.path, c.before, how, m, err, want)
			}
		}
		check("with KeepOneofs", c.write(event(c.before), must(typ.Path(c.path, dynamic.KeepOneofs()))), c.want)
		for _, many := range []string{"events[*].", "events[:1].", "events[@index == 0].", "..events[0]."} {
			before, want := "events { "+c.before+" }", "events { "+c.want+" }"
			check("below "+many, c.write(event(before), many+c.path), want)

			edited := event(``)
			edited.AddFieldBuilder("events").MergeFrom(event(c.before))
			check("in a child builder, below "+many, c.write(edited, many+c.path), want)
		}
	}
}
