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
	// keys gives the column's name for a key as a path writes it.
	keys map[string]string
}

func newSpread(c *column, r *feed.Reader) *spread {
	s := &spread{column: c, keys: map[string]string{}}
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

// eachKey calls visit with each key in a row's message: as a path writes it, and as a name.
func (s *spread) eachKey(row *dynamic.Message, visit func(key, name string) error) error {
	p, err := s.maps(row.Type())
	if err != nil {
		return err
	}
	for match, err := range row.Select(p.Path) {
		if err != nil {
			return err
		}
		for key := range match.Value.All() {
			name, _ := dynamic.As[string](key) // only a string has a name of its own
			text := strs.Quote(name)
			if key.Kind() != protoreflect.StringKind {
				text = feed.TextOf(key)
			}
			if err := visit(text, cmp.Or(name, text)); err != nil {
				return err
			}
		}
	}
	return nil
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
			if s.eachKey(row, s.learn) != nil {
				return false
			}
		}
	}
	return true
}

func (s *spread) learn(key, name string) error {
	if _, known := s.keys[key]; !known {
		if len(s.keys) == maxKeys {
			return errTooManyKeys
		}
		s.keys[key] = strings.Clone(name) // to outlast the file
	}
	return nil
}

// spread puts the columns for the keys that were learnt in the place of each spread
// column, by name. A key is left to a column of its name that reads its value. If
// some other column has that name, the key's own is named by its path.
func (t *table) spread() {
	for _, s := range t.spreads {
		var columns []*column
		for key, name := range s.keys {
			c := namedColumn(t.printer.reader, name, s.before+"["+key+"]"+s.after)
			if i := slices.IndexFunc(t.columns, func(other *column) bool { return other.name == name }); i >= 0 {
				c.name = c.text
				if t.columns[i].reads(s.entry(key)) && !t.columns[i].ofKey {
					continue
				}
			}
			c.ofKey, c.emitsDefaults, columns = true, s.emitsDefaults, append(columns, c)
		}
		slices.SortFunc(columns, func(a, b *column) int { return strings.Compare(a.name, b.name) })
		at := slices.Index(t.columns, s.column)
		t.columns = slices.Replace(t.columns, at, at+1, columns...)
	}
}

func (c *column) reads(entry string) bool { return strings.HasPrefix(c.expr, entry) }

// checkKeys refuses a row that would lose a value for want of a column.
func (t *table) checkKeys(from *row) error {
	for _, s := range t.spreads {
		message, err := from.matched()
		if err != nil {
			return err
		}
		if err := s.eachKey(message, func(key, _ string) error {
			if _, known := s.keys[key]; known || slices.ContainsFunc(t.columns, func(c *column) bool { return c.reads(s.entry(key)) }) {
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
