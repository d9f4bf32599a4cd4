package confluent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/dynpb/dynpb/internal/load/protofile"
	"github.com/dynpb/dynpb/internal/strs"
)

// A server is the registry's HTTP interface.
type server struct {
	client    *sr.Client
	transport *transport
}

func newServer(address string, options []sr.ClientOpt) (*server, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" {
		// The address may well hold a secret, so it is not repeated.
		return nil, errors.New("a schema registry's address is a URL that starts with http:// or https://, with any / # or ? in a password %-escaped")
	}
	var base []sr.ClientOpt
	if user := parsed.User; user != nil { // taken out, so that no error has it
		password, _ := user.Password()
		base, parsed.User = append(base, sr.BasicAuth(user.Username(), password)), nil
	}
	options = slices.DeleteFunc(slices.Concat(base, []sr.ClientOpt{sr.URLs(parsed.String())}, options), func(o sr.ClientOpt) bool { return o == nil })
	plain, err := sr.NewClient(options...)
	if err != nil {
		return nil, err
	}
	// The options have made an HTTP client, which may be the caller's own. A copy gets the limit.
	limited := *plain.OptValue(sr.HTTPClient).(*http.Client)
	wrapper := &transport{RoundTripper: cmp.Or(limited.Transport, http.DefaultTransport)}
	limited.Transport = wrapper
	client, err := sr.NewClient(append(options, sr.DialTLSConfig(nil), sr.HTTPClient(&limited))...)
	return &server{client, wrapper}, err
}

// maxAnswer leaves room for the escapes of JSON in the largest .proto file.
const maxAnswer = 2 * protofile.MaxSize

// A transport limits the size of answers, and notes their Retry-After, which package sr hides.
type transport struct {
	http.RoundTripper
	notBefore atomic.Pointer[time.Time]
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxAnswer)
	if isBusy(response.StatusCode) {
		after := response.Header.Get("Retry-After")
		if seconds, err := strconv.ParseUint(after, 10, 31); err == nil {
			t.notBefore.Store(new(time.Now().Add(time.Duration(seconds) * time.Second)))
		} else if date, err := http.ParseTime(after); err == nil {
			t.notBefore.Store(&date)
		}
	}
	return response, nil
}

// askedWait returns how much longer the registry wants to be left alone.
func (t *transport) askedWait() time.Duration {
	if notBefore := t.notBefore.Load(); notBefore != nil {
		return time.Until(*notBefore)
	}
	return 0
}

func isBusy(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status >= http.StatusInternalServerError
}

func (s *server) byID(ctx context.Context, id schemaID) (sr.Schema, error) {
	found, err := s.retried(ctx, func() (found sr.SubjectSchema, err error) {
		if id.guid != [16]byte{} {
			return s.client.SchemaByGUID(ctx, id.String())
		}
		found.Schema, err = s.client.SchemaByID(ctx, int(id.number))
		return found, err
	})
	return found.Schema, err
}

// latest stands for the last version of a subject.
const latest = -1

func (s *server) byVersion(ctx context.Context, subject string, version int) (sr.SubjectSchema, error) {
	if version != latest {
		ctx = sr.WithParams(ctx, sr.ShowDeleted) // old values outlive the subjects that they refer to
	}
	return s.retried(ctx, func() (sr.SubjectSchema, error) { return s.client.SchemaByVersion(ctx, subject, version) })
}

// pauses are the least waits before each try.
var pauses = []time.Duration{0, 100 * time.Millisecond, 400 * time.Millisecond}

// maxWait is the longest Retry-After that is waited for. Until a later time comes near, requests fail at once.
const maxWait = 30 * time.Second

func (s *server) retried(ctx context.Context, request func() (sr.SubjectSchema, error)) (found sr.SubjectSchema, err error) {
	for _, pause := range pauses {
		asked := s.transport.askedWait()
		if asked > maxWait {
			return found, &transientError{errors.Join(err, fmt.Errorf("the registry asks for a wait of %v", asked.Round(time.Second)))}
		}
		select {
		case <-time.After(max(pause, asked)):
		case <-ctx.Done():
			return found, ctx.Err()
		}
		found, err = request()
		err = explain(err)
		if _, transient := errors.AsType[*transientError](err); !transient {
			break
		}
	}
	return found, err
}

// A transientError may not come again.
type transientError struct{ error }

func (e *transientError) Unwrap() error { return e.error }

// A responseError has words for an answer, whose body may be a whole web page or repeat a credential.
type responseError struct {
	text   string
	answer *sr.ResponseError
}

func (e *responseError) Error() string { return e.text }
func (e *responseError) Unwrap() error { return e.answer }

func explain(err error) error {
	answer, answered := errors.AsType[*sr.ResponseError](err)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return &transientError{fmt.Errorf("cannot reach the registry: %w", failure)}
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err == nil || tooLarge {
		return err
	}
	if !answered { // the answer stalled or was cut short
		return &transientError{err}
	}
	status := fmt.Sprintf("%d %s", answer.StatusCode, http.StatusText(answer.StatusCode))
	switch code := answer.StatusCode; {
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return &responseError{"the registry wants other credentials (" + status + ")", answer}
	case isBusy(code):
		return &transientError{&responseError{"the registry answered " + status, answer}}
	case answer.ErrorCode == 0:
		return &responseError{fmt.Sprintf("%s answered %s, and may be no schema registry", answer.URL, status), answer}
	}
	return &responseError{fmt.Sprintf("the registry answered %s: %s", status, strs.Brief(answer.Message)), answer}
}
