package protofile

import (
	"slices"
	"strconv"
	"strings"
)

// A skimmer follows a file statement by statement.
type skimmer struct {
	*File
	scopes    []scope // one for each open brace
	statement []token // the tokens since the last one ended

	closer      string // what ends the option being passed over; empty outside one
	optionStart int
	optionDepth int
}

type scope struct {
	message string // the name of the message around it, without the package
	extends bool   // it is the body of an extend
}

// qualify returns a new string, which keeps no text alive.
func (s scope) qualify(name string) string {
	if s.message == "" {
		return strings.Clone(name)
	}
	return s.message + "." + name
}

func (s *skimmer) next(tok token) {
	switch {
	case s.closer != "":
		s.passOption(tok)
	case tok.text == "[":
		s.closer, s.optionStart = "]", tok.offset
	case tok.text == "option" && len(s.statement) == 0:
		s.closer, s.optionStart = ";", tok.offset
	case tok.text == "{":
		s.openScope()
		s.statement = s.statement[:0]
	case tok.text == "}":
		s.scopes = s.scopes[:max(len(s.scopes)-1, 0)]
		s.statement = s.statement[:0]
	case tok.text == ";":
		s.endStatement()
		s.statement = s.statement[:0]
	case len(s.statement) < maxRun:
		s.statement = append(s.statement, tok)
	}
}

func (s *skimmer) passOption(tok token) {
	switch {
	case tok.text == s.closer && s.optionDepth <= 0:
		s.options = append(s.options, span{s.optionStart, tok.offset})
		s.closer, s.optionDepth = "", 0
		if setsMapEntry(s.Text[s.optionStart:tok.offset]) {
			s.MapEntries = append(s.MapEntries, s.scope().message)
		}
	case tok.text == "," && s.closer == "]" && s.optionDepth <= 0:
		s.options = append(s.options, span{s.optionStart, tok.offset})
		s.optionStart = tok.offset + 1
	case tok.text == "{" || tok.text == "[":
		s.optionDepth++
	case tok.text == "}" || tok.text == "]":
		s.optionDepth--
	}
}

func setsMapEntry(option string) bool {
	return strings.Contains(option, "map_entry") && strings.Join(strings.Fields(WithoutComments(option)), "") == "optionmap_entry=true"
}

func (s *skimmer) scope() scope {
	if len(s.scopes) == 0 {
		return scope{}
	}
	return s.scopes[len(s.scopes)-1]
}

func (s *skimmer) openScope() {
	outer := s.scope()
	inner := scope{message: outer.message}
	for i := 1; i < len(s.statement); i++ {
		name := s.statement[i]
		switch keyword := s.statement[i-1].text; {
		case keyword == "extend" && i == 1:
			inner.extends = true
			s.Extendees = append(s.Extendees, joined(s.statement[i:]))
		case name.kind != word:
			continue
		case keyword == "message" || keyword == "group":
			inner.message = outer.qualify(name.text)
			s.Messages = append(s.Messages, inner.message)
			if outer.extends {
				s.Extensions = append(s.Extensions, outer.qualify(strings.ToLower(name.text)))
			}
		case keyword == "enum":
			s.Enums = append(s.Enums, outer.qualify(name.text))
		case keyword == "service":
			s.Services = append(s.Services, outer.qualify(name.text))
		default:
			continue
		}
		break
	}
	s.scopes = append(s.scopes, inner)
}

func (s *skimmer) endStatement() {
	if len(s.statement) < 2 {
		return
	}
	switch keyword, rest := s.statement[0].text, s.statement[1:]; {
	case s.scope().extends:
		if i := slices.IndexFunc(rest, func(tok token) bool { return tok.text == "=" }); i > 0 {
			s.Extensions = append(s.Extensions, s.scope().qualify(rest[i-1].text))
		}
	case len(s.scopes) > 0:
	case keyword == "edition" && len(rest) > 1:
		last := rest[len(rest)-1]
		s.Edition = Literal{joined(rest[1:]), rest[1].offset, last.offset + len(last.text)}
	case keyword == "package":
		s.Package = joined(rest)
	case keyword == "import":
		rest = slices.DeleteFunc(rest, func(tok token) bool { return tok.kind != quoted })
		if len(rest) > 0 {
			s.Imports = append(s.Imports, Import{joined(rest), rest[0].offset})
		}
	}
}

// joined returns the name or the string that the tokens spell.
func joined(tokens []token) string {
	var text strings.Builder
	for _, tok := range tokens {
		if tok.kind == quoted {
			tok.text = unquote(tok.text)
		}
		text.WriteString(tok.text)
	}
	return text.String()
}

func unquote(literal string) string {
	inner := literal[1:max(len(literal)-1, 1)]
	if text, err := strconv.Unquote(`"` + inner + `"`); err == nil {
		return text
	}
	return inner
}
