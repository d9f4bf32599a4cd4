// Package get runs the command's paths on messages, and prints what they match.
package get

import (
	"errors"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Path is a path as the command runs it: a missing element or key is no match.
type Path struct {
	strict, lenient *path.Program
}

// Compile checks a path against the type.
func Compile(typ *dynamic.Type, expr string, dialect path.Dialect) (*Path, error) {
	p, err := dialect.Compile(bridge.Table(typ), expr, nil)
	if err != nil {
		return nil, bridge.Error(err)
	}
	return &Path{strict: p, lenient: p.With(path.Hooks{Lenient: true})}, nil
}

// Result returns the type of what p matches, or nil if that varies, and whether
// it is a whole list or map.
func (p *Path) Result() (f *wire.Field, whole bool) { return p.strict.Result() }

// Watch returns p for one use, in which warn hears once of each kind of thing
// that ".." cannot see into, and of a filter that rests on a default.
// written, unless nil, is called if a write matches.
func (p *Path) Watch(warn func(console.Warning), written func()) *dynamic.Path {
	return bridge.Path(p.watch(warn, written))
}

func (p *Path) watch(warn func(console.Warning), written func()) *path.Program {
	if !p.strict.Eventful() && written == nil {
		return p.lenient
	}
	var unknown, unopened, keyed, defaulted bool
	return p.strict.With(path.Hooks{
		Lenient: true,
		Written: written,
		Unknown: func(at *tree.Trail) {
			if !unknown {
				warn(console.Warning{Format: `at %s: ".." does not look inside unknown fields, such as those here; a newer schema would name them`, Args: []any{at.String()}})
			}
			unknown = true
		},
		Unopened: func(at *tree.Trail, url string) {
			if !unopened {
				warn(console.Warning{Format: `at %s: ".." cannot look inside this Any, since the schema lacks %s`, Args: []any{at.String(), url}})
			}
			unopened = true
		},
		Defaulted: func(unset *tree.Trail) {
			if !defaulted {
				warn(feed.Defaulted(unset))
			}
			defaulted = true
		},
		Keyed: func(at *tree.Trail) {
			if !keyed {
				warn(console.Warning{Format: `at %s: ".." matches fields, and this is the key of a map; ..%s matches it`, Args: []any{at.String(), at.Step.String()}})
			}
			keyed = true
		},
	})
}

// Count returns the number of matches before any error. It is quicker than a
// Select, which keeps the way to each.
func (p *Path) Count(message *dynamic.Message, warn func(console.Warning)) (int64, error) {
	n, err := p.watch(warn, nil).Count(bridge.Tree(message))
	return int64(n), bridge.Error(err)
}

// Message returns a match that has to be a message, since only a message has what is needed.
func Message(match dynamic.Value, needed string) (*dynamic.Message, error) {
	if v := bridge.Value(&match); !v.IsMessage() {
		return nil, bridge.Error(errs.New(errs.ErrValue, "this is of type %s, and only a message has %s", v.TypeName(), needed))
	}
	return dynamic.As[*dynamic.Message](match)
}

// WhyNot says what is missing, if p names one place that the message lacks.
func (p *Path) WhyNot(from dynamic.MessageOrBuilder) error {
	if p.strict.Many() {
		return nil
	}
	if _, err := dynamic.Get[dynamic.Value](from, bridge.Path(p.strict)); errors.Is(err, dynamic.ErrNotFound) {
		return err
	}
	return nil
}
