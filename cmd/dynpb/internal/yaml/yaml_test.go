package yaml

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/registry"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var pool = sync.OnceValue(func() *dynamic.Type {
	return must(must(registry.Load(context.Background(), "testdata/pool.proto")).Type("pool.Pool"))
})

func decode(src string) (*dynamic.Message, error) {
	d, err := Parse([]byte(src), MaxSize)
	if err != nil {
		return nil, err
	}
	return d.Decode(pool())
}

// likeBuf has the JSON of documents that buf convert reads too.
var likeBuf = map[string]string{
	"name: no\ntags: [007, 1.10, true, 0x1F, 2025-01-01, ~]":   `{"name":"no","tags":["007","1.10","true","0x1F","2025-01-01","~"]}`,
	"serial: -9223372036854775807\nsize: 18446744073709551615": `{"serial":"-9223372036854775807","size":"18446744073709551615"}`,
	"serial: 089\nsize: 0x1F\nlimit: '1e3'":                    `{"serial":"89","size":"31","limit":1000}`,
	"serial: 1.5Ki\nsize: 2M\nload: +.5":                       `{"serial":"1536","size":"2000000","load":0.5}`,
	"load: -Infinity\nlive: false\nseal: !!binary aGk=":        `{"load":"-Infinity","live":false,"seal":"aGk="}`,
	"lb_policy: 1\nbays: {0x10: 5, -1: off}":                   `{"lbPolicy":"POLICY_RANDOM","bays":{"-1":"off","16":"5"}}`,
	"timeout: 1m30.5s\nsince: 2025-01-01T13:00:00+01:00":       `{"timeout":"90.500s","since":"2025-01-01T12:00:00Z"}`,
	"timeout: {seconds: 5, nanos: 1}\nlimit: {value: 3}":       `{"timeout":"5.000000001s","limit":3}`,
	"note: 007\nmask: {paths: [a_b, c]}\nspares: {a: }":        `{"spares":{"a":{}},"note":"007","mask":"aB,c"}`,
	"extra: {a: no, b: 007, c: '1', d: [~, true, 0x1F], 5: x}": `{"extra":{"5":"x","a":"no","b":7,"c":"1","d":[null,true,"0x1F"]}}`,
	"config: {name: 1, '@type': x/pool.Host}":                  `{"config":{"@type":"x/pool.Host","name":"1"}}`,
	"[pool.zone]: 1\n1: 2":                                     `{"name":"2","[pool.zone]":"1"}`,
	"name: |\n  a\n  # b\n":                                    `{"name":"a\n# b\n"}`,
	"# nothing":                                                `{}`,

	"config: {'@type': x/google.protobuf.StringValue, value: 1}": `{"config":{"@type":"x/google.protobuf.StringValue","value":"1"}}`,
}

// beyondBuf has that of documents that buf refuses, or in which it takes null for a value.
var beyondBuf = map[string]string{
	"live: yes\nload: .inf\nsize: 1_000":                      `{"size":"1000","load":"Infinity","live":true}`,
	"name: null\nmain:\nserial:\ntags:\nlimit: ~\nmask: aB":   `{"mask":"aB"}`,
	"seal: !!binary |\n  aG\n  k=":                            `{"seal":"aGk="}`,
	"name: &n 007\nserial: *n":                                `{"name":"007","serial":"7"}`,
	"main: &h {name: a, port: 1}\nhosts: [{port: 2, <<: *h}]": `{"hosts":[{"name":"a","port":2}],"main":{"name":"a","port":1}}`,
	"main: {<<: [{port: 1}, {port: 2, <<: {name: a}}]}":       `{"main":{"name":"a","port":1}}`,
	"\ufeff---\n---\r\nname: a\r\n---\n":                      `{"name":"a"}`,
}

func TestTheFieldSaysWhatAScalarIs(t *testing.T) {
	for _, cases := range []map[string]string{likeBuf, beyondBuf} {
		for src, want := range cases {
			m, err := decode(src)
			if got, _ := m.Encode(dynamic.JSON); string(got) != want {
				t.Errorf("%q gives %s, %v", src, got, err)
			}
		}
	}
}

// awkward is text that YAML takes for something else, unless it is written with care.
var awkward = []string{
	"", "no", "Y", "null", "~", "007", "1e3", "1_000", "0o7", "1:30", ".5", ".inf", "2025-01-01", "<<", "=", "a: b", "a #b", "- a", "---", "*a", "&a", "!a",
	"@a", " a", "a ", "a\n", "a\n\n", "\na", " a\nb", "a\r\nb", "\t", "\ta\nb", "a\n\tb", "\n", "\x00", "\x7f", "\u0085", "a\u2028b", "\ufeff", "\uffff", "é😀", strings.Repeat("long ", 300),
}

func awkwardMessage(text string) *dynamic.Message {
	nested := []any{[]any{text, []any{}}, map[string]any{text: text, "m": map[string]any{text: map[string]any{"a": text}}}}
	return must(pool().DecodeValue(map[string]any{"name": text, "tags": []string{text}, "extra": map[string]any{text: nested, "n": 1e-7}}))
}

func written(m *dynamic.Message) []byte {
	var out bytes.Buffer
	err := Write(&out, must(m.Encode(dynamic.JSON)))
	return must(out.Bytes(), err)
}

func TestBufAgrees(t *testing.T) {
	buf := testenv.Program(t, "buf")
	read := func(src []byte) *dynamic.Message {
		cmd := exec.CommandContext(t.Context(), buf, "convert", "testdata/pool.proto", "--type=pool.Pool", "--from=-#format=yaml", "--to=-#format=binpb")
		var stderr bytes.Buffer
		cmd.Stdin, cmd.Stderr = bytes.NewReader(src), &stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("buf refuses %q: %v: %s", src, err, &stderr)
		}
		return must(pool().Decode(dynamic.Binary, out))
	}
	for src := range likeBuf {
		// buf rewrites the URL of an Any.
		src = strings.ReplaceAll(src, " x/", " type.googleapis.com/")
		if theirs := read([]byte(src)); !theirs.Equal(must(decode(src))) {
			t.Errorf("buf reads %q as %v", src, theirs)
		}
	}
	// buf does not read the string of a FieldMask, which it writes itself.
	example := must(must(inspect.Example(pool())).ToBuilder().ClearField("mask").SetField("tags", awkward).Build())
	if theirs := read(written(example)); !theirs.Equal(example) {
		t.Errorf("buf reads\n%s\nas %v", written(example), theirs)
	}
}

func TestWhatIsWritten(t *testing.T) {
	const want = "name: a b\nserial: \"5\"\nload: 1.0e-7\ntags:\n- \"no\"\n- \"1:30\"\n- 10.0.0.1\n- |\n  a\n  b\nhosts:\n- {}\n- port: 1\ntimeout: 1.500s\n"
	m := must(decode(`{name: a b, serial: 5, load: 1e-7, tags: [no, "1:30", 10.0.0.1, "a\nb\n"], hosts: [{}, {port: 1}], timeout: 1.5s}`))
	if got := written(m); string(got) != want {
		t.Errorf("got\n%s", got)
	}
}

func FuzzTextReadsBack(f *testing.F) {
	for _, text := range awkward {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		m := awkwardMessage(strings.ToValidUTF8(text, "?"))
		if back, err := decode(string(written(m))); err != nil || !back.Equal(m) {
			t.Errorf("%q reads back as %v, %v", written(m), back, err)
		}
	})
}

func TestAStringIsADocumentToo(t *testing.T) {
	typ := must(pool().Resolver().Type("google.protobuf.StringValue"))
	for _, text := range awkward {
		m := must(typ.DecodeValue(text))
		if back, err := must(Parse(written(m), MaxSize)).Decode(typ); err != nil || !back.Equal(m) {
			t.Errorf("%q reads back as %v, %v", written(m), back, err)
		}
	}
}

func TestErrorsHaveTheirPlace(t *testing.T) {
	laughs := "extra:\n  a0: &a0 [x, x]\n"
	for i := range 60 {
		laughs += fmt.Sprintf("  a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for src, want := range map[string]string{
		"name: é\nhosts:\n- {name: é, prot: 1}":  `line 3, column 13, at hosts[0]: pool.Host has no field "prot". Did you mean "port"?`,
		"main:\n  port: eighty":                  `line 2, column 9, at main.port: expected a value of type int32, not "eighty"`,
		"main:\n  port: 1.5":                     "line 2, column 9",
		"main: {port: 0644}":                     "line 1, column 14: a number with a leading zero is octal in YAML 1.1",
		"extra: {a: [1, -010]}":                  "line 1, column 16: a number with a leading zero",
		"bays: {010: a}":                         "line 1, column 8: a number with a leading zero",
		"timeout: {seconds: 010}":                "line 1, column 10",
		"size: 1.0001k":                          "line 1, column 7",
		"name: a\nname: b":                       "line 2, column 1: the field name is given twice",
		"timeout: 5":                             "line 1, column 10, at timeout: expected a google.protobuf.Duration",
		"timeout: 0.0000000001s":                 "line 1, column 10",
		"timeout: {second: 5}":                   "line 1, column 10",
		"extra: {id: 9007199254740993}":          "line 1, column 13",
		"main:\n\tport: 1":                       "line 2, column 1: invalid YAML",
		"name: a\n  serial: 1":                   "line 2, column 9: invalid YAML",
		"config:\n  @type: x":                    `as in "@type"`,
		"name: a\nserial:1\nlive: true":          "line 2, column 1: invalid YAML: could not find expected ':'",
		"name:\u00a0a\nlive: true":               "line 1, column 6: invalid YAML: this is a no-break space",
		"name: {{ name }}":                       "placeholder",
		"name: !include a":                       "line 1, column 7: the value has a YAML tag",
		"main: {<<: 1}":                          "line 1, column 12: << takes a mapping",
		"token: *hunter2":                        "line 1, column 8: invalid YAML: the alias has no anchor",
		"token: [hunter2]":                       "secret",
		"extra: &a {b: *a}":                      "line 1, column 15: the alias lies inside its own anchor",
		"name: a\n---\nname: b":                  "line 2, column 1: expected one document",
		"name: a\nnote: \"\xff\"":                "line 2, column 8",
		"extra: " + strings.Repeat("{a: ", 9000): "invalid YAML",
		laughs:                                   "over the size limit of 16.0 MiB",
	} {
		if _, err := decode(src); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.80q gives %v", src, err)
		}
	}
}

func TestSplitterFindsEachDocument(t *testing.T) {
	want := []string{"# heading\n%YAML 1.2\n---\na: |\n  ---\n---b: 1\n", "--- # empty\n--- {}\n...\n", "c: 1\n", "---\n"}
	var s Splitter
	got := []string{""}
	for line := range strings.Lines(strings.Join(want, "")) {
		if s.Starts([]byte(line)) {
			got = append(got, "")
		}
		got[len(got)-1] += line
	}
	if !slices.Equal(got, want) || s.HasContent() {
		t.Errorf("got %q", got)
	}
}

func FuzzDecode(f *testing.F) {
	for _, cases := range []map[string]string{likeBuf, beyondBuf} {
		for src := range cases {
			f.Add(src)
		}
	}
	f.Fuzz(func(t *testing.T, src string) {
		d, err := Parse([]byte(src), 1<<16)
		if _, placed := errors.AsType[*dynamic.Error](err); err != nil && !placed {
			t.Fatal(err)
		} else if err != nil {
			return
		}
		for _, typ := range []*dynamic.Type{nil, pool()} {
			if text, err := d.JSON(typ); err == nil && !json.Valid(text) && len(src) < 10_000 {
				t.Fatalf("the JSON is %s", text)
			}
		}
		m, err := d.Decode(pool())
		if err != nil {
			return
		}
		if back, err := decode(string(written(m))); err != nil || !back.Equal(m) {
			t.Errorf("%q reads back as %v, %v", written(m), back, err)
		}
	})
}
