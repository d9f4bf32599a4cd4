package dynamic

import (
	"github.com/dynpb/dynpb/internal/coerce"
	"github.com/dynpb/dynpb/internal/option"
)

// Literal returns a value for any write of a [Builder]: text that a person has typed, as
// in a query parameter, a form or a cell of CSV. The field's type says how it is read.
//
//   - an integer is decimal, 0x hex or 0o octal, and must fit exactly. One such as 0644 is an error,
//     since it could be decimal or octal
//   - a fraction is rounded to a float's width; a bool is true or false; an enum is a name or a number
//   - a string is the text as it stands, with any quotes, unless [Quotes] is given
//   - bytes are an error, since text could be base64 or the bytes themselves. End the path
//     with .as(base64) or .as(string), or name the field in [Hex]
//   - a message is {…}, in JSON or text format; a Timestamp is also RFC 3339, a Duration 1.5s,
//     a FieldMask a,b and a wrapper its value
//   - a whole list is [a, b], and a whole map a JSON object
//
// [Quotes] applies, and so do the options of a [Document].
func Literal(text string, options ...Option) any {
	s := option.Sum(options)
	return coerce.Literal{Text: text, Quotes: s.Has(option.Quotes), ReadOptions: s.Reading(), Err: s.Only(option.OfLiteral, "a Literal")}
}

// Quotes lets the string in a [Literal] stand in single or double quotes, with the escapes
// of text format, as on a command line. To add [a, b] to a list of strings then adds two.
func Quotes() Option { return flag(option.Quotes) }
