package protofile

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoregistry"
)

const (
	// MaxDepth is how deep brackets may nest, and how many parts a name may have.
	MaxDepth = 100

	maxRun      = 10_000 // tokens with no separator between them
	maxWord     = 1000   // characters of a name or a number
	maxExponent = 4      // digits
)

var (
	errNesting  = fmt.Errorf("nesting is deeper than the limit of %d", MaxDepth)
	errName     = fmt.Errorf("the name or number has more parts than the nesting limit of %d", MaxDepth)
	errRun      = fmt.Errorf("more than the limit of %d tokens follow each other with no separator", maxRun)
	errWord     = fmt.Errorf("the name or number is longer than the limit of %d characters", maxWord)
	errExponent = fmt.Errorf("the exponent is longer than the limit of %d digits", maxExponent)
)

// Unmarshal reads descriptors without regard to the extensions linked into the
// program, so that custom options stay unknown fields until the schema's own
// definitions can read them.
func Unmarshal(data []byte, descriptors proto.Message) error {
	return proto.UnmarshalOptions{
		AllowPartial:   true,
		Resolver:       new(protoregistry.Types),
		RecursionLimit: MaxDepth + 10, // the set, the file, a field and its options surround the messages
	}.Unmarshal(data, descriptors)
}

// limits bounds what the compiler recurses on, since nothing recovers from a
// stack overflow: brackets, dotted names, and chains such as a: b: c. It also
// bounds numbers, which the compiler works out to the last digit.
type limits struct {
	open     []bracket
	parts    int // the dots and signs of the current name or number
	run      int // the tokens since the last separator, at this level and those around it
	previous token
}

type bracket struct {
	closer byte
	run    int
}

var closers = [256]byte{'{': '}', '[': ']', '(': ')', '<': '>'}

// admit takes the next token that is not a comment.
func (l *limits) admit(tok token) error {
	l.countRun(tok)
	l.countParts(tok)
	l.previous = tok
	switch {
	case len(l.open) > MaxDepth:
		return errNesting
	case l.parts > MaxDepth:
		return errName
	case l.run > maxRun:
		return errRun
	case tok.kind == word && len(tok.text) > maxWord:
		return errWord
	case len(exponent(tok)) > maxExponent:
		return errExponent
	}
	return nil
}

func (l *limits) countRun(tok token) {
	var inner bracket
	if len(l.open) > 0 {
		inner = l.open[len(l.open)-1]
	}
	afterBlock := (l.previous.text == "}" || l.previous.text == ">") && tok.kind == word && tok.text != "to"
	switch c := tok.text[0]; {
	case closers[c] != 0:
		l.run++
		l.open = append(l.open, bracket{closers[c], l.run})
	case c == inner.closer: // one of another kind closes nothing, so it cannot hide depth
		l.run, l.open = inner.run, l.open[:len(l.open)-1]
	case c == ';' || c == ',' || afterBlock:
		l.run = inner.run
	case tok.kind != quoted || l.previous.kind != quoted:
		l.run++
	}
}

func (l *limits) countParts(tok token) {
	switch {
	case tok.text == "." || tok.text == "-":
		l.parts++
	case tok.text != "(" && tok.text != ")" && l.previous.text != "." && l.previous.text != "(":
		l.parts = 0
	}
}

// exponent returns the significant digits of a decimal number's exponent.
func exponent(tok token) string {
	if !isDigit(tok.text[0]) || strings.ContainsAny(tok.text, "xX") {
		return ""
	}
	_, digits, _ := strings.Cut(strings.ToLower(tok.text), "e")
	return strings.TrimLeft(digits, "+-0")
}
