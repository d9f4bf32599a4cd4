package schema

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/locate"
)

// A build turns located files into a Set.
type build struct {
	units    []*unit
	waves    [][]*unit // the units of a wave import only from earlier waves
	lenient  bool
	compiler *compiler
	linker   *linker
}

func newBuild(files []*locate.File, lenient, comments bool) *build {
	b := &build{lenient: lenient, compiler: newCompiler(comments), linker: newLinker()}
	units := map[*locate.File]*unit{}
	for _, file := range files {
		units[file] = &unit{File: file}
		b.units = append(b.units, units[file])
	}
	for _, u := range b.units {
		for _, imp := range u.Imports {
			u.imports = append(u.imports, edge{imp, units[imp.File]})
		}
	}
	for _, u := range b.units {
		b.schedule(u, nil)
	}
	for _, wave := range b.waves {
		// Of several copies of a file the first is kept, which should have the plainest name.
		slices.SortStableFunc(wave, func(a, b *unit) int { return len(a.Name) - len(b.Name) })
	}
	return b
}

// schedule gives u its wave. It cuts an import that leads back into the chain
// of importers.
func (b *build) schedule(u *unit, chain []*unit) {
	if u.wave > 0 {
		return
	}
	chain = append(chain, u)
	wave := 1
	for i := range u.imports {
		imp := &u.imports[i]
		if start := slices.Index(chain, imp.to); start >= 0 {
			var names []string
			for _, link := range chain[start:] {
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
	u.wave = wave
	if wave > len(b.waves) {
		b.waves = append(b.waves, nil)
	}
	b.waves[wave-1] = append(b.waves[wave-1], u)
}

var errCycle = errors.New("the imports form a cycle")

// run returns as soon as ctx ends. The compiler cannot be interrupted, so it
// then finishes the files in hand, for nobody.
func (b *build) run(ctx context.Context) error {
	done := make(chan error, 1)
	go func() { done <- b.runWaves(ctx) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// runWaves compiles each wave in parallel and links it in order, so that the
// result does not depend on timing.
func (b *build) runWaves(ctx context.Context) error {
	if err := forEach(ctx, b.units, b.parse); err != nil {
		return err
	}
	for _, wave := range b.waves {
		if err := forEach(ctx, wave, b.describe); err != nil {
			return err
		}
		for _, u := range wave {
			if u.proto != nil {
				u.guard(func() { b.linker.link(u) })
			}
			u.guard(func() { u.blameImports(b.lenient) })
		}
	}
	return ctx.Err()
}

func forEach(ctx context.Context, units []*unit, step func(*unit)) error {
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
	case u.Source != nil:
		b.compiler.compile(u)
	default:
		u.proto = u.renamed()
	}
}

// result returns the Set, or else the errors that stand in its way.
func (b *build) result() (*Set, []*Error) {
	set := new(Set)
	added, skips := map[*unit]bool{}, map[*unit]*skipped{}
	var add func(*unit)
	add = func(u *unit) {
		if u == nil || added[u] {
			return
		}
		added[u] = true
		for _, imp := range u.imports {
			add(imp.target())
		}
		set.files, set.protos = append(set.files, u.linked), append(set.protos, u.proto)
	}
	for _, u := range b.units {
		set.warnings = append(set.warnings, u.errs...)
		if u.linked == nil {
			set.skipped = append(set.skipped, u.asSkipped(skips))
			continue
		}
		add(u.standIn())
		if u.Named && !slices.Contains(set.named, u.linked) {
			set.named = append(set.named, u.linked)
		}
	}
	if len(set.warnings) > 0 && (!b.lenient || len(set.named) == 0) {
		return nil, rootCauses(set.warnings)
	}
	return set, nil
}

// asSkipped returns the one record of a unit that failed, which it keeps in made.
func (u *unit) asSkipped(made map[*unit]*skipped) *skipped {
	if made[u] == nil {
		made[u] = &skipped{messages: u.messages(), errs: u.errs}
		for _, imp := range u.absent {
			if imp.to != nil {
				made[u].imports = append(made[u].imports, imp.to.asSkipped(made))
			}
		}
	}
	return made[u]
}
