package registry

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/schema"
)

// Reload asks the source again, and swaps in its schema atomically. If the source fails or
// its schema has not changed, the registry keeps the very same types as before.
//
// If a file has become empty or broken, Reload keeps the old schema and returns an error,
// even if the source is lenient or lazy. See [schema.Set.DamageSince].
func (r *Registry) Reload(ctx context.Context) (changed bool, err error) {
	if err := r.ready(ctx); err != nil {
		return false, err
	}
	select {
	case r.reloading <- struct{}{}:
		defer func() { <-r.reloading }()
	case <-ctx.Done():
		return false, ctx.Err()
	}

	set, err := r.source.Load(ctx)
	switch {
	case err != nil:
		return false, err
	case set == nil:
		return false, errors.New("the source gave neither a schema nor an error")
	case set == r.seen:
		return false, nil
	}
	if err := set.DamageSince(r.seen); err != nil {
		return false, err
	}
	resolver, err := r.withOptions(newResolver(set))
	if err != nil {
		return false, err
	}
	r.seen = set
	if v := r.current.Load(); v != nil && !r.isLazy() && alike(v.set, set) {
		return false, nil
	}
	r.current.Store(&version{set: set, resolver: resolver})
	return true, nil
}

// isLazy reports whether the source's sets would have to be compiled to be compared.
// A Loader needs no comparison, since it returns the same Set until a file changes.
func (r *Registry) isLazy() bool {
	loader, ok := r.source.(*schema.Loader)
	return ok && loader.Lazy
}

func alike(a, b *schema.Set) bool {
	return proto.Equal(a.Descriptors(), b.Descriptors()) &&
		slices.EqualFunc(a.Warnings(), b.Warnings(), func(a, b *schema.Error) bool { return a.Error() == b.Error() })
}

// Watch calls [Registry.Reload] at every interval until ctx ends, and returns
// ctx's error. It blocks, so it usually has a goroutine of its own.
//
// report, unless nil, is called with an error when reloading starts to fail or fails in a
// new way. It is called with nil when the schema has changed or the failure is over.
func (r *Registry) Watch(ctx context.Context, interval time.Duration, report func(error)) error {
	if err := r.ready(ctx); err != nil {
		return err
	}
	if interval <= 0 {
		return fmt.Errorf("the interval between reloads must be positive, not %v", interval)
	}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	last := fmt.Sprint(nil)
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return ctx.Err()
		}
		changed, err := r.Reload(ctx)
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		state := fmt.Sprint(err)
		if report != nil && (changed || state != last) {
			report(err)
		}
		last = state
	}
}

func (r *Registry) ready(ctx context.Context) error {
	switch {
	case r == nil || r.source == nil:
		return errUnmade
	case ctx == nil:
		return errors.New("loading a schema needs a context, not nil")
	}
	return ctx.Err()
}
