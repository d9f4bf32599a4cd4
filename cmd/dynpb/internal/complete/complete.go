// Package complete proposes endings for the half-typed names and paths of a command line.
package complete

import (
	"cmp"
	"embed"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/schema"
)

//go:embed scripts
var scripts embed.FS

// Script returns the completion script for bash, zsh or fish. Cobra's own give
// up on a word with brackets or an open quote.
func Script(shell string) (text []byte, ok bool) {
	text, err := scripts.ReadFile("scripts/dynpb." + shell)
	return text, err == nil
}

// A Choice is what the whole word may become.
type Choice struct {
	Text  string
	Hint  string // a type or a file, for shells that show one
	Final bool   // no further step can follow
}

// Names returns the names that start with typed: full ones, and once something
// is typed, the endings that may stand for them. It overwrites symbols.
func Names(symbols []schema.Symbol, typed string) []Choice {
	symbols = slices.DeleteFunc(symbols, func(s schema.Symbol) bool { return !strings.Contains(string(s.Name), typed) })
	slices.SortStableFunc(symbols, func(a, b schema.Symbol) int { return cmp.Compare(a.Name, b.Name) })
	var choices []Choice
	seen := map[string]bool{}
	for _, symbol := range symbols {
		full := string(symbol.Name)
		for name, more := full, true; more; _, name, more = strings.Cut(name, ".") {
			if !strings.HasPrefix(name, typed) {
				continue
			}
			if !seen[name] {
				seen[name] = true
				hint := full
				if name == full {
					hint = symbol.File
				}
				choices = append(choices, Choice{name, hint, true})
			}
			break
		}
	}
	return choices
}

// Messages returns the messages of a schema.
func Messages(loaded *load.Schema) []schema.Symbol {
	return slices.DeleteFunc(loaded.Symbols(), func(s schema.Symbol) bool { return s.Kind != schema.MessageSymbol })
}

func prefixed(prefix string, choices []Choice) []Choice {
	for i := range choices {
		choices[i].Text = prefix + choices[i].Text
	}
	return choices
}
