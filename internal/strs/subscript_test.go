package strs

import "testing"

func TestSubscripts(t *testing.T) {
	for _, c := range []struct{ path, before, subscript, after string }{
		{"a.b", "", "", "a.b"},
		{"a[1].b[2]", "a[1].b", "2", ""},
		{`f["x[0]\"]"].(p.ext).c`, "f", `"x[0]\"]"`, ".(p.ext).c"},
		{"a[b[0] == 1].as(float32)[3]", "a[b[0] == 1].as(float32)", "3", ""},
	} {
		before, subscript, after, found := CutLastSubscript(c.path)
		if before != c.before || subscript != c.subscript || after != c.after || found != (c.subscript != "") {
			t.Errorf("%s is cut into %q, %q and %q", c.path, before, subscript, after)
		}
	}
}
