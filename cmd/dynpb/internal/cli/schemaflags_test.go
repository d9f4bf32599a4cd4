package cli

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/internal/test/testserver"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// selfSigned writes cert.pem and key.pem, and returns a server's configuration
// that presents them and trusts only them.
func selfSigned(t *testing.T) *tls.Config {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{DNSNames: []string{"yard.test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	must(t, os.WriteFile("cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600))
	must(t, os.WriteFile("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))

	pair, err := tls.LoadX509KeyPair("cert.pem", "key.pem")
	must(t, err)
	config := &tls.Config{Certificates: []tls.Certificate{pair}, ClientCAs: x509.NewCertPool()}
	config.ClientCAs.AddCert(pair.Leaf)
	return config
}

func TestReflect(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("shelf.proto", []byte(`syntax = "proto3"; import "crate.proto"; message Shelf { yard.Crate c = 1; }`), 0o666))
	secure := func(config *tls.Config) string {
		return testserver.Start(t, testserver.Config{Options: []grpc.ServerOption{grpc.Creds(credentials.NewTLS(config))}})
	}
	config := selfSigned(t)
	demanding := config.Clone()
	demanding.ClientAuth = tls.RequireAndVerifyClientCert
	var (
		plain   = testserver.Start(t, testserver.Config{})
		guarded = testserver.Start(t, testserver.Config{Token: "a:b"})
		withTLS = secure(config)
		mutual  = secure(demanding)
	)
	for _, test := range []struct{ name, address, flags, err string }{
		{"plaintext", plain, "--plaintext", ""},
		{"a type that no service uses", plain, "--plaintext -t yard.Barrel", ""},
		{"beside sources", plain, "--plaintext -p shelf.proto -t Shelf", ""},
		{"TLS", withTLS, "--tls-ca cert.pem", ""},
		{"TLS by another name", withTLS, "--tls-ca cert.pem --tls-server-name yard.test", ""},
		{"a client certificate", mutual, "--tls-ca cert.pem --tls-cert cert.pem --tls-key key.pem", ""},
		{"a header", guarded, "--plaintext --reflect-header Authorization:a:b", ""},

		{"TLS is the default", plain, "", "add --plaintext"},
		{"the wrong name", withTLS, "--tls-ca cert.pem --tls-server-name shop.test", "--tls-server-name gives"},
		{"plaintext to TLS", withTLS, "--plaintext", "leave out --plaintext"},
		{"an untrusted server", withTLS, "", "--tls-ca names"},
		{"no client certificate", mutual, "--tls-ca cert.pem", "--tls-cert"},
		{"no header", guarded, "--plaintext", "--reflect-header 'authorization"},
		{"down", testserver.Down(t), "--plaintext", "cannot reach the server"},
		{"hanging", testserver.Start(t, testserver.Config{Hang: true}), "--plaintext --reflect-timeout 50ms", "within 50ms"},
		{"no reflection", testserver.Start(t, testserver.Config{NoV1: true, NoAlpha: true}), "--plaintext", "with -p instead"},

		{"a URL", "http://" + plain, "", "takes HOST:PORT, such as " + plain},
		{"a bad header", plain, "--plaintext --reflect-header secret", "'NAME: VALUE'"},
		{"no time", plain, "--reflect-timeout 0", "more than zero"},
		{"a key for a certificate", plain, "--tls-ca key.pem", "no certificate"},
		{"contradiction", plain, "--plaintext --tls-ca cert.pem", "contradicts"},
	} {
		t.Run(test.name, func(t *testing.T) {
			var flags load.Options
			cmd := new(cobra.Command)
			addSchemaFlags(cmd, &flags)
			must(t, cmd.ParseFlags(strings.Fields("-t Crate --reflect "+test.address+" "+test.flags)))
			loaded, err := flags.Load(t.Context(), func(text string) { t.Errorf("warning: %s", text) })
			if test.err == "" {
				must(t, err)
				_, err = loaded.Type(flags.Type)
				must(t, err)
			} else if err == nil || !strings.Contains(err.Error(), test.err) {
				t.Errorf("got %v, want an error with %q", err, test.err)
			}
		})
	}
}
