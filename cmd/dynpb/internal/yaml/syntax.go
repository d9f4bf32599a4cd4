package yaml

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	goyaml "go.yaml.in/yaml/v4"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// noBreakSpace matches one where YAML needs a plain space, as after a copy from a web page.
var noBreakSpace = regexp.MustCompile(`(?m)(^ *|[:-])\x{a0}`)

// syntaxError rewords an error of the parser, and names the usual slip at its place, if any.
func syntaxError(src []byte, err error) error {
	e, ok := errors.AsType[*goyaml.LoadError](err)
	if !ok {
		return at(place{}, errs.New(errs.ErrMalformed, "invalid YAML: %v", err))
	}
	p := place{int32(e.Mark.Line), int32(e.Mark.Column)}
	fault := errs.New(errs.ErrMalformed, "invalid YAML: %s", e.Message)
	switch start := e.ContextMark; {
	case e.Stage == goyaml.ReaderStage: // which knows only the offset
		fault.Advice = "Save the document as UTF-8, and write a control character as an escape in double quotes."
		return at(placeAfter(src[:min(e.Mark.Index, len(src))]), fault)
	case start.Line == 0 || start.Line == e.Mark.Line:
	case e.Stage == goyaml.ScannerStage && e.Mark.Column <= start.Column: // a key or a quote has run past its line
		p = place{int32(start.Line), int32(start.Column)}
		fault.Advice = "Check that a key has a colon and a space after it, and that each quote is closed."
	default:
		fault = errs.New(errs.ErrMalformed, "invalid YAML: %s, %s from line %d", e.Message, e.ContextMsg, start.Line)
	}
	lines := newLines(src)
	if found := noBreakSpace.FindSubmatchIndex(src[:lines.offset(place{p.line + 1, 1})]); found != nil {
		return at(placeAfter(src[:found[3]]), errs.New(errs.ErrMalformed, "invalid YAML: this is a no-break space (U+00A0), where a plain space is needed"))
	}
	faultAt := lines.offset(place{int32(e.Mark.Line), int32(e.Mark.Column)})
	switch rest := string(strs.Prefix(src[faultAt:], 3)); {
	case strings.HasPrefix(rest, "\t"):
		p, fault.Advice = placeAfter(src[:faultAt]), "YAML is indented with spaces, not tabs."
	case strings.HasPrefix(rest, "*"): // the parser would quote the name, which may be a secret
		fault.Text = "invalid YAML: the alias has no anchor before it"
		fault.Advice = "Put text that starts with * in quotes."
	case strings.HasPrefix(rest, "```"):
		fault.Advice = "Remove the Markdown fence around the YAML."
	case strings.HasPrefix(rest, "@"):
		fault.Advice = `Put text that starts with @ in quotes, as in "@type".`
	case e.Stage == goyaml.ParserStage:
		fault.Advice = "Check the indentation and the brackets."
	case strings.HasPrefix(rest, ":"):
		fault.Advice = `Check that this line and the one above are indented alike and have ": " after their keys. Put text that has ": " in quotes.`
	}
	return at(p, fault)
}

func placeAfter(text []byte) place {
	line := text[bytes.LastIndexByte(text, '\n')+1:]
	return place{int32(1 + bytes.Count(text, []byte("\n"))), int32(1 + utf8.RuneCount(line))}
}
