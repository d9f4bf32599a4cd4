package feed

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
)

// This file tells a misspelt name from one that only some versions of a registry's type have.
// The first value settles that, before anything is written: if its version lacks a name, the
// input is read ahead to one that has it.

// versions holds the schemas that are known to occur in a run's input.
type versions struct {
	files []string // the names of the inputs

	mu    sync.Mutex
	known []*dynamic.Resolver
	ahead iter.Seq[*dynamic.Type] // nil except while a feed is opened

	lacking sync.Map // *dynamic.Type → a path or a filter that has a name which the type lacks
}

// learnVersions tries --where and the command's paths on the feed's first value.
func (f *Feed) learnVersions() {
	r, v := f.reader, &f.reader.versions
	if r.Schema.Registry.URL == "" || f.typeOf == nil || r.Where == "" && f.prepare == nil {
		return
	}
	for first := range f.typesAhead {
		v.start(first, f.laterTypes)
		_ = r.checkAgainst(first, f.prepare) // the error comes when such a value is read
		v.start(first, nil)
		return
	}
}

func (v *versions) start(first *dynamic.Type, ahead iter.Seq[*dynamic.Type]) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.add(first)
	v.ahead = ahead
}

func (v *versions) add(typ *dynamic.Type) (isNew bool) {
	isNew = !slices.Contains(v.known, typ.Resolver())
	if isNew {
		v.known = append(v.known, typ.Resolver())
	}
	return isNew
}

// typesAhead yields the types of as many values as can be held, without using those up.
func (f *Feed) typesAhead(yield func(*dynamic.Type) bool) {
	const maxHeld, recordCost = 64 << 20, 256
	held := 0
	for rec := range f.Ahead {
		held += len(rec.Data) + recordCost
		if f.otherType == nil || f.otherType(rec) == "" {
			if typ, err := f.typeOf(rec); err != nil || !yield(typ) {
				return
			}
		}
		if held > maxHeld {
			return
		}
	}
}

// laterTypes is typesAhead for a pipe. It reads the run's files a second time, and so to their end.
func (f *Feed) laterTypes(yield func(*dynamic.Type) bool) {
	r := f.reader
	if f.Live || f.Path == "" {
		r.Console.Notef("%s: reading ahead for a version of the type that has every name given", f.Name)
		for typ := range f.typesAhead {
			if !yield(typ) {
				return
			}
		}
	}
	for _, name := range slices.Compact(append([]string{f.Path}, r.versions.files...)) {
		if name != input.Stdin && input.IsFile(name) && !f.typesInFile(name, yield) {
			return
		}
	}
}

// typesInFile yields the types that a file's headers name, up to any error, and reports whether yield wants more.
func (f *Feed) typesInFile(name string, yield func(*dynamic.Type) bool) (more bool) {
	src, err := input.Open(f.reader.Console, name, f.reader.Input)
	if err != nil {
		return true
	}
	defer src.Close() //nolint:errcheck // the file is read again, and its errors are reported then
	more = true
	_ = input.Guard(func() error { // as above
		for rec, _ := src.Next(); rec != nil && more; rec, _ = src.Next() {
			if rec.Kind != input.Message || rec.Data == nil || f.otherType != nil && f.otherType(rec) != "" {
				continue
			}
			if typ, err := f.typeOf(rec); err == nil {
				more = yield(typ)
			}
		}
		return nil
	}, src)
	return more
}

// fits reports whether compile succeeds for some version of typ.
func (v *versions) fits(typ *dynamic.Type, compile func(*dynamic.Type) error) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	fitsIn := func(schema *dynamic.Resolver) bool {
		version, err := schema.Type("." + typ.String())
		return err == nil && compile(version) == nil
	}
	if slices.ContainsFunc(v.known, fitsIn) {
		return true
	}
	if v.ahead != nil {
		for later := range v.ahead {
			if v.add(later) && fitsIn(later.Resolver()) {
				return true
			}
		}
	}
	return false
}

// VersionLacks reports whether err, of compiling a path for typ, only means that this version
// of the type lacks a name that another has. Such values are no match.
func (r *Reader) VersionLacks(typ *dynamic.Type, expr string, err error) bool {
	return r.versionLacks(typ, expr, err, func(version *dynamic.Type) error {
		_, err := version.Path(expr, dynamic.Hex(r.Hex...))
		return err
	})
}

func (r *Reader) versionLacks(typ *dynamic.Type, expr string, err error, compile func(*dynamic.Type) error) bool {
	v := &r.versions
	if r.Schema.Registry.URL == "" || !errors.Is(err, dynamic.ErrName) || mayStillMatch(typ, expr) || !v.fits(typ, compile) {
		return false
	}
	v.lacking.Store(typ, expr)
	return true
}

// checkVersion refuses a value that would be no match for want of a name, but has unknown
// fields. One of those may be the very field, from a producer that is ahead of its schema's id.
func (f *Feed) checkVersion(it Item) error {
	r, typ := f.reader, it.Message.Type()
	if r.Schema.Registry.URL == "" || r.DiscardUnknown || r.KeepUnknown {
		return nil
	}
	_ = r.checkAgainst(typ, f.prepare) // this finds what the type lacks; the error comes with the work on the value
	expr, lacks := r.versions.lacking.Load(typ)
	if !lacks {
		return nil
	}
	for problem := range inspect.Check(it.Message) {
		if errors.Is(problem, dynamic.ErrUnknownField) {
			e := it.Fail(fmt.Errorf("%v of schema %s lacks a name in %s, and the value has an unknown field that may be it", typ, it.SchemaName(), expr))
			e.Advice = "--discard-unknown drops such fields, and --keep-unknown lets them pass unread."
			return e
		}
	}
	return nil
}

// mayStillMatch reports whether expr can match without a name that typ lacks:
// by an alternative, by a negation, or inside an Any, whose payload has a schema of its own.
func mayStillMatch(typ *dynamic.Type, expr string) bool {
	if strings.Contains(expr, "||") || strings.Contains(expr, "!") {
		return true
	}
	if !strings.Contains(expr, "..") || typ.Descriptor().Fields().Len() == 0 {
		return false
	}
	all, _ := typ.Path("..*") // it fits any field
	return slices.ContainsFunc(all.Defaults(), func(v dynamic.Value) bool {
		field := v.Descriptor()
		if field != nil && field.IsMap() {
			field = field.MapValue()
		}
		return field != nil && field.Message() != nil && field.Message().FullName() == "google.protobuf.Any"
	})
}
