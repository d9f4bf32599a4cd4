package view

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/strs"
)

// stat counts changes by field. The zero stat is empty.
type stat struct{ byPath map[string]*counts }

type counts struct {
	Path    string `json:"path"`
	Changed int64  `json:"changed"`
	Added   int64  `json:"added"`
	Removed int64  `json:"removed"`
}

func (s *stat) add(change inspect.Change) {
	path := change.Field()
	if s.byPath == nil {
		s.byPath = map[string]*counts{}
	}
	if s.byPath[path] == nil {
		s.byPath[path] = &counts{Path: path}
	}
	switch c := s.byPath[path]; change.Kind {
	case inspect.Added:
		c.Added++
	case inspect.Removed:
		c.Removed++
	default:
		c.Changed++
	}
}

// print lists the fields, those with the most changes first.
func (s *stat) print(out io.Writer, json bool, colour console.Colour) (err error) {
	all := slices.SortedFunc(maps.Values(s.byPath), func(a, b *counts) int {
		return cmp.Or(cmp.Compare(b.Changed+b.Added+b.Removed, a.Changed+a.Added+a.Removed), cmp.Compare(a.Path, b.Path))
	})
	cell := func(style console.Style, n int64) string {
		if n == 0 {
			return fmt.Sprintf("%9s", "")
		}
		return colour.Paint(style, fmt.Sprintf("%9s", strs.Number(n)))
	}
	if !json && len(all) > 0 {
		fmt.Fprintln(out, colour.Paint(console.Faint, fmt.Sprintf("%9s %9s %9s  path", "changed", "added", "removed")))
	}
	for _, c := range all {
		if json {
			err = cmp.Or(err, writeJSON(out, c))
		} else {
			fmt.Fprintf(out, "%s %s %s  %s\n", cell(console.Yellow, c.Changed), cell(console.Green, c.Added), cell(console.Red, c.Removed), c.Path)
		}
	}
	return err
}
