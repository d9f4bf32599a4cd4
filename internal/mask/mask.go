// Package mask parses and applies field masks, as AIP-134, AIP-157 and AIP-161 define them. A mask comes from a
// client, so it has its own parser, and accepts none of the filters or searches of the path language.
package mask

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// node is one place in the tree of a mask's paths: a message, a list, a map or a single value.
type node struct {
	// whole is set if a path ends here.
	whole bool
	// below has the children. The key is a field's number, in Bits, or a map's key.
	below map[wire.Key]*node
	// every is the child for a *, or nil.
	every *node
}

// Mask is the set of nodes that apply to one place. There can be several: with the paths "m.k.a" and "m.*.b", two
// nodes apply to the entry k.
type Mask []*node

// maxNames bounds the names in all the paths of a mask, each of which takes memory.
const maxNames = 10_000

// Parse checks the paths of a mask against the type t. No paths give a nil Mask.
func Parse(t *wire.Table, paths []string) (Mask, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	names := 0
	for _, path := range paths {
		names += 1 + strings.Count(path, ".")
	}
	if names > maxNames {
		return nil, errs.New(errs.ErrLimit, "the mask has %s names, and the limit is %s", strs.Number(names), strs.Number(maxNames))
	}
	root := new(node)
	for _, path := range paths {
		if err := root.add(t, path); err != nil {
			// With a column, the error's path is the text that could not be compiled.
			err.MoveTo(errs.Name(path, nil))
			err.Column = 1 + len([]rune(path[:err.Column]))
			return nil, err
		}
	}
	return Mask{root}, nil
}

// add adds one path. An error's Column is the offset of the segment at fault.
func (n *node) add(t *wire.Table, path string) *errs.Error {
	f, whole := t.Self, false
	for rest, more := path, true; more; {
		at := len(path) - len(rest)
		var (
			s   segment
			err *errs.Error
		)
		s, rest, more, err = cutSegment(rest)
		if err == nil {
			n, f, whole, err = n.step(f, whole, s, more)
		}
		if err != nil {
			err.Column = at
			return err
		}
	}
	n.whole = true
	return nil
}

// step follows one segment from a value of f, or with whole set from the whole list or map f. more says that
// further segments follow. It returns the next node, with the f and the whole for it.
func (n *node) step(f *wire.Field, whole bool, s segment, more bool) (*node, *wire.Field, bool, *errs.Error) {
	switch {
	case s.isWildcard() && !more && (whole || f.Message != nil):
		return n, f, whole, nil
	case s.isWildcard() && whole:
		if n.every == nil {
			n.every = new(node)
		}
		return n.every, f.Element(), false, nil
	case whole && f.IsList():
		return nil, nil, false, errs.New(errs.ErrPath, "%s is a list, and a mask cannot name one of its elements. Write %[1]s, or %[1]s.*.field", f.Name)
	case whole:
		key, err := parseKey(f, s.text)
		return n.child(key), f.Value, false, err
	case f.Message == nil:
		return nil, nil, false, errs.New(errs.ErrPath, "a value of type %s has no fields", f.TypeName())
	}
	field, err := f.Message.Lookup(s.text)
	if err != nil {
		return nil, nil, false, err
	}
	return n.child(fieldKey(field)), field, field.Repeated, nil
}

func (n *node) child(key wire.Key) *node {
	if n.below == nil {
		n.below = map[wire.Key]*node{}
	}
	if n.below[key] == nil {
		n.below[key] = new(node)
	}
	return n.below[key]
}

func fieldKey(f *wire.Field) wire.Key { return wire.Key{Bits: uint64(f.Number)} }

// segment is what stands between two dots.
type segment struct {
	text   string
	quoted bool
}

func (s segment) isWildcard() bool { return s.text == "*" && !s.quoted }

// cutSegment reads the segment at the start of path. Inside backticks, two backticks stand for one.
func cutSegment(path string) (s segment, rest string, more bool, err *errs.Error) {
	rest, s.quoted = strings.CutPrefix(path, "`")
	if !s.quoted {
		s.text, rest, more = strings.Cut(path, ".")
		if s.text == "" {
			err = errs.New(errs.ErrPath, "a name is missing")
		}
		return s, rest, more, err
	}
	var parts []string
	for doubled := true; doubled; {
		part, after, closed := strings.Cut(rest, "`")
		if !closed {
			return s, "", false, errs.New(errs.ErrPath, "the key has no closing backtick")
		}
		parts = append(parts, part)
		rest, doubled = strings.CutPrefix(after, "`")
	}
	s.text = strings.Join(parts, "`")
	rest, more = strings.CutPrefix(rest, ".")
	if !more && rest != "" {
		err = errs.New(errs.ErrPath, "a dot must follow the key")
	}
	return s, rest, more, err
}

func parseKey(f *wire.Field, text string) (wire.Key, *errs.Error) {
	switch f.Key.Class {
	case wire.String:
		return wire.Key{Text: text}, nil
	case wire.Signed:
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && f.Key.Fits(uint64(n), n < 0) {
			return wire.Key{Bits: uint64(n)}, nil
		}
	case wire.Unsigned:
		if n, err := strconv.ParseUint(text, 10, 64); err == nil && f.Key.Fits(n, false) {
			return wire.Key{Bits: n}, nil
		}
	case wire.Bool:
		if bits, ok := map[string]uint64{"false": 0, "true": 1}[text]; ok {
			return wire.Key{Bits: bits}, nil
		}
	}
	return wire.Key{}, errs.New(errs.ErrPath, "the keys of %s are of type %s, and %s is not", f.Name, f.Key.TypeName(), strs.Brief(text))
}

// IsWhole reports whether the mask names its whole place, and not only parts of it.
func (m Mask) IsWhole() bool {
	for _, n := range m {
		if n.whole {
			return true
		}
	}
	return false
}

// fields returns the fields of the message type t that the mask names, in the order of their numbers. For a nil
// mask it returns all the fields.
func (m Mask) fields(t *wire.Table) (named []*wire.Field) {
	for _, n := range m {
		if n.every != nil {
			return t.Fields
		}
		for key := range n.below {
			named = append(named, t.Field(protowire.Number(key.Bits)))
		}
	}
	if m == nil {
		return t.Fields
	}
	slices.SortFunc(named, func(a, b *wire.Field) int { return cmp.Compare(a.Number, b.Number) })
	return slices.Compact(named)
}

// Scope returns the fields of t that Plan reads, or nil for all. Whether an immutable field may change depends on all
// the others.
func (m Mask) Scope(t *wire.Table) []*wire.Field {
	if m == nil || m.IsWhole() || len(behaviorsOf(t)) > 0 {
		return nil
	}
	return m.fields(t)
}

// at returns the mask of a field, an element or an entry, or nil if it names none of it.
func (m Mask) at(key wire.Key) (below Mask) {
	for _, n := range m {
		if child := n.below[key]; child != nil {
			below = append(below, child)
		}
		if n.every != nil {
			below = append(below, n.every)
		}
	}
	return below
}
