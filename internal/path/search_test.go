package path_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/fixture"
)

var privateTypes = sync.OnceValue(func() *dynamic.Resolver {
	return fixture.LoadFiles("private.proto")
})

func privateAccount(text string) *dynamic.Message {
	return must(must(privateTypes().Type("Account")).Decode(dynamic.Text, []byte(text)))
}

func TestSearchByOption(t *testing.T) {
	m := privateAccount(`id: "i" token: "t" deputy { phone: "p" } aliases { key: "k" value: "v" }
		attached { [type.googleapis.com/acme.Card] { number: "n" token: "c" } }`)
	const pii = `aliases={"k":"v"} deputy.phone="p" attached[0].as(acme.Card).number="n"`
	for path, want := range map[string]string{
		`..option(debug_redact)`:                     `token="t"`,
		`..option(acme.pii)`:                         pii,
		`..option(pii == true)`:                      pii,
		`..option((acme.pii))`:                       pii,
		`..option(acme.level == SECRET)`:             `token="t"`,
		`..option(level > PUBLIC && !debug_redact)`:  `id="i"`,
		`..option(acme.level)`:                       `id="i" token="t"`,
		`..option(acme.keep.days < 60 && has(keep))`: `deputy.phone="p"`,
		`..option(acme.pii)["k"]`:                    `aliases["k"]="v"`,
		`..option(deprecated)`:                       ``,
		`..token`:                                    `token="t" attached[0].as(acme.Card).token="c"`,
		`..number`:                                   `attached[0].as(acme.Card).number="n"`,
		`attached[*].as(Card)..note`:                 ``,
	} {
		if got, err := selected(t, m, path); got != want || err != nil {
			t.Errorf("%s\n got %s, %v\nwant %s", path, got, err, want)
		}
	}
	if _, err := m.Type().Path(`..option(acme.pi)`); !errors.Is(err, dynamic.ErrName) || !strings.Contains(err.Error(), `Did you mean "acme.pii"?`) {
		t.Errorf("a misspelt option gives %v", err)
	}
}

// Messages that follow each other merge, so the later member of the oneof shadows the earlier.
func TestClearingByOptionLeavesNoByte(t *testing.T) {
	var data []byte
	for _, text := range []string{
		`phone: "SECRET1"`, `deputy { phone: "SECRET2" id: "shadowed" }`, `desk: 7 id: "kept" aliases { key: "SECRET3" value: "SECRET4" }`,
		`attached { [type.googleapis.com/acme.Card] { number: "SECRET5" token: "kept too" } }`,
	} {
		data = append(data, must(privateAccount(text).Encode(dynamic.Binary))...)
	}
	m := must(privateAccount("").Type().Decode(dynamic.Binary, data))
	clean := must(m.ToBuilder().ClearField("..option(acme.pii)").Build())
	if out := must(clean.Encode(dynamic.Binary)); bytes.Contains(out, []byte("SECRET")) {
		t.Errorf("a secret is left in %q", out)
	}
	if want := privateAccount(`desk: 7 id: "kept" attached { [type.googleapis.com/acme.Card] { token: "kept too" } }`); !clean.Equal(want) {
		t.Errorf("got %v, want %v", clean, want)
	}
}

func TestDefaultsAreOfTypesThatTheMessageCanHold(t *testing.T) {
	var names []string
	for _, v := range must(must(privateTypes().Type("Card")).Path("..token")).Defaults() {
		names = append(names, string(v.Descriptor().FullName()))
	}
	if !slices.Equal(names, []string{"acme.Card.token"}) {
		t.Errorf("got %v", names)
	}
}

func TestSearchesInsideEachOther(t *testing.T) {
	text := `name: "q" email: "q"`
	for i := range 90 {
		text = fmt.Sprintf(`name: "%s" friend { %s }`, map[bool]string{true: "q", false: "n"}[i == 40], text)
	}
	m := fixture.FromText("Person", text)
	// A friend matches if one below it is named q and has an email q at or below it: all above the last.
	if n, err := m.Count(`..friend[..friend[..email == "q"].name == "q"].name`); n != 89 || err != nil {
		t.Errorf("got %d, %v", n, err)
	}
	if n, err := m.Count(`..friend[..friend[..email == "x"].name == "q"].name`); n != 0 || err != nil {
		t.Errorf("got %d, %v", n, err)
	}
}

// The values are those of the tables of binary16 and bfloat16 in their definitions.
func TestHalfFloats(t *testing.T) {
	for path, c := range map[string]struct {
		bytes string
		want  []float32
	}{
		"blob.as(float16)":  {"003c 00c0 ff7b 0100 0004 5535 007c 0080", []float32{1, -2, 65504, 0x1p-24, 0x1p-14, 0.333251953125, float32(math.Inf(1)), 0}},
		"blob.as(bfloat16)": {"803f 00c0 4940 80ff", []float32{1, -2, 3.140625, float32(math.Inf(-1))}},
	} {
		got, err := dynamic.Get[[]float32](fixture.Type("Order").NewBuilder().SetField("blob", fixture.Unhex(c.bytes)), path)
		if !slices.Equal(got, c.want) || err != nil {
			t.Errorf("%s is %v, %v; want %v", path, got, err, c.want)
		}
	}
}

func TestWhich(t *testing.T) {
	for text, want := range map[string]string{`card: ""`: "card", `payer {}`: "payer", ``: ""} {
		for _, name := range []string{"card", "payer", ""} {
			if got, err := must(fixture.Type("Order").Filter(`which(payment) == ?`, name)).Match(fixture.Order(text)); got != (name == want) || err != nil {
				t.Errorf("in {%s}, which(payment) == %q is %v, %v", text, name, got, err)
			}
		}
	}
	if !must(must(fixture.Type("Order").Filter(`which(payment) != payer`)).Match(fixture.Order(`card: "c"`))) {
		t.Error("a member's name needs quotes")
	}
}

func TestSearchFailsBesideUnknownFieldsInAnEntry(t *testing.T) {
	m := must(fixture.Type("Order").Decode(dynamic.Binary, fixture.Unhex("1a0a 0a0161 1001 1a036f4078"))) // stock["a"] = 1, and "o@x" as field 3
	if err := m.ToBuilder().ClearField("..email").Err(); !errors.Is(err, dynamic.ErrUnknownField) {
		t.Errorf("got %v", err)
	}
	clean := must(m.ToBuilder().DiscardUnknownFields().ClearField("..email").Build())
	if got := must(clean.Encode(dynamic.Binary)); !bytes.Equal(got, fixture.Unhex("1a05 0a0161 1001")) {
		t.Errorf("once they are discarded, the bytes are %x", got)
	}
}

func TestUpdatesErrorHidesASecretKey(t *testing.T) {
	own := errors.New("refused")
	err := fixture.Account(`codes { key: "hunter2" value: 1 }`).ToBuilder().Update("codes[*]", func(dynamic.Match) (any, error) { return nil, own }).Err()
	if !errors.Is(err, own) || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "codes") {
		t.Errorf("got %v", err)
	}
}

func TestAsStringReachesEveryKindOfText(t *testing.T) {
	typ := must(fixture.Compile(`syntax = "proto3"; import "google/protobuf/struct.proto"; import "google/protobuf/wrappers.proto";
		message Texts {
			string a = 1; bytes b = 2; repeated string c = 3; map<string, string> d = 4; int32 n = 8;
			google.protobuf.StringValue e = 5; google.protobuf.BytesValue f = 6; google.protobuf.Struct g = 7;
		}`).Type("Texts"))
	const text = `a: "%[1]s" b: "%[1]s" c: ["%[1]s", "stays"] d { key: "k" value: "%[1]s" } e { value: "%[1]s" } f { value: "%[1]s" }
		g { fields { key: "s" value { string_value: "%[1]s" } } fields { key: "n" value { number_value: 1 } } } n: 2`
	with := func(s string) *dynamic.Message { return must(typ.From(fixture.Reference(typ, fmt.Sprintf(text, s)))) }
	got, err := with("ann@corp").ToBuilder().SetField(`..*[@ =~ "@corp"].as(string)`, dynamic.Literal("masked")).Build()
	if err != nil || !got.Equal(with("masked")) {
		t.Errorf("got %v, %v", got, err)
	}
}

// A search of every field is how people check a scrub, so it must not find nothing where it could not look.
func TestReadingEveryFieldNeedsTheUnknownOnes(t *testing.T) {
	m := must(privateAccount(`id: "i"`).ToBuilder().SetUnknownFields([]byte("\xfa\x07\x03ann")).Build())
	const path = `..*[@ == "ann"]`
	if n, err := m.Count(path); !errors.Is(err, dynamic.ErrUnknownField) {
		t.Errorf("got %d, %v", n, err)
	}
	if n, err := m.Count(must(m.Type().Path(path, dynamic.KeepUnknown()))); n != 0 || err != nil {
		t.Errorf("with KeepUnknown: got %d, %v", n, err)
	}
}
