package load

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/dynpb/dynpb/registry/grpcsource"
	"github.com/dynpb/dynpb/schema"
)

// Server says how to talk to the server of --reflect.
type Server struct {
	Plaintext     bool
	Headers       []string
	Timeout       time.Duration
	CA, Cert, Key string
	Name          string // to expect in the certificate, if not the host's
}

// fetch returns the schema of --reflect, or nil without that flag.
func (o *Options) fetch(ctx context.Context) (*schema.Set, error) {
	if o.Reflect == "" {
		return nil, nil
	}
	if scheme, address, _ := strings.Cut(o.Reflect, "://"); scheme == "http" || scheme == "https" || scheme == "grpc" {
		return nil, fmt.Errorf("--reflect takes HOST:PORT, such as %s", strings.TrimSuffix(address, "/"))
	}
	if o.Server.Timeout <= 0 {
		return nil, errors.New("--reflect-timeout must be more than zero")
	}
	header, err := o.Server.header()
	if err != nil {
		return nil, err
	}
	transport, err := o.Server.credentials()
	if err != nil {
		return nil, err
	}
	watched := &handshakes{TransportCredentials: transport}
	conn, err := grpc.NewClient(o.Reflect, grpc.WithTransportCredentials(watched), grpc.WithDisableServiceConfig())
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() }) // until then, an Any may need it

	source := &grpcsource.Source{Conn: conn, Header: header, Timeout: o.Server.Timeout, Lenient: !o.Strict, Lazy: true}
	if o.Type != "" {
		source.Symbols = []string{o.Type}
	}
	set, err := source.Load(ctx)
	if advice := o.Server.advice(err, watched.last.Load()); advice != "" {
		return nil, fmt.Errorf("%w\n%s", err, advice)
	}
	return set, err
}

func (s *Server) header() (metadata.MD, error) {
	pairs, err := parseHeaders("--reflect-header", s.Headers)
	header := metadata.MD{}
	for _, pair := range pairs {
		header.Append(pair.name, headerValue(pair.name, pair.value))
	}
	return header, err
}

type headerPair struct{ name, value string }

// parseHeaders reads the values of a flag that takes 'NAME: VALUE'.
func parseHeaders(flag string, lines []string) (pairs []headerPair, err error) {
	for _, line := range lines {
		name, value, ok := strings.Cut(line, ":")
		name = strings.TrimSpace(name)
		if !ok || name == "" {
			// The line may well be a secret, so it is not repeated.
			return nil, fmt.Errorf("%s takes 'NAME: VALUE'", flag)
		}
		pairs = append(pairs, headerPair{name, strings.TrimSpace(value)})
	}
	return pairs, nil
}

// headerValue reads a binary header's value as grpcurl does: as base64 of any kind, or else as it is.
func headerValue(name, value string) string {
	if !strings.HasSuffix(strings.ToLower(name), "-bin") {
		return value
	}
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding, base64.RawStdEncoding, base64.RawURLEncoding} {
		if data, err := encoding.DecodeString(value); err == nil {
			return string(data)
		}
	}
	return value
}

func (s *Server) credentials() (credentials.TransportCredentials, error) {
	switch {
	case s.Plaintext && s.CA+s.Cert+s.Key != "":
		return nil, errors.New("--plaintext contradicts --tls-ca, --tls-cert and --tls-key")
	case s.Plaintext && s.Name != "":
		return nil, errors.New("--plaintext contradicts --tls-server-name")
	case s.Plaintext:
		return insecure.NewCredentials(), nil
	}
	config, err := s.tlsConfig()
	if err != nil {
		return nil, err
	}
	return credentials.NewTLS(config), nil
}

func (s *Server) tlsConfig() (*tls.Config, error) {
	if s.Key != "" && s.Cert == "" {
		return nil, errors.New("--tls-key needs --tls-cert")
	}
	config := &tls.Config{ServerName: s.Name}
	if s.CA != "" {
		pem, err := os.ReadFile(s.CA)
		if err != nil {
			return nil, fmt.Errorf("--tls-ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--tls-ca: %s holds no certificate in PEM form", s.CA)
		}
	}
	if s.Cert != "" {
		pair, err := tls.LoadX509KeyPair(s.Cert, cmp.Or(s.Key, s.Cert))
		if err != nil {
			return nil, fmt.Errorf("--tls-cert: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// handshakes keeps the outcome of the last handshake, of which gRPC passes on only the text.
type handshakes struct {
	credentials.TransportCredentials
	last atomic.Pointer[error]
}

func (h *handshakes) ClientHandshake(ctx context.Context, authority string, raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	conn, info, err := h.TransportCredentials.ClientHandshake(ctx, authority, raw)
	h.last.Store(&err)
	return conn, info, err
}

// advice names the flag that would probably help. handshake is nil if no connection got that far.
func (s *Server) advice(err error, handshake *error) string {
	code := status.Code(err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "--reflect-timeout allows more time."
	case code == codes.Unimplemented:
		return "Name its .proto files with -p instead."
	case code == codes.Unauthenticated || code == codes.PermissionDenied:
		return "--reflect-header 'authorization: ...' sends credentials."
	case code != codes.Unavailable || handshake == nil:
		return ""
	case s.Plaintext:
		return "If the server uses TLS, leave out --plaintext."
	case errors.As(*handshake, new(x509.HostnameError)):
		return "--tls-server-name gives the name to expect in the certificate."
	case errors.As(*handshake, new(*tls.CertificateVerificationError)):
		return "--tls-ca names the certificates to trust."
	case *handshake != nil:
		return "If the server uses no TLS, add --plaintext."
	case s.Cert == "":
		return "If the server wants a client certificate, give it with --tls-cert."
	}
	return ""
}
