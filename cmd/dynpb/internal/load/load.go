package load

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/schema"
)

// maxWarnings is how many files are warned of one by one.
const maxWarnings = 5

// ErrNoSchema is the error of Load if nothing names a schema.
var ErrNoSchema = errors.New("no schema was given: name .proto files, folders or descriptor sets with -p or $" +
	EnvProto + ", or a server with --reflect")

// A Schema is what the flags led to.
type Schema struct {
	Resolver *dynamic.Resolver
	Set      *schema.Set

	registry *registry.Registry
}

// Load loads the schema, leaving out what is broken, and gives warn a line for
// each file with a fault. If the fault costs it the wanted type, that is an
// error instead.
func (o *Options) Load(ctx context.Context, warn func(string)) (*Schema, error) {
	if !o.Given() {
		return nil, ErrNoSchema
	}
	for _, dir := range o.ImportPaths {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			warn(fmt.Sprintf("the import path %s is not a folder", dir))
		}
	}
	reg, err := registry.New(ctx, registry.SourceFunc(o.loadSet))
	if err != nil {
		return nil, indented{err}
	}
	s := &Schema{Resolver: reg.Resolver(), Set: reg.Schema(), registry: reg}
	if o.Type != "" && s.Set.WhyMissing(o.Type) != nil {
		if _, err := s.Type(o.Type); err != nil {
			return nil, err
		}
	}
	summarize(s.Set.Warnings(), warn)
	return s, nil
}

func (o *Options) loadSet(ctx context.Context) (*schema.Set, error) {
	loader := &schema.Loader{Paths: o.paths(), ImportPaths: o.ImportPaths, Lenient: !o.Strict, DiscardComments: !o.Comments}
	if o.Reflect != "" {
		served, err := o.fetch(ctx)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", o.Reflect, err)
		}
		if len(loader.Paths) == 0 {
			return served, nil
		}
		loader.Descriptors = served.Descriptors()
	}
	return loader.Load(ctx)
}

// Type returns the type with a name or a unique ending.
func (s *Schema) Type(name string) (*dynamic.Type, error) {
	if name == "" {
		return nil, fmt.Errorf("say which message type with -t\n  %s", s.choices())
	}
	typ, err := s.registry.Type(name)
	if _, broken := errors.AsType[*schema.Error](err); broken {
		return nil, indented{err}
	}
	return typ, err
}

// choices names the types of the files that the user named, if they are few.
func (s *Schema) choices() string {
	const few = 8
	var names []string
	for _, file := range s.Set.Requested() {
		for i := range file.Messages().Len() {
			names = append(names, string(file.Messages().Get(i).FullName()))
		}
	}
	if len(names) == 0 || len(names) > few {
		return "`dynpb describe` lists the types, and `dynpb guess` finds those that fit the data."
	}
	return "The schema has " + strings.Join(names, ", ") + "."
}

// summarize warns of the first fault of each file, since the user asked for something else.
func summarize(faults []*schema.Error, warn func(string)) {
	firsts := slices.CompactFunc(slices.Clone(faults), func(a, b *schema.Error) bool { return a.File == b.File })
	shown := firsts[:min(len(firsts), maxWarnings)]
	for i, fault := range shown {
		fault.Excerpt = ""
		text := fault.Error()
		if more := len(faults) - len(shown); more > 0 && i == len(shown)-1 {
			text += fmt.Sprintf("\n  The schema has %d more such faults. `dynpb compile --strict` shows them all.", more)
		}
		warn(text)
	}
}

// indented sets the further lines of an error under its first.
type indented struct{ error }

func (e indented) Error() string { return strings.ReplaceAll(e.error.Error(), "\n", "\n  ") }
func (e indented) Unwrap() error { return e.error }
