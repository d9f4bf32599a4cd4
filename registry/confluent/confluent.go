// Package confluent reads and writes Kafka values whose schemas are in a Confluent Schema Registry.
package confluent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/sr"
	"golang.org/x/sync/singleflight"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/registry"
)

// A Client gives each Kafka value the schema and the type that its header names. It
// fetches a schema once, and keeps it. It is safe for concurrent use.
type Client struct {
	// Secrets, unless empty, is the condition of [registry.Secrets] for every schema. Set it
	// before the first use.
	Secrets string

	server  *server
	flights singleflight.Group

	schemas    sync.Map // schemaID → *stored
	byResolver sync.Map // *dynamic.Resolver → *stored
	indexes    sync.Map // *dynamic.Type → the []int that a value first named it by

	mu       sync.Mutex
	since    time.Time
	failures map[schemaID]error
}

// A schemaID has a number or a GUID.
type schemaID struct {
	number uint32
	guid   [16]byte
}

func (id schemaID) String() string {
	return record.Record{SchemaID: id.number, SchemaGUID: id.guid}.SchemaName()
}

var (
	errUnmade    = errors.New("the client was not made by confluent.New, or has no context")
	errTombstone = fmt.Errorf("message %w: the value is empty, as a tombstone is", dynamic.ErrNotFound)
)

// New returns a client of the registry at a URL, which it does not call yet. The URL may
// hold Basic credentials, and end in "/contexts/.NAME" for a context other than the default.
//
// The options are for further settings, such as sr.BearerToken, sr.DialTLSConfig, and sr.PreReq
// for more headers. A request has 5 seconds unless sr.HTTPClient says otherwise. It is made up
// to three times if the registry cannot be reached, is in trouble or breaks off its answer, and
// never sooner than a Retry-After header asks. No error shows a credential.
func New(url string, options ...sr.ClientOpt) (*Client, error) {
	server, err := newServer(url, options)
	if err != nil {
		return nil, err
	}
	return &Client{server: server}, nil
}

// Decode returns the message in a Kafka value. The options are those of [dynamic.Type.Decode].
// A tombstone has no message: for an empty value the error matches [dynamic.ErrNotFound].
func (c *Client) Decode(ctx context.Context, value []byte, options ...dynamic.Option) (*dynamic.Message, error) {
	if len(value) == 0 {
		return nil, errTombstone
	}
	rec, err := c.readHeader(ctx, value)
	if err != nil {
		return nil, err
	}
	return c.decode(ctx, rec, len(value)-len(rec.Data), options)
}

// DecodeWithHeader is [Client.Decode] for a producer that keeps the schema's id out of the
// value. header is the content of the Kafka record's header __value_schema_id, or for a key of
// __key_schema_id. If that is empty, the value must start with the id as usual. Otherwise an
// empty value is a message with nothing set, and only a nil one is a tombstone.
func (c *Client) DecodeWithHeader(ctx context.Context, header, value []byte, options ...dynamic.Option) (*dynamic.Message, error) {
	if len(header) == 0 || value == nil {
		return c.Decode(ctx, value, options...)
	}
	rec, err := c.readHeader(ctx, header)
	if err != nil {
		return nil, err
	}
	if len(rec.Data) > 0 {
		return nil, errors.New("the Kafka header holds more than a schema's id and the indexes of a message")
	}
	rec.Data = value
	return c.decode(ctx, rec, 0, options)
}

func (c *Client) readHeader(ctx context.Context, value []byte) (record.Record, error) {
	rec, err := record.NewReader(bytes.NewReader(value), record.Confluent).Next()
	if damage, ok := errors.AsType[*record.Error](err); ok {
		err = damage.Err // a value is the only record
	}
	if err != nil {
		return rec, c.whyUnreadable(ctx, value, err)
	}
	return rec, nil
}

func (c *Client) decode(ctx context.Context, rec record.Record, headerSize int, options []dynamic.Option) (*dynamic.Message, error) {
	typ, err := c.TypeOf(ctx, rec)
	if err != nil {
		return nil, err
	}
	m, err := typ.Decode(dynamic.Binary, rec.Data, options...)
	if err != nil { // m may be what was salvaged
		err = fmt.Errorf("%v of schema %v, after a header of %d bytes: %w", typ, schemaID{rec.SchemaID, rec.SchemaGUID}, headerSize, err)
	}
	return m, err
}

// whyUnreadable asks the registry about a value that has an id and no indexes, since it may be Avro.
func (c *Client) whyUnreadable(ctx context.Context, value []byte, damage error) error {
	for _, size := range []int{1 + 4, 1 + 16} {
		header := io.MultiReader(bytes.NewReader(value[:min(size, len(value))]), bytes.NewReader([]byte{0}))
		if rec, err := record.NewReader(header, record.Confluent).Next(); err == nil && len(value) >= size {
			if _, err := c.schema(ctx, schemaID{rec.SchemaID, rec.SchemaGUID}); errors.Is(err, errOtherFormat) {
				return err
			}
			break
		}
	}
	return fmt.Errorf("the value has no sound Confluent header: %w", damage)
}

// Encode returns the Kafka value of a message, under the id of its type's schema. The type
// must be this client's: that of a message from Decode, or one from [Client.SchemaByID]
// or [Client.SchemaBySubject].
func (c *Client) Encode(m *dynamic.Message, options ...dynamic.Option) ([]byte, error) {
	if c == nil || c.server == nil {
		return nil, errUnmade
	}
	data, err := m.Encode(dynamic.Binary, options...)
	if err != nil {
		return nil, err
	}
	rec, err := c.HeaderOf(m.Type())
	if err != nil {
		return nil, err
	}
	rec.Data = data
	var value bytes.Buffer
	err = record.NewWriter(&value, record.Confluent).Write(rec)
	return value.Bytes(), err
}

// SchemaByID returns the types of the schema with an id, and those of its references. The
// first of its Set's Requested files is the schema itself. The payload of an Any that it
// lacks is looked for in the latest version of the subject that has the type's name.
//
// An error from the server wraps an [*sr.ResponseError].
func (c *Client) SchemaByID(ctx context.Context, id uint32) (*registry.Registry, error) {
	return typesOf(c.schema(ctx, schemaID{number: id}))
}

// SchemaByGUID is [Client.SchemaByID] for a schema that values name by its GUID.
func (c *Client) SchemaByGUID(ctx context.Context, guid [16]byte) (*registry.Registry, error) {
	return typesOf(c.schema(ctx, schemaID{guid: guid}))
}

// SchemaBySubject is [Client.SchemaByID] for the latest version of a subject, such as
// "orders-value". Each call asks the registry which version that is, so a producer keeps the result.
func (c *Client) SchemaBySubject(ctx context.Context, subject string) (*registry.Registry, error) {
	if c == nil || c.server == nil || ctx == nil {
		return nil, errUnmade
	}
	if own := contextOf(subject); own != "" { // its id would mean another schema here
		return nil, fmt.Errorf("subject %q names a context. End the registry's URL in /contexts/%s instead", subject, strings.Trim(own, ":"))
	}
	found, err := c.server.byVersion(ctx, subject, latest)
	if err != nil {
		return nil, fmt.Errorf("subject %q: %w", subject, err)
	}
	return c.SchemaByID(ctx, uint32(found.ID))
}

func typesOf(s *stored, err error) (*registry.Registry, error) {
	if err != nil {
		return nil, err
	}
	return s.types, nil
}

func (c *Client) schema(ctx context.Context, id schemaID) (*stored, error) {
	if c == nil || c.server == nil || ctx == nil {
		return nil, errUnmade
	}
	if s, ok := c.schemas.Load(id); ok {
		return s.(*stored), nil
	}
	if id.number > math.MaxInt32 {
		return nil, fmt.Errorf("%v is no schema id, so the value may have no Confluent header", id)
	}
	if err := c.recentFailure(id); err != nil {
		return nil, err
	}
	// Others may wait for the same schema, so the fetch outlasts any one caller's context.
	select {
	case result := <-c.flights.DoChan(id.String(), func() (any, error) { return c.fetch(id) }):
		return result.Val.(*stored), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *Client) fetch(id schemaID) (*stored, error) {
	if s, ok := c.schemas.Load(id); ok {
		return s.(*stored), nil
	}
	s, err := c.server.load(id, registry.Secrets(c.Secrets))
	if err != nil {
		err = fmt.Errorf("schema %v: %w", id, err)
		c.noteFailure(id, err)
		return nil, err
	}
	c.byResolver.Store(s.types.Resolver(), s)
	c.schemas.Store(id, s)
	return s, nil
}

const (
	// retryAfter is how long an id that is unknown or of no use is not asked for again.
	retryAfter  = time.Minute
	maxFailures = 1000
)

func (c *Client) recentFailure(id schemaID) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.since) > retryAfter {
		c.failures = nil
	}
	return c.failures[id]
}

func (c *Client) noteFailure(id schemaID, err error) {
	if _, transient := errors.AsType[*transientError](err); transient {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.failures == nil || len(c.failures) == maxFailures {
		c.failures, c.since = map[schemaID]error{}, time.Now()
	}
	c.failures[id] = err
}
