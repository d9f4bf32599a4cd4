package yaml

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
)

const handMade = `# The pool.
---
name:   'front'   # shown to users
lb_policy: POLICY_RANDOM

main: &main
    name: a
    port: 0x50  # http
hosts:
  # first
  - name: b
    port: 1

  - <<: *main
    name: c # last
  - name: d
tags: [x, 007]  # short
note: |
  text
  # more text
timeout: 1m
later: &later 1
# The end.
`

var keeping = []dynamic.Option{dynamic.KeepLayout()}

// spliced makes edits that are each PATH=VALUE, PATH+VALUE to add, PATH^VALUE to insert at the front, or PATH to clear.
func spliced(src string, edits ...string) (string, error) {
	d, err := Parse([]byte(src), 1<<16)
	if err != nil {
		return "", err
	}
	m, err := d.Decode(pool(), keeping...)
	if err != nil {
		return "", err
	}
	b := m.ToBuilder()
	for _, edit := range edits {
		if path, value, ok := strings.Cut(edit, "="); ok {
			b.SetField(path, dynamic.Literal(value))
		} else if path, value, ok := strings.Cut(edit, "+"); ok {
			b.AddRepeatedField(path, dynamic.Literal(value))
		} else if path, value, ok := strings.Cut(edit, "^"); ok {
			b.InsertRepeatedField(path, 0, dynamic.Literal(value))
		} else {
			b.ClearField(edit)
		}
	}
	if m, err = b.Build(); err != nil {
		return "", err
	}
	out, err := d.Splice(Edit{Message: m, Searched: strings.Contains(strings.Join(edits, " "), ".."), Several: len(edits) > 1, Decoding: keeping})
	return string(out), err
}

var handMadeEdits = []struct{ edits, old, new string }{
	{"name=front", "", ""},
	{"name=back", "name:   'front'", "name: 'back'"},
	{"lb_policy", "lb_policy: POLICY_RANDOM\n", ""},
	{"hosts[0].port=2", "port: 1\n", "port: 2\n"},
	{"hosts[0].name", "- name: b\n    port", "- port"},
	{"hosts[1].port=2", "# last\n", "# last\n    port: 2\n"},
	{"hosts[2]", "  - name: d\n", ""},
	{"hosts[2].port=3;hosts+{name: 'no' port: 4}", "name: d\n", "name: d\n    port: 3\n  - name: \"no\"\n    port: 4\n"},
	{"tags+y z", "[x, 007]", "[x, 007, y z]"},
	{"note=a", "|\n  text\n  # more text", "a"},
	{"timeout=2s", "1m", "2s"},
	{"spares[\"a\"].port=1", "&later 1\n", "&later 1\nspares:\n  a:\n    port: 1\n"},
}

func TestAnEditChangesOnlyItsOwnText(t *testing.T) {
	for _, c := range handMadeEdits {
		for _, newline := range []string{"\n", "\r\n"} {
			want := strings.ReplaceAll(strings.Replace(handMade, c.old, c.new, 1), "\n", newline)
			if got, err := spliced(strings.ReplaceAll(handMade, "\n", newline), strings.Split(c.edits, ";")...); got != want {
				t.Errorf("%s gives %v\n%s", c.edits, err, got)
			}
		}
	}
	for src, want := range map[string]string{"": "serial: \"1\"\n", "# a": "# a\nserial: \"1\"\n", "{name: a} # b": "{name: a, serial: \"1\"} # b", "serial: # a\n": "serial: \"1\" # a\n"} {
		if got, err := spliced(src, "serial=1"); got != want {
			t.Errorf("%q gives %q, %v", src, got, err)
		}
	}
}

func TestAnEditLosesNoCommentOrAnchor(t *testing.T) {
	for edit, want := range map[string]string{
		"name":          "line 3, column 1: the edit would lose a comment",
		"hosts[0]":      "the comment above it",
		"hosts[1]":      "lose a comment",
		"main.port=1":   "An alias",
		"hosts[1].port": "An alias",
	} {
		if got, err := spliced(handMade, edit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v\n%s", edit, err, got)
		}
	}
	if got, err := spliced("name: &a x\nlive: true", "name"); err == nil || !strings.Contains(err.Error(), "lose an anchor") {
		t.Errorf("got %q, %v", got, err)
	}
}

// checkSplices takes a document, its edits, and either the result or a part of the error.
func checkSplices(t *testing.T, cases [][3]string) {
	t.Helper()
	for _, c := range cases {
		for _, newline := range []string{"\n", "\r\n"} {
			src, want := strings.ReplaceAll(c[0], "\n", newline), strings.ReplaceAll(c[2], "\n", newline)
			got, err := spliced(src, strings.Split(c[1], ";")...)
			if err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%q with %s gives %q, %v", src, c[1], got, err)
			}
		}
	}
}

func TestAnEditHidesNoOldValue(t *testing.T) {
	const hides = "would leave an old value"
	checkSplices(t, [][3]string{
		{"<<: {token: a}\n", "..option(debug_redact)=X", "line 1, column 13: the edit " + hides},
		{"<<: {token: a}\n", "token=X", hides},
		{"<<: {token: a}\ntoken: b\n", "token=X", hides},
		{"<<: {token: a}\ntoken: X\n", "..token=X", hides},
		{"<<: [{token: a}, {token: b}]\n", "token=b", hides},
		{"<<: {main: {name: a}}\nmain: {name: b}\n", "main.name", hides},
		{"<<: {main: {name: a}}\nmain: {port: 1}\nname: b\n", "..name", hides},
		{"name: b\nhosts:\n- <<: &a {port: 1}\n- <<: *a\n", "name;hosts[*].port=2", "line 3, column 17: the edit " + hides},
		{"hosts:\n- {<<: {port: 1}, port: 2}\n- {<<: {port: 1}}\n", "hosts[1].port=2", hides},
		{"unknown: &a secret\ntoken: *a\n", "token=X", hides},
		{"unknown: &a {name: secret}\nmain: {<<: *a}\n", "main", hides},
		{"extra: {<<: {a: 1}}\n", `extra.fields["a"]=2`, hides},

		// The old value is still that of another place, or has nothing to do with the edit.
		{"hosts:\n- <<: &a {port: 1}\n- <<: *a\n", "hosts[1].port=2", "hosts:\n- <<: &a {port: 1}\n- <<: *a\n  port: 2\n"},
		{"name: &a x\ntoken: *a\n", "token=X", "name: &a x\ntoken: X\n"},
		{"<<: {token: a}\ntoken: b\nunknown: &c d\n", "name=e", "<<: {token: a}\ntoken: b\nunknown: &c d\nname: e\n"},
		{"main: &a {port: 1}\nhosts: [{<<: *a, port: 2}]\n", "..port=3", "main: &a {port: 3}\nhosts: [{<<: *a, port: 3}]\n"},
		{"main: {<<: {name: a}, name: b}\nlive: true\n", "main", "live: true\n"},
	})
}

func TestACommentStaysWithItsElement(t *testing.T) {
	const tags, guess = "tags:\n- a # 1\n- b # 2\n", "no telling"
	checkSplices(t, [][3]string{
		{"tags:\n# 1\n# 1\n- a\n# 2\n- b\n", "tags^c", "tags:\n- c\n# 1\n# 1\n- a\n# 2\n- b\n"},
		{"tags: # all\n  # heading\n\n  # 1\n  - a\n", "tags^c", "tags: # all\n  # heading\n\n  - c\n  # 1\n  - a\n"},
		{"hosts:\n- name: a\n  # port: 1\nlive: true\n", "hosts+{port: 2}", "hosts:\n- name: a\n  # port: 1\n- port: 2\nlive: true\n"},
		{"hosts:\n- name: a\n- name: b\n  # port: 1\n", "hosts[1]", "lose a comment"},
		{"tags:\n- a\n  # 1 or 2\n- b\n", `tags=["a", "c", "b"]`, "the indented comment"},
		{"tags:\n- a # 1\n- a\n", "tags[0]", "lose a comment"},
		{"tags:\n- a\n- a # 2\n", "tags[0]", "tags:\n- a # 2\n"},
		{tags, "tags[0]=b;tags[1]=c", "tags:\n- b # 1\n- c # 2\n"},
		{tags, "tags[0]=b;tags[1]=a", "tags:\n- b # 1\n- a # 2\n"},
		{tags, "tags^a;tags[1]=b;tags[2]=c", "tags:\n- a\n- b # 1\n- c # 2\n"},
		{"extra:\n  a:\n  - - 1 # 1\n    - 2 # 2\n", `extra.fields["a"].list_value.values[0].list_value.values[*]=2`, "extra:\n  a:\n  - - 2 # 1\n    - 2 # 2\n"},
		{"config:\n  '@type': x/pool.Pool\n  tags:\n  - a # 1\n", "config.as(pool.Pool).tags[0]=b", "config:\n  '@type': x/pool.Pool\n  tags:\n  - b # 1\n"},

		// The list is set as a whole.
		{tags, `tags=["b", "c", "a"]`, "tags:\n- b # 2\n- c\n- a # 1\n"},
		{"tags:\n- a # 1\n- 'b'\n", `tags=["a", "c"]`, "tags:\n- a # 1\n- 'c'\n"},
		{"tags:\n- b # 2\n\n- a\n", `tags=["a", "b"]`, "tags:\n- a\n\n- b # 2\n"},
		{tags, `tags=["b", "c"]`, guess},
		{tags, `tags=["c", "d"]`, guess},
		{tags, `tags=["a", "b"];tags[0]=b;tags[1]=a`, guess},
		{"tags:\n# 1\n- a\n", `tags=["b"]`, guess},
		{"tags:\n- a # 1\n- a\n", `tags=["a"]`, guess},
		{"tags:\n# 1, or all\n- a\n- b\n", `tags=["b", "a"]`, "may be a heading"},
	})
}

// The model is the list of each element's lines. Values repeat, so that they say nothing of which element is which.
func TestCommentsFollowAnyEditsByIndex(t *testing.T) {
	type host struct {
		above, beside string
		port          int
	}
	text := func(hosts []host) string {
		out := "hosts:\n"
		for _, h := range hosts {
			out += fmt.Sprintf("%s- port: %d%s\n", h.above, h.port, h.beside)
		}
		return out
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		hosts := make([]host, 1+random.IntN(5))
		for i := range hosts {
			comment := fmt.Sprint("# ", i)
			hosts[i] = []host{{}, {above: comment + "\n"}, {beside: " " + comment}}[random.IntN(3)]
			hosts[i].port = random.IntN(2)
		}
		src := text(hosts)
		d := must(Parse([]byte(src), MaxSize))
		b := must(d.Decode(pool(), keeping...)).ToBuilder()
		for range 1 + random.IntN(5) {
			i, port := random.IntN(len(hosts)), random.IntN(2)
			switch verb := random.IntN(3); {
			case verb == 0:
				i += random.IntN(2)
				b.InsertRepeatedField("hosts", i, map[string]any{"port": port})
				hosts = slices.Insert(hosts, i, host{port: port})
			case verb == 1 && len(hosts) > 1 && hosts[i].above+hosts[i].beside == "":
				b.ClearField(dynamic.At("hosts", i))
				hosts = slices.Delete(hosts, i, i+1)
			default:
				b.SetField(dynamic.At(dynamic.At("hosts", i), "port"), port)
				hosts[i].port = port
			}
		}
		if got, err := d.Splice(Edit{Message: must(b.Build()), Several: true, Decoding: keeping}); string(got) != text(hosts) {
			t.Fatalf("%s\ngives %v\n%s\nwant\n%s", src, err, got, text(hosts))
		}
	}
}

func FuzzSplice(f *testing.F) {
	for _, c := range handMadeEdits {
		f.Add(handMade, c.edits)
	}
	for src := range likeBuf {
		f.Add(src+" # c", "name=a;tags+b;main")
	}
	// marks counts the comments and the anchors, apart from a # that is written as an escape.
	marks := func(src string) (comments, anchors int) {
		hashes, anchors := census(must(Parse([]byte(src), MaxSize)).root)
		return strings.Count(src, "#") - hashes, anchors
	}
	f.Fuzz(func(t *testing.T, src, edits string) {
		out, err := spliced(src, strings.Split(edits, ";")...)
		if err != nil || strings.Contains(src, `\`) {
			return
		}
		comments, anchors := marks(src)
		if nowComments, nowAnchors := marks(out); nowComments < comments || nowAnchors < anchors {
			t.Errorf("got %q", out)
		}
	})
}
