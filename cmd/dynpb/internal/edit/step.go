// Package edit holds the edits of the command line, and applies them to messages.
package edit

import (
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/get"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/coerce"
	"github.com/dynpb/dynpb/internal/encoding/parse"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/strs"
)

// verb is a kind of edit, named as its flag is.
type verb string

// The kinds of edit.
const (
	verbSet     verb = "set"
	verbSetFile verb = "set-file"
	verbAdd     verb = "add"
	verbClear   verb = "clear"
	verbMerge   verb = "merge"
)

// edit is one flag and its argument.
type edit struct {
	verb verb
	arg  string
}

// String gives the edit as it was typed, shortened if its value is long.
func (e edit) String() string { return "--" + string(e.verb) + " " + strs.Shorten(e.arg, 100) }

// step is an edit made ready for one type. It is safe for concurrent use.
type step struct {
	edit
	path *get.Path
	// value is what a builder's method takes.
	value any
}

// compileEdit checks the edit's path against typ, and reads the file that it names.
func (s *Script) compileEdit(e edit, typ *dynamic.Type) (out *step, err error) {
	r := s.reader
	out = &step{edit: e}
	expr, literal := e.arg, ""
	switch e.verb {
	case verbMerge:
		out.value, err = r.Message(e.arg, typ, s.output.Name, s.output.InPlace)
		return out, err
	case verbSet, verbSetFile, verbAdd:
		if expr, literal, err = path.Split(e.arg); err != nil {
			return nil, bridge.Error(err)
		}
	}
	if out.path, err = get.Compile(typ, expr, r.Dialect()); err != nil || e.verb == verbClear {
		return out, err
	}
	f, whole := out.path.Result()
	switch {
	case e.verb == verbSetFile && f != nil && !whole && f.Message != nil:
		out.value, err = r.Message(literal, bridge.Type(f.Message), s.output.Name, s.output.InPlace)
	case e.verb == verbSetFile:
		var content []byte
		content, err = r.Bytes(literal)
		out.value = coerce.Raw(content)
	default:
		out.value = coerce.Literal{Text: literal, ReadOptions: parse.Options{DiscardUnknown: r.DiscardUnknown, Hex: r.Hex}}
		elements, _ := parse.Elements(literal)
		for _, text := range append(elements, literal) {
			if f != nil {
				r.CheckBytes(f, strings.Trim(text, `"`))
			}
		}
	}
	return out, err
}

// applyTo makes the edit in b, and reports whether it matched any place.
func (s *step) applyTo(b *dynamic.Builder, warn func(console.Warning)) (matched bool, err error) {
	if s.verb == verbMerge {
		return true, b.MergeFrom(s.value).Err()
	}
	p := s.path.Watch(warn, func() { matched = true })
	switch s.verb {
	case verbClear:
		b.ClearField(p)
	case verbAdd:
		b.AddRepeatedField(p, s.value)
	default:
		b.SetField(p, s.value)
	}
	return matched, b.Err()
}
