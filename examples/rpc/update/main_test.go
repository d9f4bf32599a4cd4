package main

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestUpdate(t *testing.T) {
	var logged bytes.Buffer
	handler, err := newHandler(t.Context(), slog.New(slog.NewJSONHandler(&logged, nil)))
	if err != nil {
		t.Fatal(err)
	}
	// Each call starts from what the last one left.
	for _, c := range []struct {
		user, mask, readMask string
		status               int
		answer, log          string
	}{
		{`"address":{"town":"Uig"},"email":"not used"`, "address.town", "address,revision", 200,
			`{"address":{"street":"Shore St","town":"Uig"},"revision":"2"}`,
			`"fields":["address.town","revision"],"before":{"address":{"town":"Oban"},"revision":1},"after":{"address":{"town":"Uig"},"revision":2}}`},
		{`"password":"second secret","revision":99`, "", "", 200,
			`{"name":"users/ann","email":"ann@example.com","address":{"street":"Shore St","town":"Uig"},"revision":"3"}`,
			`"before":{"password":"[REDACTED]","revision":2},"after":{"password":"[REDACTED]","revision":3}}`},
		{`"labels":{"env":"test","not":"used"}`, "labels.env,address", "labels,address", 200, `{"labels":{"env":"test"}}`, `"fields":["address","labels","revision"]`},
		{`"email":"nowhere"`, "email", "", 400, "email", ""},
		{`"password":"secret"`, "password", "", 400, "at least 8", ""},
		{`"address":{"street":"Pier"}`, "address", "", 400, "address.town", ""},
		{`"email":"a@example.com"`, "emial", "", 400, `Did you mean \"email\"?`, ""},
		{`"email":"a@example.com"`, "email", "..password", 400, "a name is missing", ""},
		{`"labels":{}`, "", "email,revision", 200, `{"email":"ann@example.com","revision":"5"}`, `"fields":["revision"]`},
	} {
		body := `{"user":{"name":"users/ann",` + c.user + `},"updateMask":"` + c.mask + `"}`
		request, response := httptest.NewRequest(http.MethodPost, method, strings.NewReader(body)), httptest.NewRecorder()
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("X-Goog-FieldMask", c.readMask)
		logged.Reset()
		handler.ServeHTTP(response, request)
		var answer bytes.Buffer
		if err := json.Compact(&answer, response.Body.Bytes()); err != nil || response.Code != c.status || !strings.Contains(answer.String(), c.answer) {
			t.Errorf("%s gives %d %s, want %d %s", body, response.Code, response.Body, c.status, c.answer)
		}
		if log := logged.String(); !strings.Contains(log, c.log) || (log == "") != (c.log == "") || strings.Contains(log+answer.String(), "secret") {
			t.Errorf("%s logs %s, want %s", body, log, c.log)
		}
	}
}
