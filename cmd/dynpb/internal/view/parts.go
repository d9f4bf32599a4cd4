package view

import (
	"cmp"
	"sync/atomic"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic"
)

// parts finds what --at names in each record.
type parts struct {
	reader *feed.Reader
	expr   string
	paths  feed.PerType[*feed.Path]
	found  atomic.Bool
	// isWhole is set once expr has proved to be a whole list or map.
	isWhole atomic.Bool
}

// newParts takes "" for the whole record.
func newParts(r *feed.Reader, expr string) *parts {
	p := &parts{reader: r, expr: expr}
	p.paths = feed.OncePerType(p.compile)
	return p
}

// compile lets a whole list or map stand for its elements.
func (p *parts) compile(typ *dynamic.Type) (*feed.Path, error) {
	path, err := p.reader.Compile(typ, cmp.Or(p.expr, "."))
	if err == nil && path.Prototype.IsWhole() {
		p.isWhole.Store(true)
		path, err = p.reader.Compile(typ, p.path())
	}
	return path, p.reader.InPath(typ, "--at ", p.expr, err)
}

// path returns the path that matches the parts.
func (p *parts) path() string {
	if p.isWhole.Load() {
		return p.expr + "[*]"
	}
	return p.expr
}

// in calls visit for each part of a record.
func (p *parts) in(record *dynamic.Message, visit func(dynamic.Match) error) error {
	path, err := p.paths(record.Type())
	if err != nil {
		return err
	}
	for match, err := range record.Select(path.Path) {
		if err != nil {
			return err
		}
		p.found.Store(true)
		if err := visit(match); err != nil {
			return err
		}
	}
	return nil
}

// noneFound says so and returns console.ErrNo if no record has been chosen, or none has had a part.
func (p *parts) noneFound() error {
	if err := p.reader.NoneChosen(); err != nil || p.found.Load() || p.expr == "" {
		return err
	}
	p.reader.Console.Notef("--at %s matches nothing", p.expr)
	return console.ErrNo
}
