package yaml

import (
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

// spliced makes edits that are each PATH=VALUE, PATH+VALUE to add, or PATH to clear.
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
		} else {
			b.ClearField(edit)
		}
	}
	if m, err = b.Build(); err != nil {
		return "", err
	}
	out, err := d.Splice(m, keeping, nil)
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
