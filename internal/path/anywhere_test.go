package path_test

import (
	"bytes"
	"errors"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/fixture"
)

func TestAWriteToAnywhereIsWholeOrFails(t *testing.T) {
	const known = `items { maker { email: "SECRET" } } seats { key: 1 value { email: "SECRET" } } detail { [type.googleapis.com/shop.Person] { email: "SECRET" } }`
	writes := map[string]func(b *dynamic.Builder, path any) *dynamic.Builder{
		"ClearField": func(b *dynamic.Builder, path any) *dynamic.Builder { return b.ClearField(path) },
		"SetField":   func(b *dynamic.Builder, path any) *dynamic.Builder { return b.SetField(path, "x") },
		"Update": func(b *dynamic.Builder, path any) *dynamic.Builder {
			return b.Update(path, func(dynamic.Match) (any, error) { return "x", nil })
		},
	}
	// Each case adds records to known, which hold the bytes "??" where the schema cannot read them.
	for name, c := range map[string]struct {
		hex  string
		want error
	}{
		"at the top":                {"fa01 02 3f3f", dynamic.ErrUnknownField},
		"in a message":              {"3204 4a02 3f3f", dynamic.ErrUnknownField},
		"in an element":             {"1204 7a02 3f3f", dynamic.ErrUnknownField},
		"in a map's value":          {"2208 0802 1204 4a02 3f3f", dynamic.ErrUnknownField},
		"in a type with no email":   {"6204 4a02 3f3f", dynamic.ErrUnknownField},
		"under the wrong wire type": {"3205 0d 3f3f3f3f", dynamic.ErrUnknownField},
		"in a payload":              {"5215 0a0d 782f73686f702e506572736f6e 1204 4a02 3f3f", dynamic.ErrUnknownField}, // x/shop.Person
		"an Any of an unknown type": {"520b 0a03 782f79 1204 0a02 3f3f", dynamic.ErrUnresolved},                       // x/y
	} {
		t.Run(name, func(t *testing.T) {
			data := append(must(fixture.Order(known).Encode(dynamic.Binary)), fixture.Unhex(c.hex)...)
			m := must(fixture.Type("Order").Decode(dynamic.Binary, data))
			keeping := must(m.Type().Path("..email", dynamic.KeepUnknown()))
			for verb, write := range writes {
				b := m.ToBuilder().SetField("items[0].sku", "a")
				earlier := must(b.Build())
				earlierData := must(earlier.Encode(dynamic.Binary))
				if _, err := write(b, "..email").Build(); !errors.Is(err, c.want) {
					t.Errorf("%s gives %v, want %v", verb, err, c.want)
				}
				if !bytes.Equal(must(m.Encode(dynamic.Binary)), data) || !bytes.Equal(must(earlier.Encode(dynamic.Binary)), earlierData) {
					t.Errorf("the failed %s has changed a message that was built before it", verb)
				}

				out := must(must(write(m.ToBuilder(), keeping).Build()).Encode(dynamic.Binary))
				if bytes.Contains(out, []byte("SECRET")) || !bytes.Contains(out, fixture.Unhex(c.hex)) {
					t.Errorf("%s with KeepUnknown gives %q", verb, out)
				}

				discarded, err := write(m.ToBuilder().DiscardUnknownFields(), "..email").Build()
				if errors.Is(c.want, dynamic.ErrUnresolved) {
					// The payload is no unknown field, so it is still there and still unread.
					if !errors.Is(err, c.want) {
						t.Errorf("%s after DiscardUnknownFields gives %v", verb, err)
					}
					continue
				}
				if out := must(must(discarded, err).Encode(dynamic.Binary)); bytes.Contains(out, []byte("SECRET")) || bytes.Contains(out, []byte("??")) {
					t.Errorf("%s after DiscardUnknownFields gives %q", verb, out)
				}
			}
		})
	}
}

func TestAnywhereMatchesKeysAndMembers(t *testing.T) {
	const orderURL, structURL = `"@type": "x/shop.Order"`, `"@type": "x/google.protobuf.Struct"`
	for _, c := range []struct {
		name, before string
		matches      int
		after        string
	}{
		{"a map's key", `{"stock": {"email": 1, "emails": 2}}`, 1, `{"stock": {"emails": 2}}`},
		{"a key whose value is zero", `{"stock": {"email": 0}}`, 1, `{}`},
		{"a member", `{"extra": {"email": "a", "b": "email"}}`, 1, `{"extra": {"b": "email"}}`},
		{"a member that is null", `{"extra": {"email": null}}`, 1, `{"extra": {}}`},
		{"a member in a list", `{"extra": {"a": [1, {"b": {"email": "a", "c": 2}}]}}`, 1, `{"extra": {"a": [1, {"b": {"c": 2}}]}}`},
		{"a member in a member", `{"extra": {"email": {"email": "a"}}}`, 2, `{"extra": {}}`},
		{"a key in an Any", `{"detail": {` + orderURL + `, "stock": {"email": 1, "a": 2}}}`, 1, `{"detail": {` + orderURL + `, "stock": {"a": 2}}}`},
		{"a member in an Any", `{"notes": [{` + structURL + `, "value": {"email": "a", "b": 1}}]}`, 1, `{"notes": [{` + structURL + `, "value": {"b": 1}}]}`},
		{"beside a field", `{"buyer": {"email": "a"}, "stock": {"email": 1}, "extra": {"email": 1}}`, 3, `{"buyer": {}, "extra": {}}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := orderOfJSON(c.before)
			if n, err := m.Count("..email"); n != c.matches || err != nil {
				t.Errorf("there are %d matches, %v; want %d", n, err, c.matches)
			}
			if got := must(m.ToBuilder().ClearField("..email").Build()); !got.Equal(orderOfJSON(c.after)) {
				t.Errorf("clearing gives %s, want %s", must(got.Encode(dynamic.JSON)), c.after)
			}
		})
	}
}

func TestAnywhereSetsOnlyMembersThatExist(t *testing.T) {
	m := orderOfJSON(`{"buyer": {"email": "a"}, "extra": {"a": {"email": 1}, "b": {}}}`)
	want := orderOfJSON(`{"buyer": {"email": "x"}, "extra": {"a": {"email": "x"}, "b": {}}}`)
	if got := must(m.ToBuilder().SetField("..email", "x").Build()); !got.Equal(want) {
		t.Errorf("got %s", must(got.Encode(dynamic.JSON)))
	}
}

// orderOfJSON is fixture.Order for JSON, which protojson reads.
func orderOfJSON(text string) *dynamic.Message {
	m := fixture.Reference(fixture.Type("Order"), ``)
	must(0, protojson.UnmarshalOptions{Resolver: fixture.Types()}.Unmarshal([]byte(text), m))
	return must(fixture.Type("Order").From(m))
}

func orderOfHex(hex string) *dynamic.Message {
	return must(fixture.Type("Order").Decode(dynamic.Binary, fixture.Unhex(hex)))
}

func TestAWriteToAnywhereDropsShadowedUnknownFields(t *testing.T) {
	for name, c := range map[string]struct{ hex, want string }{
		"in a oneof's member": {"4204 4a023f3f 3a0161", "3a0161"},
		"in an entry's value": {"2208 0802 1204 4a023f3f 2204 0802 1200", "2204 0802 1200"},
	} {
		if got := must(must(orderOfHex(c.hex).ToBuilder().ClearField("..email").Build()).Encode(dynamic.Binary)); !bytes.Equal(got, fixture.Unhex(c.want)) {
			t.Errorf("%s: got %x, want %s", name, got, c.want)
		}
	}
}

func TestAnywhereInTheFilterOfAWriteFailsBesideUnknownFields(t *testing.T) {
	b := orderOfHex("1206 3204 4a023f3f").ToBuilder() // items { maker { 9: "??" } }
	if err := b.ClearField("items[has(..email)]").Err(); !errors.Is(err, dynamic.ErrUnknownField) {
		t.Errorf("got %v", err)
	}
}

func TestAnywhereReadsAStructAsItsJSON(t *testing.T) {
	for _, c := range []struct{ path, before, want string }{
		{"..buyer.email", `{"buyer": {"email": "a"}, "extra": {"buyer": {"email": "a", "b": 1}}}`, `{"buyer": {}, "extra": {"buyer": {"b": 1}}}`},
		{"..items[*].sku", `{"extra": {"a": {"items": [{"sku": "a"}, 1]}, "items": "text"}}`, `{"extra": {"a": {"items": [{}, 1]}, "items": "text"}}`},
		{"..extra.a", `{"extra": {"a": 1, "b": 2}}`, `{"extra": {"b": 2}}`},
		{"..fields", `{"extra": {"a": 1, "fields": 2}}`, `{"extra": {"a": 1}}`},
		{`..fields["a"]`, `{"extra": {"a": 1, "b": {"a": 2}}}`, `{"extra": {"b": {}}}`},
	} {
		if m, err := orderOfJSON(c.before).ToBuilder().ClearField(c.path).Build(); err != nil || !m.Equal(orderOfJSON(c.want)) {
			t.Errorf("clearing %s gives %v, %v, want %s", c.path, m, err, c.want)
		}
	}
}

func TestAnywhereDoesNotEmptyTheListsOfAStruct(t *testing.T) {
	// The name is refused, since it is nearly that of the field value.
	if err := orderOfJSON(`{"extra": {"a": [1]}}`).ToBuilder().ClearField("..values").Err(); !errors.Is(err, dynamic.ErrName) {
		t.Errorf("got %v", err)
	}
}

func TestUpdatePassesOverAnUnreadableValueOnRequest(t *testing.T) {
	before := orderOfHex("3205 15 3f3f3f3f") // buyer.email as a fixed32
	path := must(before.Type().Path("..email", dynamic.KeepUnknown()))
	if m, err := before.ToBuilder().Update(path, func(dynamic.Match) (any, error) { return "x", nil }).Build(); err != nil || !m.Equal(before) {
		t.Errorf("got %v, %v", m, err)
	}
}

func TestDiscardingUnknownFieldsRoundsNoInteger(t *testing.T) {
	const want = `{"extra":{"id":9007199254740993}}`
	m := must(fixture.Type("Order").Decode(dynamic.JSON, []byte(`{"extra":{"id":9007199254740993},"newer":1}`), dynamic.KeepLayout()))
	m = must(m.ToBuilder().DiscardUnknownFields().ClearField("..email").Build())
	for _, option := range []dynamic.Option{{}, dynamic.Canonical()} {
		if got, err := m.Encode(dynamic.JSON, option); string(got) != want {
			t.Errorf("got %s, %v", got, err)
		}
	}
}
