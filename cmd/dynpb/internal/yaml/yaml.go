// Package yaml reads and writes messages as YAML. It only turns YAML into JSON and back, and
// leaves protobuf's JSON mapping to package dynamic.
package yaml

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	goyaml "go.yaml.in/yaml/v4"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// MaxSize is the default limit on a document, with its aliases written out. It is lower than
// that of JSON, because the parser takes some 200 bytes of memory for each value.
const MaxSize = 16 << 20

// maxNesting is more brackets than any message may have. Aliases could nest without end.
const maxNesting = 2*10_000 + 4

// Document is one parsed document.
type Document struct {
	src []byte
	// root is nil if the document is empty.
	root *goyaml.Node
}

// Parse reads one document of at most maxSize bytes, and passes over empty ones. Its errors, and
// all others of this package that have a place, are of the type *dynamic.Error.
func Parse(src []byte, maxSize int) (*Document, error) {
	if len(src) > maxSize {
		return nil, at(place{}, errs.New(errs.ErrLimit, "%s of YAML is over the size limit of %s", strs.Size(len(src)), strs.Size(maxSize)).Lifted("MaxSize"))
	}
	loader, err := goyaml.NewLoader(bytes.NewReader(src))
	if err != nil {
		return nil, err
	}
	d := &Document{src: src}
	for {
		var document goyaml.Node
		switch err := loader.Load(&document); {
		case errors.Is(err, io.EOF):
			return d, nil
		case err != nil:
			return nil, syntaxError(src, err)
		case len(document.Content) == 0 || isEmpty(document.Content[0]):
			continue
		case d.root != nil:
			return nil, at(placeOf(&document), errs.New(errs.ErrMalformed, "expected one document, but another starts here"))
		}
		d.root = document.Content[0]
		s := sizer{limit: int64(maxSize), anchored: map[*goyaml.Node]int64{}}
		if err := s.add(d.root); err != nil {
			return nil, err
		}
	}
}

func isEmpty(n *goyaml.Node) bool { return isNull(n) && n.Value == "" }

// Decode is Type.Decode of the document's JSON, with errors at their places in the YAML.
func (d *Document) Decode(typ *dynamic.Type, options ...dynamic.Option) (*dynamic.Message, error) {
	text, places, err := d.convert(typ)
	if err != nil {
		return nil, err
	}
	message, err := typ.Decode(dynamic.JSON, text, options...)
	all := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		all = joined.Unwrap()
	}
	for _, err := range all {
		if e, ok := errors.AsType[*dynamic.Error](err); ok && e.Line > 0 {
			p := places[min(e.Line, len(places))-1]
			e.Line, e.Column = int(p.line), int(p.column)
		}
	}
	return message, err
}

// JSON returns the document as JSON. typ says what each scalar is, and may be nil.
func (d *Document) JSON(typ *dynamic.Type) ([]byte, error) {
	text, _, err := d.convert(typ)
	return text, err
}

type place struct{ line, column int32 }

func placeOf(n *goyaml.Node) place { return place{int32(n.Line), int32(n.Column)} }

func at(p place, err *errs.Error) *dynamic.Error {
	return &dynamic.Error{Op: "Decode", Offset: -1, Line: int(p.line), Column: int(p.column), Err: err}
}

// syntaxError rewords an error of the parser, and names the usual slip at its place, if any.
func syntaxError(src []byte, err error) error {
	e, ok := errors.AsType[*goyaml.LoadError](err)
	if !ok {
		return at(place{}, errs.New(errs.ErrMalformed, "invalid YAML: %v", err))
	}
	p := place{int32(e.Mark.Line), int32(e.Mark.Column)}
	if e.Stage == goyaml.ReaderStage { // which knows only the offset
		before := src[:min(e.Mark.Index, len(src))]
		line := before[bytes.LastIndexByte(before, '\n')+1:]
		p = place{int32(1 + bytes.Count(before, []byte("\n"))), int32(1 + utf8.RuneCount(line))}
	}
	fault := errs.New(errs.ErrMalformed, "invalid YAML: %s", e.Message)
	if e.ContextMsg != "" && e.ContextMark.Line > 0 && e.ContextMark.Line != e.Mark.Line {
		fault = errs.New(errs.ErrMalformed, "invalid YAML: %s, %s from line %d", e.Message, e.ContextMsg, e.ContextMark.Line)
	}
	rest := string(strs.Prefix(src[newLines(src).offset(p):], 3))
	switch {
	case strings.HasPrefix(rest, "*"): // the parser would quote the name, which may be a secret
		fault.Text = "invalid YAML: the alias has no anchor before it"
		fault.Advice = "Put text that starts with * in quotes."
	case strings.HasPrefix(rest, "\t"):
		fault.Advice = "YAML is indented with spaces, not tabs."
	case strings.HasPrefix(rest, "```"):
		fault.Advice = "Remove the Markdown fence around the YAML."
	case strings.HasPrefix(rest, "@"):
		fault.Advice = `Put text that starts with @ in quotes, as in "@type".`
	case strings.HasPrefix(rest, ":"):
		fault.Advice = `Check that this line and the one above are indented alike, and put text that has ": " in quotes.`
	case e.Stage == goyaml.ReaderStage:
		fault.Advice = "Save the document as UTF-8, and write a control character as an escape in double quotes."
	case e.Stage == goyaml.ParserStage:
		fault.Advice = "Check the indentation and the brackets."
	}
	return at(p, fault)
}

// sizer finds the size that a document would have with its aliases written out, in a time
// that depends only on its size as it is.
type sizer struct {
	size, limit int64
	// anchored has the size of each anchored node that has ended.
	anchored map[*goyaml.Node]int64
}

func (s *sizer) add(n *goyaml.Node) error {
	before := s.size
	if n.Kind == goyaml.AliasNode {
		size, ended := s.anchored[n.Alias]
		if !ended {
			return at(placeOf(n), errs.New(errs.ErrMalformed, "the alias lies inside its own anchor"))
		}
		if s.size += size; s.size > s.limit {
			return at(placeOf(n), errs.New(errs.ErrLimit, "with its aliases written out, the YAML is over the size limit of %s", strs.Size(s.limit)).Lifted("MaxSize"))
		}
		return nil
	}
	s.size += int64(len(n.Value) + len(", "))
	for _, child := range n.Content {
		if err := s.add(child); err != nil {
			return err
		}
	}
	if n.Anchor != "" {
		s.anchored[n] = s.size - before
	}
	return nil
}
