// Package yaml reads and writes messages as YAML. It only turns YAML into JSON and back, and
// leaves protobuf's JSON mapping to package dynamic.
package yaml

import (
	"bytes"
	"errors"
	"io"
	"slices"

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

// Parse reads one document, and passes over empty ones. With its aliases written out, it may
// have maxSize bytes. Each error of this package that has a place is a *dynamic.Error.
func Parse(src []byte, maxSize int) (*Document, error) {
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
			err := errs.New(errs.ErrMalformed, "expected one document, but another starts here")
			err.Advice = "Save the file with LF or CRLF line ends." // a Splitter knows no others
			return nil, at(placeOf(&document), err)
		}
		d.root = document.Content[0]
		s := sizer{limit: int64(maxSize), anchored: map[*goyaml.Node]int64{}}
		if err := s.add(d.root); err != nil {
			return nil, err
		}
	}
}

func isEmpty(n *goyaml.Node) bool { return isNull(n) && n.Value == "" }

// HasComments reports whether the document has any.
func (d *Document) HasComments() bool {
	hashes, _ := census(d.root)
	return bytes.Count(d.src, []byte("#")) > hashes
}

// Decode is Type.Decode of the document's JSON, with errors at their places in the YAML.
func (d *Document) Decode(typ *dynamic.Type, options ...dynamic.Option) (*dynamic.Message, error) {
	text, places, err := d.convert(typ, nil)
	if err != nil {
		return nil, err
	}
	// The YAML has been held to the limit, and its JSON may be longer.
	message, err := typ.Decode(dynamic.JSON, text, append(slices.Clip(options), dynamic.MaxSize(len(text)))...)
	for _, err := range errs.Split(err) {
		if e, ok := errors.AsType[*dynamic.Error](err); ok && e.Line > 0 {
			p := places[min(e.Line, len(places))-1]
			e.Line, e.Column = int(p.line), int(p.column)
		}
	}
	return message, err
}

// JSON returns the document as JSON. typ says what each scalar is, and may be nil.
func (d *Document) JSON(typ *dynamic.Type) ([]byte, error) {
	text, _, err := d.convert(typ, nil)
	return text, err
}

type place struct{ line, column int32 }

func placeOf(n *goyaml.Node) place { return place{int32(n.Line), int32(n.Column)} }

func at(p place, err *errs.Error) *dynamic.Error {
	return &dynamic.Error{Op: "Decode", Offset: -1, Line: int(p.line), Column: int(p.column), Err: err}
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
