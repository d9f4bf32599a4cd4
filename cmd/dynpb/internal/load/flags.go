// Package load gives a command its schema, from the flags that all commands share.
package load

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// envProto names the variable that stands in for -p.
const envProto = "DYNPB_PROTO"

// Flags say where the schema is, and which type is wanted.
type Flags struct {
	Protos      []string
	ImportPaths []string
	Type        string
	Reflect     string

	Comments bool // keep the schema's comments, at some cost in time
	Strict   bool // make an error of every warning

	server server
}

// protoFlag is the value of -p, through which Of finds the other flags.
type protoFlag struct{ *Flags }

func (p protoFlag) Set(path string) error { p.Protos = append(p.Protos, path); return nil }
func (protoFlag) String() string          { return "" }
func (protoFlag) Type() string            { return "stringArray" }

// Register adds the flags to cmd.
func (f *Flags) Register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.VarP(protoFlag{f}, "proto", "p", "the `PATH` of a .proto file, a folder or a descriptor set; repeatable (default $"+envProto+")")
	flags.StringArrayVarP(&f.ImportPaths, "import-path", "I", nil, "a `FOLDER` to look for imports in first; repeatable, and seldom needed")
	flags.StringVarP(&f.Type, "type", "t", "", "the message type: its full `NAME`, or an ending that is unique")
	flags.StringVar(&f.Reflect, "reflect", "", "ask the gRPC server at `HOST:PORT` for the schema")
	f.server.register(flags)
}

func (s *server) register(flags *pflag.FlagSet) {
	flags.BoolVar(&s.plaintext, "plaintext", false, "with --reflect: use no TLS")
	flags.StringArrayVar(&s.headers, "reflect-header", nil, "send the server the header `'NAME: VALUE'`; repeatable")
	flags.DurationVar(&s.timeout, "reflect-timeout", 10*time.Second, "give up on the server after this `TIME`")
	flags.StringVar(&s.ca, "tls-ca", "", "with --reflect: trust the certificates in this PEM `FILE`, not the system's")
	flags.StringVar(&s.cert, "tls-cert", "", "with --reflect: present the client certificate in this PEM `FILE`")
	flags.StringVar(&s.key, "tls-key", "", "with --reflect: the PEM `FILE` of its key, if that is separate")
}

// Of returns the flags that were registered on cmd, or nil.
func Of(cmd *cobra.Command) *Flags {
	if flag := cmd.Flags().Lookup("proto"); flag != nil {
		if value, ok := flag.Value.(protoFlag); ok {
			return value.Flags
		}
	}
	return nil
}

// Given reports whether a flag or the environment names a schema.
func (f *Flags) Given() bool { return f.Reflect != "" || len(f.paths()) > 0 }

func (f *Flags) paths() []string {
	if len(f.Protos) > 0 || f.Reflect != "" {
		return f.Protos
	}
	return slices.DeleteFunc(filepath.SplitList(os.Getenv(envProto)), func(path string) bool { return path == "" })
}

// Beside finds the schema that a text file's header names, by a path from the
// file's folder or one above it. Failing that, it returns proto as it is.
func Beside(textFile, proto string) string {
	abs, err := filepath.Abs(textFile)
	if err != nil || proto == "" || filepath.IsAbs(proto) {
		return proto
	}
	for dir := filepath.Dir(textFile); abs != filepath.Dir(abs); dir, abs = filepath.Join(dir, ".."), filepath.Dir(abs) {
		if _, err := os.Stat(filepath.Join(dir, proto)); err == nil {
			return filepath.Join(dir, proto)
		}
	}
	return proto
}
