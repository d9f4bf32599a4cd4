package get

import "strconv"

// This file has what --paths prints of a match.

// place returns those of its arguments that --paths should print.
func (g *getter) place(file, record, path string) []string {
	switch {
	case !g.Paths:
		return nil
	case g.withFile:
		return []string{file, record, path}
	case g.withRecord:
		return []string{record, path}
	}
	return []string{path}
}

func (g *getter) placeOf(from *source) []string {
	if !g.Paths {
		return nil
	}
	return g.place(from.Source.Name, strconv.FormatInt(from.Number, 10), from.match.Path())
}

// placeMembers is placeOf as members of a JSON object, each with a comma after it.
func (g *getter) placeMembers(from *source) (out []byte) {
	names := g.place("file", "record", "path")
	for i, value := range g.placeOf(from) {
		out = append(appendText(out, names[i]), ':')
		if names[i] == "record" {
			out = append(out, value...)
		} else {
			out = appendText(out, value)
		}
		out = append(out, ',')
	}
	return out
}
