// Package change holds the edits of the command line, and applies them to messages.
package change

import (
	"encoding/base64"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/query"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/coerce"
	"github.com/dynpb/dynpb/internal/parse"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/wire"
)

// Verb is a kind of edit, named as its flag is.
type Verb string

// The kinds of edit.
const (
	Set     Verb = "set"
	SetFile Verb = "set-file"
	Add     Verb = "add"
	Clear   Verb = "clear"
	Merge   Verb = "merge"
)

// Edit is one flag and its argument.
type Edit struct {
	Verb Verb
	Arg  string
}

// String gives the edit as it was typed, shortened if its value is long.
func (e Edit) String() string { return "--" + string(e.Verb) + " " + brief(e.Arg) }

// Files reads what edits name.
type Files interface {
	// Bytes returns a file's content.
	Bytes(name string) ([]byte, error)
	// Message returns the one message in a file.
	Message(name string, typ *dynamic.Type) (*dynamic.Message, error)
}

// Step is an edit made ready for one type. It is safe for concurrent use.
type Step struct {
	Edit
	// Doubt, unless it is empty, says why the edit may not be what was meant.
	Doubt string

	path  *query.Path
	value any
}

// Compile checks the edit's path against typ, and reads the file that it names.
func (e Edit) Compile(typ *dynamic.Type, files Files, parsing parse.Options) (s *Step, err error) {
	s = &Step{Edit: e}
	expr, literal := e.Arg, ""
	switch e.Verb {
	case Merge:
		s.value, err = files.Message(e.Arg, typ)
		return s, err
	case Set, SetFile, Add:
		if expr, literal, err = path.Split(e.Arg); err != nil {
			return nil, bridge.Error(err)
		}
	}
	if s.path, err = query.Compile(typ, expr, parsing.Hex); err != nil || e.Verb == Clear {
		return s, err
	}
	f, whole := s.path.Result()
	switch {
	case e.Verb == SetFile && f != nil && !whole && f.Message != nil:
		s.value, err = files.Message(literal, bridge.Type(f.Message))
	case e.Verb == SetFile:
		var content []byte
		content, err = files.Bytes(literal)
		s.value = coerce.Raw(content)
	default:
		s.value = coerce.Literal{Text: literal, Options: parsing}
		if f != nil && f.Element().Class == wire.Bytes && !f.Element().IsHex(parsing.Hex) && isPaddedBase64(strings.Trim(literal, `"`)) {
			s.Doubt = "the value looks like base64, but bytes are taken as they stand\n" +
				"  Decode it into a file for --set-file, or give hex digits under --hex " + string(f.Desc.Name()) + "."
		}
	}
	return s, err
}

// isPaddedBase64 asks for padding, since many a word is base64 without it.
func isPaddedBase64(text string) bool {
	_, err := base64.StdEncoding.Strict().DecodeString(text)
	return err == nil && strings.HasSuffix(text, "=")
}
