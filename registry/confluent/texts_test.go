package confluent_test

// The texts here are in the forms that ProtobufSchema.java of Confluent's registry stores and accepts.

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/registry/confluent"
)

const id1 = "\x00\x00\x00\x00\x01"

func clientOf(t *testing.T, schema sr.Schema) *confluent.Client {
	server, _ := start(t)
	server.SeedSchema("berth", 1, 2, source(`package ferry; message Quay {} message Berth { string name = 1; }`))
	server.SeedSchema("trips-value", 1, 1, schema)
	return must(confluent.New(server.URL()))
}

func TestIndexesCountInTheStoredText(t *testing.T) {
	const (
		nested = `message Stop { string town = 1; } message Halt { string why = 1; }`
		entry  = `repeated .ferry.Trip.NotesEntry notes = 2; message NotesEntry { option map_entry = true; string key = 1; string value = 2; }`
	)
	for name, test := range map[string]struct {
		schema       sr.Schema
		typ, indexes string
		data, json   string
	}{
		"a map that is spelt out": {source(`package ferry; message Trip {` + entry + `}`), "Trip", "\x00", "\x12\x06\x0a\x01a\x12\x01b", `{"notes":{"a":"b"}}`},
		"its entry counts":        {source(`package ferry; message Trip {` + entry + nested + `}`), "Stop", "\x04\x00\x02", "\x0a\x03Uig", `{"town":"Uig"}`},
		"a normalized map has none": {
			source(`package ferry; message Trip { map<string, string> notes = 2;` + nested + `}`), "Halt", "\x04\x00\x02", "\x0a\x03fog", `{"why":"fog"}`,
		},
		"only a public import": {
			source(`import public "berth.proto";`, sr.SchemaReference{Name: "berth.proto", Subject: "berth", Version: 1}),
			"Berth", "\x02\x02", "\x0a\x01A", `{"name":"A"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			value := id1 + test.indexes + test.data
			wantJSON(t, clientOf(t, test.schema), value, test.json)

			producer := clientOf(t, test.schema)
			typ := must(must(producer.SchemaBySubject(t.Context(), "trips-value")).Type(test.typ))
			if got, err := producer.Encode(must(typ.Decode(dynamic.JSON, []byte(test.json)))); string(got) != value {
				t.Errorf("a new value is %x, %v, want %x", got, err, value)
			}
		})
	}
}

func TestTagsAndRules(t *testing.T) {
	const rider = `message Rider { string seat = 1; string email = 2 [(confluent.field_meta) = { tags: ["PII"] %s }]; %s }`
	for name, text := range map[string]string{
		"no import":                 fmt.Sprintf(rider, "", ""),
		"a package that hides them": `package io.confluent.ferry; import "confluent/meta.proto";` + fmt.Sprintf(rider, "", ""),
		"rules and a variant": `import "confluent/meta.proto"; import "confluent/type/variant.proto";` +
			fmt.Sprintf(rider, `rules: [{name: "filled", expr: "size(this) > 0"}]`, "confluent.type.Variant extra = 3;"),
		"another option does not fit": fmt.Sprintf(rider, "", `option (confluent.message_meta) = { doc: 7, later: true };`),
	} {
		m := must(clientOf(t, source(text)).Decode(t.Context(), []byte(id1+"\x00\x0a\x027A\x12\x03a@x")))
		m, err := m.ToBuilder().ClearField(`..option(confluent.field_meta.tags[*] == "PII")`).Build()
		if got, _ := m.Encode(dynamic.JSON); string(got) != `{"seat":"7A"}` {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}

	// The value is read, but a redaction cannot know what the tag was.
	m := must(clientOf(t, source(`message Rider { string email = 2 [(confluent.field_meta) = { tags: [PII] }]; }`)).Decode(t.Context(), []byte(id1+"\x00\x12\x03a@x")))
	_, err := m.ToBuilder().ClearField(`..option(confluent.field_meta.tags[*] == "PII")`).Build()
	wantError(t, err, "Rider.email")
}

func TestIDOutsideTheValue(t *testing.T) {
	client := clientOf(t, source(`message A { int32 a = 1; } message B { int32 b = 1; }`))
	for _, test := range [][3]string{
		{id1 + "\x02\x02", "\x08\x07", `{"b":7}`},
		{id1 + "\x00", "", `{}`},
		{"", id1 + "\x00\x08\x07", `{"a":7}`},
	} {
		m, err := client.DecodeWithHeader(t.Context(), []byte(test[0]), []byte(test[1]))
		if got, _ := m.Encode(dynamic.JSON); string(got) != test[2] {
			t.Errorf("%q: got %s, %v", test, got, err)
		}
	}
	if _, err := client.DecodeWithHeader(t.Context(), []byte(id1+"\x00"), nil); !errors.Is(err, dynamic.ErrNotFound) {
		t.Errorf("a tombstone: %v", err)
	}
	if typ, err := client.TypeOf(t.Context(), record.Record{SchemaID: 1}); err != nil || typ.String() != "A" {
		t.Errorf("the type of the id alone is %v, %v", typ, err)
	}
}

func TestApicuriosFramingIsNamed(t *testing.T) {
	client := clientOf(t, source(`message Order { int32 a = 1; }`))
	for _, id := range []string{id1, "\x00\x00\x00\x00" + id1} {
		_, err := client.Decode(t.Context(), []byte(id+"\x07\x0a\x05Order\x08\x07"))
		wantError(t, err, fmt.Sprintf("Apicurio's framing, not Confluent's: its first %d bytes", len(id)+8))
	}
}

// A script answers each request with the next of its answers, and notes when it came.
type script struct {
	answers []answer
	times   []time.Time
}

type answer struct {
	body       io.Reader
	retryAfter string // of a registry that is busy
}

func (s *script) RoundTrip(*http.Request) (*http.Response, error) {
	next := s.answers[len(s.times)]
	s.times = append(s.times, time.Now())
	if next.retryAfter != "" {
		return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {next.retryAfter}}, Body: http.NoBody}, nil
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(next.body)}, nil
}

func (s *script) client() *confluent.Client {
	return must(confluent.New("http://localhost", sr.HTTPClient(&http.Client{Transport: s})))
}

func whole() answer {
	return answer{body: strings.NewReader(`{"schemaType": "PROTOBUF", "schema": "message A {}"}`)}
}

func TestAnswersThatBreakOffAreTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cut := func() answer { return answer{body: strings.NewReader(`{"schemaTy`)} }
		stalled := answer{body: io.MultiReader(strings.NewReader(`{`), iotest.ErrReader(os.ErrDeadlineExceeded))}
		client := (&script{answers: []answer{cut(), cut(), stalled, cut(), whole()}}).client()
		_, err := client.Decode(t.Context(), []byte(value))
		wantError(t, err, "timeout")
		wantJSON(t, client, value, "{}")
	})
}

func TestRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // whose clock is not the real one
		start := time.Now()
		s := &script{answers: []answer{{retryAfter: "7"}, {retryAfter: start.Add(100 * time.Second).UTC().Format(http.TimeFormat)}, whole()}}
		client := s.client()
		for range 2 {
			_, err := client.Decode(t.Context(), []byte(value))
			wantError(t, err, "asks for a wait of 1m33s")
		}
		time.Sleep(90 * time.Second)
		wantJSON(t, client, value, "{}")
		if second, third := s.times[1].Sub(start), s.times[2].Sub(start); second != 7*time.Second || third != 100*time.Second {
			t.Errorf("the requests came after %v and %v", second, third)
		}
	})
}
