package get

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/strs"
)

// spreadName is the name of a column that stands for one column for each key of a
// map: that at the first [*] of its path.
const spreadName = "*"

// maxKeys is as many columns as a spreadsheet has. More keys than that are data.
const maxKeys = 1 << 14

var errTooManyKeys = fmt.Errorf("the map has over %d different keys, too many for a column each", maxKeys)

// spread is such a column, and the keys that it has been given columns for.
type spread struct {
	*column
	// before and after are the column's text around the [*].
	before, after string
	// mapExpr is the path up to the [*], or "" if it has none.
	mapExpr string
	maps    feed.PerType[*feed.Path]
	keys    map[string]*mapKey // by their plain text
	// inEntry is the column's path from an entry's value. It is nil unless that is a message in a single map.
	inEntry feed.PerType[*feed.Path]
}

// mapKey is a key that has a column.
type mapKey struct {
	// subscript is the key as a path writes it.
	subscript string
	// slot is where a row has the key's value.
	slot int
}

func newSpread(c *column, r *feed.Reader) *spread {
	s := &spread{column: c, keys: map[string]*mapKey{}}
	if before, _, found := strs.CutPath(c.expr, "[*]"); found {
		s.mapExpr = before
		at := strings.Index(c.text, before+"[*]") + len(before)
		s.before, s.after = c.text[:at], c.text[at+len("[*]"):]
	}
	s.maps = feed.OncePerType(func(typ *dynamic.Type) (*feed.Path, error) {
		if p, err := r.Compile(typ, s.mapExpr); err == nil && c.startsAtMatch() && !slices.ContainsFunc(p.Defaults(), notMap) {
			return p, nil
		}
		return nil, fmt.Errorf("--column %s=%s: the name %[1]s asks for a column for each key, so the first [*] must be on a map of the match", spreadName, c.text)
	})
	return s
}

func notMap(v dynamic.Value) bool { return !v.IsMap() }

// entry returns the path to a key's value.
func (s *spread) entry(key string) string { return s.mapExpr + "[" + key + "]" }

// eachEntry calls visit with each entry in a row's message, and the plain text of its key.
func (s *spread) eachEntry(row *dynamic.Message, visit func(text string, key, value dynamic.Value) error) error {
	p, err := s.maps(row.Type())
	if err != nil {
		return err
	}
	for match, err := range row.Select(p.Path) {
		if err != nil {
			return err
		}
		for key, value := range match.Value.All() {
			text, err := dynamic.As[string](key)
			if err != nil {
				text = fmt.Sprint(key.Interface())
			}
			if err := visit(text, key, value); err != nil {
				return err
			}
		}
	}
	return nil
}

func subscriptOf(text string, key dynamic.Value) string {
	if key.Kind() == protoreflect.StringKind {
		return strs.Quote(text)
	}
	return text
}

// learn notes the keys in the rows that a message will give. It leaves errors for
// the rows to report, and returns false if there is no use in going on.
func (t *table) learn(message *dynamic.Message, rows *feed.Path) bool {
	for match, err := range message.Select(rows.Path) {
		row := feed.MessageOf(match.Value)
		if err != nil || row == nil {
			return false
		}
		for _, s := range t.spreads {
			if s.eachEntry(row, s.learn) != nil {
				return false
			}
		}
	}
	return true
}

func (s *spread) learn(text string, key, _ dynamic.Value) error {
	if s.keys[text] == nil {
		if len(s.keys) == maxKeys {
			return errTooManyKeys
		}
		text = strings.Clone(text) // to outlast the file
		s.keys[text] = &mapKey{subscript: subscriptOf(text, key)}
	}
	return nil
}

// compileInEntry sets s.inEntry for rows of a type, if that can serve. To look up each key's value
// anew for its column would take many times as long as one pass over the map.
func (s *spread) compileInEntry(row *dynamic.Type) {
	_, rest, _ := strs.CutPath(s.expr, "[*]")
	p, err := s.maps(row)
	if err != nil || !p.IsSingular() || s.function != "" || s.emitsDefaults || !strings.HasPrefix(rest, ".") {
		return
	}
	if p.Prototype.Kind() == protoreflect.MessageKind && s.reader.Schema.Registry.URL == "" {
		s.inEntry = feed.OncePerType(func(typ *dynamic.Type) (*feed.Path, error) { return s.reader.Compile(typ, rest) })
	}
}

// spread puts the columns for the keys that were learnt in the place of each spread
// column, by name. A key is left to a column of its name that reads its value. If
// some other column has that name, the key's own is named by its path.
func (t *table) spread() {
	for _, s := range t.spreads {
		var columns []*column
		for text, k := range s.keys {
			key, name := k.subscript, cmp.Or(text, k.subscript)
			k.slot, t.slots = t.slots, t.slots+1
			c := namedColumn(t.printer.reader, name, s.before+"["+key+"]"+s.after)
			if i := slices.IndexFunc(t.columns, func(other *column) bool { return other.name == name }); i >= 0 {
				c.name = c.text
				if t.columns[i].reads(s.entry(key)) && !t.columns[i].ofKey {
					continue
				}
			}
			c.slot, c.inEntry = k.slot, s.inEntry
			c.ofKey, c.emitsDefaults, columns = true, s.emitsDefaults, append(columns, c)
		}
		slices.SortFunc(columns, func(a, b *column) int { return strings.Compare(a.name, b.name) })
		at := slices.Index(t.columns, s.column)
		t.columns = slices.Replace(t.columns, at, at+1, columns...)
	}
}

func (c *column) reads(entry string) bool { return strings.HasPrefix(c.expr, entry) }

// findEntries gives a row the values of its keys. It refuses a row that would lose one for want of a column.
func (t *table) findEntries(from *row) error {
	from.entries = append(from.entries[:0], make([]dynamic.Value, t.slots)...)
	for _, s := range t.spreads {
		message, err := from.matched()
		if err != nil {
			return err
		}
		if err := s.eachEntry(message, func(text string, plain, value dynamic.Value) error {
			if k := s.keys[text]; k != nil {
				from.entries[k.slot] = value
				return nil
			}
			key := subscriptOf(text, plain)
			if slices.ContainsFunc(t.columns, func(c *column) bool { return c.reads(s.entry(key)) }) {
				return nil
			}
			if len(s.keys) == maxKeys {
				return errTooManyKeys
			}
			return fmt.Errorf("%v: the key %s has no column, since the header was written before it was seen\n"+
				"  Name a file, not a pipe, or add a --column for %s", from.Record, key, s.entry(key))
		}); err != nil {
			return err
		}
	}
	return nil
}
