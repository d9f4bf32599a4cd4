package schema

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/locate"
)

// A build turns located files into descriptors, all at once or as they are wanted.
type build struct {
	units    []*unit
	fetched  []*unit // the files that Set.Find has fetched since the load
	lenient  bool
	compiler *compiler // nil once every unit is done
	linker   *linker
	whole    *contents // nil until every unit is done
}

// contents is the result of a finished build.
type contents struct {
	files []protoreflect.FileDescriptor
	named []protoreflect.FileDescriptor
	units []*unit // one for each of files
}

func newBuild(files []*locate.File, lenient, comments bool) *build {
	b := &build{lenient: lenient, linker: newLinker()}
	units := map[*locate.File]*unit{}
	size := 0
	for i, file := range files {
		size += file.Size
		units[file] = &unit{File: file, order: i}
		b.units = append(b.units, units[file])
	}
	b.compiler = &compiler{session: sessionFor(size), lenient: lenient, comments: comments}
	for _, u := range b.units {
		for _, imp := range u.Imports {
			u.imports = append(u.imports, edge{imp, units[imp.File]})
		}
	}
	for _, u := range b.units {
		b.schedule(u, nil)
	}
	return b
}

// schedule sets the wave of u and of its imports. chain is the path of importers that led to u.
// An import that leads back into the chain is a cycle, and is replaced by an error.
func (b *build) schedule(u *unit, chain []*unit) {
	if u.wave > 0 {
		return
	}
	chain, u.inChain = append(chain, u), true
	wave := 1
	for i := range u.imports {
		imp := &u.imports[i]
		if imp.to != nil && imp.to.inChain {
			var names []string
			for _, link := range chain[slices.Index(chain, imp.to):] {
				names = append(names, link.Name)
			}
			imp.Err = fmt.Errorf("%w: %s -> %s", errCycle, strings.Join(names, " -> "), imp.to.Name)
			imp.to = nil
		}
		if imp.to != nil {
			b.schedule(imp.to, chain)
			wave = max(wave, imp.to.wave+1)
		}
	}
	u.wave, u.inChain = wave, false
}

var errCycle = errors.New("the imports form a cycle")

// finishWithin is finish, but returns as soon as ctx ends. The compiler cannot be
// interrupted, so it still completes the files that it has begun.
func (b *build) finishWithin(ctx context.Context) error {
	done := make(chan error, 1)
	go func() { done <- b.finish(ctx) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// finish compiles all that is left, and then drops what only compiling needs.
func (b *build) finish(ctx context.Context) error {
	if b.whole != nil {
		return nil
	}
	if err := b.run(ctx, b.units); err != nil {
		return err
	}
	b.compiler.release()
	b.whole, b.compiler = b.contents(), nil
	for _, u := range b.units {
		u.syntax = syntax{}
		u.Release()
	}
	return nil
}

// run compiles the wanted units and their imports. It compiles each wave in parallel
// and links it in order, so that the result does not depend on timing.
func (b *build) run(ctx context.Context, wanted []*unit) error {
	units := begin(nil, wanted...)
	// Of several copies of a file the first is kept, which should have the plainest name.
	slices.SortFunc(units, func(a, b *unit) int { return cmp.Or(a.wave-b.wave, len(a.Name)-len(b.Name), a.order-b.order) })
	if err := forEach(ctx, units, b.parse); err != nil {
		return err
	}
	count := importCount{imported: map[protoreflect.FileDescriptor]*importedFile{}}
	for len(units) > 0 {
		size, _ := slices.BinarySearchFunc(units, units[0].wave+1, func(u *unit, wave int) int { return u.wave - wave })
		if excess := count.add(units[:size]); excess != nil {
			for _, u := range units {
				u.errs = append(u.errs, excess)
			}
			break
		}
		if err := forEach(ctx, units[:size], b.describe); err != nil {
			return err
		}
		for _, u := range units[:size] {
			if u.proto != nil {
				u.guard(func() { b.linker.link(u) })
			}
			u.guard(func() { u.blameImports(b.lenient) })
		}
		units = units[size:]
	}
	return ctx.Err()
}

// runNow and finishNow serve the methods of a lazy Set, which have no context. Nothing but a
// context makes run or finish fail, since each unit keeps its own faults.
func (b *build) runNow(wanted ...*unit) { _ = b.run(context.Background(), wanted) }
func (b *build) finishNow()             { _ = b.finish(context.Background()) }

// begin marks the units and their imports as begun, and appends those that were not.
func begin(list []*unit, units ...*unit) []*unit {
	for _, u := range units {
		if u == nil || u.begun {
			continue
		}
		u.begun, list = true, append(list, u)
		for _, imp := range u.imports {
			list = begin(list, imp.to)
		}
	}
	return list
}

func forEach(ctx context.Context, units []*unit, step func(*unit)) error {
	if len(units) == 1 && ctx.Err() == nil { // this saves growing the stack of a new goroutine
		units[0].guard(func() { step(units[0]) })
		return ctx.Err()
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, u := range units {
		group.Go(func() error {
			if ctx.Err() == nil {
				u.guard(func() { step(u) })
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

func (b *build) parse(u *unit) {
	u.Open()
	switch {
	case u.Err != nil:
		u.fail(u.Err)
	case u.Source == nil || u.Name == locate.DescriptorProto: // nothing to compile
	case u.Source.Err != nil:
		u.errs = append(u.errs, u.errorAt(u.Source.ErrOffset, u.Source.Err))
	default:
		b.compiler.parse(u)
	}
}

// describe gives u its descriptor proto, unless it has errors.
func (b *build) describe(u *unit) {
	if len(u.errs) > 0 {
		return
	}
	u.present = map[string]*unit{}
	for _, imp := range u.imports {
		if to := imp.target(); to != nil {
			u.present[imp.Name] = to
			u.partial = u.partial || to.partial
		} else if !slices.Contains(u.Descriptor.GetOptionDependency(), imp.Name) {
			// A set may lack an option import, since its options are encoded already.
			u.absent = append(u.absent, imp)
			u.partial = true
		}
	}
	switch {
	case slices.ContainsFunc(u.absent, func(imp edge) bool { return errors.Is(imp.Err, errCycle) }):
	case u.Name == locate.DescriptorProto:
		u.proto = protodesc.ToFileDescriptorProto(descriptorpb.File_google_protobuf_descriptor_proto)
	case u.Source != nil && u.wave > maxImportDepth+1:
		if len(u.absent) == 0 { // otherwise the import is blamed
			u.fail(errImportDepth)
		}
	case u.Source != nil:
		b.compiler.compile(u)
	default:
		u.proto = u.renamed()
	}
}

// contents lists the linked files, each after its imports.
func (b *build) contents() *contents {
	all := new(contents)
	added, named := map[*unit]bool{}, map[*unit]bool{}
	var add func(*unit)
	add = func(u *unit) {
		if u == nil || added[u] {
			return
		}
		added[u] = true
		for _, imp := range u.imports {
			add(imp.target())
		}
		all.files, all.units = append(all.files, u.linked), append(all.units, u)
	}
	for _, u := range b.units {
		if u.linked == nil {
			continue
		}
		add(u.canonical())
		if u.Named && !named[u.canonical()] {
			named[u.canonical()], all.named = true, append(all.named, u.linked)
		}
	}
	return all
}

// faults returns the errors and warnings of the units that are done.
func (b *build) faults() (faults []*Error) {
	for _, u := range slices.Concat(b.units, b.fetched) {
		faults = append(faults, u.errs...)
	}
	return withoutRepeats(faults)
}
