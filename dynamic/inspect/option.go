package inspect

import (
	"slices"

	"github.com/dynpb/dynpb/internal/inspect/diff"
)

// Option changes what [Diff] or [Show] does. Show takes only [Full]. The zero
// Option is ignored.
type Option struct {
	full bool
	rule func(*diff.Rules) error
}

// Full makes [Show], and [Change.String] after [Diff], write everything: nothing is
// shortened or masked.
func Full() Option { return Option{full: true} }

// Key makes [Diff] match the elements of the lists at a path by their value at
// another path, and not by their order: Key("graph.node", "name"). The key "."
// is the element itself. Elements that share a key are matched in order.
func Key(list, key string) Option {
	return Option{rule: func(r *diff.Rules) error { return r.Key(list, key) }}
}

// Ignore makes [Diff] leave out what the path matches in either message. Bytes
// that the path opens with as( ) are compared as that type.
func Ignore(path string) Option {
	return Option{rule: func(r *diff.Rules) error { return r.Ignore(path) }}
}

// Tolerance makes [Diff] take two floats or doubles for the same if they are at
// most this far apart. It does not look into bytes.
func Tolerance(distance float64) Option {
	return Option{rule: func(r *diff.Rules) error { return r.Tolerate(distance) }}
}

func isFull(options []Option) bool {
	return slices.ContainsFunc(options, func(o Option) bool { return o.full })
}
