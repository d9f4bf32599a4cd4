package inspect

import (
	"io"
	"sync"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/inspect/show"
	"github.com/dynpb/dynpb/internal/option"
)

// Show writes m for people, in about 200 lines at most unless [Full] is given.
// It opens each Any, writes unknown fields by number, masks the fields that are
// secret, and says how much it hides wherever it shortens. Control
// characters are escaped.
//
// The layout may change between releases, and no parser reads it back.
func Show(w io.Writer, m *dynamic.Message, options ...Option) error {
	if errs.IsNil(w) || open(m) == nil {
		return failed("Show", errs.New(dynamic.ErrValue, "the Message or the Writer is nil"))
	}
	s, err := sumOptions(options, showOptions)
	if err == nil {
		err = show.Write(w, open(m), s.Options)
	}
	if err != nil {
		return failed("Show", err)
	}
	return nil
}

// Raw decodes binary data without a schema, as a google.protobuf.Empty whose
// fields are all unknown. Paths, [Show], [Sizes] and [Diff] then go by field number,
// and judge from the bytes which fields are text and which are messages.
func Raw(data []byte, options ...dynamic.Option) (*dynamic.Message, error) {
	s := option.Sum(options)
	if err := s.Only(option.OfBinary, "binary data"); err != nil {
		return nil, failed("Raw", err)
	}
	return untyped().Decode(dynamic.Binary, data, options...)
}

var untyped = sync.OnceValue(func() *dynamic.Type {
	typ, _ := dynamic.NewResolver().Type(schemaless.TypeName) // a well-known type always resolves
	return typ
})
