package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/schema"
)

// maxWarnings is how many files are warned of one by one.
const maxWarnings = 5

// ErrNoSchema is the error of Load if nothing names a schema.
var ErrNoSchema = errors.New("no schema was given: name .proto files, folders or descriptor sets with -p or $" +
	EnvProto + ", or a server with --reflect")

// A Schema is what the flags led to. It is safe for concurrent use.
type Schema struct {
	Resolver *dynamic.Resolver
	Set      *schema.Set

	registry *registry.Registry
	// served is the server's part of Set, or nil. Only it knows the faults of its files.
	served *schema.Set
	warn   func(string)
	warned sync.Map // the files that warn has been told of
}

// Load loads the schema, leaving out what is broken, and gives warn a line for
// each file with a fault. If the fault costs it the wanted type, that is an
// error instead. Of a large schema it compiles only what that type needs.
func (o *Options) Load(ctx context.Context, warn func(string)) (*Schema, error) {
	switch {
	case o.Registry.URL != "":
		return o.loadByID(ctx, warn)
	case !o.Given():
		return nil, ErrNoSchema
	}
	delayFirstGC()
	served, err := o.fetch(ctx)
	if err != nil {
		return nil, indented{fmt.Errorf("%s: %w", o.Reflect, o.withAdvice(err))}
	}
	source := registry.SourceFunc(func(ctx context.Context) (*schema.Set, error) { return o.loadSet(ctx, served) })
	reg, err := registry.New(ctx, source, registry.Secrets(o.Secret))
	if err != nil {
		return nil, o.explain(o.withAdvice(err))
	}
	s := newSchema(reg, warn)
	s.served = served
	if o.Type != "" && (s.Set.WhyMissing(o.Type) != nil || served.WhyMissing(o.Type) != nil) {
		if _, err := s.Type(o.Type); err != nil {
			return nil, err
		}
	}
	s.warnOf(served)
	s.warnOf(s.Set)
	return s, nil
}

// withAdvice adds the flags that may help to an error of loading, since the library names none.
func (o *Options) withAdvice(err error) error {
	var faults interface{ Unwrap() []error } // of the files, where a path that leads nowhere is a single error
	if errors.As(err, &faults) && o.Strict {
		return fmt.Errorf("%w\n--lenient writes the set without the files and the options that do not load", withImportAdvice(err))
	}
	return withImportAdvice(err)
}

func withImportAdvice(err error) error {
	if fault, ok := errors.AsType[*schema.Error](err); ok && fault.Line > 0 && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w\n-I gives an import path", err)
	}
	return err
}

// explain lays out an error of loading. Only one that is about --secret comes from package dynamic.
func (o *Options) explain(err error) error {
	if _, ofSecret := errors.AsType[*dynamic.Error](err); ofSecret && o.Secret != "" {
		return console.InPath("--secret ", o.Secret, err)
	}
	return indented{err}
}

func newSchema(reg *registry.Registry, warn func(string)) *Schema {
	return &Schema{Resolver: reg.Resolver(), Set: reg.Schema(), registry: reg, warn: warn}
}

func (o *Options) loadSet(ctx context.Context, served *schema.Set) (*schema.Set, error) {
	loader := &schema.Loader{
		Paths: slices.Clone(o.paths()), ImportPaths: o.ImportPaths, OwnFilesFirst: o.OwnFilesFirst,
		Lenient: !o.Strict, Lazy: o.isLazy(), Reread: true, DiscardComments: !o.Comments,
	}
	if o.ReadsStdin() && o.Stdin != nil {
		if err := addStdin(loader, o.Stdin); err != nil {
			return nil, err
		}
	}
	if served != nil {
		if len(loader.Paths) == 0 {
			return served, nil
		}
		loader.Descriptors, loader.FetchSymbol = served.Descriptors(), fetchFrom(served)
	}
	return loader.Load(ctx)
}

// addStdin makes the loader's path "-" stand for what stdin holds.
func addStdin(loader *schema.Loader, stdin io.Reader) error {
	const name, overEveryLimit = "stdin", 1<<30 + 1
	var content strings.Builder
	if _, err := io.Copy(&content, io.LimitReader(stdin, overEveryLimit)); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	loader.Sources = map[string]string{name: content.String()}
	for i, path := range loader.Paths {
		switch path {
		case "-":
			loader.Paths[i] = name
		case name:
			loader.Paths[i] = "./" + name
		}
	}
	return nil
}

// fetchFrom returns a FetchSymbol that asks a server's schema.
func fetchFrom(served *schema.Set) func(protoreflect.FullName) ([]protoreflect.FileDescriptor, error) {
	return func(name protoreflect.FullName) ([]protoreflect.FileDescriptor, error) {
		files, err := served.Find("." + string(name))
		if fault, broken := errors.AsType[*schema.Error](served.WhyMissing("." + string(name))); broken && len(files) == 0 {
			return nil, fault
		}
		return files, err
	}
}

// Type returns the type with a name or a unique ending.
func (s *Schema) Type(name string) (*dynamic.Type, error) {
	if name == "" {
		return nil, fmt.Errorf("say which message type with -t\n  %s", s.choices())
	}
	name = s.inFull(name)
	typ, err := s.registry.Type(name)
	if errors.Is(err, dynamic.ErrName) {
		if causes := s.served.WhyMissing(name); causes != nil {
			err = fmt.Errorf("the file that defines %s did not load:\n%w", name, causes)
		}
	}
	if _, broken := errors.AsType[*schema.Error](err); broken {
		return nil, indented{withImportAdvice(err)}
	}
	if errors.Is(err, dynamic.ErrName) && s.isSmall() {
		s.Set.Files() // a file may be too broken to show that it has the type, so its fault is worth knowing
	}
	s.warnOf(s.Set)
	if s.served != nil && errs.LacksType(err) {
		return nil, fmt.Errorf("%w\n  %s", console.Explained(err), FullNameAdvice)
	}
	return typ, err
}

// inFull returns the name of the only message that ends in a name with a dot, which the library
// takes as exact. Where that would be a guess, or no message fits, it returns name.
func (s *Schema) inFull(name string) string {
	if !strings.Contains(name, ".") || s.Set.WhyMissing(name) != nil || s.served.WhyMissing(name) != nil {
		return name
	}
	if _, err := s.Resolver.Type("." + name); !errors.Is(err, dynamic.ErrName) {
		return name
	}
	var fitting []string
	for _, d := range s.declaredWith(name) {
		if kindOf(d) == schema.MessageSymbol && strs.IsNameSuffix(name, string(d.FullName())) {
			fitting = append(fitting, string(d.FullName()))
		}
	}
	if len(slices.Compact(fitting)) != 1 {
		return name
	}
	return fitting[0]
}

// CheckWhole refuses a schema that lacks some of its types because their file did not load. It
// is for a caller that would choose among the types, and could then choose a wrong one.
func (s *Schema) CheckWhole() error {
	if err := cmp.Or(s.Set.WhyMissing(""), s.served.WhyMissing("")); err != nil {
		return indented{fmt.Errorf("the message's type may be in a file that did not load, so name it with -t:\n%w", err)}
	}
	return nil
}

// FullNameAdvice goes with an error that errs.LacksType, if the schema is a server's.
const FullNameAdvice = "A server can be asked only by full name, so give that for a type that no service imports."

// isSmall reports whether all of the schema compiles in a moment.
func (s *Schema) isSmall() bool {
	const maxSymbols = 2000
	symbols := 0
	for range s.Set.Symbols() {
		symbols++
	}
	return symbols <= maxSymbols
}

// Files returns every file of the schema, which it compiles to the end.
func (s *Schema) Files() []protoreflect.FileDescriptor {
	files := s.Set.Files()
	s.warnOf(s.Set)
	return files
}

// choices names the types of the files that the user named, if they are few.
func (s *Schema) choices() string {
	const maxNames = 8
	var names []string
	for _, file := range s.Set.Requested() {
		for i := range file.Messages().Len() {
			names = append(names, string(file.Messages().Get(i).FullName()))
		}
	}
	if len(names) == 0 || len(names) > maxNames {
		return "`dynpb describe` lists the types, and `dynpb guess` finds those that fit the data."
	}
	return "The schema has " + strings.Join(names, ", ") + "."
}

// warnOf tells of the files of a set that have proved faulty since the last call, as it compiles on demand.
// It gives only the first fault of each file, since the user asked for something else.
func (s *Schema) warnOf(set *schema.Set) {
	var shown []*schema.Error
	more, isFresh := 0, map[string]bool{}
	for _, fault := range set.Warnings() {
		_, isKnown := s.warned.LoadOrStore(fault.File, true)
		isFresh[fault.File] = isFresh[fault.File] || !isKnown
		if !isKnown && len(shown) < maxWarnings {
			shown = append(shown, fault)
		} else if isFresh[fault.File] {
			more++
		}
	}
	for i, fault := range shown {
		fault.Excerpt = ""
		text := fault.Error()
		if more > 0 && i == len(shown)-1 {
			text += fmt.Sprintf("\n  The schema has %d more such faults. `dynpb compile` shows them all.", more)
		}
		s.warn(text)
	}
}

// indented sets the further lines of an error under its first.
type indented struct{ error }

func (e indented) Error() string { return strings.ReplaceAll(e.error.Error(), "\n", "\n  ") }
func (e indented) Unwrap() error { return e.error }
