// Package confluent reads and writes Kafka values whose schemas are in a Confluent Schema Registry.
package confluent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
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
	server  *server
	flights singleflight.Group

	schemas sync.Map // schemaID → *registry.Registry
	ids     sync.Map // *dynamic.Resolver → schemaID
	indexes sync.Map // *dynamic.Type → the []int that a value first named it by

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
	if g := id.guid; g != [16]byte{} {
		return fmt.Sprintf("%x-%x-%x-%x-%x", g[:4], g[4:6], g[6:8], g[8:10], g[10:])
	}
	return fmt.Sprint(id.number)
}

var (
	errUnmade    = errors.New("the client was not made by confluent.New, or has no context")
	errTombstone = fmt.Errorf("message %w: the value is empty, as a tombstone is", dynamic.ErrNotFound)
)

// New returns a client of the registry at a URL, which it does not call yet. The URL may
// hold Basic credentials, and end in "/contexts/.NAME" for a context other than the default.
//
// The options are for further settings, such as sr.BearerToken and sr.DialTLSConfig. A
// request has 5 seconds unless sr.HTTPClient says otherwise, and is made up to three
// times if the registry cannot be reached or is in trouble. No error shows a credential.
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
	rec, err := record.NewReader(bytes.NewReader(value), record.Confluent).Next()
	if damage, ok := errors.AsType[*record.Error](err); ok {
		err = damage.Err // a value is the only record
	}
	if err != nil {
		return nil, c.whyUnreadable(ctx, value, err)
	}
	id := schemaID{rec.SchemaID, rec.SchemaGUID}
	reg, err := c.schema(ctx, id)
	if err != nil {
		return nil, err
	}
	desc, err := record.MessageAt(reg.Schema().Requested()[0], rec.Indexes)
	if err != nil {
		return nil, fmt.Errorf("schema %v: %w", id, err)
	}
	typ, err := reg.Resolver().TypeOf(desc)
	if err != nil {
		return nil, err
	}
	if _, seen := c.indexes.Load(typ); !seen && len(rec.Indexes) > 0 {
		c.indexes.Store(typ, rec.Indexes)
	}
	m, err := typ.Decode(dynamic.Binary, rec.Data, options...)
	if err != nil { // m may be what was salvaged
		err = fmt.Errorf("%v of schema %v, after a header of %d bytes: %w", typ, id, len(value)-len(rec.Data), err)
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
// must be this client's: that of a message from Decode, or one from [Client.SchemaByID].
func (c *Client) Encode(m *dynamic.Message, options ...dynamic.Option) ([]byte, error) {
	if c == nil || c.server == nil {
		return nil, errUnmade
	}
	data, err := m.Encode(dynamic.Binary, options...)
	if err != nil {
		return nil, err
	}
	typ := m.Type()
	known, _ := c.ids.Load(typ.Resolver())
	id, ok := known.(schemaID)
	if !ok {
		return nil, fmt.Errorf("%v has no schema id, as it is not a type from this client", typ)
	}
	reg, _ := c.schemas.Load(id)
	if file := typ.Descriptor().ParentFile(); file != reg.(*registry.Registry).Schema().Requested()[0] {
		return nil, fmt.Errorf("%v is in %s, which schema %v only refers to. Use the id of that file", typ, file.Path(), id)
	}
	seen, _ := c.indexes.Load(typ)
	indexes, ok := seen.([]int)
	if !ok {
		indexes = record.IndexesOf(typ.Descriptor())
	}
	var value bytes.Buffer
	err = record.NewWriter(&value, record.Confluent).Write(record.Record{Data: data, SchemaID: id.number, SchemaGUID: id.guid, Indexes: indexes})
	return value.Bytes(), err
}

// SchemaByID returns the types of the schema with an id, and those of its references. The
// first of its Set's Requested files is the schema itself. The payload of an Any that it
// lacks is looked for in the latest version of the subject that has the type's name.
//
// An error from the server wraps an [*sr.ResponseError].
func (c *Client) SchemaByID(ctx context.Context, id uint32) (*registry.Registry, error) {
	return c.schema(ctx, schemaID{number: id})
}

// SchemaByGUID is [Client.SchemaByID] for a schema that values name by its GUID.
func (c *Client) SchemaByGUID(ctx context.Context, guid [16]byte) (*registry.Registry, error) {
	return c.schema(ctx, schemaID{guid: guid})
}

func (c *Client) schema(ctx context.Context, id schemaID) (*registry.Registry, error) {
	if c == nil || c.server == nil || ctx == nil {
		return nil, errUnmade
	}
	if reg, ok := c.schemas.Load(id); ok {
		return reg.(*registry.Registry), nil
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
		return result.Val.(*registry.Registry), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *Client) fetch(id schemaID) (*registry.Registry, error) {
	if reg, ok := c.schemas.Load(id); ok {
		return reg.(*registry.Registry), nil
	}
	reg, err := c.server.load(id)
	if err != nil {
		err = fmt.Errorf("schema %v: %w", id, err)
		c.noteFailure(id, err)
		return nil, err
	}
	c.ids.Store(reg.Resolver(), id)
	c.schemas.Store(id, reg)
	return reg, nil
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
