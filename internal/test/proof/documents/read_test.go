package documents

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
)

var documentFormats = []dynamic.Format{dynamic.JSON, dynamic.Text}

// readByProtobufGo reads a document with protobuf-go.
func readByProtobufGo(typ *dynamic.Type, format dynamic.Format, document []byte) (*dynamic.Message, error) {
	theirs := dynamicpb.NewMessage(typ.Descriptor())
	unmarshal := protojson.UnmarshalOptions{AllowPartial: true, Resolver: typ.Resolver()}.Unmarshal
	if format == dynamic.Text {
		unmarshal = prototext.UnmarshalOptions{AllowPartial: true, Resolver: typ.Resolver()}.Unmarshal
	}
	if err := unmarshal(document, theirs); err != nil {
		return nil, err
	}
	return typ.From(theirs)
}

// typeSpecimen writes a random message in a random layout. It returns nil for one that
// the format cannot hold.
func typeSpecimen(maker *sample.Maker, typ *dynamic.Type, format dynamic.Format) *typist {
	maker.Large = false
	m := randomMessage(maker, typ, 2)
	if _, err := m.Encode(format); err != nil {
		return nil
	}
	return typeOut(maker, m.Proto(), format == dynamic.JSON)
}

// Where dynpb follows the specification or protoc and protobuf-go does not, one takes
// what the other refuses. These match all such documents, and some more.
var (
	onlyOurs = map[dynamic.Format]*regexp.Regexp{
		dynamic.JSON: regexp.MustCompile(`\*|^\x{feff}|\d[eE]|"(?i:box|row)"`),
		dynamic.Text: regexp.MustCompile(`(?i)-(\s|#|nan)|[\v\f]|\\X|[^\x00-\x7f]|box|row`),
	}
	onlyTheirs = map[dynamic.Format]*regexp.Regexp{
		dynamic.JSON: regexp.MustCompile(`\d[eE][-+]?[^-+\d]|"[-+]?\.s"|:\d\d,\d{10}`),
		dynamic.Text: regexp.MustCompile(`\b0\d|\\[uU]0*[dD][89abAB]|\d\.?[eE][-+]?([^-+\d]|$)|[^\d]\.([^\d]|$)`),
	}
)

// readsAsProtobufGo checks that dynpb and protobuf-go take the same documents, and
// make the same bytes of them. It returns the message, or nil if dynpb refuses the document.
func readsAsProtobufGo(typ *dynamic.Type, format dynamic.Format, document []byte) (*dynamic.Message, error) {
	got, err := typ.Decode(format, document, dynamic.AllowPartial())
	_, all := typ.Decode(format, document, dynamic.AllowPartial(), dynamic.AllErrors())
	want, refusal := readByProtobufGo(typ, format, document)
	switch {
	case err != nil && all == nil:
		return nil, fmt.Errorf("%s\nAllErrors misses %w", document, err)
	case err == nil && refusal == nil:
		if !bytes.Equal(encode(got), encode(want)) {
			return nil, fmt.Errorf("%s\n got %x\nwant %x", document, encode(got), encode(want))
		}
	case err == nil && !onlyOurs[format].Match(document):
		return nil, fmt.Errorf("%s\nis taken, but: %w", document, refusal)
	// protobuf-go has no closed enums, and rounds any integer in a Value.
	case refusal == nil && !errors.Is(err, dynamic.ErrValue) && !errors.Is(err, dynamic.ErrLimit) && !onlyTheirs[format].Match(document):
		return nil, fmt.Errorf("%s\nis refused: %w", document, err)
	}
	return got, tidy(err)
}

func TestDocumentsReadAsInProtobufGo(t *testing.T) {
	forSeeds(t, 150, func(maker *sample.Maker, typ *dynamic.Type) error {
		format := sample.Pick(maker, documentFormats)
		y := typeSpecimen(maker, typ, format)
		if y == nil {
			return nil
		}
		document := []byte(y.out.String())
		if _, err := typ.Decode(format, document, dynamic.AllowPartial()); err != nil {
			return fmt.Errorf("%s\n%w", document, err)
		}
		for range 4 {
			if _, err := readsAsProtobufGo(typ, format, document); err != nil {
				return err
			}
			document = slip(maker, []byte(y.out.String()))
		}
		return nil
	})
}

// slip cuts a document short, or drops, adds or changes one byte of it.
func slip(maker *sample.Maker, document []byte) []byte {
	at := maker.IntN(len(document))
	switch maker.IntN(6) {
	case 0:
		return document[:at]
	case 1, 2:
		return slices.Delete(document, at, at+1)
	}
	return slices.Replace(document, at, at+maker.IntN(2), sample.Pick(maker, []byte("{}[]<>,:;\"'\\-.0 ex#")))
}
