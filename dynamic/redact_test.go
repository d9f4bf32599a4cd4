package dynamic_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/proof/inline"
	"github.com/dynpb/dynpb/schema"
)

// Every secret in these tests has "hunter" or 4242 in it.
const secrets = `
name: "ann" password: "hunter1" pin: 4242 answers: ["hunter2", "hunter3"] codes { key: "hunter4" value: 4242 }
vault { word: "hunter5" } keys { label: "k" token: "hunter6" } spares { key: "s" value { token: "hunter7" } }
detail { [type.googleapis.com/acme.Key] { label: "d" token: "hunter8" } } phone: 4242 note: "hunter9" seed: "hunter"`

func leaks(text string) bool {
	return strings.Contains(text, "hunter") || strings.Contains(text, "4242")
}

func TestRedact(t *testing.T) {
	want := account(`name: "ann" password: "[REDACTED]" answers: "[REDACTED]" keys { label: "k" token: "[REDACTED]" }
		spares { key: "s" value { token: "[REDACTED]" } } detail { [type.googleapis.com/acme.Key] { label: "d" token: "[REDACTED]" } }
		note: "[REDACTED]" seed: "[REDACTED]"`)
	// An email that the phone shadows, an earlier password, and a pin of the wrong wire type.
	data := append([]byte("\x5a\x06hunter\x12\x06hunter\x1a\x06hunter"), must(account(secrets).Encode(dynamic.Binary))...)
	m := must(accountType().Decode(dynamic.Binary, data))
	for _, format := range []dynamic.Format{dynamic.Binary, dynamic.JSON, dynamic.Text} {
		out := must(m.Encode(format, dynamic.Redact()))
		if got := must(accountType().Decode(format, out)); leaks(string(out)) || !got.Equal(want) {
			t.Errorf("%v is %q", format, out)
		}
	}
	for field, want := range map[string]string{
		"pin": `"[REDACTED]"`, `codes["hunter4"]`: `"[REDACTED]"`, "vault": `"[REDACTED]"`, "name": `"ann"`,
		"keys": `[{"label":"k","token":"[REDACTED]"}]`, "spares": `{"s":{"token":"[REDACTED]"}}`,
	} {
		if got := string(must(must(m.GetField(field)).Encode(dynamic.JSON, dynamic.Redact()))); got != want {
			t.Errorf("%s is %s", field, got)
		}
	}
}

func TestRedactDiscardsAPayloadOfUnknownType(t *testing.T) {
	m := account(`detail { type_url: "x/acme.Gone" value: "hunter" }`)
	for _, format := range []dynamic.Format{dynamic.Binary, dynamic.JSON, dynamic.Text} {
		if out, err := m.Encode(format, dynamic.Redact(), dynamic.DiscardUnknown()); err != nil || leaks(string(out)) || !strings.Contains(string(out), "acme.Gone") {
			t.Errorf("%v is %q, %v", format, out, err)
		}
	}
}

func TestSlogMasksAMatch(t *testing.T) {
	matches := 0
	for match := range eachMatch(account(secrets).Select("..*")) {
		matches++
		if j, text := logged(match); leaks(j) || leaks(text) {
			t.Errorf("%s is logged as %s and %s", match.Path(), j, text)
		}
	}
	if matches == 0 {
		t.Error("nothing has matched")
	}
}

func logged(value any) (asJSON, asText string) {
	options := &slog.HandlerOptions{ReplaceAttr: func(groups []string, a slog.Attr) slog.Attr {
		if groups == nil && a.Key != "m" {
			return slog.Attr{}
		}
		return a
	}}
	var j, text bytes.Buffer
	slog.New(slog.NewJSONHandler(&j, options)).Info("", "m", value)
	slog.New(slog.NewTextHandler(&text, options)).Info("", "m", value)
	return strings.TrimSpace(j.String()), strings.TrimSpace(text.String())
}

func TestSlog(t *testing.T) {
	m := account(secrets)
	const masked = `{"name":"ann","password":"[REDACTED]","pin":"[REDACTED]","answers":"[REDACTED]","codes":"[REDACTED]","vault":"[REDACTED]",` +
		`"keys":[{"label":"k","token":"[REDACTED]"}],"spares":{"s":{"token":"[REDACTED]"}},` +
		`"detail":{"@type":"type.googleapis.com/acme.Key","label":"d","token":"[REDACTED]"},"phone":"[REDACTED]","note":"[REDACTED]","seed":"[REDACTED]"}`
	for _, c := range []struct {
		value any
		want  string
	}{
		{m, masked},
		{m.ToBuilder(), masked},
		{must(m.GetField("keys")), `[{"label":"k","token":"[REDACTED]"}]`},
		{must(m.GetField("pin")), `"[REDACTED]"`},
		{account(""), `{}`},
		{account(`score: nan ratio: 0.1`), `{"score":"NaN","ratio":0.1}`},
		{must(accountType().Decode(dynamic.Binary, []byte("\x0a\x01a\xfa\x07\x06hunter"))), `{"name":"a","@unknown":"9 bytes"}`},
		{account(`detail { type_url: "x/acme.Gone" value: "hunter" }`), `{"detail":{"@type":"x/acme.Gone","@unknown":"6 bytes"}}`},
		{order(`placed { seconds: 1 } wait { seconds: 90 } flags { key: true value: "a" } floor {} extra { fields { key: "" value {} } }`),
			`{"placed":"1970-01-01T00:00:01Z","wait":"1m30s","floor":0,"extra":{"":null},"flags":{"true":"YQ=="}}`},
		{order(`placed { nanos: -1 }`), `{"placed":{"nanos":-1}}`},
		{dynamic.Value{}, `null`},
	} {
		if j, text := logged(c.value); j != `{"m":`+c.want+`}` || leaks(text) || strings.Contains(text, "!ERROR") {
			t.Errorf("got  %s\nand  %s\nwant %s", j, text, c.want)
		}
	}
}

func TestNoErrorQuotesASecret(t *testing.T) {
	typ, m := accountType(), account(secrets+` born { seconds: 424242424242424 } hidden { paths: "hunterX" }`)
	all := map[string]error{}
	for _, text := range []string{
		`{"pin":"hunter"}`, `{"pin":4242424242424}`, `{"password":4242}`, `{"password":hunter}`, `{"password":"hunter\x"}`, `{"answers":"hunter"}`,
		`{"answers":[4242]}`, `{"codes":{"hunter":"x"}}`, `{"codes":{"hunter":1,"hunter":2}}`, `{"vault":"hunter"}`, `{"vault":{"number":"hunter"}}`,
		`{"vault":{"drawers":{"hunter":"x"}}}`, `{"keys":[{"token":4242}]}`, `{"spares":{"a.b]":{"token":4242}}}`, `{"rank":"hunter"}`, `{"born":"hunter"}`,
		`{"seed":"hunter!"}`, `{"claims":{"hunter":42424242424242424243}}`, `{"detail":{"@type":"x/acme.Key","token":4242}}`, `{"hidden":"hunter_x"}`,
		`{"note":4242}`, `{"password":"hunter`, `{"password":"a"hunter"}`, `{"vault":{"word":"a"hunter"}}`, `{"main":{"token":"a"}hunter"}}`,
		`{"pin":1 4242}`, `{"codes":{"a":1 4242}}`,
	} {
		_, all[text] = typ.Decode(dynamic.JSON, []byte(text))
	}
	for _, text := range []string{
		`pin: "hunter"`, `pin: 4242424242424`, `password: hunter`, `password: 4242`, `password: "hunter\xff"`, `rank: hunter`, `vault { number: hunter }`,
		`codes { key: "hunter" value: x }`, `codes { key: hunter }`, `keys { token: hunter }`, `detail { [x/acme.Key] { token: hunter } }`, `answers: [hunter]`,
		`password: "a"hunter"`, `password: "a" hunter: "`, `vault { word: "a"hunter" }`, `pin: 1 4242`, `main { token: "a"}hunter" }`,
	} {
		_, all[text] = typ.Decode(dynamic.Text, []byte(text))
	}
	for _, data := range []string{"\x12\x07hunter\xff", "\x2a\x0a\x0a\x06hunter\x10\x80"} {
		_, all[data] = typ.Decode(dynamic.Binary, []byte(data))
	}
	for _, c := range [][2]any{
		{"pin", "hunter"}, {"pin", int64(4242 << 40)}, {"pin", dynamic.Literal("hunter")}, {"password", "hunter\xff"}, {"rank", "hunter"},
		{"codes", map[string]string{"hunter": "x"}}, {`codes["hunter"]`, "x"}, {"vault.number", "hunter"}, {"..number", "hunter"},
		{"vault", map[string]any{"number": "hunter"}}, {"keys[*].token", "hunter\xff"}, {"born", dynamic.Literal("hunter")},
		{"main", dynamic.Literal(`{"token":4242}`)}, {"main", struct{ Token string }{"hunter\xff"}}, {"password", dynamic.Literal(`"hunter`, dynamic.Quotes())},
	} {
		all[fmt.Sprintf("SetField %q", c)] = m.ToBuilder().SetField("vault.number", 1).SetField(c[0], c[1]).Err()
	}
	all["child"] = m.ToBuilder().FieldBuilder("vault").SetField("number", "hunter").Err()
	all["SetFields"] = m.ToBuilder().SetFields(map[string]any{"pin": "hunter"}).Err()
	all["AddRepeatedField"] = m.ToBuilder().AddRepeatedField("answers", "hunter\xff").Err()
	all["copied"] = m.ToBuilder().SetField("rank", must(m.GetField("password"))).Err()
	all["copied out"] = m.ToBuilder().SetField("main.uses", must(account(`phone: 424242424242`).GetField("phone"))).Err()
	_, all["Get"] = dynamic.Get[int8](m, "pin")
	_, all["Get of .."] = dynamic.Get[int8](account(`vault { number: 4242 }`), "..number")
	_, all["Get of a map"] = dynamic.Get[map[string]int8](m, "codes")
	_, all["Get of a struct"] = dynamic.Get[struct{ Pin int8 }](m, ".")
	_, all["As"] = dynamic.As[int8](must(m.GetField("pin")))
	_, all["Get inside a secret"] = dynamic.Get[int8](must(dynamic.Get[*dynamic.Message](account(`vault { number: 4242 }`), "vault")), "number")
	_, all["As inside a secret"] = dynamic.As[int8](must(account(`vault { number: 4242 }`).GetField("vault.number")))
	_, all["a missing key"] = m.GetField(`codes["hunter"]`)
	_, all["Encode"] = m.Encode(dynamic.JSON)
	_, all["Encode of a mask"] = must(m.GetField("hidden")).Encode(dynamic.JSON)
	for what, err := range all {
		if _, ok := errors.AsType[*dynamic.Error](err); !ok || leaks(err.Error()) {
			t.Errorf("%q: %v", what, err)
		}
	}
}

func TestErrorsAboutOtherValuesStillQuoteThem(t *testing.T) {
	for text, want := range map[string]string{`{"keys":[{"uses":"many"}]}`: "many", `{"vault":{"wrod":""}}`: `"word"`, `{"pin":"x"}`: "secret"} {
		if _, err := accountType().Decode(dynamic.JSON, []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

func TestSlogMasksAChange(t *testing.T) {
	changes := must(inspect.Diff(account(`name: "bo" codes { key: "hunter" value: 1 }`), account(`pin: 4242 main { token: "hunter" }`)))
	for _, change := range changes {
		if j, text := logged(change); leaks(j+text) || j != `{"m":`+strconv.Quote(change.String())+`}` {
			t.Errorf("got %s and %s", j, text)
		}
	}
}

func TestRedactRefusesWhatItCannotRead(t *testing.T) {
	unknown := must(accountType().Decode(dynamic.Binary, []byte("\x3a\x09\xfa\x07\x06hunter")))
	unresolved := account(`detail { type_url: "x/acme.Gone" value: "hunter" }`)
	for m, kind := range map[*dynamic.Message]error{unknown: dynamic.ErrUnknownField, unresolved: dynamic.ErrUnresolved} {
		for _, format := range []dynamic.Format{dynamic.Binary, dynamic.JSON, dynamic.Text} {
			if out, err := m.Encode(format, dynamic.Redact(), dynamic.EmitUnknown(), dynamic.AllowUnresolved()); !errors.Is(err, kind) || leaks(err.Error()) {
				t.Errorf("%v is %q, %v", format, out, err)
			}
			if out, err := m.Encode(format, dynamic.Redact(), dynamic.EmitUnknown(), dynamic.DiscardUnknown()); err != nil || leaks(string(out)) {
				t.Errorf("with DiscardUnknown, %v is %q, %v", format, out, err)
			}
		}
	}
}

// The form is that of DebugString in C++, which writes one line for a secret field of any kind.
func TestStringMasksSecrets(t *testing.T) {
	m := must(account(`name: "ann" pin: 4242 answers: ["hunter", "hunter"] vault { word: "hunter" } main { token: "hunter" }
		detail { type_url: "x/acme.Gone" value: "hunter" }`).ToBuilder().SetUnknownFields([]byte("\xfa\x07\x06hunter")).Build())
	const want = `name: "ann" pin: [REDACTED] answers: [REDACTED] vault: [REDACTED] main { token: [REDACTED] } ` +
		`detail { type_url: "x/acme.Gone" value: [REDACTED] } 127: [REDACTED]`
	for _, text := range []string{m.String(), fmt.Sprint(m.ToBuilder()), fmt.Errorf("%+v", m).Error(), fmt.Sprintf("%#v", m)} {
		if got := strings.Join(strings.Fields(text), " "); got != want {
			t.Errorf("got %s", got)
		}
	}
	if text := string(must(account(`pin: 4242`).Encode(dynamic.Text))); text != "pin: 4242\n" {
		t.Errorf("Encode gives %s", text)
	}
}

func TestWhatIsReadFromASecretIsSecret(t *testing.T) {
	m := account(secrets + ` claims { fields { key: "hunter" value { string_value: "hunter" } } }`)
	m = must(m.ToBuilder().SetField("vault.drawers", map[string]int{"hunter": 4242}).SetField("vault.sealed.seconds", 4242).Build())
	var all []any
	for _, m := range []*dynamic.Message{m, must(accountType().Decode(dynamic.Binary, must(m.Encode(dynamic.Binary))))} {
		vault := must(dynamic.Get[*dynamic.Message](m, "vault"))
		var shown bytes.Buffer
		if err := inspect.Show(&shown, vault); err != nil {
			t.Fatal(err)
		}
		all = append(all, vault, vault.ToBuilder(), m.ToBuilder().FieldBuilder("vault"), must(vault.GetField("word")), shown.String(),
			must(m.GetField("seed.as(string)")), must(m.GetField("detail.value")), string(must(vault.Encode(dynamic.Binary, dynamic.Redact()))),
			must(inspect.Diff(vault, vault.Type().Default())))
		for match := range eachMatch(m.Select("..*")) {
			all = append(all, match, match.Value, string(must(match.Value.Encode(dynamic.JSON, dynamic.Redact()))))
			for key, value := range match.Value.All() {
				all = append(all, key, value)
			}
		}
		for place := range inspect.Walk(m) {
			j, text := logged(place)
			all = append(all, place.Value(), fmt.Sprint(place), j, text)
		}
		if word := must(dynamic.Get[string](vault, "word")); word != "hunter5" {
			t.Errorf("Get gives %q", word)
		}
	}
	for i, value := range all {
		if j, text := logged(value); leaks(j + text + fmt.Sprintf("%+v", value)) {
			t.Errorf("value %d, a %T, shows as %s, %s and %+v", i, value, j, text, value)
		}
	}
}

func TestIsSecret(t *testing.T) {
	m := account(secrets)
	for path, want := range map[string]bool{"vault": true, "vault.word": true, "detail.value": true, "detail.type_url": false, ".": false} {
		if got := must(m.GetField(path)).IsSecret(); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
	if (dynamic.Value{}).IsSecret() {
		t.Error("the zero Value is secret")
	}
}

func TestChangesInASliceAreMasked(t *testing.T) {
	changes := must(inspect.Diff(account(`name: "bo" codes { key: "hunter" value: 1 }`), account(`pin: 4242 main { token: "hunter" }`)))
	if j, text := logged(changes); leaks(j+text+string(must(json.Marshal(changes)))) || !strings.Contains(j, `"old":"bo"`) {
		t.Errorf("got %s and %s", j, text)
	}
}

func TestDiffMasksASecretInBytes(t *testing.T) {
	set := must((&schema.Loader{Paths: []string{"s.proto"}, FS: fstest.MapFS{"s.proto": {Data: []byte(`syntax = "proto3";
		message Item { string token = 1 [debug_redact = true]; } message S { optional bytes payload = 1; S inner = 2; }`)}}}).Load(t.Context()))
	typ := must(dynamic.NewResolver(set.Files()...).Type("S"))
	for _, path := range []string{"payload.as(Item).token", "inner.payload.as(Item).token"} {
		after := must(typ.NewBuilder().SetField(path, "hunter2").Build())
		for _, before := range []*dynamic.Message{typ.Default(), must(typ.NewBuilder().SetField(path, "hunter1").Build())} {
			changes := must(inspect.Diff(before, after, inspect.ReadAs(path)))
			if len(changes) != 1 || !strings.HasSuffix(changes[0].String(), ": [REDACTED]") {
				t.Errorf("%s gives %v", path, changes)
			}
		}
	}
}

func TestACopyOfASecretMapFailsWithoutItsKey(t *testing.T) {
	typ := inline.Type(t, `message M { map<string, string> from = 1 [debug_redact = true]; map<string, int32> to = 2; }`)
	secret := must(inline.Text(t, typ, `from { key: "hunter2" value: "x" }`).GetField("from"))
	if err := typ.NewBuilder().SetField("to", secret).Err(); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
