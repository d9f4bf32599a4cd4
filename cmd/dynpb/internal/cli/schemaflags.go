package cli

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
)

// addSchemaFlags adds the flags that name a schema. Call it after adding the flags that take
// paths, since it has the shell complete those from that schema.
func addSchemaFlags(cmd *cobra.Command, o *load.Options) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&o.Protos, "proto", "p", nil, "the `PATH` of a .proto file, a folder, a descriptor set or compiled code; repeatable (default $"+load.EnvProto+")")
	flags.StringArrayVarP(&o.ImportPaths, "import-path", "I", nil, "a `FOLDER`, or PREFIX=FOLDER, to look for imports in first; repeatable, and seldom needed")
	flags.StringVarP(&o.Type, "type", "t", "", "the message type: its full `NAME`, or an ending that is unique")
	flags.StringVar(&o.Reflect, "reflect", "", "ask the gRPC server at `HOST:PORT` for the schema")
	if flags.Lookup("schema-id") == nil { // a command that writes messages has it already
		flags.Var(new(load.SchemaID), "schema-id", "with --schema-registry: use the schema with this `ID` or GUID where no value names one")
	}
	id := flags.Lookup("schema-id").Value.(*load.SchemaID)
	o.Registry = load.NewRegistry(id)
	flags.StringVar(&o.Registry.URL, "schema-registry", "", "ask the Confluent registry at `URL` for each value's schema; $"+load.EnvAuth+" has USER:PASSWORD or 'Bearer TOKEN'")
	flags.StringVar(&id.Subject, "subject", "", "with --schema-registry: as --schema-id, for the latest version of the subject with this `NAME`")
	cmd.MarkFlagsMutuallyExclusive("schema-id", "subject")
	flags.StringArrayVar(&o.Registry.Headers, "schema-registry-header", nil, "send the registry the header `'NAME: VALUE'`; repeatable")
	flags.DurationVar(&o.Registry.Timeout, "schema-registry-timeout", 10*time.Second, "give up on a request to the registry after this `TIME`")
	o.Stdin = os.Stdin
	s := &o.Server
	flags.BoolVar(&s.Plaintext, "plaintext", false, "with --reflect: use no TLS")
	flags.StringArrayVar(&s.Headers, "reflect-header", nil, "send the server the header `'NAME: VALUE'`; repeatable")
	flags.DurationVar(&s.Timeout, "reflect-timeout", 10*time.Second, "give up on the server after this `TIME`")
	flags.StringVar(&s.CA, "tls-ca", "", "trust the certificates in this PEM `FILE`, not the system's")
	flags.StringVar(&s.Cert, "tls-cert", "", "present the server or registry with the client certificate in this PEM `FILE`")
	flags.StringVar(&s.Key, "tls-key", "", "the PEM `FILE` of its key, if that is separate")
	flags.StringVar(&s.Name, "tls-server-name", "", "expect this `NAME` in the certificate, as when the address is a tunnel's")
	addCompletion(cmd, o)
}
