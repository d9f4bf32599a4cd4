package confluent_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/registry/confluent"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// start returns a registry on loopback, and the number of requests that it has had.
func start(t *testing.T, options ...srfake.Option) (*srfake.Registry, *atomic.Int32) {
	server, requests := srfake.New(options...), new(atomic.Int32)
	t.Cleanup(server.Close)
	server.Intercept(func(http.ResponseWriter, *http.Request) bool { requests.Add(1); return false })
	return server, requests
}

func source(text string, references ...sr.SchemaReference) sr.Schema {
	return sr.Schema{Type: sr.TypeProtobuf, Schema: `syntax = "proto3"; ` + text, References: references}
}

func wantJSON(t *testing.T, client *confluent.Client, value, want string) {
	t.Helper()
	m, err := client.Decode(t.Context(), []byte(value))
	if err != nil {
		t.Error(err)
	} else if got, err := m.Encode(dynamic.JSON); string(got) != want {
		t.Errorf("got %s, %v, want %s", got, err, want)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

// TestConfluentsOwnSerializer reads what testdata/produce.py wrote. The schemas are served as the
// Python client registers them, and as the source that Confluent's server turns those into.
func TestConfluentsOwnSerializerWithConcurrentConsumers(t *testing.T) {
	var produced struct {
		Schemas []sr.SubjectSchema
		Values  []struct {
			Type  string
			JSON  map[string]any
			Value []byte
		}
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/produced.json")), &produced); err != nil || len(produced.Values) == 0 {
		t.Fatal("no values: ", err)
	}
	for _, asSource := range []bool{false, true} {
		server, requests := start(t)
		for _, s := range produced.Schemas {
			if asSource {
				s.Schema.Schema = string(must(os.ReadFile("testdata/" + strings.Replace(s.Subject, "orders-value", "order.proto", 1))))
			}
			server.SeedSchema(s.Subject, s.Version, s.ID, s.Schema)
		}
		client := must(confluent.New(server.URL()))
		var consumers sync.WaitGroup
		for _, v := range produced.Values {
			consumers.Go(func() {
				m, err := client.Decode(t.Context(), v.Value)
				if err != nil {
					t.Error(err)
					return
				}
				var got map[string]any
				if err := json.Unmarshal(must(m.Encode(dynamic.JSON)), &got); err != nil || m.Type().String() != v.Type || !reflect.DeepEqual(got, v.JSON) {
					t.Errorf("got %v %v, want %s %v", m.Type(), got, v.Type, v.JSON)
				}
				if again, err := client.Encode(m); !bytes.Equal(again, v.Value) {
					t.Errorf("encoded again: %x, %v, want %x", again, err, v.Value)
				}
			})
		}
		consumers.Wait()
		if got := int(requests.Load()); got != len(produced.Schemas) {
			t.Errorf("%d requests for %d schemas", got, len(produced.Schemas))
		}

		// A new client has seen no indexes, and must count them itself.
		client = must(confluent.New(server.URL()))
		for _, v := range produced.Values {
			reg := must(client.SchemaByID(t.Context(), uint32(v.Value[4])))
			m := must(must(reg.Type(v.Type)).Decode(dynamic.JSON, must(json.Marshal(v.JSON))))
			if got, err := client.Encode(m); !bytes.Equal(got, v.Value) {
				t.Errorf("a new value: %x, %v, want %x", got, err, v.Value)
			}
			_, err := client.Encode(must(reg.Type("Town")).Default())
			wantError(t, err, "only refers to")
		}
	}
}

func TestEachValueHasItsOwnSchema(t *testing.T) {
	server, _ := start(t)
	server.SeedSchema("a", 1, 1, source(`message A { int32 old = 1; }`))
	server.SeedSchema("a", 2, 2, source(`import "confluent/type/decimal.proto"; message A { int32 new = 1; confluent.type.Decimal d = 2; }`))
	server.SeedSchema("b", 1, 3, source(`import "google/protobuf/any.proto"; message B { google.protobuf.Any any = 1; }`))
	server.SeedSchema("p.Note", 1, 4, source(`package p; message Note { int32 n = 1; }`))
	server.SeedSchema(":.far:town", 1, 2, source(`message Town { int32 far = 1; }`))
	server.SeedSchema(":.far:a", 1, 1, source(`import "t.proto"; message A { Town town = 1; }`, sr.SchemaReference{Name: "t.proto", Subject: "town", Version: 1}))
	server.SeedSchema("c", 1, 5, source(`import "a.proto"; message C { A a = 1; }`, sr.SchemaReference{Name: "a.proto", Subject: ":.far:a", Version: 1}))

	client := must(confluent.New(server.URL()))
	wantJSON(t, client, "\x00\x00\x00\x00\x01\x00\x08\x07", `{"old":7}`)
	wantJSON(t, client, "\x00\x00\x00\x00\x02\x00\x08\x07\x12\x02\x18\x02", `{"new":7,"d":{"scale":2}}`)
	wantJSON(t, client, "\x00\x00\x00\x00\x03\x00\x0a\x0e\x0a\x08x/p.Note\x12\x02\x08\x07", `{"any":{"@type":"x/p.Note","n":7}}`)
	wantJSON(t, client, "\x00\x00\x00\x00\x05\x00\x0a\x04\x0a\x02\x08\x07", `{"a":{"town":{"far":7}}}`)
	wantJSON(t, must(confluent.New(server.URL()+"/contexts/.far")), "\x00\x00\x00\x00\x01\x00\x0a\x02\x08\x07", `{"town":{"far":7}}`)

	first := must(must(sr.NewClient(sr.URLs(server.URL()))).SchemaByVersion(t.Context(), "a", 1))
	value := "\x01" + string(must(hex.DecodeString(strings.ReplaceAll(first.GUID, "-", "")))) + "\x00\x08\x07"
	wantJSON(t, client, value, `{"old":7}`)
	if again, err := client.Encode(must(client.Decode(t.Context(), []byte(value)))); string(again) != value {
		t.Errorf("a value with a GUID came back as %x, %v", again, err)
	}
}

func TestAPayloadKeepsItsOwnVersionOfAnImport(t *testing.T) {
	server, _ := start(t)
	const options = `package acme; import "google/protobuf/descriptor.proto"; `
	server.SeedSchema("common", 1, 1, source(options+`extend google.protobuf.FieldOptions { bool pii = 50000; }
		message Person { string name = 1; string ssn = 2; int32 age = 3; }`))
	server.SeedSchema("common", 2, 2, source(options+`extend google.protobuf.FieldOptions { bool shown = 50000; bool pii = 50007; }
		message Person { string name = 1 [(shown) = true]; string ssn = 2 [debug_redact = true]; sint32 age = 3; string mail = 4 [(pii) = true]; }`))
	common := func(version int) sr.SchemaReference {
		return sr.SchemaReference{Name: "common.proto", Subject: "common", Version: version}
	}
	server.SeedSchema("acme.Pay", 1, 3, source(`package acme; import "common.proto"; message Pay { Person to = 1; }`, common(2)))
	server.SeedSchema("events-value", 1, 4, source(`import "google/protobuf/any.proto"; import "common.proto";
		message Event { repeated google.protobuf.Any body = 1; }`, common(1)))
	const value = "\x00\x00\x00\x00\x04\x00" +
		"\x0a\x1b\x0a\x0ax/acme.Pay\x12\x0d\x0a\x0b\x0a\x01N\x12\x01S\x18\x02\x22\x01M" +
		"\x0a\x13\x0a\x0dx/acme.Person\x12\x02\x18\x02"
	client := must(confluent.New(server.URL()))
	client.Secrets = "acme.pii"
	m := must(must(client.Decode(t.Context(), []byte(value))).ToBuilder().ClearField("..option(debug_redact)").Build())
	const want = `{"body":[{"@type":"x/acme.Pay","to":{"name":"N","age":1}},{"@type":"x/acme.Person","age":2}]}`
	if got := string(must(m.Encode(dynamic.JSON))); got != want {
		t.Errorf("the redaction leaves %s, want %s", got, want)
	}
}

func TestASearchKnowsTheNamesOfAPayloadsSchema(t *testing.T) {
	server, _ := start(t)
	server.SeedSchema("pii.proto", 1, 1, source(`package acme; import "google/protobuf/descriptor.proto"; extend google.protobuf.FieldOptions { bool pii = 50000; }`))
	server.SeedSchema("acme.Gift", 1, 2, source(`package acme; import "pii.proto"; message Gift { string to = 1 [(pii) = true]; int32 cents = 2; }`,
		sr.SchemaReference{Name: "pii.proto", Subject: "pii.proto", Version: 1}))
	server.SeedSchema("events-value", 1, 3, source(`import "google/protobuf/any.proto"; message Event { google.protobuf.Any body = 1; }`))
	const (
		header = "\x00\x00\x00\x00\x03\x00"
		gift   = header + "\x0a\x15\x0a\x0bx/acme.Gift\x12\x06\x0a\x02Bo\x10\x05"
		other  = header + "\x0a\x11\x0a\x0bx/acme.Gone\x12\x02\x10\x05"
	)
	for _, path := range []string{"..option(acme.pii)", "..to"} {
		client := must(confluent.New(server.URL()))
		redact := func(value string) (*dynamic.Message, error) {
			return must(client.Decode(t.Context(), []byte(value))).ToBuilder().ClearField(path).Build()
		}
		if _, err := redact(header); !errors.Is(err, dynamic.ErrName) {
			t.Errorf("%s with no payload: %v", path, err)
		}
		if _, err := redact(other); !errors.Is(err, dynamic.ErrUnresolved) {
			t.Errorf("%s with a payload of unknown type: %v", path, err)
		}
		m := must(redact(gift))
		if got, want := string(must(m.Encode(dynamic.JSON))), `{"body":{"@type":"x/acme.Gift","cents":5}}`; got != want {
			t.Errorf("%s leaves %s, want %s", path, got, want)
		}
		to := must(m.Type().Resolver().Type("acme.Gift")).Descriptor().Fields().ByName("to")
		if pii, err := dynamic.GetOption[bool](m.Type().Resolver(), to, "acme.pii"); !pii {
			t.Errorf("the option is not set: %v", err)
		}
	}
}

func TestValuesThatCannotBeRead(t *testing.T) {
	server, requests := start(t)
	server.SeedSchema("a", 1, 1, source(`message A {}`))
	server.SeedSchema("avro", 1, 2, sr.Schema{Schema: `"string"`})
	server.SeedSchema("broken", 1, 3, source(`message A { Gone g = 1; }`))
	server.SeedSchema("x", 1, 5, sr.Schema{Schema: `"int"`})
	server.SeedSchema("mixed", 1, 4, source(`message A {}`, sr.SchemaReference{Name: "x.proto", Subject: "x", Version: 1}))
	client := must(confluent.New(server.URL()))
	cases := map[string]string{
		"":                             "tombstone",
		"\x00\x00\x00\x00\x01\x00\x0a": "A of schema 1, after a header of 6 bytes",
		"{}":                           "Confluent header",
		"\x00\x00\x00\x00\x01\x02\x02": "name no message",
		"\x00\x00\x00\x00\x02\x00":     "schema 2: it is Avro",
		"\x00\x00\x00\x00\x02\x07a":    "schema 2: it is Avro",
		"\x00\x00\x00\x00\x03\x00":     "schema-3.proto:1:",
		"\x00\x00\x00\x00\x04\x00":     `its reference "x.proto"`,
		"\x00\x00\x00\x00\x09\x00":     "schema 9: the registry answered 404",
		"\x00\xff\x00\x00\x00\x00":     "no schema id",
	}
	for round := range 2 {
		before := requests.Load()
		for value, want := range cases {
			_, err := client.Decode(t.Context(), []byte(value))
			wantError(t, err, want)
		}
		if round > 0 && requests.Load() != before {
			t.Error("the registry was asked again")
		}
	}
	_, err := client.Encode(must(dynamic.NewResolver().Type("Empty")).Default())
	wantError(t, err, "not a type from this client")
}

const value = "\x00\x00\x00\x00\x01\x00"

func TestCredentials(t *testing.T) {
	for header, connect := range map[string]func(url, secret string) (*confluent.Client, error){
		"Basic a2V5OnNlc2FtZQ==": func(url, secret string) (*confluent.Client, error) {
			return confluent.New(strings.Replace(url, "//", "//key:"+secret+"@", 1))
		},
		"Bearer sesame": func(url, secret string) (*confluent.Client, error) { return confluent.New(url, sr.BearerToken(secret)) },
	} {
		server, _ := start(t, srfake.WithAuth(header))
		server.SeedSchema("a", 1, 1, source(`message A {}`))
		wantJSON(t, must(connect(server.URL(), "sesame")), value, "{}")
		_, refused := must(connect(server.URL(), "hush")).Decode(t.Context(), []byte(value))
		wantError(t, refused, "credentials")
		server.Close()
		_, down := must(connect(server.URL(), "hush")).Decode(t.Context(), []byte(value))
		wantError(t, down, "cannot reach")
		_, bad := confluent.New("key:hush@localhost")
		if text := errors.Join(refused, down, bad).Error(); bad == nil || strings.Contains(text, "hush") || strings.Contains(text, "key") {
			t.Errorf("an error shows a credential: %s", text)
		}
	}
}

func TestRetriesAndTimeouts(t *testing.T) {
	server, requests := start(t)
	server.SeedSchema("a", 1, 1, source(`message A {}`))
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case strings.HasSuffix(r.URL.Path, "/2"):
			<-r.Context().Done()
		case requests.Load() <= 4:
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			return false
		}
		return true
	})
	client := must(confluent.New(server.URL()))
	_, err := client.Decode(t.Context(), []byte(value))
	wantError(t, err, "503")
	wantJSON(t, client, value, "{}") // at its second try

	impatient := must(confluent.New(server.URL(), sr.HTTPClient(&http.Client{Timeout: 20 * time.Millisecond})))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, ctx := range []context.Context{ctx, t.Context()} {
		if _, err := impatient.SchemaByID(ctx, 2); !errors.Is(err, cmp.Or(ctx.Err(), context.DeadlineExceeded)) {
			t.Errorf("a registry that hangs: %v", err)
		}
	}
}

func TestAClientsOwnSecrets(t *testing.T) {
	server, _ := start(t)
	server.SeedSchema("a", 1, 1, source(`message A { int32 old = 1 [deprecated = true]; }`))
	client := must(confluent.New(server.URL()))
	client.Secrets = "deprecated"
	if got := must(client.Decode(t.Context(), []byte("\x00\x00\x00\x00\x01\x00\x08\x07"))).String(); got != "old: [REDACTED]\n" {
		t.Errorf("got %q", got)
	}
}

func TestAProxysNotFoundIsNoAnswer(t *testing.T) {
	server, _ := start(t)
	server.SeedSchema("events-value", 1, 1, source(`import "google/protobuf/any.proto"; message Event { google.protobuf.Any body = 1; }`))
	encode := func() error {
		m := must(must(confluent.New(server.URL())).Decode(t.Context(), []byte("\x00\x00\x00\x00\x01\x00\x0a\x0c\x0a\x06x/User\x12\x02\x08\x01")))
		_, err := m.Encode(dynamic.JSON)
		return err
	}
	wantError(t, encode(), "which the schema does not define")
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		isBlocked := strings.HasPrefix(r.URL.Path, "/subjects/")
		if isBlocked {
			http.NotFound(w, r)
		}
		return isBlocked
	})
	wantError(t, encode(), "which could not be loaded")
}
