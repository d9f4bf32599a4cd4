package feed

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/spool"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/errs"
)

// This file tells a misspelt name from one that only some versions of a registry's type have.
// A value whose version lacks a name is no match. Until a version has come that has the name,
// the output is held back, and if none comes the name is an error.

// maxWait is how much of a pipe may pass while a name is in doubt.
const maxWait = 64 << 20

// versions holds what the versions so far have shown of the names in paths and filters.
type versions struct {
	mu sync.Mutex
	// found has the names that some version has, and lacks those that each version lacks.
	found map[name]bool
	lacks map[*dynamic.Resolver][]lack
	// doubts are the lacks of the values so far that no version has made good.
	doubts  []lack
	inDoubt atomic.Bool
	waited  int

	held spool.Spool // used only by the goroutine that writes the output
}

// name is a path or a filter, and the full name of the type that it starts at.
type name struct{ typ, expr string }

type lack struct {
	name
	err error
	// placed is whether err says which value it is about.
	placed bool
}

func (r *Reader) hasVersions() bool {
	return r.Schema.Registry.URL != "" && r.Input.Framing.Value == record.Confluent
}

// VersionLacks takes the outcome of compiling a path for typ, and reports whether err may only
// mean that this version of the type lacks a name. Values of the version are then no match.
func (r *Reader) VersionLacks(typ *dynamic.Type, expr string, err error) bool {
	if !r.hasVersions() {
		return false
	}
	if err != nil && (!errors.Is(err, dynamic.ErrName) || mayStillMatch(typ, expr)) {
		return false
	}
	v, l := &r.versions, lack{name: name{typ.String(), expr}, err: err}
	v.mu.Lock()
	defer v.mu.Unlock()
	if err == nil {
		v.found[l.name] = true
	} else {
		v.lacks[typ.Resolver()] = append(v.lacks[typ.Resolver()], l)
	}
	v.review(l)
	return err != nil
}

// review brings the doubts up to date for a name. The mutex is locked.
func (v *versions) review(l lack) {
	switch i := slices.IndexFunc(v.doubts, func(doubt lack) bool { return doubt.name == l.name }); {
	case v.found[l.name] && i >= 0:
		v.doubts = slices.Delete(v.doubts, i, i+1)
	case v.found[l.name]:
	case i < 0:
		v.doubts = append(v.doubts, l)
	case !v.doubts[i].placed:
		v.doubts[i] = l
	}
	v.inDoubt.Store(len(v.doubts) > 0)
}

// checkVersion notes what a value's version lacks. It refuses a value that would be no match
// for that, but has unknown fields. One of those may be the very field, from a producer that
// is ahead of its schema's id.
func (f *Feed) checkVersion(it Item) error {
	r, typ := f.reader, it.Message.Type()
	_ = r.checkAgainst(typ, f.prepare) // this finds what the type lacks; any error comes with the work on the value
	expr, err := f.noteLacks(it)
	if expr == "" || err != nil || r.DiscardUnknown || r.KeepUnknown {
		return err
	}
	for problem := range inspect.Check(it.Message) {
		if errors.Is(problem, dynamic.ErrUnknownField) {
			e := it.Fail(errs.New(errs.ErrUnknownField, "%v of schema %s lacks a name in %s, and the value has an unknown field that may be it", typ, it.SchemaName(), expr))
			e.Advice = "--discard-unknown drops such fields, and --keep-unknown lets them pass unread."
			return e
		}
	}
	return nil
}

// noteLacks returns a path with a name that the item's version lacks, or "". It fails if a pipe
// has left a name in doubt for too long.
func (f *Feed) noteLacks(it Item) (expr string, _ error) {
	v := &f.reader.versions
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, l := range v.lacks[it.Message.Type().Resolver()] {
		if expr = l.expr; !v.found[l.name] {
			l.err, l.placed = inValue(l.err, it), true
			v.review(l)
		}
	}
	if !f.Live || len(v.doubts) == 0 {
		return expr, nil
	}
	if v.waited == 0 {
		f.reader.Console.Notef("%s: holding the output back until a version of the type has every name given", f.Name)
	}
	const recordCost = 256
	if v.waited += len(it.Data) + recordCost; v.waited > maxWait {
		return expr, v.doubts[0].err
	}
	return expr, nil
}

// inValue says which value, of those that have types of their own, a fault in a path is about.
func inValue(err error, it Item) error {
	return fmt.Errorf("%w\n  This is in %v, which has the type %v of schema %s.", err, it.Record, it.Message.Type(), it.SchemaName()) //nolint:staticcheck,revive // advice is a sentence
}

// settle ends the wait. It drops what is held, and returns the error of a name that no version had.
func (v *versions) settle() (err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.doubts) > 0 {
		err = v.doubts[0].err
	}
	v.doubts = nil
	v.inDoubt.Store(false)
	v.held.Reset()
	return err
}

// HoldsBack reports whether the output of Each is being held back for a name that is in doubt.
func (r *Reader) HoldsBack() bool { return r.versions.inDoubt.Load() }

// gate holds back what is written while a name is in doubt.
type gate struct {
	Output
	versions *versions
}

func (g gate) Write(p []byte) (int, error) {
	held := &g.versions.held
	if g.versions.inDoubt.Load() {
		return held.Write(p)
	}
	if !held.IsEmpty() {
		defer held.Reset()
		if _, err := io.Copy(g.Output, held.Reader()); err != nil {
			return 0, err
		}
	}
	return g.Output.Write(p)
}

// Flush also lets out what is held, if it need be no longer.
func (g gate) Flush() error {
	_, err := g.Write(nil)
	return cmp.Or(err, g.Output.Flush())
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
