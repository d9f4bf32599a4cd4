package dynamic

import (
	"github.com/dynpb/dynpb/internal/coerce"
	"github.com/dynpb/dynpb/internal/encoding"
)

// Literal returns a value for any write of a [Builder]: text that a person has typed, as
// in a query parameter, a form or a cell of CSV. The field's type says how it is read.
//
//   - an integer is decimal or 0x hex, and must fit exactly; a fraction is rounded to a float's
//     width; a bool is true or false; an enum is a name or a number
//   - a string or bytes is the text itself, not base64, with escapes if it starts with a double
//     quote. To take any text as it stands, pass the string itself
//   - a message is {…}, in JSON or text format; a Timestamp is also RFC 3339, a Duration 1.5s,
//     a FieldMask a,b and a wrapper its value
//   - a whole list is [a, b], and a whole map a JSON object
//
// [Hex] and [DiscardUnknown] apply.
func Literal(text string, options ...Option) any {
	s := sumOptions(options)
	return coerce.Literal{Text: text, ReadOptions: encoding.ReadOptions{DiscardUnknown: s.has(discardUnknown), Hex: s.hex}}
}
