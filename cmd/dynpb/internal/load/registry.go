package load

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/registry/confluent"
)

// EnvAuth names the variable with the credentials for a schema registry, which a command line would show to others.
const EnvAuth = "DYNPB_SCHEMA_REGISTRY_AUTH"

// Registry says how to talk to the schema registry of --schema-registry.
type Registry struct {
	URL     string
	ID      *SchemaID // of the schema for input that names none
	Headers []string
	Timeout time.Duration

	session *session
}

// NewRegistry returns a Registry whose copies share one client and what it has fetched.
func NewRegistry(id *SchemaID) Registry { return Registry{ID: id, session: new(session)} }

type session struct {
	connect sync.Once
	client  *confluent.Client
	err     error
	schemas sync.Map // *registry.Registry → *Schema

	ask       sync.Once // for the subject, whose latest version must not change during a run
	latest    *registry.Registry
	latestErr error
}

func (o *Options) loadByID(ctx context.Context, warn func(string)) (*Schema, error) {
	if o.Reflect != "" || len(o.Protos) > 0 {
		return nil, errors.New("--schema-registry gives each value its own schema, so it cannot go with -p or --reflect")
	}
	if !o.Registry.ID.Given() {
		return nil, errors.New("nothing says which of the registry's schemas to use\n" + //nolint:staticcheck // advice is a sentence
			"  --framing confluent reads that from each value, and --schema-id or --subject names one.")
	}
	return o.FromRegistry(ctx, *o.Registry.ID, warn)
}

// FromRegistry returns a schema of the registry. It is safe for concurrent use.
func (o *Options) FromRegistry(ctx context.Context, id SchemaID, warn func(string)) (*Schema, error) {
	s := o.Registry.session
	s.connect.Do(func() { s.client, s.err = o.registryClient() })
	if s.err != nil {
		return nil, s.err
	}
	reg, err := s.fetch(ctx, id)
	if err != nil {
		return nil, o.explain(withRegistryAdvice(err))
	}
	known, ok := s.schemas.Load(reg)
	if !ok {
		known, _ = s.schemas.LoadOrStore(reg, newSchema(reg, warn))
		known.(*Schema).warnOf(reg.Schema())
	}
	return known.(*Schema), nil
}

func (s *session) fetch(ctx context.Context, id SchemaID) (*registry.Registry, error) {
	switch {
	case id.Subject != "":
		s.ask.Do(func() { s.latest, s.latestErr = s.client.SchemaBySubject(ctx, id.Subject) })
		return s.latest, s.latestErr
	case id.GUID != [16]byte{}:
		return s.client.SchemaByGUID(ctx, id.GUID)
	}
	return s.client.SchemaByID(ctx, id.Number)
}

// Client returns the registry's client. FromRegistry must have succeeded before.
func (r *Registry) Client() *confluent.Client { return r.session.client }

func (o *Options) registryClient() (*confluent.Client, error) {
	if o.Registry.Timeout <= 0 {
		return nil, errors.New("--schema-registry-timeout must be more than zero")
	}
	config, err := o.Server.tlsConfig()
	if err != nil {
		return nil, err
	}
	options := []sr.ClientOpt{sr.HTTPClient(&http.Client{Timeout: o.Registry.Timeout}), sr.DialTLSConfig(config), sr.UserAgent("dynpb")}
	header, err := parseHeaders("--schema-registry-header", o.Registry.Headers)
	if err != nil {
		return nil, err
	}
	options = append(options, sr.PreReq(func(request *http.Request) error {
		for _, pair := range header {
			request.Header.Set(pair.name, pair.value)
		}
		return nil
	}))
	auth := strings.TrimSpace(os.Getenv(EnvAuth))
	scheme, token, _ := strings.Cut(auth, " ")
	switch user, password, isBasic := strings.Cut(auth, ":"); {
	case strings.EqualFold(scheme, "Bearer") && token != "":
		options = append(options, sr.BearerToken(strings.TrimSpace(token)))
	case isBasic:
		options = append(options, sr.BasicAuth(user, password))
	case auth != "":
		return nil, errors.New("$" + EnvAuth + " takes USER:PASSWORD or 'Bearer TOKEN'")
	}
	client, err := confluent.New(o.Registry.URL, options...)
	if err != nil {
		return nil, err
	}
	client.Secrets = o.Secret
	return client, nil
}

func withRegistryAdvice(err error) error {
	advice := ""
	switch answer, answered := errors.AsType[*sr.ResponseError](err); {
	case errors.Is(err, context.DeadlineExceeded):
		advice = "--schema-registry-timeout allows more time."
	case !answered:
		return err
	case answer.StatusCode == http.StatusUnauthorized || answer.StatusCode == http.StatusForbidden:
		advice = "Set $" + EnvAuth + " to USER:PASSWORD or to 'Bearer TOKEN'. --schema-registry-header sends what OAuth needs besides."
	case answer.StatusCode == http.StatusNotFound && answer.ErrorCode != 0:
		advice = "If the schema is in a context, end the URL with /contexts/.NAME"
	default:
		return err
	}
	return fmt.Errorf("%w\n%s", err, advice)
}
