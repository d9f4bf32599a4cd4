package load

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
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
	warnings *warnings
	lazy     bool // some of its files may not be compiled yet
	// served is the server's part of Set, or nil. Only it knows the faults of its files.
	served *schema.Set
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
	o.checkImportPaths(warn)
	delayFirstGC()
	served, err := o.fetch(ctx)
	if err != nil {
		return nil, indented{fmt.Errorf("%s: %w", o.Reflect, err)}
	}
	reg, err := registry.New(ctx, registry.SourceFunc(func(ctx context.Context) (*schema.Set, error) { return o.loadSet(ctx, served) }))
	if err != nil {
		return nil, indented{err}
	}
	s := newSchema(reg, warn)
	s.lazy, s.served = o.isLazy(), served
	if o.Type != "" && (s.Set.WhyMissing(o.Type) != nil || served.WhyMissing(o.Type) != nil) {
		if _, err := s.Type(o.Type); err != nil {
			return nil, err
		}
	}
	s.warnings.report(served)
	s.warnings.report(s.Set)
	return s, nil
}

func newSchema(reg *registry.Registry, warn func(string)) *Schema {
	return &Schema{Resolver: reg.Resolver(), Set: reg.Schema(), registry: reg, warnings: &warnings{warn: warn}}
}

// checkImportPaths warns of an -I that leads nowhere, whether it is a folder, PREFIX=FOLDER or a list of those.
func (o *Options) checkImportPaths(warn func(string)) {
	isDir := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.IsDir()
	}
	for _, list := range o.ImportPaths {
		if isDir(list) {
			continue
		}
		for _, dir := range filepath.SplitList(list) {
			_, mapped, _ := strings.Cut(dir, "=")
			if _, err := os.Stat(mapped); dir != "" && !isDir(dir) && err != nil {
				warn(fmt.Sprintf("the import path %s is not a folder", dir))
			}
		}
	}
}

func (o *Options) loadSet(ctx context.Context, served *schema.Set) (*schema.Set, error) {
	loader := &schema.Loader{
		Paths: o.paths(), ImportPaths: o.ImportPaths, Stdin: o.Stdin,
		FetchImport: commonImport, FetchSymbol: servedOrCommon(nil),
		Lenient: !o.Strict, Lazy: o.isLazy(), DiscardComments: !o.Comments,
	}
	if served != nil {
		if len(loader.Paths) == 0 {
			return served, nil
		}
		loader.Descriptors, loader.FetchSymbol = served.Descriptors(), servedOrCommon(served)
	}
	return loader.Load(ctx)
}

// Type returns the type with a name or a unique ending.
func (s *Schema) Type(name string) (*dynamic.Type, error) {
	if name == "" {
		return nil, fmt.Errorf("say which message type with -t\n  %s", s.choices())
	}
	typ, err := s.registry.Type(name)
	if errors.Is(err, dynamic.ErrName) {
		if causes := s.served.WhyMissing(name); causes != nil {
			err = fmt.Errorf("the file that defines %s did not load:\n%w", name, causes)
		}
	}
	if _, broken := errors.AsType[*schema.Error](err); broken {
		return nil, indented{err}
	}
	if errors.Is(err, dynamic.ErrName) && s.isSmall() {
		s.Set.Files() // a file may be too broken to show that it has the type, so its fault is worth knowing
	}
	s.warnings.report(s.Set)
	if s.served != nil && LacksType(err) {
		return nil, fmt.Errorf("%w\n  %s", console.Explained(err), FullNameAdvice)
	}
	return typ, err
}

// FullNameAdvice goes with an error that LacksType, if the schema is a server's.
const FullNameAdvice = "A server can be asked only by full name, so give that for a type that no service imports."

// LacksType reports whether err is about the name of a message type that the schema lacks, for no known reason.
func LacksType(err error) bool { return err != nil && noType.MatchString(err.Error()) }

var noType = regexp.MustCompile(`has no message type "[^"]*"($|[^:])`)

// isSmall reports whether all of the schema compiles in a moment.
func (s *Schema) isSmall() bool {
	const maxSymbols = 2000
	symbols := 0
	for range s.Set.Symbols() {
		symbols++
	}
	return symbols <= maxSymbols
}

// Files returns every file of the schema, which it compiles to the end. It warns of those of a server that it lacks.
func (s *Schema) Files() []protoreflect.FileDescriptor {
	files := s.Set.Files()
	s.warnings.report(s.Set)
	var lost []string
	for _, fault := range s.served.Warnings() {
		path := strings.TrimSuffix(strings.TrimPrefix(fault.File, "descriptors("), ")") // as a Loader shows its Descriptors
		if !slices.ContainsFunc(files, func(file protoreflect.FileDescriptor) bool { return file.Path() == path }) {
			lost = append(lost, path)
		}
	}
	if len(lost) > 0 {
		s.warnings.warn("the set leaves out the server's " + strings.Join(slices.Compact(lost), ", ") + ", which did not load\n  --strict makes that an error.")
	}
	return files
}

// Inputs returns the paths of the files that the schema was read from. A nil Schema has none.
func (s *Schema) Inputs() []string {
	if s == nil {
		return nil
	}
	return s.Set.Inputs()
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

// warnings tells of each fault of a schema once, as its files are compiled.
type warnings struct {
	warn func(string)
	told sync.Map // by file
}

func (w *warnings) report(set *schema.Set) {
	faults := set.Warnings()
	fresh := map[string]bool{}
	for _, fault := range faults {
		if _, told := w.told.LoadOrStore(fault.File, true); !told {
			fresh[fault.File] = true
		}
	}
	summarize(slices.DeleteFunc(faults, func(fault *schema.Error) bool { return !fresh[fault.File] }), w.warn)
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
