package grpcsource_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/internal/test/testserver"
	"github.com/dynpb/dynpb/registry/grpcsource"
	"github.com/dynpb/dynpb/schema"
)

func dial(t *testing.T, address string) *grpc.ClientConn {
	t.Helper()
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func load(t *testing.T, source *grpcsource.Source, want ...string) *schema.Set {
	t.Helper()
	set, err := source.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, file := range set.Files() {
		if !strings.HasPrefix(file.Path(), "google/") {
			got = append(got, file.Path())
		}
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		t.Errorf("files = %q, want %q", got, want)
	}
	return set
}

// served are the files of the test server's service, with their imports and extensions.
var served = []string{"crate.proto", "row.proto", "rule.proto", "yard.proto"}

func TestVersions(t *testing.T) {
	for name, config := range map[string]testserver.Config{"both": {}, "v1": {NoAlpha: true}, "v1alpha": {NoV1: true}} {
		t.Run(name, func(t *testing.T) {
			source := &grpcsource.Source{Conn: dial(t, testserver.Start(t, config))}
			if first, second := load(t, source, served...), load(t, source, served...); !proto.Equal(first.Descriptors(), second.Descriptors()) {
				t.Error("an unchanged server gave another schema")
			}
		})
	}
}

func TestSymbols(t *testing.T) {
	source := &grpcsource.Source{Conn: dial(t, testserver.Start(t, testserver.Config{})), Symbols: []string{".yard.Barrel", "Unknown"}}
	load(t, source, append([]string{"barrel.proto"}, served...)...)
}

func TestServerLacksAnImportOfOptions(t *testing.T) {
	source := &grpcsource.Source{Conn: dial(t, testserver.Start(t, testserver.Config{Withhold: "rule.proto"}))}
	if _, err := source.Load(t.Context()); err == nil || !strings.Contains(err.Error(), `"rule.proto" was not found`) {
		t.Errorf("the strict load gave %v", err)
	}
	source.Lenient = true
	if warnings := load(t, source, "crate.proto", "row.proto", "yard.proto").Warnings(); len(warnings) != 1 {
		t.Errorf("warnings = %v, want one", warnings)
	}
}

func TestHeader(t *testing.T) {
	source := &grpcsource.Source{Conn: dial(t, testserver.Start(t, testserver.Config{Token: "sesame"}))}
	if _, err := source.Load(t.Context()); status.Code(err) != codes.Unauthenticated {
		t.Errorf("without the header: %v", err)
	}
	if _, err := source.Load(metadata.AppendToOutgoingContext(t.Context(), "authorization", "sesame")); err != nil {
		t.Errorf("with the header in the context: %v", err)
	}
	source.Header = metadata.Pairs("authorization", "sesame")
	load(t, source, served...)
}

func TestFailingServers(t *testing.T) {
	for name, test := range map[string]struct {
		address string
		code    codes.Code
		text    string
	}{
		"down":          {testserver.Down(t), codes.Unavailable, "cannot reach the server"},
		"no reflection": {testserver.Start(t, testserver.Config{NoV1: true, NoAlpha: true}), codes.Unimplemented, "no reflection service"},
	} {
		_, err := (&grpcsource.Source{Conn: dial(t, test.address)}).Load(t.Context())
		if status.Code(err) != test.code || !strings.Contains(err.Error(), test.text) {
			t.Errorf("%s: got %v, want %v with %q", name, err, test.code, test.text)
		}
	}
}

func TestHangingServers(t *testing.T) {
	for name, address := range map[string]string{
		"in the call":      testserver.Start(t, testserver.Config{Hang: true}),
		"in the handshake": testserver.Mute(t),
	} {
		_, err := (&grpcsource.Source{Conn: dial(t, address), Timeout: 50 * time.Millisecond}).Load(t.Context())
		if !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "within 50ms") {
			t.Errorf("%s: got %v, want the timeout", name, err)
		}

		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(10*time.Millisecond, cancel)
		if _, err := (&grpcsource.Source{Conn: dial(t, address), Timeout: time.Hour}).Load(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v, want context.Canceled", name, err)
		}
	}
}

func TestNoConnection(t *testing.T) {
	for _, source := range []*grpcsource.Source{nil, {}, {Conn: (*grpc.ClientConn)(nil)}} {
		if _, err := source.Load(t.Context()); err == nil {
			t.Errorf("%+v gave no error", source)
		}
	}
}
