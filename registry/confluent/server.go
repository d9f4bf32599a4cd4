package confluent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/dynpb/dynpb/internal/load/protofile"
	"github.com/dynpb/dynpb/internal/strs"
)

// A server is the registry's HTTP interface.
type server struct{ client *sr.Client }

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
	limited.Transport = limitedTransport{cmp.Or(limited.Transport, http.DefaultTransport)}
	client, err := sr.NewClient(append(options, sr.DialTLSConfig(nil), sr.HTTPClient(&limited))...)
	return &server{client}, err
}

// maxAnswer leaves room for the escapes of JSON in the largest .proto file.
const maxAnswer = 2 * protofile.MaxSize

type limitedTransport struct{ http.RoundTripper }

func (t limitedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswer)
	}
	return response, err
}

func (s *server) byID(id schemaID) (sr.Schema, error) {
	return retried(func(ctx context.Context) (sr.Schema, error) {
		if id.guid == [16]byte{} {
			return s.client.SchemaByID(ctx, int(id.number))
		}
		found, err := s.client.SchemaByGUID(ctx, id.String())
		return found.Schema, err
	})
}

// latest stands for the last version of a subject.
const latest = -1

func (s *server) byVersion(subject string, version int) (sr.Schema, error) {
	return retried(func(ctx context.Context) (sr.Schema, error) {
		if version != latest {
			ctx = sr.WithParams(ctx, sr.ShowDeleted) // old values outlive the subjects that they refer to
		}
		found, err := s.client.SchemaByVersion(ctx, subject, version)
		return found.Schema, err
	})
}

// pauses are the waits before the second try and the third.
var pauses = []time.Duration{100 * time.Millisecond, 400 * time.Millisecond}

func retried(request func(context.Context) (sr.Schema, error)) (sr.Schema, error) {
	for try := 0; ; try++ {
		found, err := request(context.Background())
		err = explain(err)
		if _, transient := errors.AsType[*transientError](err); !transient || try == len(pauses) {
			return found, err
		}
		time.Sleep(pauses[try])
	}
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
	if !answered {
		return err
	}
	status := fmt.Sprintf("%d %s", answer.StatusCode, http.StatusText(answer.StatusCode))
	switch code := answer.StatusCode; {
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return &responseError{"the registry wants other credentials (" + status + ")", answer}
	case code == http.StatusTooManyRequests || code == http.StatusRequestTimeout || code >= http.StatusInternalServerError:
		return &transientError{&responseError{"the registry answered " + status, answer}}
	case answer.ErrorCode == 0:
		return &responseError{fmt.Sprintf("%s answered %s, and may be no schema registry", answer.URL, status), answer}
	}
	return &responseError{fmt.Sprintf("the registry answered %s: %s", status, strs.Brief(answer.Message)), answer}
}
