package load

import "testing"

func TestBinaryHeadersAreBase64(t *testing.T) {
	for line, want := range map[string]string{
		"trace-bin: +/8=": "\xfb\xff",
		"Trace-Bin: -_8":  "\xfb\xff",
		"trace-bin: a b!": "a b!",
		"trace: +/8=":     "+/8=",
	} {
		header, err := (&Server{Headers: []string{line}}).header()
		if got := append(header.Get("trace-bin"), header.Get("trace")...); len(got) != 1 || got[0] != want {
			t.Errorf("%s: got %q, %v, want %q", line, got, err, want)
		}
	}
}
